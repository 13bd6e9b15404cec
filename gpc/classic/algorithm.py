"""Driving a published loop from Python, in slices short enough for progress, time limits and Ctrl-C."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gpc.classic.ledger import Ledger
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats
from gpc.data.arrays import TrainingData
from gpc.genomes import Genome
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.gauge import Meter
from gpc.runtime.losses import Loss
from gpc.search.budget import estimated_seconds
from gpc.search.history import GENERATION, History

_SLICE_SECONDS = 0.03
_ENDLESS = 1 << 62
_MOST_RECORDS = 1 << 20


class Problem(NamedTuple):
    data: TrainingData
    operators: Sequence[str]
    backend: str = "auto"


Notation = TypeVar("Notation", bound=Genome, covariant=True)


class Algorithm[Notation: Genome](ABC):
    """One run, in float64 on one thread."""

    _meter: Meter

    def __init__(self, problem: Problem, seed: Any, population: int, goal: float) -> None:
        self.problem, self.generator = problem, np.random.default_rng(seed)
        self.ledger = Ledger.of(population, self.generator)
        self.ledger.tallies["goal"] = goal
        self._records, self._record_count, self._stride = [np.empty(0, GENERATION)], 0, 1
        self._slice = _SLICE_SECONDS / estimated_seconds(
            for_population(problem.backend), len(problem.data.y), 4, 0
        )

    @abstractmethod
    def _advance(self) -> None:
        """Run the kernel until the ledger stops it."""

    @abstractmethod
    def _genome_of(self, member: int) -> Notation: ...

    def fitness(self, errors: Floats) -> Floats:
        """As the literature reports it."""
        return errors

    def slices(self, generations: float, evaluations: float = math.inf) -> Iterator[None]:
        """Run until either count is reached or the problem is solved, and yield now and then."""
        tallies = self.ledger.tallies
        tallies["last_generation"] = min(generations, _ENDLESS)
        while self.generation < generations and self.evaluations < evaluations and not self.is_solved:
            before, start = self.evaluations, time.perf_counter()
            tallies["last_evaluation"] = min(evaluations, before + math.ceil(self._slice))
            self._advance()
            self._meter.check()
            self._collect_records()
            pace = max(self.evaluations - before, 1) / (time.perf_counter() - start)
            self._slice = min(4 * self._slice, _SLICE_SECONDS * pace)
            yield

    def run(self, generations: float, evaluations: float = math.inf) -> None:
        for _ in self.slices(generations, evaluations):
            pass

    def ignore_success(self) -> None:
        self.ledger.tallies["goal"] = -math.inf

    @property
    def evaluations(self) -> int:
        return int(self.ledger.tallies["evaluations"][0])

    @property
    def generation(self) -> int:
        return int(self.ledger.tallies["generation"][0])

    @property
    def is_solved(self) -> bool:
        return bool(self.ledger.tallies["is_solved"][0])

    @property
    def least_error(self) -> float:
        return float(self.ledger.errors.min())

    @property
    def best_fitness(self) -> float:
        return float(self.fitness(np.array(self.least_error)))

    def best(self) -> Notation:
        """The smallest of those with the least error."""
        if self.least_error == math.inf:
            raise InputError(f"none of the {self.evaluations:,} formulas that were tried is fit; allow more")
        equals = np.flatnonzero(self.ledger.errors == self.ledger.errors.min())
        return self._genome_of(int(equals[np.argmin(self.ledger.sizes[equals])]))

    @property
    def history(self) -> History:
        history = np.concatenate(self._records)
        for name in ("best_fitness", "mean_fitness"):
            history[name] = self.fitness(history[name])
        return history

    def _open_meter(self, loss: Loss, opcodes: Iterable[int], longest: int, output_count: int = 1) -> None:
        data = Dataset(self.problem.data.X, self.problem.data.y, None, loss, FLOAT64)
        self._meter = Meter(
            open_backend(for_population(self.problem.backend)), data, opcodes, longest, output_count
        )

    def _collect_records(self) -> None:
        """Past a million records, every second one is dropped, so that memory stays bounded."""
        fresh = self.ledger.history[: self.ledger.tallies["recorded"][0]]
        self.ledger.tallies["recorded"] = 0
        self._records.append(fresh[fresh["generation"] % self._stride == 0])
        self._record_count += len(self._records[-1])
        if self._record_count > _MOST_RECORDS:
            self._records, self._stride = [np.concatenate(self._records)[::2].copy()], 2 * self._stride
            self._record_count = len(self._records[0])
