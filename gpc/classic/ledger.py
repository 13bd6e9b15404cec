"""What every published loop keeps track of. A loop can stop after any evaluation and go on from there."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import helper
from gpc.codegen.passes.writing import Record
from gpc.representations.randomness import Stream, Streams, below, new_streams
from gpc.search.history import GENERATION, History, new_sieve, summarise

_TALLY = np.dtype(
    [
        ("evaluations", "i8"),
        ("place", "i8"),  # individuals made in this generation
        ("generation", "i8"),  # completed ones
        ("recorded", "i8"),  # generations that wait in the ledger's history
        ("last_evaluation", "i8"),  # where to pause
        ("last_generation", "i8"),
        ("goal", "f8"),  # a generation whose best error is within this is the last
        ("is_solved", "?"),
    ],
    align=True,
)
_RECORDS = 4096


class Ledger(NamedTuple):
    tallies: NDArray[np.void]  # only one
    errors: Floats  # by member; infinite in an empty place
    sizes: Indexes
    history: History
    sieve: Floats
    streams: Streams  # only one

    @classmethod
    def of(cls, population: int, generator: np.random.Generator) -> Ledger:
        members = np.full(population, math.inf), np.zeros(population, np.int64)
        history = np.empty(_RECORDS, GENERATION)
        return cls(np.zeros(1, _TALLY), *members, history, new_sieve(population), new_streams(generator, 1))


@helper
def tally_of(ledger: Ledger) -> Record:
    return ledger.tallies[0]


@helper
def stream_of(ledger: Ledger) -> Stream:
    return ledger.streams[0]


@helper
def goes_on(ledger: Ledger) -> bool:
    tally = tally_of(ledger)
    has_time = tally.evaluations < tally.last_evaluation and tally.generation < tally.last_generation
    return bool(has_time and tally.recorded < len(ledger.history) and not tally.is_solved)


@helper
def enter(ledger: Ledger, member: int, error: float, size: int) -> None:
    ledger.errors[member], ledger.sizes[member] = error, size


@helper
def count_individual(ledger: Ledger, generation_size: int) -> None:
    """The last of a generation also closes it."""
    tally = tally_of(ledger)
    tally.evaluations += 1
    tally.place += 1
    if tally.place == generation_size:
        record = ledger.history[tally.recorded]
        record.generation, record.evaluations = tally.generation, tally.evaluations
        summarise(ledger.errors, ledger.sizes, ledger.sieve, record)
        tally.place, tally.generation, tally.recorded = 0, tally.generation + 1, tally.recorded + 1
        tally.is_solved = record.best_fitness <= tally.goal


@helper
def tournament(errors: Floats, entrants: int, stream: Stream, sign: float = 1.0) -> int:
    """With a sign of -1, the worst wins."""
    winner = below(stream, len(errors))
    for _ in range(1, entrants):
        rival = below(stream, len(errors))
        winner = rival if sign * errors[rival] < sign * errors[winner] else winner
    return winner


@helper
def extreme(errors: Floats, sign: float = 1.0) -> int:
    """The best, or with a sign of -1 the worst. The last of equals is taken, which lets an elite drift."""
    found = 0
    for member in range(len(errors)):
        found = member if sign * errors[member] <= sign * errors[found] else found
    return found
