"""PySR's equations and sympy's expressions."""

import doctest
import subprocess
import sys
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import sympy
from sympy.abc import x, y

from gpc import InputError, Model
from gpc.importing import from_pysr, from_sympy, symbolic

ROWS = np.array(list(product([-800, -2, -0.5, -1e-4, 0, 1e-4, 0.5, 1, 3], repeat=2)), float)
A, B = ROWS.T
# The gains on the simpler neighbour are 0, 1.15, 0.80, 0.04, 0.18 and 0.01.
FRONT = [(1, 10), (3, 1), (5, 0.2), (7, 0.184), (8, 0.154), (12, 0.148)]


def predict(model):
    return model.predict(ROWS, backend="interpreter")


@pytest.fixture
def hall_of_fame(tmp_path):
    def write(*equations, front=FRONT):
        lines = [f'{size},{loss},"{text}"' for (size, loss), text in zip(front, equations, strict=False)]
        (path := tmp_path / "hall_of_fame.csv").write_text(
            "\n".join(["Complexity,Loss,Equation", *lines]) + "\n", encoding="utf-8"
        )
        return path

    return write


@pytest.mark.parametrize(
    ("equation", "reference"),
    [
        ("(x0 * -1.5f-2) - (x1 ^ 2.0) / 3e2", lambda: A * -0.015 - B**2 / 300),
        ("-x0 ^ 2", lambda: -(A**2)),
        ("plus(mult(x0, square(x1)), neg(cube(x0)))", lambda: A * B**2 - A**3),
        ("safe_log(x0) + sqrt_abs(x1)", lambda: np.log(A) + np.sqrt(np.abs(B))),
        ("pow_abs(x0, x1)", lambda: np.abs(A) ** B),
        ("log1p_abs(x0) * log10(x1)", lambda: np.log1p(np.abs(A)) * np.log10(B)),
        ("relu(x0) + inv(x1)", lambda: np.where(A > 0, A, 0) + 1 / B),
        ("cond(x0, x1)", lambda: np.where(A > 0, B, 0)),
        ("greater(x0, x1) + 2 * less_equal(x0, x1)", lambda: np.where(A > B, 1, 2)),
        ("(x0 >= x1) * sign(x1)", lambda: (A >= B) * np.sign(B)),
        ("logical_or(x0, x1) + logical_and(x0, x1)", lambda: 1 * (A > 0) + (B > 0)),
        ("min(x0, Inf) - asinh(x1)", lambda: A - np.arcsinh(B)),
    ],
)
def test_pysr_operators(hall_of_fame, equation, reference):
    with np.errstate(all="ignore"):
        expected = reference()
    np.testing.assert_allclose(
        predict(from_pysr(hall_of_fame(equation), ["x0", "x1"])), expected, 1e-11, 1e-15
    )


@pytest.mark.parametrize(("selection", "chosen"), [("best", "2"), ("accuracy", "5"), ("score", "1")])
def test_pysr_selection(hall_of_fame, selection, chosen):
    table = pd.read_csv(hall_of_fame(*"012345"), dtype={"Equation": str}).rename(columns=str.lower)
    regressor = SimpleNamespace(
        equations_=table, feature_names_in_=np.array(["t"]), model_selection=selection
    )
    model = from_pysr(regressor)
    assert (str(model), model.inputs) == (chosen, ("t",))


@pytest.mark.parametrize(("last_loss", "chosen"), [(0.148, "2"), (0.13, "4"), (0, "5")])
def test_pysr_file_is_the_front(hall_of_fame, last_loss, chosen):
    model = from_pysr(hall_of_fame(*"012345", front=[*FRONT[:-1], (12, last_loss)]))
    assert (str(model), list(map(str, model.front))) == (chosen, list("012345"))


def test_pysr_losses_follow_the_order_of_the_front(hall_of_fame):
    model = from_pysr(hall_of_fame("2", "cosh(x0)", "x0 + 1"))
    assert (str(model.front[1]), model.settings["pysr_losses"], model.scores) == ("x0 + 1", [10, 0.2, 1], {})


