import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from gpc import InputError, Model, load

RNG = np.random.default_rng(0)
T = np.linspace(0.5, 9, 40)
ROWS = pd.DataFrame({"t": T})
Y = 4 * np.exp(-0.7 * T) + 1.2 + RNG.normal(0, 0.02, len(T))
DECAY = Model.from_formula("1*exp(-0.1*t) + 3", ["unused", "t"])


def constants(model):
    return [each for each in model.program.code["constant"] if each]


def test_the_constants_are_those_that_scipy_finds(tmp_path):
    weights = RNG.uniform(0.2, 3, len(T))
    DECAY.refit(ROWS, Y, weights).save(tmp_path / "model.json")
    model = load(tmp_path / "model.json")
    expected = curve_fit(
        lambda t, a, b, c: a * np.exp(b * t) + c, T, Y, [4, -1, 1], weights**-0.5, xtol=1e-14
    )[0]
    np.testing.assert_allclose(constants(model), expected, rtol=1e-6)
    assert (model.size, model.inputs, model.ranges[1]) == (DECAY.size, DECAY.inputs, (0.5, 9))
    assert model.scores["rmse"] == pytest.approx(
        np.average((model.predict(ROWS) - Y) ** 2, weights=weights) ** 0.5
    )


def test_a_weight_counts_as_repeated_rows():
    counts = RNG.integers(0, 4, len(T))
    repeated = DECAY.refit(pd.DataFrame({"t": T.repeat(counts)}), Y.repeat(counts))
    np.testing.assert_allclose(constants(DECAY.refit(ROWS, Y, counts)), constants(repeated), rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-20, 3000, 1e20])
def test_the_targets_units_may_change(scale):
    np.testing.assert_allclose(
        DECAY.refit(ROWS, Y * scale).predict(ROWS), DECAY.refit(ROWS, Y).predict(ROWS) * scale, rtol=1e-6
    )


def test_a_one_that_is_structure_stays_one():
    assert constants(Model.from_formula("2*t**-2").refit(ROWS, 3 / T**2)) == pytest.approx([3, 1])


def test_held_constants_stay():
    model = DECAY.refit(ROWS, Y, hold=0.1)
    gain, offset = np.polyfit(np.exp(-0.1 * T), Y, 1)
    np.testing.assert_allclose(constants(model), [gain, -0.1, offset], rtol=1e-7)


def test_an_unknown_is_one_number_wherever_it_stands():
    model = Model.from_formula("top*k*t/(1 + k*t)").refit(
        ROWS, 3e-9 * T / (1 + 0.3 * T), unknowns={"top": 1e-7, "k": 2}
    )
    assert model.settings["unknowns"] == pytest.approx({"top": 1e-8, "k": 0.3}, rel=1e-10, abs=0)
    assert model.inputs == ("t",)


@pytest.mark.parametrize(
    ("model", "rows", "options", "cause"),
    [
        (DECAY, 2, {}, "2 cannot fix 3 constants"),
        (DECAY, 9, {"hold": [7]}, "no such constant"),
        (DECAY, 9, {"unknowns": {"q": 1}}, "'q'"),
        (DECAY, 9, {"unknowns": ["t"]}, "must be a dict"),
        (DECAY, 9, {"loss": "l7"}, "unknown loss"),
        (Model.from_formula("log(t - 1)"), 9, {}, "no finite value on 3 of the rows"),
        (Model.from_formula("2*s"), 9, {}, "no column 's'"),
    ],
)
def test_impossible_refits_are_refused(model, rows, options, cause):
    with pytest.raises(InputError, match=cause):
        model.refit(ROWS[:rows], Y[:rows], **options)


def test_thresholds_are_held_though_no_row_meets_them():
    X = np.random.default_rng(0).uniform(1, 2, (40, 2))
    guarded = Model.from_formula("2*a/max(b, 0.01)*less(0.01, b) + less(less(0.01, b), 1)", ["a", "b"])
    for scale in range(3, 9):
        refitted = guarded.refit(X, scale * X[:, 0] / X[:, 1] + 0.01 * np.sin(9 * X[:, 0]))
        assert refitted.predict([[1, 0], [1, 0.005]]).tolist() == [1, 1]
