"""The constants of one formula to the last digit, from a start that may be far off.

The search's own fitting is built for speed. This uses SciPy's, which never squares the Jacobian.
"""

import numpy as np
from scipy.optimize import least_squares

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Flags, Floats, Programs, with_own_code
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import linearise
from gpc.runtime.losses import SQUARES, Objective
from gpc.runtime.reweighting import fit_to_loss

# Each finds its way from some starts where the other does not.
_METHODS = ({"method": "lm", "x_scale": "jac"}, {"method": "trf"})
_TOLERANCES = dict.fromkeys(("ftol", "xtol", "gtol"), 2 * FLOAT64.epsilon)
_MOST_STEPS = 2000
_AFTER_A_FAULT = 1e100  # in place of a residual


def calibrate(program: Programs, free: Flags, data: Dataset, backend: Backend) -> Programs:
    """Never worse than the start, by the data's loss. `free` flags the constants that may change."""

    def best(*programs: Programs) -> Programs:
        return min(programs, key=lambda each: backend.losses(each, data)[0])

    fitted = best(program, *(_solve(program, free, data, backend, SQUARES, method) for method in _METHODS))
    if data.loss.objective:
        fitted = best(fitted, _solve(fitted, free, data, backend, data.loss.objective, _METHODS[-1]))
    return fit_to_loss(fitted, data, backend, free) if data.loss.power == 1 else fitted


def _solve(
    program: Programs,
    free: Flags,
    data: Dataset,
    backend: Backend,
    objective: Objective,
    method: dict[str, str],
) -> Programs:
    linear, positions = linearise(program, free, data, objective), np.flatnonzero(free)

    def lines(constants: Floats) -> Floats:
        linear.code["constant"][positions] = constants
        return backend.values(linear, data)[:, : data.row_count]

    with np.errstate(all="ignore"):
        solution = least_squares(
            lambda constants: np.nan_to_num(lines(constants)[0], nan=_AFTER_A_FAULT).clip(
                -_AFTER_A_FAULT, _AFTER_A_FAULT
            ),
            program.code["constant"][positions],
            lambda constants: np.nan_to_num(lines(constants)[1:].T, posinf=0, neginf=0),
            max_nfev=_MOST_STEPS,
            **_TOLERANCES,
            **method,
        )
    result = with_own_code(program)
    result.code["constant"][positions] = solution.x
    return result
