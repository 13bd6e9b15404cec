"""A strand is one population with its way of breeding. A search has a few, which take turns."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Protocol, Self

import numpy as np

from gpc.codegen.ir import Programs
from gpc.representations.randomness import Streams, new_streams
from gpc.runtime.workers import shares
from gpc.search.archive import Archive, Candidates
from gpc.search.state import State, require

_UNDER_WAY = 2  # generations, each with its share of the threads, so that none waits while one is admitted
_LEAST_SHARE = 64


class Breeding(Protocol):
    @property
    def goal(self) -> float: ...

    def breed(self, archive: Archive, streams: Streams) -> Candidates: ...

    def after(self, archive: Archive, arrivals: list[Candidates], generator: np.random.Generator) -> Self: ...


class Strand(ABC):
    def __init__(self, breeder: Breeding, archive: Archive, seconds_each: float) -> None:
        self.breeder, self.archive = breeder, archive
        self.seconds_each = seconds_each  # for a child; a fixed estimate
        self.effort = 0.0  # in such seconds
        self.best_loss = math.inf  # by the user's measure and in the user's units
        self.reviewed = math.inf, 0  # the loss and size of the best entry when the search last looked
        self.is_stuck = False  # at its own goal, which is short of the task's

    def state(self) -> State:
        own = {"effort": self.effort, "best_loss": self.best_loss, "reviewed": self.reviewed}
        return own | {"is_stuck": self.is_stuck, "archive": self.archive.state()}

    def restore(self, state: State) -> None:
        """A subclass checks the genomes."""
        self.effort, self.best_loss, self.is_stuck = (
            float(state["effort"]),
            float(state["best_loss"]),
            bool(state["is_stuck"]),
        )
        self.reviewed = float(state["reviewed"][0]), int(state["reviewed"][1])
        self.archive = self.archive.restored(state["archive"])
        require(0 <= self.effort < math.inf, "a strand")

    def forget(self) -> None:  # noqa: B027
        """All that the state leaves out."""

    def prepare(self, generator: np.random.Generator) -> None:  # noqa: B027
        """For a generation, make anew what was forgotten."""

    @abstractmethod
    def formulas(self, candidates: Candidates) -> Programs:
        """In the user's units."""

    def drafts(self) -> Programs:
        return self.formulas(self.archive.best_of_each_size())

    def best(self) -> Programs:
        return self.formulas(self.archive.best())

    def absorb(self, arrivals: list[Candidates], generator: np.random.Generator) -> None:
        self.archive = self.archive.after(arrivals)
        if not self.archive.is_empty:
            self.breeder = self.breeder.after(self.archive, arrivals, generator)


Order = tuple[Strand, int]  # a generation, with its number of children


def evolve(orders: Iterator[Order], generator: np.random.Generator, threads: int) -> Generator[Order]:
    """Breed the generations, and yield each once its strand has absorbed it. Threads change no result."""
    under_way: deque[tuple[Order, list[Callable[[], Candidates]]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            while len(under_way) < _UNDER_WAY and (order := next(orders, None)):
                strand, size = order
                strand.prepare(generator)
                streams, parts = (
                    new_streams(generator, size),
                    shares(size, min(-(-threads // _UNDER_WAY), size // _LEAST_SHARE)),
                )
                jobs = [
                    partial(strand.breeder.breed, strand.archive, streams[part.start : part.stop])
                    for part in parts
                ]
                under_way.append((order, [pool.submit(job).result if threads > 1 else job for job in jobs]))
            if not under_way:
                return
            (strand, size), batches = under_way.popleft()
            strand.absorb([batch() for batch in batches], generator)
            yield strand, size
    finally:
        pool.shutdown(cancel_futures=True)
