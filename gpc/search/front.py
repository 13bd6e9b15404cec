"""The front of error against size, and the choice of one model from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Floats, Indexes, Programs, constant_positions
from gpc.model import Model

_REAL_GAIN = 1e-4  # a larger formula must lower the loss by this fraction
_NATS_PER_NODE = 2.0


def undominated(sizes: Indexes, losses: Floats) -> Indexes:
    """The positions of the formulas that beat all smaller ones, smallest first."""
    kept, best = [], math.inf
    for index in np.lexsort((losses, sizes)).tolist():
        if losses[index] < best * (1 - _REAL_GAIN):
            kept.append(index)
            best = losses[index]
    return np.array(kept, np.int64)


@dataclass(frozen=True)
class Criteria:
    """What makes one formula preferable to another. Losses are in the target's units."""

    max_size: int
    tolerance: float | None
    resolution: float  # losses below this are rounding errors, and count as equal
    row_count: int

    def front(self, models: Sequence[Model]) -> list[Model]:
        models = [model for model in models if model.size <= self.max_size]
        losses = np.maximum([model.scores["loss"] for model in models], self.resolution)
        return [models[index] for index in undominated(np.array([model.size for model in models]), losses)]

    def choose(self, front: Sequence[Model]) -> Model:
        baseline = front[0].scores["loss"]
        return min(front, key=lambda model: self.rank(model.program, model.scores["loss"], baseline))

    def rank(self, formula: Programs, loss: float, baseline: float) -> tuple[float, ...]:
        """Lowest for the smallest formula within the tolerance, or the closest; without one, the likeliest.

        `baseline` is the loss of the smallest formula.
        """
        size = printed_size(formula)
        if self.tolerance is not None:
            return size > self.max_size, max(loss, self.tolerance), size
        ratio = max(loss, self.resolution) / max(baseline, self.resolution)
        return size > self.max_size, self._description_length(size, len(constant_positions(formula)), ratio)

    def _description_length(self, size: int, constants: int, loss_ratio: float) -> float:
        """Of the formula, its constants and the residuals, in nats. A constant explains one row for free."""
        residuals = max(self.row_count - constants - 1, 0) * math.log(loss_ratio)
        return residuals + _NATS_PER_NODE * size + constants * math.log(self.row_count) / 2
