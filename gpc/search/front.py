"""The front of error against size, and the choice of one model from it."""

import math
from collections.abc import Sequence

import numpy as np

from gpc.codegen.ir import Floats, Indexes, constant_positions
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


def front_of(models: Sequence[Model], resolution: float) -> list[Model]:
    """Losses below `resolution` are rounding errors, and count as equal."""
    losses = np.maximum([model.scores["loss"] for model in models], resolution)
    return [models[index] for index in undominated(np.array([model.size for model in models]), losses)]


def choose(front: Sequence[Model], tolerance: float | None, resolution: float) -> Model:
    """The smallest model within the tolerance, or else the closest to it. Without one, the likeliest."""
    if tolerance is not None:
        return next((model for model in front if model.scores["loss"] <= tolerance), front[-1])
    return min(front, key=lambda model: _description_length(model, front[0].scores["loss"], resolution))


def _description_length(model: Model, baseline: float, resolution: float) -> float:
    """Of the formula, its constants and the residuals, in nats. Each constant can explain one row for free."""
    rows, constants = model.scores["rows"], len(constant_positions(model.program))
    spare_rows = max(rows - constants - 1, 0)
    residuals = spare_rows * math.log(max(model.scores["loss"], resolution) / max(baseline, resolution))
    return residuals + _NATS_PER_NODE * model.size + constants * math.log(rows) / 2