def test_pysr_names(hall_of_fame):
    assert from_pysr(hall_of_fame("x3", "x3 + x1")).inputs == ("x0", "x1", "x2", "x3")
    model = from_pysr(hall_of_fame("lambda - x0 / θ₁"))
    assert (model.inputs, model.predict([[1, 6, 3]])[0]) == (("lambda", "x0", "θ₁"), -1)


def test_pysr_custom_operators_replace_its_own(hall_of_fame):
    model = from_pysr(hall_of_fame("inv(x0) + x1"), operators={"inv": "1/a if a else 7"})
    assert predict(model).tolist() == [(1 / a if a else 7) + b for a, b in ROWS]


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        ("erf(x0)", "complexity 1: unknown operator 'erf'"),
        ("plog(x0)", "unknown operator 'plog'"),
        ("log(2, x0)", "'log' has 2 operand"),
        ("x0 +", "not a formula"),
        ("x0 + x7", "'x7' is not one of the inputs"),
        ("x0 % 2", "cannot hold"),
        ("exit(1)", "unknown operator 'exit'"),
        ("x0 + #1", "template"),
        ('x0",1,"x0', "row 1"),
        ('x0"x', "damaged"),
        ("x0" + " + x0" * 2000, "complexity 1"),
    ],
    ids=lambda text: text[:20],
)
def test_pysr_refusals(hall_of_fame, equation, cause):
    with pytest.raises(InputError, match=cause):
        from_pysr(hall_of_fame(equation), ["x0"])


@pytest.mark.parametrize(
    "expression",
    [
        sympy.sinh(x / 10) * sympy.sec(y) + sympy.sign(x) * sympy.log(y**2 + 1, 10),
        sympy.Heaviside(x) + sympy.csc(y + 0.1) * sympy.cot(y + 0.1) + sympy.sech(x / 9) + sympy.coth(y + 4),
        sympy.Piecewise((x / y, sympy.Abs(y) > 0.001), (1, True)),
        sympy.Piecewise((sympy.sin(x) / x, sympy.Ne(x, 0)), (1, True)),
        sympy.Piecewise((sympy.log(x), x > 0), (sympy.sqrt(-y), y <= 0), (y**-1.5, True)),
        sympy.Piecewise((sympy.exp(-x), x > -1), (sympy.asin(y), (y >= -1) & (y <= 1)), (0, True)),
        sympy.Piecewise((sympy.exp(x), x > y), (2, ~((x > 0) | (y < -1))), (0, True)) + sympy.exp(x),
    ],
    ids=str,
)
def test_sympy_cases_leak_nothing(expression):
    expected = [float(expression.subs({x: a, y: b})) for a, b in ROWS.tolist()]
    np.testing.assert_allclose(predict(from_sympy(expression, ["x", "y"])), expected, 1e-12, 1e-300)


def test_sympy_cases_come_back():
    model = Model.from_formula("pdiv(x, y) + plog(x)")
    returned = from_sympy(model.to_sympy().rewrite(sympy.Piecewise))
    np.testing.assert_allclose(predict(returned), predict(model), 1e-15)


def test_sympy_names():
    x2, x10, speed = sympy.symbols("x2 x10 speed", positive=True)
    model = from_sympy(sympy.Eq(speed, x10 - 2 * x2))
    assert (model.target, model.inputs, model.predict([[1, 5]])[0]) == ("speed", ("x2", "x10"), 3)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [("x + 1", "not str"), (sympy.floor(x), "'floor'"), (sympy.Piecewise((x, x > 0)), "must end with")],
)
def test_sympy_refusals(expression, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(expression)


def test_no_other_tool_is_loaded():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, gpc.importing; print(*sys.modules)"])
    assert not {"deap", "gplearn", "pyoperon", "pysr", "sympy", "sklearn"} & set(loaded.decode().split())


def test_the_examples_run():
    page = Path(__file__).parent.parent / "docs" / "importing.md"
    for failed, attempted in doctest.testmod(symbolic), doctest.testfile(str(page), module_relative=False):
        assert (failed, attempted > 0) == (0, True)
