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
from gpc.runtime.losses import Objective

_LEAST_DAMPING_AFTER_FAILURE = 1e-5
_AFTER_SUCCESS, _AFTER_FAILURE = 0.1, 30.0
_CANCELLATION = 1e-9  # of a cost: what a subtraction from it can resolve
_PROGRESS = np.dtype([("cost", "f8"), ("damping", "f8"), ("goal", "f8")])


class Effort(NamedTuple):
    iterations: int
    least_gain: float  # a program stops when its next step promises less than this fraction
    first_damping: float = 1e-4
    ridge: float = 0.0  # times the cost; holds back constants that are known to be of ordinary size


class Fitted(NamedTuple):
    programs: Programs
    unexplained: Floats  # for least squares, the fraction of the variance; infinite after a fault


class _State(NamedTuple):
    best: Programs
    trial: Programs  # the residual and its derivatives, with the constants that are being tried
    free: Flags
    is_linear: Flags  # by output of `trial`
    has_linear: bool
    progress: NDArray[np.void]
    active: Flags
    products: Floats  # at the best constants
    factor: Floats
    additions: Floats
    step: Floats
    least_gain: float
    least_damping: float
    ridge: float
    stride: float


def fit_constants(
    programs: Programs,
    data: Dataset,
    backend: Backend,
    effort: Effort,
    goals: Floats | float = math.inf,
    free: Flags | None = None,
    objective: Objective | None = None,
    linear: Flags | None = None,
) -> Fitted:
    """For one-output programs; none ends worse than it began, and one that cannot reach its goal stops.

    `free` flags the constants that may change, by their place in the code. By default all may.
    `linear` flags those among them in which the programs are linear together. The cost is then that with
    these at their best, where a fit of them alone will put them.
    """
    free = programs.code["op"] == CONSTANT if free is None else free
    objective = objective or data.loss.squares
    trial = linearise(programs, free, data, objective)
    progress, products = np.empty(program_count(programs), _PROGRESS), zero_products(trial)
    progress["cost"], progress["damping"], progress["goal"] = math.inf, effort.first_damping, goals
    width, active = products.shape[1], np.ones(len(progress), np.bool_)
    is_linear = np.zeros(len(products), np.bool_)
    if linear is not None:
        is_linear[np.delete(np.arange(len(products)), trial.output_starts[:-1])] = linear[free]
    state = _State(
        with_own_code(programs),
        trial,
        free,
        is_linear,
        linear is not None,
        progress,
        active,
        products,
        np.empty((width, width)),
        np.empty(width),
        np.empty(width),
        effort.least_gain,
        4 * data.form.epsilon,
        effort.ridge,
        objective.stride,
    )
    for _ in range(effort.iterations + 1):
        if not _advance(state, backend.products(trial, data, active)):
            break
    return Fitted(state.best, progress["cost"].copy())


def linearise(programs: Programs, free: Flags, data: Dataset, objective: Objective) -> Programs:
    """Programs whose outputs are the residual and its derivative by each free constant."""
    residuals = wrap(programs, objective.residual, data.extra_columns)
    shifts = np.repeat((residuals.starts - programs.starts)[:-1], np.diff(programs.starts))
    moved = np.zeros(len(residuals.code), np.bool_)
    moved[(np.arange(len(free)) + shifts)[free]] = True
    return differentiate(residuals, moved)


@kernel
def _advance(state: _State, all_products: Floats) -> bool:
    """Judge each trial and set up the next. Returns whether there is any."""
    any_active = False
    for index in range(len(state.active)):
        if state.active[index]:
            first, stop = state.trial.output_starts[index], state.trial.output_starts[index + 1]
            best, trial = code_of(state.best, index), code_of(state.trial, index)
            progress, kept, is_linear = (
                state.progress[index],
                state.products[first:stop],
                state.is_linear[first:stop],
            )
            cost = _least_cost(state, all_products[first:stop], is_linear)
            if cost < progress.cost:
                _accept(trial, all_products[first:stop], best, kept)
                progress.cost = cost
                progress.damping = max(progress.damping * _AFTER_SUCCESS, state.least_damping)
            else:
                progress.damping = max(progress.damping, _LEAST_DAMPING_AFTER_FAILURE) * _AFTER_FAILURE
            state.active[index] = progress.cost < math.inf and _is_worth_a_step(
                state, progress, kept, is_linear
            )
            if state.active[index]:
                _take_step(state, state.free[state.best.starts[index] :], best, trial)
                any_active = True
    return any_active


@helper
def _least_cost(state: _State, products: Floats, is_linear: Flags) -> float:
    """If the linear constants were at their best. Steps along a curved valley are then not refused."""
    cost = float(products[0, 0])
    if not (state.has_linear and cost < math.inf):
        return cost
    for line in range(1, len(products)):
        state.additions[line] = state.least_damping * products[line, line] if is_linear[line] else math.inf
    return max(cost - solve_damped(products, state.additions, state.factor, state.step), _CANCELLATION * cost)


@helper
def _accept(trial: Code, products: Floats, best: Code, kept: Floats) -> None:
    for value in range(len(best)):
        best[value].constant = trial[value].constant
    for line in range(len(products)):
        for column in range(line + 1):
            kept[line, column] = products[line, column]


@helper
def _is_worth_a_step(state: _State, progress: Record, products: Floats, is_linear: Flags) -> bool:
    """Damping is relative to the diagonal, so that without a ridge a constant's units do not matter."""
    for line in range(1, len(products)):
        damped = progress.damping * (products[line, line] + state.ridge * progress.cost)
        state.additions[line] = state.least_damping * products[line, line] if is_linear[line] else damped
    promised = products[0, 0] - solve_damped(products, state.additions, state.factor, state.step)
    return bool(promised < (1 - state.least_gain) * progress.cost and promised < progress.goal)


@helper
def _take_step(state: _State, free: Flags, best: Code, trial: Code) -> None:
    line = 1
    for value in range(len(best)):
        if free[value]:
            trial[value].constant = best[value].constant - state.stride * state.step[line]
            line += 1
