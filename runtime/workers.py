"""Threads for native work, which runs without the GIL."""

import os
from itertools import pairwise
from numbers import Integral

from gpc.codegen.errors import InputError


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that the process may use, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    return int(n_jobs) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs))


def shares(count: int, parts: int) -> list[range]:
    """At most `parts` consecutive ranges of nearly equal length that cover `count` items."""
    parts = max(1, min(parts, count))
    return [range(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]
