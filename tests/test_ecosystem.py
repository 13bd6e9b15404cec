"""The estimator among scikit-learn's tools, and the tables that they pass it."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpc import Evaluator, InputError, Model, Population, SymbolicRegressor

X = np.random.default_rng(0).uniform(1, 3, (60, 2))
Y = 2.5 * X[:, 0] / X[:, 1]
FRAMES = [pd.DataFrame, pl.DataFrame]


def brief(**options):
    return SymbolicRegressor(**{"max_evaluations": 600, "random_state": 0, "n_jobs": 1, **options})


@parametrize_with_checks(
    [brief(max_evaluations=50, max_size=12)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "more rows are more evidence for a larger formula"
    },
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("loss", ["mse", "mae"])
def test_weights_are_repeated_rows_for_the_evaluator_and_a_refit(loss):
    counts, noisy = np.random.default_rng(1).integers(0, 4, len(Y)), Y + np.sin(np.arange(len(Y)))
    repeated = X.repeat(counts, axis=0), noisy.repeat(counts)
    population, model = (
        Population.from_formulas(["a/b", "2*a - b"], ["a", "b"]),
        Model.from_formula("2*a/b + 0.5"),
    )
    weighed = Evaluator(X, noisy, sample_weight=counts, loss=loss, dtype="float64").losses(population)
    assert weighed == pytest.approx(Evaluator(*repeated, loss=loss, dtype="float64").losses(population))
    refits = model.refit(X, noisy, counts, loss=loss), model.refit(*repeated, loss=loss)
    assert refits[0].predict(X) == pytest.approx(refits[1].predict(X), rel=1e-6 if loss == "mse" else 1e-2)


@pytest.mark.parametrize("frame", FRAMES)
def test_frames_are_matched_by_name_after_a_pickle(frame):
    regressor = pickle.loads(pickle.dumps(brief().fit(frame({"a": X[:, 0], "b": X[:, 1]}), Y)))
    assert (str(regressor.model_), regressor.feature_names_in_.tolist()) == ("2.5*a/b", ["a", "b"])
    assert regressor.predict(frame({"b": X[:, 1], "a": X[:, 0]})) == pytest.approx(Y)
    with pytest.raises(InputError, match="no column 'b'"):
        regressor.predict(frame({"a": X[:, 0], "c": X[:, 1]}))
    with pytest.raises(InputError, match="column 'b', row 0"):
        regressor.predict(frame({"a": [1.0], "b": [np.nan]}))
    assert not hasattr(clone(regressor), "model_")


def test_a_grid_search_over_a_pipeline_runs_in_worker_processes():
    pipeline = make_pipeline(StandardScaler(with_mean=False), brief())
    search = GridSearchCV(pipeline, {"symbolicregressor__max_size": [1, 12]}, cv=2, n_jobs=2).fit(X, Y)
    assert (search.best_params_, search.best_score_) == (
        {"symbolicregressor__max_size": 12},
        pytest.approx(1),
    )
