import numpy as np
import pytest
from sklearn.linear_model import QuantileRegressor

import gpc
from gpc import Evaluator, InputError, Model, Population, SymbolicRegressor

PINBALL = "max(0.1*error, -0.9*error)"  # its best fit is the ninth decile
RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, (400, 1))
Y = 2 * X[:, 0] + 5 + RNG.normal(0, 0.3, len(X))


def fitted(y, loss, **options):
    return SymbolicRegressor(loss=loss, max_evaluations=3000, random_state=0, **options).fit(X, y).model_


@pytest.mark.parametrize("backend", ["interpreter", "vm", "jit"])
def test_every_back_end_gives_the_weighted_mean_of_the_formula(backend):
    weights, population = RNG.uniform(0, 2, len(Y)), Population.from_formulas(["3*a + 1"], ["a"])
    evaluator = Evaluator(
        X, Y, sample_weight=weights, loss="log(prediction/target)**2", dtype="float64", backend=backend
    )
    expected = np.average(np.log((3 * X[:, 0] + 1) / Y) ** 2, weights=weights)
    assert evaluator.losses(population) == pytest.approx([expected])


def test_a_search_and_a_refit_reach_the_quantile_line():
    line = QuantileRegressor(quantile=0.9, alpha=0).fit(X, Y).predict(X)
    least = np.maximum(0.1 * (line - Y), -0.9 * (line - Y)).mean()
    for model in (fitted(Y, PINBALL), Model.from_formula("1.5*a + 2").refit(X, Y, loss=PINBALL)):
        errors = model.predict(X) - Y
        assert model.scores["loss"] == pytest.approx(np.maximum(0.1 * errors, -0.9 * errors).mean())
        assert model.scores["loss"] <= 1.01 * least
        assert model.size <= 7


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
@pytest.mark.parametrize("loss", ["log(prediction/target)**2", "error**4"])
def test_units_do_not_matter(loss, scale):
    truth = scale * np.exp(X[:, 0])
    model = fitted(truth * (1 + 0.001 * np.sin(np.arange(len(X)))), loss)
    assert model.predict(X) == pytest.approx(truth, rel=0.003, abs=0)
    assert model.size <= 8


def test_the_loss_travels_in_the_model_file_and_the_model_exports(tmp_path):
    fitted(Y, PINBALL, tolerance=0.06).save(tmp_path / "model.json")
    model = gpc.load(tmp_path / "model.json")
    assert model.scores["loss"] <= 0.06
    assert np.mean(model.refit(X, Y + 1).predict(X) >= Y + 1) == pytest.approx(0.9, abs=0.02)
    assert model.predict(X, "fixed") == pytest.approx(model.predict(X), abs=0.01)
    with pytest.raises(InputError, match="needs a built-in loss"):
        model.with_options(tolerance=0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"loss": "rmse"}, "unknown loss"),
        ({"loss": "abs(guess - target)"}, "formula of prediction, target, error"),
        ({"loss": "2*error"}, "cannot be negative"),
        ({"loss": "1 + error**2"}, "must be 0 where"),
        ({"loss": "target*0"}, "does not depend"),
        ({"loss": "0*error"}, "even where the prediction is wrong"),
        ({"loss": PINBALL, "dtype": "fixed", "tolerance": 0.1}, "needs a built-in loss"),
    ],
)
def test_a_bad_loss_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        SymbolicRegressor(**options).fit(X, Y)


def test_a_loss_that_is_not_finite_is_named():
    with pytest.raises(InputError, match="not finite for this formula"):
        Model.from_formula("exp(2*a)").refit(X, Y - 9, loss="log(prediction/target)**2")
    with pytest.raises(InputError, match=r"the loss .* was not finite for any"):
        fitted(1e5 * Y, "log((exp(error) + exp(-error))/2)")


def test_the_header_states_the_loss():
    assert f"minimise the mean of {PINBALL}" in fitted(Y, PINBALL).to_c().header
