"""The inline elementary functions, against mpmath and on special values, at each vector width."""

import functools
import itertools
import math

import mpmath
import numpy as np
import pytest
from cpus import CPUS
from programs import ELEMENTARY_OPERATORS, SPECIAL_VALUES

from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.operators import BY_NAME
from gpc.codegen.parser import parse
from gpc.runtime.dataset import Columns
from gpc.runtime.interpreter import evaluate
from gpc.runtime.jit import Jit

COUNT = 500
FUNCTIONS = [name for name in ELEMENTARY_OPERATORS if name != "plog"]
FORMS = pytest.mark.parametrize("form", [FLOAT32, FLOAT64], ids=lambda form: form.name)


def program_for(name):
    return parse(f"{name}(a, b)" if BY_NAME[name].arity == 2 else f"{name}(a)", ["a", "b"])


def run(name, rows, form, cpu):
    return Jit(CPUS[cpu]).values(program_for(name), Columns(rows, form))[0, : len(rows)]


def any_magnitude(rng, form):
    """Every exponent is as likely as any other, subnormals included."""
    info = np.finfo(form.dtype)
    return 2 ** rng.uniform(info.minexp - info.nmant, info.maxexp - 0.01, COUNT)


def arguments(name, form):
    rng = np.random.default_rng(1)
    wide, largest_log = any_magnitude(rng, form), math.log(np.finfo(form.dtype).max)
    near_one = 1 + rng.choice([-1, 1], COUNT) * 2 ** rng.uniform(-form.fraction_bits, -1, COUNT)
    if name == "pow":
        base = np.concatenate([wide, near_one, rng.uniform(0.01, 10, COUNT)]).astype(form.dtype)
        base = base[(base != 1) & (base > 0)].astype(float)
        reach = rng.choice([1.0, 0.02], len(base)) * rng.uniform(-1, 1, len(base)) * largest_log
        return np.column_stack([base, reach / np.log(base)]).astype(form.dtype)
    if name == "log":
        x = np.concatenate([wide, near_one, rng.uniform(0, 4, COUNT)])
    elif name in ("asin", "acos"):
        x = np.concatenate([wide[wide < 1], near_one[near_one < 1], rng.uniform(0, 1, COUNT)])
    elif name == "exp":
        x = np.concatenate([wide[wide < 1], rng.uniform(0, largest_log, COUNT), rng.uniform(0, 3, COUNT)])
    else:
        quarter_turns = np.round(2 ** rng.uniform(0, form.fraction_bits, COUNT)) * (math.pi / 2)
        x = np.concatenate([wide, quarter_turns, rng.uniform(0, 10, COUNT), rng.uniform(0, 3000, COUNT)])
    x = x if name == "log" else x * rng.choice([-1, 1], len(x))
    return np.column_stack([x, x]).astype(form.dtype)


@functools.cache
def cases(name, form):
    rows = arguments(name, form)
    function = mpmath.power if name == "pow" else getattr(mpmath, name)
    with mpmath.workprec(120):
        return rows, [function(*map(float, row[: BY_NAME[name].arity])) for row in rows]


@pytest.mark.parametrize("cpu", CPUS)
@FORMS
@pytest.mark.parametrize("name", FUNCTIONS)
def test_within_four_ulp_of_mpmath(name, form, cpu):
    rows, exact = cases(name, form)
    results = run(name, rows, form, cpu)
    ulps = np.abs(np.spacing(np.array([float(value) for value in exact], form.dtype))).tolist()
    errors = [
        abs(true - result) / ulp for true, result, ulp in zip(exact, results.tolist(), ulps, strict=True)
    ]
    worst = np.argmax(np.array(errors, float))
    assert errors[worst] <= 4, rows[worst]


@pytest.mark.parametrize("cpu", CPUS)
@FORMS
@pytest.mark.parametrize("name", ELEMENTARY_OPERATORS)
def test_special_values_are_those_of_the_c_library(name, form, cpu):
    edges = [88.7, 88.8, -103.0, -104.5, 709.7, 709.8, -745.0, -745.2, 1.0000001, 2.0**24 + 2, 2.0**53 + 2]
    rows = np.array(list(itertools.product([*SPECIAL_VALUES, *edges], repeat=2)))
    results, expected = run(name, rows, form, cpu), evaluate(program_for(name), rows, form)[0]
    tiny = 4 * np.finfo(form.dtype).smallest_subnormal
    np.testing.assert_allclose(results, expected, rtol=6 * form.epsilon, atol=tiny)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(results[numbers]), np.signbit(expected[numbers]))
    np.testing.assert_array_equal(results == 0, expected == 0)
