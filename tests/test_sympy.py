import pickle

import numpy as np
import pytest
import sympy
from programs import ALL_OPERATORS, one_operator, random_programs, well_conditioned

from gpc import InputError, Model
from gpc.codegen.emit.formula import format_formula
from gpc.codegen.emit.symbolic import to_sympy
from gpc.codegen.from_sympy import from_sympy
from gpc.runtime.interpreter import evaluate

INPUTS = ("a", "b", "c")
a, b, c = SYMBOLS = sympy.symbols(INPUTS)
ROWS = np.random.default_rng(0).uniform(-1, 2, (12, 3))


def value_in_sympy(expression, row):
    return float(expression.xreplace(dict(zip(SYMBOLS, map(sympy.Float, row), strict=True))).doit())


def test_sympy_agrees_and_converts_back():
    compared = 0
    for program in random_programs(1, 120, largest=14):
        rows = ROWS[well_conditioned(program, ROWS)][:3]
        if len(rows):
            compared += 1
            expression, expected = to_sympy(program, INPUTS), evaluate(program, rows)[0]
            close = pytest.approx(expected, rel=1e-9, abs=1e-12)
            assert [value_in_sympy(expression, row) for row in rows] == close, expression
            assert evaluate(from_sympy(expression, INPUTS), rows)[0] == close, expression
    assert compared > 70


@pytest.mark.parametrize("name", [name for name in ALL_OPERATORS if name != "sdiv"])  # a plain quotient there
def test_each_operator_survives_the_round_trip(name):
    program = one_operator(name)
    returned = from_sympy(to_sympy(program, INPUTS), INPUTS)
    assert format_formula(returned, INPUTS) == format_formula(program, INPUTS)


def test_guards_hold_in_sympy():
    expression = Model.from_formula("pdiv(a, b) + plog(b) + less(b, a)").to_sympy()
    assert pickle.loads(pickle.dumps(expression)) == expression
    assert expression.subs({a: 3, b: 0.0005}) == 4
    assert expression.subs({a: 3, b: sympy.exp(-9)}).evalf() == pytest.approx(4)
    assert expression.rewrite(sympy.Piecewise).subs({a: 3, b: 0.0005}) == 4
    assert sympy.lambdify([a, b], expression)(3, np.array([0, -1])).tolist() == [4, -2]


def test_centring_and_digits_survive_lambdify():
    model = Model.from_formula("0.30000000000000004*(a - 1700000000.1)")
    assert sympy.lambdify([a], model.to_sympy())(1700000001.0) == model.predict([[1700000001.0]])[0]


def test_names_are_never_sympy_objects():
    assert {symbol.name for symbol in Model.from_formula("E*I + `pi`").to_sympy().free_symbols} == {
        "E",
        "I",
        "pi",
    }


def test_towers_of_constants_do_not_hang():
    assert Model.from_formula("pow(9, pow(9, pow(9, 9)))").to_sympy() == sympy.oo


def test_formula_too_deep_for_sympy_is_refused():
    with pytest.raises(InputError, match="nested too deeply"):
        Model.from_formula("sin(" * 3000 + "a" + ")" * 3000).to_latex()


@pytest.mark.parametrize(
    ("expression", "formula"),
    [
        (1 - a, "1 - a"),
        (b - a + 2, "b - a + 2"),
        (2.5 * a - 2.5 * b, "2.5*(a - b)"),
        (-a / (b * c**2), "-a/(b*c**2)"),
        (sympy.pi / sympy.sqrt(a), "3.141592653589793/sqrt(a)"),
        (sympy.Max(a, b, c), "max(max(a, b), c)"),
        (sympy.Function("pdiv")(a, 2), "pdiv(a, 2)"),
    ],
)
def test_lowering_is_tidy(expression, formula):
    assert format_formula(from_sympy(expression, INPUTS), INPUTS) == formula


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (sympy.erf(a), "unknown operator 'erf'"),
        (sympy.Symbol("d"), "not one of the inputs"),
        (sympy.I * a, "not a finite float64"),
        (sympy.Float("1e-400") * a, "not a finite float64"),
        (sympy.Piecewise((a, a > b), (c, True)), "Piecewise"),
    ],
)
def test_lowering_names_what_it_cannot_express(expression, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(expression, INPUTS)


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("x1**2/3.7", r"\frac{x_{1}^{2}}{3.7}"),
        ("1.5e-7*alpha", r"1.5 \cdot 10^{-7} \cdot \text{alpha}"),
        ("1.5e-7**a", r"{\left(1.5 \cdot 10^{-7}\right)}^{a}"),
        ("2*exp(a - 800.5)", r"2 \cdot \operatorname{exp}{\left(a - 800.5 \right)}"),
        (r"`\input{a_b} 5%`", r"\text{\textbackslash{}input\{a\_b\} 5\%}"),
        ("`</b>`", r"\text{\textless{}/b\textgreater{}}"),
    ],
)
def test_latex(formula, latex):
    assert Model.from_formula(formula).to_latex() == latex
