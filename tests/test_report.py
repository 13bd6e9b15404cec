import doctest
import re
from dataclasses import replace

import numpy as np
import pytest
from reports import law, priced_law, rows, scored

from gpc import Model
from gpc.codegen.emit.ir_text import parse_ir
from gpc.report import markup
from gpc.report.chart import Axis
from gpc.report.page import render_page
from gpc.report.ticks import ticks


def page(model, data=None):
    return render_page(model, data, ["model.json"])


def tiles(text):
    return dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", text))


def test_the_example_of_markup_runs():
    assert doctest.testmod(markup) == (0, 2)


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis("", -0.12, 0.45), "-0.1 0 0.1 0.2 0.3 0.4"),
        (Axis("", 0.9e-20, 3.1e-20), "1e-20 1.5e-20 2e-20 2.5e-20 3e-20"),
        (Axis("", 1.7e9, 1.7e9 + 5), "1.7e9 1700000002 1700000004"),
        (Axis("", 0.9, 3.1, is_whole=True), "1 2 3"),
        (Axis("", 0.02, 2, is_log=True), "0.03 0.1 0.3 1"),
        (Axis("", 50, 2e6, is_log=True, is_whole=True), "100 1k 10k 100k 1M"),
    ],
)
def test_ticks_are_round_and_distinct(axis, labels):
    assert " ".join(ticks(axis).values()).replace("\N{MINUS SIGN}", "-") == labels


def test_without_rows_the_page_says_what_it_leaves_out():
    text = page(law())
    assert "need rows" in text
    assert "<figcaption>Residuals" not in text
    assert "Effect of b" in text


def test_a_bare_formula_has_a_page():
    text = page(Model.from_formula("2*a"))
    for words in ("has not been measured", "no ranges", "no history", "def f(a)"):
        assert words in text
    assert "<aside" not in text


def test_a_million_rows_are_all_scored_but_not_all_drawn():
    data = rows(1_000_000)
    data.y[123_456] += 1000
    text = page(Model.from_formula("3*a/b + 1", data.inputs), data)
    assert [tiles(text)[name] for name in ("RMSE", "MAE", "max error")] == ["1", "0.001", "1000"]
    assert len(text) < 100_000


def test_of_many_inputs_the_strongest_are_drawn():
    inputs = [f"x{column}" for column in range(300)]
    model = Model.from_formula(" + ".join(f"{column + 2}*x{column}" for column in range(12)), inputs)
    text = page(model, rows(200, inputs))
    assert re.findall(r"Effect of x(\d+)", text) == [str(column) for column in range(11, 2, -1)]
    assert "3 weaker inputs are left out" in text


def test_a_long_front_is_thinned_around_the_chosen_model():
    front = [replace(Model.from_formula(f"a + {k}"), scores={"loss": 1 / k}) for k in range(1, 201)]
    text = page(replace(front[2], front=front))
    assert text.count("<article") == 41
    assert "41 of the 200 models" in text
    assert "a + 3" in re.search(r'<article data-member="\d+">.*?</article>', text, re.DOTALL)[0]


def test_a_formula_too_large_to_print_still_has_its_plots_and_code():
    steps = [f"%{value} = max %{value - 1}, %{value - 1}" for value in range(1, 100)]
    model = Model(parse_ir("\n".join(['%0 = input "a"', *steps, "return %99"]), ["a"]), ["a"])
    text = page(model, rows(inputs=["a"]))
    for words in ("too long to print", "Size over 1,000,000,000", "Effect of a", "def f(a)"):
        assert words in text
    assert len(text) < 100_000


def test_very_long_code_is_left_to_export():
    text = page(Model.from_formula(" + ".join(f"{term}.5*a" for term in range(1000))))
    assert "gpc export writes it" in text
    assert "<pre" not in text


def test_a_chips_front_shows_costs():
    text = page(priced_law())
    assert "Error against cost" in text
    assert "<title>size 2, bytes 300, instructions 50, loss of the C 0.25</title>" in text


def test_a_chips_model_that_misses_the_tolerance_still_has_code():
    text = page(replace(priced_law().front[0], settings={"dtype": "fixed", "loss": "max", "tolerance": 0.1}))
    assert "misses the tolerance of 0.1" in text
    assert "int32_t f(" in text


def test_code_that_cannot_be_made_is_explained():
    text = page(replace(Model.from_formula("2*a"), settings={"dtype": "fixed"}))
    assert re.search("There is no C: .*range", text)
    assert "def f(a)" in text


def test_rows_without_a_finite_prediction_are_counted():
    data = rows()
    text = page(Model.from_formula("sqrt(a - 2)", data.inputs), data)
    assert f"not finite on {np.count_nonzero(data.X[:, 0] < 2)} of the rows" in text
    assert f"On the {np.count_nonzero(data.X[:, 0] >= 2)} rows of the data where it is finite" in text


@pytest.mark.parametrize("formula", ["0", "nan", "a/0", "1e-320*a", "1e307*a", "1e15 + a", "exp(200*a)"])
@pytest.mark.parametrize("count", [1, 60])
def test_extreme_values_get_finite_coordinates(formula, count):
    text = page(Model.from_formula(formula, ["a"]), rows(count, ["a"]))
    coordinates = " ".join(re.findall(' (?:d|x|y)="(.*?)"', text))
    assert re.fullmatch("[-0-9. MLHVh]+", coordinates)


def test_a_front_with_a_loss_that_is_not_finite_can_be_picked_from():
    front = [scored("1", loss=np.inf), scored("-a", loss=np.nan), scored("a/b", loss=1)]
    assert len(re.findall(r'cy="[\d.]+"', page(replace(front[2], front=front)))) == 3
