import doctest
import io
import sys
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from reports import INPUTS, law, priced_law, rows, scored, with_names

from gpc import InputError, Model, plots
from gpc.report.comparison import MOST_DRAWN_ROWS


@pytest.fixture(autouse=True)
def _without_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def dots(figure, layer=0):
    return np.asarray(figure.axes[0].collections[layer].get_offsets())


def test_the_examples_run():
    assert doctest.testmod(plots) == (0, 3)
    assert doctest.testfile("../docs/report.md") == (0, 5)


def test_the_front_marks_the_model():
    figure = plots.front(law())
    assert dots(figure).tolist() == [[1, 1.75], [7, 0.25], [10, 0.125]]
    assert dots(figure, 1).tolist() == [[7, 0.25]]


def test_a_chips_front_is_the_error_of_the_code_against_its_cost():
    assert dots(plots.front(priced_law())).tolist() == [[60, 0.75], [400, 0.25]]


def test_an_exact_fit_has_a_place_on_a_logarithmic_front():
    front = [scored("1", loss=10), scored("-a", loss=0.001), scored("a/b", loss=0)]
    figure = plots.front(replace(front[2], front=front))
    assert figure.axes[0].get_yscale() == "log"
    assert 0 < figure.axes[0].get_ylim()[0] == dots(figure, 1)[0, 1] < 0.001


def test_a_frames_columns_are_matched_by_name():
    data = rows()
    frame = pd.DataFrame(data.X, columns=INPUTS)[["b", "a"]]
    figure = plots.predictions(law(), frame, pd.Series(data.y + 2, name="load"))
    np.testing.assert_allclose(dots(figure), np.column_stack([data.y + 2, data.y]))
    assert figure.axes[0].get_xlabel() == "measured load"


def test_a_sample_of_many_rows_keeps_the_outlier():
    data = rows(100_000)
    data.y[54_321] += 7
    drawn = dots(plots.residuals(law(), data.X, data.y))
    assert len(drawn) <= MOST_DRAWN_ROWS
    assert drawn[:, 1].max() == pytest.approx(7)


def test_effects_hold_the_other_inputs_at_mid_range_and_put_the_strongest_first():
    strong, weak = plots.effects(scored("a + 10*b")).axes
    assert (strong.get_xlabel(), weak.get_xlabel(), strong.get_ylim()) == ("b", "a", weak.get_ylim())
    x, y = weak.lines[0].get_data()
    assert (x[0], x[-1]) == (1, 4)
    np.testing.assert_allclose(y, x + 25)


def test_rows_lie_at_their_residuals_from_an_effect():
    data = rows()
    figure = plots.effects(scored("a*b"), data.X, data.X[:, 0] * data.X[:, 2] + 0.5)
    x, y = dots(figure).T
    other = {"a": 2, "b": 0}[figure.axes[0].get_xlabel()]
    np.testing.assert_allclose(y, x * np.median(data.X[:, other]) + 0.5)


def test_a_pole_does_not_flatten_an_effect():
    assert max(np.abs(plots.effects(scored("1/(a - 2.500001)")).axes[0].get_ylim())) < 100


def test_the_history_shows_loss_and_size():
    loss, size = (axes.collections[0].get_offsets().tolist() for axes in plots.history(law()).axes)
    assert loss == [[100, 2], [4000, 0.5], [90_000, 0.25]]
    assert size == [[100, 3], [4000, 9], [90_000, 7]]


def test_names_are_not_mathtext():
    image = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plots.effects(with_names(["$x$", "a\0b"], r"$\nonsense$")).savefig(image, format="svg")
    for name in ("$x$", r"a\x00b", r"$\nonsense$"):
        assert f">{name}</text>" in image.getvalue()


@pytest.mark.parametrize(
    ("plot", "cause"),
    [(plots.front, "no scores"), (plots.effects, "no ranges"), (plots.history, "no history")],
)
def test_what_a_bare_formula_lacks_is_named(plot, cause):
    with pytest.raises(InputError, match=cause):
        plot(Model.from_formula("2*a"))


def test_a_missing_matplotlib_is_named(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "matplotlib", None)
        with pytest.raises(InputError, match="pip install matplotlib"):
            plots.front(law())
