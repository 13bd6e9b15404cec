"""The generations. Two are under way at any time, so no thread waits while one is taken in.

A generation is always bred from the archive as it stood two generations before, and is taken in in the order
of its children's streams. So the result is the same on any number of threads.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpc.representations.protocol import Learner, Representation, Scored
from gpc.representations.randomness import new_streams
from gpc.runtime.workers import shares
from gpc.search.archive import Archive, Candidates
from gpc.search.breeding import Breeder

_UNDER_WAY = 2
_LEAST_SHARE = 64  # children; for fewer, Python's part of the work would outweigh the native part


class Outcome(NamedTuple):
    archive: Archive
    representation: Representation
    child_count: int


def evolve(
    breeder: Breeder, archive: Archive, sizes: Iterator[int], generator: np.random.Generator, threads: int
) -> Generator[Outcome, None, None]:
    """Breed generations of the given sizes, and yield the outcome of each."""
    under_way: deque[tuple[int, list[Future[Candidates]]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            while len(under_way) < _UNDER_WAY and (size := next(sizes, 0)):
                streams = new_streams(generator, size)
                parts = (
                    streams[part.start : part.stop]
                    for part in shares(size, min(threads, size // _LEAST_SHARE))
                )
                under_way.append((size, [pool.submit(breeder.breed, archive, part) for part in parts]))
            if not under_way:
                return
            size, batches = under_way.popleft()
            arrivals = [batch.result() for batch in batches]
            archive = archive.after(arrivals)
            if isinstance(breeder.representation, Learner) and not archive.is_empty:
                population = Scored(archive.genomes, archive.entries["loss"])
                learner = breeder.representation.after(_scored(arrivals), population, generator)
                breeder = replace(breeder, representation=learner)
            yield Outcome(archive, breeder.representation, size)
    finally:
        pool.shutdown(cancel_futures=True)


def _scored(arrivals: list[Candidates]) -> Scored:
    genomes = np.concatenate([each.genomes for each in arrivals], dtype=arrivals[0].genomes.dtype)
    return Scored(genomes, np.concatenate([each.entries["loss"] for each in arrivals]))
