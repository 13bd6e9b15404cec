"""The search for cheap code, judged on rows that it has not seen."""

import numpy as np
import pytest
from sensors import dew_point, rows_within

from gpc import InputError, SymbolicRegressor
from gpc.codegen.routines.prices import Cost

FOR_THE_M0 = {"mcu": "cortex-m0plus", "dtype": "fixed", "loss": "max", "random_state": 0}


def fitted(X, y, **options):
    return SymbolicRegressor(**{**FOR_THE_M0, "max_evaluations": 2000, **options}).fit(X, y)


def test_a_few_rows_give_code_that_holds_between_them():
    codes, every = np.linspace(200, 4000, 39)[:, None], np.arange(200.0, 4001)[:, None]
    model = fitted(codes, np.log(codes[:, 0] / (4200 - codes[:, 0])).round(5), tolerance=0.002).model_
    assert np.abs(model.predict(every, "fixed") - np.log(every[:, 0] / (4200 - every[:, 0]))).max() <= 0.002


@pytest.mark.parametrize("seed", [1, 2])
def test_a_short_datasheet_table_gives_no_swings_between_its_rows(seed):
    volts = [3.0, 3.3, 3.5, 3.6, 3.68, 3.74, 3.77, 3.79, 3.82, 3.87, 3.92, 3.98, 4.06, 4.2]
    charge, every = [0, 2, 5, 8, 12, 20, 30, 40, 50, 60, 70, 80, 90, 100], np.linspace(3, 4.2, 500)
    regressor = fitted(np.c_[volts], charge, tolerance=0.5, max_evaluations=30_000, random_state=seed)
    assert np.abs(regressor.model_.predict(np.c_[volts], "fixed") - charge).max() <= 0.5
    assert np.abs(regressor.model_.predict(np.c_[every], "fixed") - np.interp(every, volts, charge)).max() < 3
    assert "little vouches" in regressor.model_.to_c().header


def test_a_coarse_grid_gives_no_wave():
    def humidity(X):
        return 13.245 * X[:, 1] * np.exp(17.62 * X[:, 0] / (243.12 + X[:, 0])) / (273.15 + X[:, 0])

    X = np.array([(t, h) for t in range(-20, 61, 20) for h in (10, 20, 40, 60, 80, 100)], float)
    model = fitted(X, humidity(X).round(2), tolerance=0.05, max_evaluations=30_000, random_state=1).model_
    between = np.c_[np.arange(-20.0, 61), np.full(81, 100.0)]
    assert np.abs(model.predict(between, "fixed") - humidity(between)).max() < 0.5


def test_a_curve_with_corners_gets_pieces():
    def gauge(x):
        return np.interp(x, [0, 90, 300, 420, 700, 830, 1023], [0, 30, 41, 70, 74, 99, 100])

    x = np.arange(1024.0)
    regressor = fitted(x[:, None], gauge(x), tolerance=0.1)
    assert regressor.tolerance_reached_
    assert np.abs(regressor.model_.predict(x[:, None], "fixed") - gauge(x)).max() <= 0.1


def test_the_front_is_error_against_cost_and_the_cheapest_within_the_tolerance_is_chosen():
    law = dew_point()
    X, others = rows_within(law, 600), rows_within(law, 5000, seed=1)
    regressor = fitted(
        X, law.predict(X), mcu="cortex-m4f", dtype="float32", tolerance=0.3, max_evaluations=4000
    )
    costs = [Cost(each.scores["flash"], each.scores["instructions"]).total for each in regressor.front_]
    losses = [each.scores["delivered_loss"] for each in regressor.front_]
    assert (costs, losses) == (sorted(costs), sorted(losses, reverse=True))
    assert str(regressor.model_) == str(
        next(each for each in regressor.front_ if each.scores["meets_tolerance"])
    )
    assert np.abs(regressor.model_.predict(others, "float32") - law.predict(others)).max() <= 0.3
    assert "math.h" not in regressor.model_.to_c().source


def test_one_seed_gives_one_model_on_any_number_of_threads():
    X = np.random.default_rng(0).uniform(1, 5, (80, 2))
    one, other = (
        fitted(X, np.log(X[:, 0]) / X[:, 1] + np.tanh(X[:, 1]), tolerance=0.3, max_size=15, n_jobs=jobs)
        for jobs in (1, 2)
    )
    assert one.model_ == other.model_


def test_a_tolerance_below_the_noise_is_reported_and_not_exported():
    rng = np.random.default_rng(0)
    x = np.arange(400.0)
    with pytest.warns(UserWarning, match="was not reached"):
        regressor = fitted(x[:, None], np.sqrt(x) + rng.normal(0, 0.1, len(x)), tolerance=0.01)
    with pytest.raises(InputError, match="beyond the tolerance"):
        regressor.model_.to_c()


def test_the_tolerance_must_hold_in_the_delivered_format():
    X = np.random.default_rng(0).uniform(1, 2, (50, 1))
    options = {"mcu": None, "tolerance": 1e-3}
    assert fitted(X, 1e6 + X[:, 0], dtype="float64", **options).tolerance_reached_
    with pytest.warns(UserWarning, match="its code adds too much"):
        fitted(X, 1e6 + X[:, 0], dtype="float32", **options)


@pytest.mark.parametrize("tolerance", [None, 0.01])
def test_a_constant_target_has_code_too(tolerance):
    model = fitted(np.arange(9.0)[:, None], np.full(9, 2.5), tolerance=tolerance).model_
    assert model.predict([[3.0]], "fixed").tolist() == [2.5]
