"""Constants for the losses that least squares cannot reach."""

import numpy as np

from gpc.codegen.ir import Flags, Programs
from gpc.codegen.operators import CONSTANT
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants

_ROUND, _MOST_ROUNDS = Effort(2, 1e-9), 100
_PATIENCE, _REAL_GAIN = 4, 1e-5  # stop after this many rounds without lowering the loss by this fraction
_LEAST_ERROR = 1e-6  # of the mean error; a row that is met exactly would take all the weight


def fit_to_loss(program: Programs, data: Dataset, backend: Backend, free: Flags | None = None) -> Programs:
    """For a sum of absolute errors, or the largest error. The result is no worse than the start."""
    free = program.code["op"] == CONSTANT if free is None else free
    if data.loss.reduction.combine != "max" or not free.any():
        return _by_reweighting(program, free, data, backend)
    from gpc.runtime.minimax import fit_minimax  # SciPy is slow to load

    return fit_minimax(program, free, data, backend)


def _by_reweighting(program: Programs, free: Flags, data: Dataset, backend: Backend) -> Programs:
    best, least, idle = program, backend.losses(program, data)[0], 0
    factor = data.extra("factor")
    for _ in range(_MOST_ROUNDS):
        if not 0 < least < np.inf or idle == _PATIENCE:
            break
        errors = np.abs((backend.values(program, data)[0, : data.row_count] - data.extra("target")) * factor)
        roots = factor / np.sqrt(np.maximum(errors / errors.mean(), _LEAST_ERROR))
        program = fit_constants(program, data.with_roots(roots), backend, _ROUND, free=free).programs
        loss = backend.losses(program, data)[0]
        idle = 0 if loss < least * (1 - _REAL_GAIN) else idle + 1
        best, least = (program, loss) if loss < least else (best, least)
    return best
