"""How long a search goes on. Only `time_limit` reads a clock; the rest follows from fixed costs."""

import math

import numpy as np

from gpc.search.clock import Clock
from gpc.search.sampling import CONFIRMING_ROWS
from gpc.search.settings import Settings
from gpc.search.state import State, require

_DEFAULT_SECONDS = 14.0  # on one core
_EPOCH_SECONDS = (0.5, 3.0)  # each is as long as all before it, within these
_GENERATION_SECONDS, _GENERATION_SHARE = (0.01, 0.04), 0.025
_GENERATION_SIZES = (8, 4096)
_LEAST_GENERATIONS = 20

# Seconds for a tree, and for each of its rows, measured on one core of a 2024 server.
_COSTS = {"vm": (2.0e-6, 1.2e-9), "interpreter": (150e-6, 40e-9), "jit": (15e-3, 1.2e-9)}
_FITTING_FACTOR = 4

# After its goal is met, the search looks for something smaller: for a share of the effort, or seconds.
_GRACE, _GRACE_WHEN_EXACT = (0.5, 1.0), (0.1, 0.3)

# Finishing takes from the first of these times for one formula to the second for a whole front.
_FINISHING_SECONDS = (0.2, 1.0)
_SECONDS_TO_FIT_A_ROW, _SECONDS_TO_SCORE_A_ROW = 2e-6, 3e-7
_FINISHING_SHARE, _MOST_FINISHING_SHARE = 0.15, 0.4  # of a time limit


class Budget:
    """Effort is in estimated seconds, since children differ in cost."""

    success: tuple[int, bool] | None  # the least size that meets the goal, and whether exactly

    def __init__(self, clock: Clock, most_children: float, most_effort: float, seconds: float) -> None:
        self.clock, self.most_children, self._most_effort, self._seconds = (
            clock,
            most_children,
            most_effort,
            seconds,
        )
        self.spent, self.effort = 0, 0.0
        self._earlier = 0  # evaluations before a warm start
        self.forget_success()
        self.start_epoch()

    @classmethod
    def of(cls, settings: Settings, row_count: int, clock: Clock, share: float = 1.0) -> Budget:
        """`share` is of the evaluations or the default effort; the clock has its own limit."""
        children = math.ceil(share * settings.max_evaluations) if settings.max_evaluations else math.inf
        effort = math.inf if settings.time_limit or settings.max_evaluations else share * _DEFAULT_SECONDS
        finishing = float(np.clip(_FINISHING_SHARE * clock.limit, *_FINISHING_SECONDS))
        finishing += (
            _SECONDS_TO_FIT_A_ROW * min(row_count, CONFIRMING_ROWS) + _SECONDS_TO_SCORE_A_ROW * row_count
        )
        return cls(
            clock, children, effort, max(clock.limit - finishing, clock.limit * (1 - _MOST_FINISHING_SHARE))
        )

    @property
    def evaluations(self) -> int:
        return self._earlier + self.spent

    @property
    def effort_left(self) -> float:
        return min(self._most_effort, self._end_of_grace) - self.effort

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.clock.is_stopped else self._seconds - self.clock.elapsed

    @property
    def has_more(self) -> bool:
        """For a search that has not met its goal."""
        return self.spent < self.most_children and self.effort < self._most_effort and self.seconds_left > 0

    @property
    def is_spent(self) -> bool:
        return not self.has_more or self.effort_left <= 0

    @property
    def fraction(self) -> float:
        if self.is_spent:
            return 1.0
        effort = self.effort / (self.effort + self.effort_left)
        return max(self.spent / self.most_children, effort, self.clock.elapsed / self._seconds)

    def start_epoch(self) -> None:
        self._issued, self._issued_effort = self.spent, self.effort
        self._end_of_epoch = self.effort + float(np.clip(self.effort, *_EPOCH_SECONDS))

    def issue(self, seconds_each: float, effort_so_far: float) -> int:
        """The size of a strand's next generation, or zero. Early ones are short, to build on each other."""
        if self._issued_effort >= min(self._end_of_epoch, self._most_effort, self._end_of_grace):
            return 0
        seconds = np.clip(_GENERATION_SHARE * effort_so_far, *_GENERATION_SECONDS)
        size = np.clip(
            min(seconds / seconds_each, self.most_children / _LEAST_GENERATIONS), *_GENERATION_SIZES
        )
        count = int(max(min(size, self.most_children - self._issued), 0))
        self._issued, self._issued_effort = self._issued + count, self._issued_effort + count * seconds_each
        return count

    def spend(self, count: int, effort: float) -> None:
        self.spent, self.effort = self.spent + count, self.effort + effort

    def note_success(self, size: int, is_exact: bool) -> None:
        """A formula of this size meets the goal."""
        if self.success is None or size < self.success[0]:
            share, least = _GRACE_WHEN_EXACT if is_exact else _GRACE
            self.success = size, is_exact
            self._end_of_grace = self.effort + max(share * self.effort, least)

    def forget_success(self) -> None:
        self.success, self._end_of_grace = None, math.inf

    def state(self) -> State:
        return {
            "earlier": self._earlier,
            "spent": self.spent,
            "effort": self.effort,
            "seconds": self.clock.elapsed,
            "success": self.success,
            "grace": self._end_of_grace,
        }

    def restore(self, state: State) -> None:
        self._earlier, self.spent, self.effort = (
            int(state["earlier"]),
            int(state["spent"]),
            float(state["effort"]),
        )
        self.success = (int(state["success"][0]), bool(state["success"][1])) if state["success"] else None
        self._end_of_grace, seconds = float(state["grace"]), float(state["seconds"])
        counts = (self._earlier, self.spent, self.effort, seconds)
        require(all(0 <= count < 2**62 for count in counts) and self._end_of_grace >= 0, "the budget")
        self.clock.timeline.earlier_seconds += max(seconds - self.clock.elapsed, 0)


def renewed(state: State) -> State:
    """A budget's state with nothing spent, but that a goal stays met."""
    left, earlier = max(state["grace"] - state["effort"], 0), state["earlier"] + state["spent"]
    return state | {"earlier": earlier, "spent": 0, "effort": 0.0, "seconds": 0.0, "grace": left}


def estimated_seconds(backend: str, row_count: int, relative_cost: float, fit_iterations: int) -> float:
    """For one individual."""
    fixed, per_row = _COSTS[backend]
    return (fixed + per_row * row_count) * (relative_cost + (_FITTING_FACTOR if fit_iterations else 0))
