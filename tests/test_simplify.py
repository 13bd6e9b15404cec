from dataclasses import replace

import numpy as np
import pytest
from programs import ALL_OPERATORS, random_programs, well_conditioned

from gpc import Model
from gpc.codegen.emit.formula import format_formula, printed_size
from gpc.codegen.ir import verify
from gpc.codegen.simplify import simplify
from gpc.runtime.interpreter import evaluate

ALGEBRAIC = ("add", "sub", "mul", "div", "neg", "square", "cube", "sqrt", "abs", "exp", "log")


@pytest.mark.parametrize(
    ("formula", "simplified"),
    [
        ("2*(3*x + 1) + 4", "6*x + 6"),
        ("x/2.5*3", "1.2*x"),
        ("x - x + 1*y + 0", "y"),
        ("1.5*(x + y - z) + 1 + 2", "1.5*(x + y - z) + 3"),
        ("3*(2*x + 1)*(4*y + 1)", "24*(x + 0.5)*(y + 0.25)"),
        ("3/(2*x + 1)", "1.5/(x + 0.5)"),
        ("2*sqrt(4*x)", "4*sqrt(x)"),
        ("2*(3*x)**2/x", "18*x"),
        ("log(exp(x))*sin(y - y) + pow(x, 2)*x", "x**3"),
        ("2*pdiv(x, x)*3", "6*pdiv(x, x)"),
        ("0.5*m*v**2 + 0.5*m*u**2", "0.5*m*(v**2 + u**2)"),
        ("-0.9*x*(y - 1.1111111111111112)", "x*(1 - 0.9*y)"),
        ("0.002380952380952381*x", "x/420"),
        ("y/(x*(y + 2/x))", "y/(y*x + 2)"),
        ("-1/(y - x)", "1/(x - y)"),
        ("y/exp(2.5*x)", "y*exp(-2.5*x)"),
        ("cos(1.5707963267948966*(4*x + y)/y)**2", "sin(6.283185307179586*x/y)**2"),
        ("0.5 - 0.5*cos(2*x)", "sin(x)**2"),
        ("max(2*(x/2), 1 + 1)", "max(x, 2)"),
        ("2*(3*sin(0.1*(t - 1.7e9)) + 1) + 4", "6*sin(0.1*(t - 1700000000)) + 6"),
    ],
)
def test_constants_merge_and_terms_collect(formula, simplified):
    assert str(Model.from_formula(formula).simplify()) == simplified


@pytest.mark.parametrize(
    "formula",
    [
        "2.1*(t - 1700000000) + 5",
        "x*1e+200*1e+200",
        "x*1e-30*1e-30",
        "2*exp(x - 800.5)",
        "x*sqrt(x)",
        "x**16*x**15",
        "exp(log(x))",
        "y/(x - x)",
    ],
)
def test_shorter_form_that_would_cost_something_is_not_taken(formula):
    assert str(Model.from_formula(formula).simplify()) == formula


def test_ranges_decide_what_is_safe():
    model = Model.from_formula("2*(t - 100000) + 5")
    assert str(replace(model, ranges=[(1, 2e5)]).simplify()) == "2*t - 199995"
    assert str(replace(model, ranges=[(1e5, 1e5 + 1)]).simplify()) == "2*(t - 100000) + 5"


@pytest.mark.parametrize("operators", [ALGEBRAIC, ALL_OPERATORS], ids=["algebraic", "all"])
def test_meaning_holds_on_other_rows_and_size_never_grows(operators):
    probe_rows, other_rows = np.random.default_rng(0).uniform(-1, 3, (2, 100, 3))
    shrunk = 0
    for program in random_programs(1, 150, operators):
        simplified = simplify(program, evaluate, probe_rows)
        verify(simplified, 3)
        assert printed_size(simplified) <= printed_size(program)
        shrunk += printed_size(simplified) < printed_size(program)
        rows = other_rows[well_conditioned(program, other_rows)]
        actual, expected = evaluate(simplified, rows), evaluate(program, rows)
        np.testing.assert_allclose(actual, expected, 1e-9, 1e-11, err_msg=format_formula(program, "abc"))
    assert shrunk > 50


@pytest.mark.parametrize(
    "formula", ["1 + x*(" * 400 + "x" + ")" * 400, "(" * 60 + "2*x" + ")**16" * 60], ids=["deep", "steep"]
)
def test_extreme_formula_comes_back(formula):
    model = Model.from_formula(formula)
    assert model.simplify().size <= model.size


def test_shifts_of_a_large_offset_merge():
    model = Model.from_formula("2.5*(a - 1000000005 + 5)/b")
    assert str(replace(model, ranges=[(1e9 + 1, 1e9 + 10), (1, 10)]).simplify()) == "2.5*(a - 1000000000)/b"
