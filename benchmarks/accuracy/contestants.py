"""One run of gpc or of a peer on one thread."""

import time
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import sympy
from sklearn.linear_model import LassoCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gpc import SymbolicRegressor

# Whether the inputs are standardised, and the measure of error.
OPERON_CONFIGURATIONS = {"raw": (False, "r2"), "standardised": (True, "r2"), "nmse": (False, "nmse")}
_OPERON_SYMBOLS = "add,sub,mul,div,constant,variable,exp,log,sqrt,sin,cos,tanh,square"
_UNLIMITED = 10**9


class Run(NamedTuple):
    error: float  # the test RMSE over the test target's deviation; infinite if a prediction is not finite
    size: int = 0  # nodes of the sympy expression
    seconds: float = 0.0
    formula: str = ""


def gpc(problem, seed, seconds, **options):
    X, start = pd.DataFrame(problem.train[:, :-1], columns=problem.inputs), time.perf_counter()
    regressor = SymbolicRegressor(n_jobs=1, random_state=seed, time_limit=seconds, **options)
    model = regressor.fit(X, problem.train[:, -1]).model_
    seconds = time.perf_counter() - start
    return Run(_error(model.predict, problem), _size(model.to_sympy()), seconds, str(model))


def operon(problem, seed, seconds, configuration):
    from pyoperon.sklearn import SymbolicRegressor as Operon

    standardises, objective = OPERON_CONFIGURATIONS[configuration]
    scaler = StandardScaler(with_mean=standardises, with_std=standardises)
    X, start = scaler.fit_transform(problem.train[:, :-1]), time.perf_counter()
    regressor = Operon(
        allowed_symbols=_OPERON_SYMBOLS,
        objectives=[objective, "length"],
        optimizer_iterations=5,
        population_size=500,
        max_length=40,
        model_selection_criterion="bayesian_information_criterion",
        generations=_UNLIMITED,
        max_evaluations=_UNLIMITED,
        max_time=seconds,
        n_threads=1,
        random_state=seed,
    ).fit(X, problem.train[:, -1].copy())
    seconds = time.perf_counter() - start
    formula = sympy.parse_expr(regressor.get_model_string(regressor.model_, 12).replace("^", "**"))
    return Run(_error(lambda X: regressor.predict(scaler.transform(X)), problem), _size(formula), seconds)


def lasso(problem):
    with warnings.catch_warnings(action="ignore"):
        model = make_pipeline(StandardScaler(), LassoCV()).fit(problem.train[:, :-1], problem.train[:, -1])
    return Run(_error(model.predict, problem))


def _error(predict, problem):
    X, y = problem.test[:, :-1], problem.test[:, -1]
    with np.errstate(all="ignore"):
        return float(np.fmin(np.sqrt(np.mean((predict(X) - y) ** 2)) / y.std(), np.inf))


def _size(expression):
    return sum(1 for _ in sympy.preorder_traversal(expression))
