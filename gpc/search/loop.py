"""The generations. Two are under way at any time, so no thread waits while one is taken in.

A generation is always bred from the archive as it stood two generations before, and is taken in in the order
of its children's streams. So the result is the same on any number of threads.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from gpc.representations.randomness import new_streams
from gpc.runtime.workers import shares
from gpc.search.archive import Archive, Candidates
from gpc.search.breeding import Breeder

_UNDER_WAY = 2
_LEAST_SHARE = 64  # children; for fewer, Python's part of the work would outweigh the native part


def evolve(
    breeder: Breeder, archive: Archive, sizes: Iterator[int], generator: np.random.Generator, threads: int
) -> Generator[tuple[Archive, int], None, None]:
    """Breed generations of the given sizes. After each, yields the archive and the number of children."""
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
            archive = archive.after([batch.result() for batch in batches])
            yield archive, size
    finally:
        pool.shutdown(cancel_futures=True)
