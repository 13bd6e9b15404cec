import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from gpc import InputError, SymbolicRegressor, load
from gpc.search.settings import REPRESENTATIONS

X = np.random.default_rng(0).uniform(1, 2, (150, 3))
A, B, C = X.T
NOISY = np.sin(3 * A * B) + C + np.random.default_rng(1).normal(0, 0.1, len(X))


def fitted(X, y, sample_weight=None, **options):
    return SymbolicRegressor(**{"max_evaluations": 30_000, "random_state": 0} | options).fit(
        X, y, sample_weight
    )


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize("representation", REPRESENTATIONS)
@pytest.mark.parametrize(("backend", "evaluations"), [("interpreter", 300), ("vm", 3000), ("jit", 40)])
def test_a_whole_search_runs_on_every_back_end(representation, backend, evaluations):
    options = {"representation": representation, "backend": backend, "max_evaluations": evaluations}
    functions = (
        {"parameters": "polynomials=F2"} if representation == "stroganoff" else {"operators": "add,mul"}
    )
    regressor = fitted(X[:, :1], 3 * A + 2, max_size=12, **functions, **options)
    np.testing.assert_allclose(regressor.predict([[5.0]]), [17], rtol=1e-9)


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_one_seed_gives_one_model_on_any_number_of_threads(representation):
    models = [
        fitted(X, NOISY, representation=representation, n_jobs=n, max_evaluations=8000).model_
        for n in (1, 2, 5)
    ]
    assert models[0] == models[1] == models[2]
    assert (
        models[0]
        != fitted(X, NOISY, representation=representation, random_state=1, max_evaluations=8000).model_
    )


def test_an_unseeded_search_can_be_repeated_from_its_settings():
    model = fitted(X, NOISY, random_state=None, max_evaluations=3000).model_
    assert SymbolicRegressor(**model.settings).fit(X, NOISY).model_ == model


def test_an_exact_law_is_found_and_ends_the_search():
    regressor = fitted(pd.DataFrame(X, columns=["a", "b", "c"]), 2.5 * A / B, max_evaluations=10**8)
    assert str(regressor.model_) == "2.5*a/b"
    assert regressor.evaluations_ < 10**6


@pytest.mark.parametrize("loss", ["mse", "mae", "max", "relative"])
def test_the_front_improves_with_size_and_reports_the_errors_of_predict(loss, tmp_path):
    weights = np.ones(len(X)) if loss == "max" else np.random.default_rng(2).uniform(0.5, 2, len(X))
    y = NOISY + 3
    fitted(X, y, weights, loss=loss, max_size=21).model_.save(tmp_path / "model.json")
    front = load(tmp_path / "model.json").front
    for model in front:
        errors = np.abs(model.predict(X) - y)
        expected = {
            "mse": np.sqrt(np.average(errors**2, weights=weights)),
            "mae": np.average(errors, weights=weights),
            "max": errors.max(),
            "relative": np.average(errors / y, weights=weights),
        }
        assert model.scores["loss"] == pytest.approx(expected[loss], rel=1e-9)
    assert len(front) > 3
    assert front[-1].size <= 21
    assert (np.diff([model.size for model in front]) > 0).all()
    assert (np.diff([model.scores["loss"] for model in front]) < 0).all()


def test_a_tolerance_gives_the_smallest_model_within_it():
    regressor = fitted(X, np.tan(A / 2) * np.arctan(B), tolerance=0.01, max_evaluations=10**7)
    within = [model for model in regressor.front_ if model.scores["loss"] <= 0.01]
    assert str(regressor.model_) == str(within[0])
    assert regressor.evaluations_ < 10**6


@pytest.mark.parametrize(
    ("scale", "offset", "target_scale", "target_offset"),
    [(1e-20, 0, 1e20, 0), (1e20, 0, 1e-20, 0), (1000, 1.7e9, 1, 0), (1, 0, 1, 1e7)],
)
def test_units_do_not_matter(scale, offset, target_scale, target_offset):
    rows, y = X * scale + offset, (A * B + C) * target_scale + target_offset
    assert rmse(fitted(rows, y, max_evaluations=200_000).predict(rows) - y) < 1e-7 * y.std()


