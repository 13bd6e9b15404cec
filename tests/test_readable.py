import time
from dataclasses import replace

import numpy as np
import pytest
from programs import AWKWARD_NAMES, assert_same_bits, awkward_rows, random_programs
from sensors import dew_point

from gpc import InputError, Model
from gpc.codegen.names import quote
from gpc.rounding import shift_between
from gpc.shortest import shortest


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2e-05*a**2 - sqrt(b)", "2e-05·a² \N{MINUS SIGN} √(b)"),
        ("a**2.5*`x*y-1`", "a^2.5·`x*y-1`"),
        ("a**20 + mysqrt", "a²⁰ + mysqrt"),
        ("a**25**b", "a^25^b"),
    ],
)
def test_unicode_changes_signs_and_leaves_names_and_numbers(formula, expected):
    assert Model.from_formula(formula).to_unicode() == expected


def test_named_parts_compute_the_same_function():
    for program in random_programs(3, 60, largest=80):
        model = Model(program, ("a", "t1", "c"))
        names, rows = [*model.inputs], awkward_rows(1, 40)
        for line in model.to_named().split("\n"):
            name, formula = line.split(" = ")
            rows = np.c_[rows, Model.from_formula(formula, names).predict(rows)]
            names.append(name)
        assert_same_bits(rows[:, -1], model.predict(rows[:, :3]), str(model))


def test_a_shared_part_is_named_once():
    assert dew_point().to_named() == "t1 = log(h/100) + 17.62*t/(243.12 + t)\ny = 243.12*t1/(17.62 - t1)"


def test_the_graph_draws_a_shared_part_once():
    drawing = "y = div\n├─ t1\n└─ add\n   ├─ t1\n   └─ 2\n\nt1 = sin\n└─ `a b`"
    assert Model.from_formula("sin(`a b`)/(sin(`a b`) + 2)").to_graph() == drawing


def test_awkward_names_stay_as_they_are():
    model = Model.from_formula(" + ".join(map(quote, AWKWARD_NAMES)), AWKWARD_NAMES)
    for text in (model.to_unicode(), model.to_named(), model.to_graph()):
        assert [name for name in AWKWARD_NAMES if quote(name) not in text] == []


@pytest.mark.parametrize(
    ("formula", "most"), [("(a**2 - b**2)/(a - b)", 3), ("a**2 + 2*a*b + b**2", 5), ("2*sin(a)*cos(a)", 4)]
)
def test_sympy_finds_a_shorter_form_of_the_same_function(formula, most):
    model, rows = Model.from_formula(formula, ["a", "b"]), np.random.default_rng(0).normal(size=(50, 2))
    short = shortest(model, 30)
    assert short.size <= most
    np.testing.assert_allclose(short.predict(rows), model.predict(rows), rtol=1e-9, atol=1e-12)


def test_a_form_that_differs_on_the_ranges_is_not_taken():
    model = Model.from_formula("log(a**2) + log(b**2)").with_options(ranges={"a": (-2, -1), "b": (1, 2)})
    assert shortest(model, 30).predict([[-1.5, 1.5]]) == pytest.approx(4 * np.log(1.5))


def test_the_search_for_a_form_gives_up_when_told(monkeypatch):
    monkeypatch.setattr("gpc.shortest._METHODS", [lambda expression: time.sleep(3600)])
    assert str(shortest(Model.from_formula("a + a + 1*b"), 1.0)) in ("2*a + b", "a + a + b", "a + a + 1*b")


def test_rounding_says_what_it_costs():
    model = Model.from_formula("1.26*a").with_options(ranges={"a": (0, 3)})
    assert str(model.rounded(2)) == "1.3*a"
    assert shift_between(model, model.rounded(2)) == pytest.approx((0.12, 0.12 / 3**0.5), rel=0.01)
    with pytest.raises(InputError, match="from 1 to 17"):
        model.rounded(0)


def test_any_member_of_the_front_can_be_picked():
    front = tuple(Model.from_formula(formula, ["a"]) for formula in ("2", "3*a", "3*a + 1"))
    model = replace(front[1], front=front)
    assert [str(model.pick(size)) for size in (1, 3, 5)] == ["2", "3*a", "3*a + 1"]
    with pytest.raises(InputError, match="its sizes are 1, 3, 5"):
        model.pick(4)
