import numpy as np
import pytest

from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.ir import constant_positions
from gpc.codegen.parser import parse
from gpc.runtime.choice import open_backend
from gpc.runtime.dataset import Dataset, empty_lines
from gpc.runtime.gains import Sockets, term_gains
from gpc.runtime.losses import LOSSES


@pytest.mark.parametrize("form", [FLOAT32, FLOAT64])
@pytest.mark.parametrize("row_count", [23, 1100])
def test_a_gain_is_that_of_least_squares_with_the_terms_derivative_added(form, row_count):
    rng = np.random.default_rng(0)
    X, y, terms = (
        rng.uniform(-1, 1, (row_count, 2)),
        rng.normal(size=row_count),
        rng.normal(size=(12, row_count)),
    )
    a, b = X.T
    program = parse("2*sin(a + 0) + 3*b + 0.5*a*b + 4*b**2 + 1", ["a", "b"])
    lines = empty_lines(len(terms), row_count, form)
    lines[:] = 0
    lines[:, :row_count] = terms
    sockets = Sockets(program, constant_positions(program)[1:2], np.array([4]))
    gains = term_gains(sockets, lines, 8, Dataset(X, y, None, LOSSES["mse"], form), open_backend("vm"))[0]

    residual, others = (
        2 * np.sin(a) + 3 * b + 0.5 * a * b + 4 * b**2 + 1 - y,
        [np.sin(a), b, a * b, b**2, a**0],
    )

    def left_by(columns):
        return np.linalg.lstsq(np.transpose(columns), residual)[1][0] / row_count / y.var()

    expected = [left_by(others) - left_by([*others, 2 * np.cos(a) * term]) for term in terms[4:]]
    np.testing.assert_allclose(gains, expected, rtol=0.01, atol=1e3 * form.epsilon)
