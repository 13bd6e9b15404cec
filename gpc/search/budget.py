"""How long a search goes on. Only `time_limit` reads a clock; the rest follows from fixed costs."""

import math
import time
from collections.abc import Callable

import numpy as np

from gpc.search.settings import Settings

_DEFAULT_SECONDS = 14.0  # on one core
_GENERATION_SECONDS, _GENERATION_SHARE = (0.01, 0.04), 0.025
_GENERATION_SIZES = (8, 4096)
_LEAST_GENERATIONS = 20

# Seconds for a tree, and for each of its rows, measured on one core of a 2024 server.
_COSTS = {"vm": (2.0e-6, 1.2e-9), "interpreter": (150e-6, 40e-9), "jit": (15e-3, 1.2e-9)}
_FITTING_FACTOR = 4

# After its goal is met, the search looks for something smaller: for a share of the effort, or seconds.
_GRACE, _GRACE_WHEN_EXACT = (0.5, 1.0), (0.1, 0.3)

# Finishing takes from the first of these times for one formula to the second for a whole front.
_FINISHING_SECONDS, _FINISHING_SECONDS_PER_ROW = (0.2, 1.0), 2e-6
_FINISHING_SHARE, _MOST_FINISHING_SHARE = 0.15, 0.4  # of a time limit


class Clock:
    """Seconds since the start, not counting those spent on first-run compilation."""

    def __init__(self, compile_seconds: Callable[[], float], limit: float | None) -> None:
        self._start, self._compile_seconds = time.monotonic(), compile_seconds
        self.limit = math.inf if limit is None else limit

    def part(self, limit: float | None) -> Clock:
        """One that starts now."""
        before = self._compile_seconds()
        return Clock(lambda: self._compile_seconds() - before, limit)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start - self._compile_seconds()

    @property
    def has_run_out(self) -> bool:
        return self.elapsed >= self.limit


class Budget:
    """Effort is in estimated seconds, since children differ in cost."""

    def __init__(self, settings: Settings, row_count: int, clock: Clock, share: float = 1.0) -> None:
        """`share` is of the evaluations or the default effort; the clock has its own limit."""
        self.clock, self.spent, self._effort = clock, 0, 0.0
        self._most_children = (
            math.ceil(share * settings.max_evaluations) if settings.max_evaluations else math.inf
        )
        self._most_effort = (
            math.inf if settings.time_limit or settings.max_evaluations else share * _DEFAULT_SECONDS
        )
        least, most = _FINISHING_SECONDS
        finishing = (
            min(max(_FINISHING_SHARE * clock.limit, least), most) + _FINISHING_SECONDS_PER_ROW * row_count
        )
        self._seconds = max(clock.limit - finishing, clock.limit * (1 - _MOST_FINISHING_SHARE))
        self.start_again()

    def start_again(self) -> None:
        self._issued, self._issued_effort = self.spent, self._effort
        self._end, self._smallest_success = self._most_effort, math.inf

    def issue(self, seconds_each: float, effort_so_far: float) -> int:
        """The size of a strand's next generation, or zero. Early ones are short, to build on each other."""
        if self._issued_effort >= self._end:
            return 0
        seconds = np.clip(_GENERATION_SHARE * effort_so_far, *_GENERATION_SECONDS)
        size = np.clip(
            min(seconds / seconds_each, self._most_children / _LEAST_GENERATIONS), *_GENERATION_SIZES
        )
        count = int(min(size, self._most_children - self._issued))
        self._issued, self._issued_effort = self._issued + count, self._issued_effort + count * seconds_each
        return count

    def spend(self, count: int, seconds_each: float) -> None:
        self.spent, self._effort = self.spent + count, self._effort + count * seconds_each

    def note_success(self, size: int, is_exact: bool) -> None:
        """A formula of this size meets the goal."""
        if size < self._smallest_success:
            self._smallest_success = size
            share, least = _GRACE_WHEN_EXACT if is_exact else _GRACE
            self._end = min(self._most_effort, self._effort + max(share * self._effort, least))

    @property
    def fraction(self) -> float:
        shares = (
            self.spent / self._most_children,
            self._effort / self._end,
            self.clock.elapsed / self._seconds,
        )
        return min(1.0, max(shares))


def estimated_seconds(backend: str, row_count: int, relative_cost: float, fit_iterations: int) -> float:
    """For one individual."""
    fixed, per_row = _COSTS[backend]
    return (fixed + per_row * row_count) * (relative_cost + (_FITTING_FACTOR if fit_iterations else 0))
