import numpy as np
import pytest
from scipy.optimize import least_squares

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import concatenate, constant_positions
from gpc.codegen.parser import parse
from gpc.runtime.choice import open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants
from gpc.runtime.losses import LOSSES

RNG = np.random.default_rng(0)
X = RNG.uniform(0, 3, 1500)
Y = 4 * np.exp(-0.7 * X) + np.sin(2.2 * X) + RNG.normal(0, 0.05, len(X))
WEIGHTS = RNG.uniform(0.1, 2, len(X))


def fit(formulas, backend="vm"):
    data = Dataset(X[:, None], Y, WEIGHTS, LOSSES["mse"], FLOAT64)
    programs = concatenate([parse(formula, ["x"]) for formula in formulas])
    return fit_constants(programs, data, open_backend(backend), Effort(50, 1e-14))


@pytest.mark.parametrize("backend", ["interpreter", "vm", "jit"])
def test_the_constants_are_those_that_scipy_finds(backend):
    def residuals(c):
        return (c[0] * np.exp(c[1] * X) + np.sin(c[2] * X) - Y) * np.sqrt(WEIGHTS)

    program = fit(["3*exp(-1*x) + sin(2*x)"], backend).programs
    expected = least_squares(residuals, [3, -1, 2], xtol=1e-14, ftol=1e-14).x
    np.testing.assert_allclose(program.code["constant"][constant_positions(program)], expected, rtol=1e-6)


def test_redundant_constants_and_faults_do_no_harm():
    line, redundant, faulty = fit(["1*x + 0", "2*(3*x + 1) + 5", "log(x - 9)"]).unexplained
    assert redundant == pytest.approx(line)
    assert faulty == np.inf
