"""Levenberg-Marquardt for the constants of many programs at once, on any back end."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Flags, Floats, Programs, code_of, program_count, with_own_code
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import CONSTANT
from gpc.codegen.passes.derivatives import differentiate
from gpc.codegen.passes.templates import wrap
from gpc.codegen.passes.writing import Record
from gpc.runtime.backend import Backend, zero_products
from gpc.runtime.dataset import Dataset
from gpc.runtime.linear import solve_damped
from gpc.runtime.losses import RESIDUAL

_FIRST_DAMPING = 1e-4
_AFTER_SUCCESS, _AFTER_FAILURE = 0.1, 30.0
_PROGRESS = np.dtype([("cost", "f8"), ("damping", "f8"), ("goal", "f8")])


class Fitted(NamedTuple):
    programs: Programs
    unexplained: Floats  # the fraction of the target's variance; infinite for a program with a fault


class _State(NamedTuple):
    best: Programs
    trial: Programs  # the residual and its derivatives, with the constants that are being tried
    progress: NDArray[np.void]
    active: Flags
    products: Floats  # at the best constants
    factor: Floats
    step: Floats
    least_gain: float
    least_damping: float


def fit_constants(
    programs: Programs,
    data: Dataset,
    backend: Backend,
    iterations: int,
    least_gain: float,
    goals: Floats | float = math.inf,
) -> Fitted:
    """Least squares for one-output programs; none ends worse than it began.

    A program stops when its next step promises less than the fraction `least_gain`, or cannot reach its goal.
    """
    residuals = wrap(programs, RESIDUAL, data.extra_columns)
    trial = differentiate(residuals, residuals.code["op"] == CONSTANT)
    progress, products = np.empty(program_count(programs), _PROGRESS), zero_products(trial)
    progress["cost"], progress["damping"], progress["goal"] = math.inf, _FIRST_DAMPING, goals
    width, active = products.shape[1], np.ones(len(progress), np.bool_)
    state = _State(
        with_own_code(programs),
        trial,
        progress,
        active,
        products,
        np.empty((width, width)),
        np.empty(width),
        least_gain,
        least_damping=4 * data.form.epsilon,
    )
    for _ in range(iterations + 1):
        if not _advance(state, backend.products(trial, data, active)):
            break
    return Fitted(state.best, progress["cost"].copy())


@kernel
def _advance(state: _State, all_products: Floats) -> bool:
    """Judge each trial and set up the next. Returns whether there is any."""
    any_active = False
    for index in range(len(state.active)):
        if state.active[index]:
            first, stop = state.trial.output_starts[index], state.trial.output_starts[index + 1]
            best, trial = code_of(state.best, index), code_of(state.trial, index)
            progress, kept = state.progress[index], state.products[first:stop]
            if all_products[first, 0] < progress.cost:
                _accept(trial, all_products[first:stop], best, kept)
                progress.cost = kept[0, 0]
                progress.damping = max(progress.damping * _AFTER_SUCCESS, state.least_damping)
            else:
                progress.damping = max(progress.damping, _FIRST_DAMPING * _AFTER_SUCCESS) * _AFTER_FAILURE
            state.active[index] = progress.cost < math.inf and _propose(state, progress, kept, best, trial)
            any_active |= state.active[index]
    return any_active


@helper
def _accept(trial: Code, products: Floats, best: Code, kept: Floats) -> None:
    for value in range(len(best)):
        best[value].constant = trial[value].constant
    for line in range(len(products)):
        for column in range(line + 1):
            kept[line, column] = products[line, column]


@helper
def _propose(state: _State, progress: Record, products: Floats, best: Code, trial: Code) -> bool:
    gain = solve_damped(products, progress.damping, state.factor, state.step)
    line = 1
    for value in range(len(best)):
        if best[value].op == CONSTANT:
            trial[value].constant = best[value].constant - state.step[line]
            line += 1
    return bool(gain > state.least_gain * progress.cost and progress.cost - gain < progress.goal)
