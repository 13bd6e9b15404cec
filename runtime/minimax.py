"""Constants for the largest error, by a linear programme on the worst rows at each step."""

import numpy as np
from scipy.optimize import linprog

from gpc.codegen.ir import Flags, Floats, Programs
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.jacobian import Residuals, normalised
from gpc.runtime.losses import ERRORS

_MOST_STEPS, _REAL_GAIN = 30, 1e-5
_NEW_ROWS = 48  # of each sign, at each step
_FIRST_REACH = 100.0  # how far one constant may move a prediction, in largest errors


def fit_minimax(program: Programs, free: Flags, data: Dataset, backend: Backend) -> Programs:
    residuals = Residuals(program, free, data, backend, ERRORS)
    best, rows, reach = residuals.start, np.empty(0, np.int64), _FIRST_REACH
    at_best = latest = residuals.lines(best)
    for _ in range(_MOST_STEPS):
        order, worst = np.argsort(latest[0]), np.abs(at_best[0]).max()
        rows, known = np.union1d(rows, [order[:_NEW_ROWS], order[-_NEW_ROWS:]]), len(rows)
        if not 0 < worst < np.inf:
            break
        step, promised = _best_step(at_best[:, rows] / worst, reach)
        if promised > 1 - _REAL_GAIN:
            break
        latest = residuals.lines(best + step)
        if np.abs(latest[0]).max() < worst:
            best, at_best, reach = best + step, latest, 2 * reach
        elif known == len(rows) or not np.abs(latest[0, rows]).max() < worst:  # the line was a poor guide
            reach /= 8
    return residuals.program(best)


def _best_step(lines: Floats, reach: float) -> tuple[Floats, float]:
    """And the largest error that it promises. `lines` holds the errors and then their derivatives."""
    errors, (derivatives, scales) = lines[0], normalised(lines[1:])
    slopes, level = derivatives.T, -np.ones((len(errors), 1))
    solution = linprog(
        np.eye(len(scales) + 1)[-1],
        np.block([[slopes, level], [-slopes, level]]),
        np.concatenate([-errors, errors]),
        bounds=[(-reach, reach) if is_used else (0, 0) for is_used in slopes.any(axis=0)] + [(0, None)],
    )
    return (solution.x[:-1] / scales, solution.fun) if solution.success else (0 * scales, 1.0)