def test_rows_without_weight_are_ignored():
    y, weights = np.where(C > 1.8, 1e6, A * B), (C <= 1.8).astype(float)
    np.testing.assert_allclose(fitted(X, y, weights).predict(X), A * B, rtol=1e-9)


def test_a_big_table_is_scored_on_all_its_rows():
    rng = np.random.default_rng(3)
    rows = rng.uniform(1, 2, (20_000, 2))
    y = rows[:, 0] / rows[:, 1] + rng.normal(0, 0.01, len(rows))
    model = fitted(rows, y, max_evaluations=3000).model_
    assert model.scores["rmse"] == pytest.approx(rmse(model.predict(rows) - y))
    assert model.scores["rmse"] < 0.0102
    assert model.ranges[0] == (rows[:, 0].min(), rows[:, 0].max())


def test_a_pole_on_a_row_outside_the_sample_does_not_cost_the_model():
    rows = np.random.default_rng(3).uniform(1, 10, (100_000, 2))
    y = rows[:, 1] / rows[:, 0]
    rows[123, 0] = 0
    assert fitted(rows, y, max_evaluations=20_000).model_.scores["r2"] > 0.99


def test_the_absolute_error_sees_through_outliers():
    y = 2 * A + 1 + 100 * (np.arange(len(A)) < 8)
    line = fitted(X[:, :1], y, loss="mae", max_size=5).front_[-1]
    assert line.predict([[0], [1], [7]]).tolist() == [1, 3, 15]
    constant = fitted(X, y, loss="mae", max_size=1).model_
    assert constant.scores["mae"] == pytest.approx(np.abs(y - np.median(y)).mean(), rel=1e-3)


def test_the_largest_error_gets_minimax_constants():
    x = np.linspace(0, 1, 101)
    line = fitted(x[:, None], x * x, loss="max", max_size=3, operators="sub").model_
    assert line.scores["max_error"] == pytest.approx(1 / 8, rel=0.01)  # Chebyshev's x - 1/8


def test_the_model_is_simplified_however_short_the_time():
    model = fitted(X, NOISY, max_evaluations=None, time_limit=1e-3).model_
    assert model.used_inputs
    assert all(member.simplify().size == member.size for member in model.front)


@pytest.mark.parametrize(
    ("rows", "y", "formula"), [(X, np.full(len(X), 3.7), "3.7"), (X * 0, A * 0 + [1, 3] * 75, "2")]
)
def test_with_nothing_to_explain_the_model_is_a_constant(rows, y, formula):
    assert str(fitted(rows, y).model_) == formula


def test_the_history_follows_the_search():
    regressor = fitted(X, NOISY)
    history = regressor.history_
    assert history["evaluations"][-1] == regressor.evaluations_ == 30_000
    assert (np.diff(history["best_fitness"]) <= 0).all()
    assert (history["mean_fitness"] > history["best_fitness"]).all()
    assert history["best_fitness"][-1] == pytest.approx(regressor.front_[-1].scores["rmse"], rel=0.1)


def test_the_estimator_works_with_scikit_learn():
    regressor = clone(SymbolicRegressor(max_evaluations=5000, random_state=0, operators=["+", "*"]))
    assert cross_val_score(regressor, X, A * B + C, cv=2).min() > 0.999


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (2, {}, "too few rows"),
        (9, {"operators": ["sine"]}, "unknown operator 'sine'"),
        (9, {"max_size": 0}, "max_size"),
        (9, {"representation": "forest"}, "unknown representation"),
        (9, {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_impossible_requests_are_refused(rows, options, cause):
    with pytest.raises(InputError, match=cause):
        fitted(X[:rows], A[:rows], **options)
