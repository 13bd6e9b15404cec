"""Large models work, their cost grows in step with their size, and what is too large is refused at once."""

import cProfile
import os
import pickle
import pstats
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import gpc
from gpc import Model
from gpc.codegen import limits
from gpc.codegen.builder import Builder
from gpc.codegen.operators import ADD

_UNDER_CAPS = """
import json, resource
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import gpc
from gpc.importing import from_pysr
formula = gpc.Model.from_formula
formula("a").save("small.json")
def load(**entries):
    with open("small.json") as small, open("large.json", "w") as large:
        json.dump(json.load(small) | entries, large)
    gpc.load("large.json")
with open("vast", "wb") as vast:
    vast.truncate(8 << 30)
long = formula("a" + "+a" * 5000)
for line in input().split(";"):
    try:
        eval(line)
    except gpc.InputError as error:
        print(error)
"""
_TOO_LARGE = [
    ("formula('(' * 10**8)", limits.CHARACTERS),
    ("formula('a' + '+a' * 900_000, ['a'])", limits.INSTRUCTIONS),
    ("formula('f(' * 9999 + 'a' + ')' * 9999, define='f(a) = a' + '*a' * 150)", limits.INSTRUCTIONS),
    ("load(ir=[f'%{n} = const 1' for n in range(100_001)])", limits.INSTRUCTIONS),
    ("load(front=[{}] * 1001)", limits.MEMBERS),
    ("load(settings={'a': json.loads('[' * 99 + ']' * 99)})", limits.FILE_NESTING),
    ("gpc.load('vast')", limits.FILE_BYTES),
    ("from_pysr('vast')", limits.FILE_BYTES),
    ("formula('a', define='f(a) = ' + '-' * 900 + 'a')", limits.DEFINITION_NESTING),
    ("formula('sin(' * 101 + 'a' + ')' * 101).to_sympy()", limits.SYMPY_NESTING),
    ("long.predict([[1]], backend='jit')", limits.JIT_INSTRUCTIONS),
    ("long.to_c(dtype='fixed')", limits.ROUTINE_INSTRUCTIONS),
]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_what_is_too_large_is_refused_under_caps_on_memory_and_time(tmp_path):
    lines = subprocess.check_output(
        [sys.executable, "-c", _UNDER_CAPS],
        input=";".join(call for call, _ in _TOO_LARGE),
        text=True,
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    ).splitlines()
    for line, (_, limit) in zip(lines, _TOO_LARGE, strict=True):
        assert line.endswith(limit.fault.format(f"{limit.most:,}"))


def linear(count):
    """Its names all collapse onto one identifier."""
    names = [chr(0x4E00 + column) for column in range(count)]
    model = Model.from_formula(" + ".join(f"{column}.5*{name}" for column, name in enumerate(names)))
    return replace(model, whole_inputs=names)


def cost(call, model):
    tracemalloc.start()
    with cProfile.Profile() as profile:
        call(model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([pstats.Stats(profile).total_calls, peak])


@pytest.mark.parametrize(
    "call", [str, pickle.dumps, Model.to_named, Model.to_python, Model.to_c, Model.to_sympy]
)
def test_ten_times_the_size_costs_about_ten_times_as_much(call):
    call(linear(3))
    assert (15 * cost(call, linear(20)) > cost(call, linear(200))).all()


def test_the_interpreter_keeps_only_the_values_that_it_still_needs():
    model, rows = Model.from_formula("a" + "*a" * 1000), np.ones((8192, 1))
    assert cost(lambda model: model.predict(rows), model)[1] < 30 * rows.nbytes


def test_long_sums_and_products_keep_their_value_in_sympy():
    terms = "".join(f" {'+-'[n % 2]} {n}*a/(b + {n})" for n in range(40))
    model = Model.from_formula(f"(1{terms}){'*a/b' * 20}*2 + " + "a + (" * 40 + "b" + ")" * 40)
    value = model.to_sympy().subs({"a": 1.25, "b": 1.5})
    assert float(value) == pytest.approx(model.predict([[1.25, 1.5]])[0], rel=1e-12)


def test_a_size_of_thousands_of_digits_is_no_obstacle(tmp_path):
    builder = Builder()
    value = builder.input(0)
    for _ in range(15_000):
        value = builder.apply(ADD, value, value)
    Model(builder.finish(value), ("a",)).save(tmp_path / "model.json")
    assert str(gpc.load(tmp_path / "model.json").size) == str(2**60)
