"""Constants for the absolute and the largest error, by least squares with weights that follow the errors."""

import numpy as np

from gpc.codegen.ir import Flags, Programs
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants

_ROUND = Effort(2, 1e-9)
_PATIENCE, _REAL_GAIN = 8, 1e-4  # stop after this many rounds without lowering the loss by this fraction
_LEAST_ERROR = 1e-6  # of the mean error; a row that is met exactly would take all the weight


def fit_to_loss(
    program: Programs, data: Dataset, backend: Backend, rounds: int, free: Flags | None = None
) -> Programs:
    """Iterative reweighting for sums of absolute errors, and Lawson's method for the largest error."""
    best, least = program, backend.losses(program, data)[0]
    mark, idle = np.inf, 0  # the first rounds may be worse than the start
    factor, weights = data.extra("factor"), np.ones(data.row_count)
    for _ in range(rounds):
        if not 0 < least < np.inf or idle == _PATIENCE:
            break
        errors = np.abs((backend.values(program, data)[0, : data.row_count] - data.extra("target")) * factor)
        errors = np.maximum(errors / errors.mean(), _LEAST_ERROR)
        weights = (
            weights * errors / (weights * errors).max()
            if data.loss.reduction.combine == "max"
            else 1 / errors
        )
        program = fit_constants(
            program, data.with_roots(factor * np.sqrt(weights)), backend, _ROUND, free=free
        )[0]
        loss = backend.losses(program, data)[0]
        mark, idle = (loss, 0) if loss < mark * (1 - _REAL_GAIN) else (mark, idle + 1)
        best, least = (program, loss) if loss < least else (best, least)
    return best
