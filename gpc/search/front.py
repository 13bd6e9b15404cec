"""The front of error against size, and the choice of one model from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Floats, Indexes, Programs, concatenate
from gpc.codegen.operators import CONSTANT
from gpc.search.description import description_lengths
from gpc.search.rules import Rules

_HOPELESS = 1e9  # times the baseline
_REAL_GAIN = 1e-4  # a larger formula must lower the loss by this fraction


def undominated(sizes: Indexes, losses: Floats) -> Indexes:
    """The positions of the formulas that beat all smaller ones, smallest first."""
    kept, best = [], math.inf
    for index in np.lexsort((losses, sizes)).tolist():
        if losses[index] < best * (1 - _REAL_GAIN):
            kept.append(index)
            best = losses[index]
    return np.array(kept, np.int64)


def front_around(chosen: int, sizes: Indexes, losses: Floats) -> list[int]:
    """Smallest first. The chosen one is among them, and so none that fits better at no larger size."""
    smaller = np.flatnonzero((sizes < sizes[chosen]) & (losses > losses[chosen]))
    larger = np.append(chosen, np.flatnonzero(sizes > sizes[chosen]))
    return [
        int(side[place]) for side in (smaller, larger) for place in undominated(sizes[side], losses[side])
    ]


class Contender(NamedTuple):
    formula: Programs
    price: int
    loss: float  # in the target's units
    risk: float  # a factor on the loss, above one for a formula that may have a pole
    is_proved: bool  # to be finite over the ranges of the inputs


@dataclass(frozen=True)
class Criteria:
    """What makes one formula preferable to another."""

    rules: Rules
    tolerance: float | None
    resolution: float  # losses below this are rounding errors, and count as equal
    row_count: float  # as many as would tell as much, if all weighed alike
    input_count: int
    order: float = 1.0  # the loss grows as this power of the errors

    def admits(self, formula: Programs) -> bool:
        return bool(
            self.rules.are_allowed(formula)[0]
            and printed_size(formula, self.rules.macros) <= self.rules.max_size
        )

    def price(self, formula: Programs) -> int:
        return printed_size(formula, self.rules.macros) + int(self.rules.surcharges(formula)[0])

    def choose(self, contenders: Sequence[Contender]) -> Contender:
        """The first of them is the baseline."""
        formulas, prices, losses, risks, _ = zip(*contenders, strict=True)
        order = self.ranked(
            concatenate(formulas), np.array(prices), np.array(losses), np.array(risks), losses[0]
        )
        return contenders[int(order[0])]

    def front(self, contenders: Sequence[Contender], chosen: Contender) -> list[Contender]:
        prices = np.array([each.price for each in contenders])
        losses = np.maximum([each.loss for each in contenders], self.resolution)
        places = front_around([each is chosen for each in contenders].index(True), prices, losses)
        return [contenders[place] for place in places]

    def ranked(
        self, formulas: Programs, prices: Indexes, losses: Floats, risks: Floats, baseline: float
    ) -> Indexes:
        """First the cheapest formula within the tolerance, or the closest; without one, the likeliest.

        `baseline` is the loss of the best constant.
        """
        feared = np.maximum(losses * risks, self.resolution)
        if self.tolerance is not None:
            return np.lexsort((prices, risks, np.where(losses <= self.tolerance, 0, feared)))
        called = self.rules.macros.with_calls(formulas)
        constants = np.add.reduceat(called.code["op"] == CONSTANT, called.starts[:-1], dtype=np.int64)
        freedom = np.maximum(self.row_count - constants - 1, 0)  # a constant explains one row for free
        if not math.isfinite(baseline):  # under a user's loss, no constant need do
            baseline = float(feared[np.isfinite(feared)].max(initial=0))
        residuals = freedom * np.log(np.minimum(feared / max(baseline, self.resolution), _HOPELESS))
        symbols = description_lengths(formulas, self.rules, self.row_count, self.input_count)
        return np.lexsort((prices, residuals / self.order + symbols))
