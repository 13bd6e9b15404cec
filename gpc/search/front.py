"""The front of error against size, and the choice of one model from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Floats, Indexes, Programs, constant_positions
from gpc.codegen.operators import POW
from gpc.knobs import K
from gpc.search.rules import Rules

_REAL_GAIN = 1e-4  # a larger formula must lower the loss by this fraction
_NATS_PER_NODE = K("nats", 2.0)


def undominated(sizes: Indexes, losses: Floats) -> Indexes:
    """The positions of the formulas that beat all smaller ones, smallest first."""
    kept, best = [], math.inf
    for index in np.lexsort((losses, sizes)).tolist():
        if losses[index] < best * (1 - _REAL_GAIN):
            kept.append(index)
            best = losses[index]
    return np.array(kept, np.int64)


class Contender(NamedTuple):
    formula: Programs
    price: int
    loss: float  # in the target's units
    risk: float  # a factor on the loss, above one for a formula that may have a pole


@dataclass(frozen=True)
class Criteria:
    """What makes one formula preferable to another."""

    rules: Rules
    allows_pow: bool
    tolerance: float | None
    resolution: float  # losses below this are rounding errors, and count as equal
    row_count: int

    def admits(self, formula: Programs) -> bool:
        has_pow = POW in formula.code["op"]
        is_small = printed_size(formula) <= self.rules.max_size
        return is_small and (self.allows_pow or not has_pow) and bool(self.rules.nest_well(formula)[0])

    def front(self, contenders: Sequence[Contender]) -> list[Contender]:
        contenders = [each for each in contenders if self.admits(each.formula)]
        prices, losses = (
            [each.price for each in contenders],
            list(map(self._feared_loss, contenders)),
        )
        front = [contenders[index] for index in undominated(np.array(prices), np.array(losses))]
        return [
            each
            for place, each in enumerate(front)
            if all(each.loss > later.loss for later in front[place + 1 :])
        ]

    def price(self, formula: Programs) -> int:
        return printed_size(formula) + int(self.rules.surcharges(formula)[0])

    def rank(self, contender: Contender, baseline: float) -> tuple[float, ...]:
        """Lowest for the cheapest formula within the tolerance, or the closest; without one, the likeliest.

        `baseline` is the loss of the smallest formula.
        """
        formula, loss = contender.formula, self._feared_loss(contender)
        if self.tolerance is not None:
            return max(loss, self.tolerance), contender.risk, contender.price
        ratio = loss / max(baseline, self.resolution)
        return (self._description_length(contender.price, len(constant_positions(formula)), ratio),)

    def _feared_loss(self, contender: Contender) -> float:
        feared = max(contender.loss * contender.risk, self.resolution)
        return min(feared, self.tolerance) if self.tolerance and contender.loss <= self.tolerance else feared

    def _description_length(self, price: int, constants: int, loss_ratio: float) -> float:
        """Of the formula, its constants and the residuals, in nats. A constant explains one row for free."""
        residuals = max(self.row_count - constants - 1, 0) * math.log(loss_ratio)
        return residuals + _NATS_PER_NODE * price + constants * math.log(self.row_count) / 2
