"""How a run went, generation by generation."""

import math

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import helper, item, kernel, subroutine
from gpc.codegen.passes.hashing import mix
from gpc.codegen.passes.writing import Record

_MOST_KEPT, _MOST_RECORDS = 200, 2048  # by a model, and by a search

GENERATION = np.dtype(
    [
        ("generation", "i8"),
        ("evaluations", "i8"),  # so far
        ("best_fitness", "f8"),
        ("mean_fitness", "f8"),  # of the individuals whose fitness is finite, as are those below
        ("best_size", "i8"),
        ("mean_size", "f8"),
        ("diversity", "f8"),  # distinct fitness values for each individual
    ]
)
History = NDArray[np.void]


def new_sieve(population: int) -> Floats:
    """A hash table for counting distinct values."""
    return np.empty(4 << population.bit_length())


def summary(generation: int, evaluations: int, errors: Floats, sizes: Indexes) -> History:
    history = np.zeros(1, GENERATION)
    history["generation"], history["evaluations"] = generation, evaluations
    _summarise_one(errors, sizes, new_sieve(len(errors)), history)
    return history


@kernel
def _summarise_one(errors: Floats, sizes: Indexes, sieve: Floats, history: History) -> None:
    summarise(errors, sizes, sieve, history[0])


@subroutine
def summarise(errors: Floats, sizes: Indexes, sieve: Floats, record: Record) -> None:
    sieve[:] = math.inf
    count = distinct = total_size = best = 0
    mean_share = 0.0  # a plain sum could overflow
    for member in range(len(errors)):
        error = errors[member]
        if error < math.inf:
            count, total_size = count + 1, total_size + sizes[member]
            mean_share += error / len(errors)
            distinct += _is_new(error, sieve)
            best = member if is_better(error, sizes[member], errors[best], sizes[best]) else best
    record.best_fitness, record.best_size = errors[best], sizes[best]
    record.mean_fitness = mean_share * (len(errors) / count) if count else math.inf
    record.mean_size, record.diversity = total_size / max(count, 1), distinct / max(count, 1)


@helper
def is_better(error: float, size: int, other_error: float, other_size: int) -> bool:
    return error < other_error or (error == other_error and size < other_size)


@helper
def _is_new(error: float, sieve: Floats) -> bool:
    mask = len(sieve) - 1
    place = int(np.int64(mix(np.float64(error).view(np.uint64)))) & mask
    while item(sieve, place) != error:
        if item(sieve, place) == math.inf:
            sieve[place] = error
            return True
        place = (place + 1) & mask
    return False


def thinned(history: History) -> History:
    """Every second generation, then every fourth and so on, so that a long search needs no more memory."""
    stride = 1 << (int(history["generation"].max(initial=0)) // _MOST_RECORDS).bit_length()
    is_kept = history["generation"] % stride == 0
    is_kept[-1:] = True
    return np.compress(is_kept, history)


def improvements(history: History) -> dict[str, tuple[float, ...]]:
    """For a model to keep: the generations that changed the best formula, and the last."""
    changes = np.flatnonzero(np.diff(history["best_fitness"], prepend=np.inf))
    places = np.union1d(changes, np.arange(len(history))[-1:])
    kept = history[
        places[np.unique(np.linspace(0, len(places) - 1, min(len(places), _MOST_KEPT), dtype=int))]
    ]
    fields = {"evaluations": "evaluations", "best_loss": "best_fitness", "best_size": "best_size"}
    return {name: tuple(kept[field].tolist()) for name, field in fields.items()} if len(kept) else {}
