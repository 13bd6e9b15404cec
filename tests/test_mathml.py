from xml.etree import ElementTree

import numpy as np
import pytest
from programs import AWKWARD_NAMES, random_program
from reports import with_names

from gpc import Model
from gpc.codegen.emit.mathml import LARGEST_TYPESET_SIZE, format_mathml
from gpc.codegen.names import printable

SIGNS = {"\N{MINUS SIGN}": "-", "\N{DOT OPERATOR}": "*", "\N{MULTIPLICATION SIGN}": "*"}
LAYOUTS = {"mfrac": "(({})/({}))", "msup": "{}**({})", "msub": "{}{}", "msqrt": "sqrt({})"}


def typeset(model):
    text = format_mathml(model.program, model.inputs, model.target)
    return ElementTree.fromstring(f"<p>{text.replace('<wbr>', '')}</p>")


def read_aloud(element):
    """As a reader would take it: rows are invisible, and only drawn brackets group."""
    parts = [read_aloud(child) for child in element]
    if element.tag in LAYOUTS:
        return LAYOUTS[element.tag].format(*parts)
    if parts[:1] == ["|"]:
        return f"abs({parts[1]})"
    return "".join(parts) or SIGNS.get(element.text, element.text)


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        ("a - (b - 2)", "a-(b-2)"),
        ("(a + b)/(a - 1)", "((a+b)/(a-1))"),
        ("(-a)**2 - a**3", "(-a)**(2)-a**(3)"),
        ("a*-b", "a*(-b)"),
        ("(a/b)**1.5", "(((a)/(b)))**(1.5)"),
        ("2.5e-07**a", "(2.5*10**(-7))**(a)"),
        ("min(a, inf) + nan", "min(a,∞)+NaN"),
    ],
)
def test_brackets_stand_where_a_reader_needs_them(formula, reading):
    assert read_aloud(typeset(Model.from_formula(formula))) == reading


def test_random_formulas_read_as_the_same_function():
    rng, inputs = np.random.default_rng(0), ["a", "x1"]
    X = rng.uniform(0.5, 2, (5, 2))
    operators = ["add", "sub", "mul", "div", "neg", "abs", "square", "cube", "sqrt", "tanh", "max"]
    for _ in range(200):
        model = Model(random_program(rng, operators, 2, 8), inputs)
        read = Model.from_formula(read_aloud(typeset(model)), inputs)
        np.testing.assert_allclose(read.predict(X), model.predict(X), 1e-9, 1e-12, err_msg=str(model))


def test_lines_may_break_before_terms_and_long_factors():
    pieces = typeset(Model.from_formula("2*a*(a + b + 1) - 3*b*exp(a + b)"))
    assert [*map(read_aloud, pieces)] == ["2*a", "*(a+b+1)", "-3*b", "*exp(a+b)"]


def test_names_are_text():
    names = [name for name in AWKWARD_NAMES if name]
    page = typeset(with_names(names, "<b>&amp;"))
    shown = ["".join(each.itertext()) for row in page.iter("mrow") for each in row if each.tag != "mo"]
    assert shown == ["<b>&amp;", *map(printable, names)]


def test_the_deepest_formula_that_is_typeset():
    model = Model.from_formula("a")
    for _ in range(LARGEST_TYPESET_SIZE - 1):
        model = Model.from_formula(f"sin({model})")
    assert format_mathml(model.program, model.inputs).count("sin") == LARGEST_TYPESET_SIZE - 1
