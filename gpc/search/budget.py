"""How long a search goes on. Only `time_limit` reads a clock; the rest follows from fixed costs."""

import math
import time
from collections.abc import Callable, Iterator

from gpc.search.settings import Settings

_DEFAULT_SECONDS = 16.0  # on one core
_GENERATION_SECONDS = 0.04
_GENERATION_SIZES = (8, 4096)
_LEAST_GENERATIONS = 20

# Seconds for a tree, and for each of its rows, measured on one core of a 2024 server.
_COSTS = {"vm": (2.0e-6, 1.2e-9), "interpreter": (150e-6, 40e-9), "jit": (15e-3, 1.2e-9)}
_FITTING_FACTOR = 4

# After its goal is met, the search looks for something smaller for this share of the effort so far.
_GRACE, _LEAST_GRACE_GENERATIONS = 0.5, 25

# Finishing takes from the first of these times for one formula to the second for a whole front.
_FINISHING_SECONDS, _FINISHING_SECONDS_PER_ROW = (0.4, 1.2), 2e-6
_FINISHING_SHARE, _MOST_FINISHING_SHARE = 0.25, 0.4  # of a time limit


class Clock:
    """Seconds since the start, not counting those spent on first-run compilation."""

    def __init__(self, compile_seconds: Callable[[], float], limit: float | None) -> None:
        self._start, self._compile_seconds = time.monotonic(), compile_seconds
        self.limit = math.inf if limit is None else limit

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start - self._compile_seconds()

    @property
    def has_run_out(self) -> bool:
        return self.elapsed >= self.limit


class Budget:
    def __init__(self, settings: Settings, seconds_each: float, row_count: int, clock: Clock) -> None:
        self.clock, self.spent = clock, 0
        default = max(1, round(_DEFAULT_SECONDS / seconds_each)) if settings.time_limit is None else math.inf
        self._most = self._end = settings.max_evaluations or default
        wanted = min(_GENERATION_SECONDS / seconds_each, self._most / _LEAST_GENERATIONS)
        self._generation = int(min(max(wanted, _GENERATION_SIZES[0]), _GENERATION_SIZES[1]))
        least, most = _FINISHING_SECONDS
        finishing = (
            min(max(_FINISHING_SHARE * clock.limit, least), most) + _FINISHING_SECONDS_PER_ROW * row_count
        )
        self._seconds = max(clock.limit - finishing, clock.limit * (1 - _MOST_FINISHING_SHARE))
        self._smallest_success = math.inf

    def generation_sizes(self) -> Iterator[int]:
        issued = self.spent
        while issued < self._end:
            size = int(min(self._generation, self._end - issued))
            issued += size
            yield size

    def forget_success(self) -> None:
        self._end, self._smallest_success = self._most, math.inf

    def note_success(self, size: int) -> None:
        """A formula of this size meets the goal."""
        if size < self._smallest_success:
            self._smallest_success = size
            grace = max(self.spent * _GRACE, _LEAST_GRACE_GENERATIONS * self._generation)
            self._end = min(self._most, self.spent + math.ceil(grace))

    @property
    def fraction(self) -> float:
        return min(1.0, max(self.spent / self._end, self.clock.elapsed / self._seconds))


def estimated_seconds(backend: str, row_count: int, relative_cost: float, fit_iterations: int) -> float:
    """For one individual."""
    fixed, per_row = _COSTS[backend]
    return (fixed + per_row * row_count) * (relative_cost + (_FITTING_FACTOR if fit_iterations else 0))
