"""The constants of one formula to the last digit, from a start that may be far off.

The search's own fitting is built for speed. This uses SciPy's, which never squares the Jacobian.
"""

import numpy as np
from scipy.optimize import least_squares

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Flags, Floats, Programs
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.jacobian import Residuals, normalised
from gpc.runtime.reweighting import fit_to_loss

# Each finds its way from some starts where the other does not.
_METHODS = ({"method": "lm", "x_scale": "jac"}, {"method": "trf"})
_TOLERANCES = dict.fromkeys(("ftol", "xtol", "gtol"), 2 * FLOAT64.epsilon)
_MOST_STEPS = 2000
_AFTER_A_FAULT = 1e100  # in place of a residual
_SAME = 1e-10


def calibrate(program: Programs, free: Flags, data: Dataset, backend: Backend) -> Programs:
    """Never worse than the start, by the data's loss. `free` flags the constants that may change."""

    def best(*programs: Programs) -> Programs:
        return min(programs, key=lambda each: backend.losses(each, data)[0])

    residuals = Residuals(program, free, data, backend)
    with np.errstate(all="ignore"):
        solved = _with_linear_constants_solved(residuals)
        starts = [solved] if np.array_equal(solved, residuals.start) else [residuals.start, solved]
        fitted = best(program, *(_solve(residuals, start, method) for start in starts for method in _METHODS))
        if data.loss.objective:
            residuals = Residuals(fitted, free, data, backend, data.loss.objective)
            fitted = best(fitted, _solve(residuals, residuals.start, _METHODS[-1]))
    return fit_to_loss(fitted, data, backend, free) if data.loss.power == 1 else fitted


def without_spare_ones(program: Programs, free: Flags, data: Dataset, backend: Backend) -> Flags:
    """A constant of 1 is structure, as in `2*(1/x)` or `2/(1 + 3*x)`, if the others can do its work."""
    residuals, free = Residuals(program, free, data, backend), free.copy()
    slopes, is_kept = normalised(residuals.lines(residuals.start)[1:])[0], np.abs(residuals.start) != 1
    for one in np.flatnonzero(~is_kept).tolist():
        rest = slopes[one] - np.linalg.lstsq(slopes[is_kept].T, slopes[one])[0] @ slopes[is_kept]
        is_kept[one] = np.abs(rest).max() > _SAME or not slopes[one].any()
    free[free] = is_kept
    return free


def _solve(residuals: Residuals, start: Floats, method: dict[str, str]) -> Programs:
    solution = least_squares(
        lambda at: np.nan_to_num(residuals.lines(at)[0], nan=_AFTER_A_FAULT).clip(
            -_AFTER_A_FAULT, _AFTER_A_FAULT
        ),
        start,
        lambda at: residuals.lines(at)[1:].T.clip(-_AFTER_A_FAULT, _AFTER_A_FAULT),
        max_nfev=_MOST_STEPS,
        **_TOLERANCES,
        **method,
    )
    return residuals.program(solution.x)


def _with_linear_constants_solved(residuals: Residuals) -> Floats:
    """After a change of the target's units these are far off, and would drag the others astray."""
    start, slopes = residuals.start, residuals.lines(residuals.start)[1:]
    is_linear = np.zeros(len(start), np.bool_)
    for place in [slice(None), *range(len(start))]:  # all at once first, for a wide linear model
        if is_linear.all():
            break
        is_linear[place] = True
        moved = residuals.lines(np.where(is_linear, 1.5 * start + 0.1, start))[1:]
        is_linear[place] = np.allclose(moved[is_linear], slopes[is_linear], rtol=_SAME, atol=0)
    constants, (slopes, scales) = np.where(is_linear, 0.0, start), normalised(slopes[is_linear])
    if not np.isfinite(at_zero := residuals.lines(constants)[0]).all():
        return start
    constants[is_linear] = -np.linalg.lstsq(slopes.T, at_zero)[0] / scales
    return constants if np.isfinite(constants).all() else start
