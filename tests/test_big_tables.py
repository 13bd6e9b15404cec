import numpy as np
import pytest

from gpc import SymbolicClassifier, SymbolicRegressor


def test_a_law_in_three_of_many_inputs_is_found_though_two_have_no_mean_effect():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 800))
    model = SymbolicRegressor(random_state=0).fit(X, X[:, 17] * X[:, 400] + 0.01 * X[:, 799]).model_
    assert model.used_inputs == ("x17", "x400", "x799")
    assert model.scores["rmse"] < 1e-12


def test_a_classifier_finds_its_inputs_among_many():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 500))
    model = (
        SymbolicClassifier(max_evaluations=3000, random_state=0)
        .fit(X, X[:, 7] ** 2 + X[:, 300] ** 2 < 0.6)
        .model_
    )
    assert model.used_inputs == ("x7", "x300")


@pytest.mark.parametrize("loss", ["mse", "max"])
def test_a_rare_state_that_the_sample_lacks_gets_its_term(loss):
    X = np.random.default_rng(0).uniform(1, 2, (200_000, 3))
    X[:, 2] = 0
    X[[5, 70_000, 199_999], 2] = 1, 2, 3
    regressor = SymbolicRegressor(loss=loss, random_state=0).fit(X, X[:, 0] * X[:, 1] + 4 * X[:, 2])
    assert regressor.model_.scores["max_error"] < 1e-9
    assert regressor.model_.ranges[2] == (0, 3)


def test_a_long_table_is_fitted_closely_and_scored_whole():
    generator = np.random.default_rng(0)
    X = generator.uniform(1, 2, (400_000, 1))
    y = 1.23456 * X[:, 0] + 0.54321 + generator.normal(0, 0.3, len(X))
    regressor = SymbolicRegressor(max_evaluations=200, random_state=0).fit(X, y)
    least = np.sqrt(np.polyfit(X[:, 0], y, 1, full=True)[1][0] / len(y))
    assert regressor.model_.scores["rmse"] == pytest.approx(least, rel=6e-5)
    assert {member.scores["rows"] for member in regressor.front_} == {400_000}
