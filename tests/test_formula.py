import ast
import math

import numpy as np
import pytest
from programs import AWKWARD_NAMES, assert_same_bits, awkward_rows, random_programs

from gpc.codegen.builder import Builder
from gpc.codegen.emit.formula import format_formula, printed_size
from gpc.codegen.errors import InputError
from gpc.codegen.operators import ADD
from gpc.codegen.parser import names_in, parse
from gpc.runtime.interpreter import evaluate

INPUTS = ("a", "b", "c")
SIGNS_AND_POWERS = ("add", "sub", "mul", "mul", "div", "neg", "square", "cube", "pow")


@pytest.mark.parametrize(
    "programs", [random_programs(1, 300), random_programs(2, 600, SIGNS_AND_POWERS, largest=10)]
)
def test_printed_formula_parses_back_to_the_same_bits(programs):
    rows = awkward_rows(0, 60)
    for program in programs:
        text = format_formula(program, INPUTS)
        assert_same_bits(evaluate(parse(text, INPUTS), rows), evaluate(program, rows), text)


def test_size_counts_the_nodes_of_the_text():
    for program in random_programs(3, 200) + random_programs(4, 200, SIGNS_AND_POWERS, largest=10):
        text = format_formula(program, INPUTS)
        assert printed_size(program) == count_nodes(ast.parse(text, mode="eval").body), text


def count_nodes(node):
    match node:
        case ast.BinOp(left, _, right):
            return 1 + count_nodes(left) + count_nodes(right)
        case ast.UnaryOp(_, operand):
            return count_nodes(operand) + (not isinstance(operand, ast.Constant))
        case ast.Call(_, arguments):
            return 1 + sum(map(count_nodes, arguments))
    return 1


@pytest.mark.parametrize(
    "text",
    [
        *("a - (b - c)", "a + (b + c)", "a*b/c", "a/(b*c)", "-(a + b)", "-a**2", "(-a)**2", "(-2)**a"),
        *("a**b**c", "(a**b)**c", "a**-b", "a**2.5", "a**17", "(a**16)**2", "pow(a, 5)", "1/a**2"),
        *("pdiv(a, plog(b))", "1700000000*a + 1e-07", "-inf*a + nan", "-0*a"),
        *(f"(a + b)**{exponent}" for exponent in range(2, 17)),
    ],
)
def test_tidy_formula_prints_as_written(text):
    assert format_formula(parse(text, INPUTS), INPUTS) == text


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("a + -2.5*b", "a - 2.5*b"),
        ("a - b/-2.0*c", "a + b/2*c"),
        ("a + -b", "a - b"),
        ("--a", "a"),
        ("-a*-b", "a*b"),
        ("((a)) + (b*c)", "a + b*c"),
        ("a*a*a", "a**3"),
    ],
)
def test_signs_brackets_and_powers_are_tidied(text, tidy):
    assert format_formula(parse(text, INPUTS), INPUTS) == tidy


def test_awkward_names_round_trip():
    for column, name in enumerate(AWKWARD_NAMES):
        builder = Builder()
        text = format_formula(builder.finish(builder.input(column)), AWKWARD_NAMES)
        assert parse(text, AWKWARD_NAMES).code["column"].tolist() == [column]
        assert names_in(text) == [name]


def test_infinity_is_not_mistaken_for_an_input_of_that_name():
    text = format_formula(parse("min(a, inf)", ["a"]), ["inf"])
    assert evaluate(parse(text, ["inf"]), np.array([[2.0]])) == 2
    assert text == "min(`inf`, (1/0))"


def test_deep_formula_needs_no_recursion():
    text = "sin(" * 5000 + "a" + ")" * 5000
    assert format_formula(parse(text, INPUTS), INPUTS) == text


def test_vast_formula_is_measured_but_not_printed():
    builder = Builder()
    value = builder.input(0)
    for _ in range(100):
        value = builder.apply(ADD, value, value)
    assert printed_size(builder.finish(value)) == 2**60
    with pytest.raises(InputError, match="show it as IR"):
        format_formula(builder.finish(value), INPUTS)


def test_parser_agrees_with_python():
    rng = np.random.default_rng(5)
    values = {"a": 0.7, "b": 1.3, "c": 2.1}
    compared = 0
    for _ in range(500):
        text = random_text(rng, 3)
        try:
            expected = eval(text, {"sin": math.sin, "min": min, "pi": math.pi}, values)
        except ArithmeticError, TypeError:
            continue
        if isinstance(expected, float) and 1e-6 < abs(expected) < 1e6:
            compared += 1
            actual = evaluate(parse(text, INPUTS), np.array([list(values.values())]))[0, 0]
            assert actual == pytest.approx(expected, rel=1e-9), text
    assert compared > 300


def random_text(rng, depth):
    """Text with few brackets, so that precedence decides its meaning."""
    if depth == 0:
        return rng.choice(["a", "b", "c", "pi", "2.", ".5", "3.0", "1e0"])
    form = rng.choice(["{}+{}", "{} - {}", "{}*{}", "{}/{}", "{}**{}", "-{}", "+{}", "({})", "sin ({})"])
    return form.format(random_text(rng, depth - 1), random_text(rng, depth - 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a value is missing"),
        ("a +", "a value is missing"),
        ("(a", "never closed"),
        ("a)", "unexpected '\\)'"),
        ("a b", "unexpected 'b'"),
        ("a^2", "write \\*\\* for a power"),
        ("(a, b)", "unexpected ','"),
        ("d", "'d' is not one of the inputs"),
        ("erf(a)", "unknown operator 'erf'"),
        ("min(a)", "min takes 2"),
        ("1e999", "too large"),
        ("a.real", "unexpected '.'"),
        ("a +\n* b", "expected a value"),
    ],
)
def test_bad_formula_gets_one_line(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse(text, INPUTS)
    assert "\n" not in str(caught.value)
