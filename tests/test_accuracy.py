"""What the default search promises about the model that it delivers."""

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.optimize import minimize

from gpc import InputError, Model, SymbolicRegressor

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.uniform(1, 3, (300, 4)), columns=list("abcd"))
A, B, C, D = X.to_numpy().T
NOISE = RNG.normal(size=len(X))


def fitted(y, X=X, **options):
    return SymbolicRegressor(**{"max_evaluations": 20_000, "random_state": 0} | options).fit(X, y)


@pytest.mark.parametrize(
    "formula",
    ["5.67e-08*a**4*b**1.37", "0.5*a*b**2", "a*exp(-2.25*b/(c*d))", "a/(b + 0.731)", "a*sin(b)**2"],
)
def test_an_exact_law_comes_back_with_clean_constants_and_ends_the_search(formula):
    law = Model.from_formula(formula, list(X))
    regressor = fitted(law.predict(X), max_evaluations=10**7)
    constants = [set(np.abs(model.program.code["constant"])) - {0} for model in (law, regressor.model_)]
    assert constants[0] == constants[1]
    assert regressor.model_.size <= law.size
    assert regressor.model_.scores["r2"] == pytest.approx(1, abs=1e-15)
    assert regressor.evaluations_ < 200_000


def test_under_noise_idle_inputs_drop_out_and_constants_come_clean():
    assert str(fitted(2 * A / np.sqrt(C) + 0.02 * NOISE).model_) == "2*a/sqrt(c)"


@pytest.mark.parametrize("row_count", [30, 300])
def test_pure_noise_gives_a_constant(row_count):
    assert fitted(NOISE[:row_count], X[:row_count]).model_.size == 1


@pytest.mark.parametrize(
    ("scale", "offset", "target_scale", "target_offset"),
    [(1e-20, 0, 1e20, 0), (1e20, 0, 1e-20, 0), (86400, 1.7e9, 1, 0), (1, 0, 1, 1e4)],
)
def test_a_law_with_a_rate_is_found_in_any_units(scale, offset, target_scale, target_offset):
    rows = np.column_stack([A * scale + offset, B])
    y = B * np.exp(-0.83 * A) * target_scale + target_offset
    model = fitted(y, rows, max_evaluations=300_000).model_
    assert np.std(model.predict(rows) - y) < 1e-8 * y.std()
    assert model.size <= 14


def test_a_spike_is_not_explained_by_a_pole_between_the_rows():
    x = np.linspace(0, 1, 60)[:, None]
    y = x[:, 0] + 0.05 * NOISE[:60] + 0.8 * (np.arange(60) == 30) - 0.8 * (np.arange(60) == 29)
    for model in fitted(y, x).front_:
        assert model.scores["proved_finite"]
        assert np.abs(model.predict(np.linspace(0, 1, 100_001))).max() < 5


def test_a_law_with_a_true_pole_is_delivered_and_marked():
    model = fitted(1 / (A - B), max_evaluations=60_000).model_
    assert (str(model), model.scores["proved_finite"]) == ("1/(a - b)", 0)


@pytest.mark.parametrize("loss", ["mae", "huber", "max", "relative"])
def test_no_constants_serve_the_loss_better_than_those_delivered(loss):
    y = 2 * A + 5 + 0.3 * np.exp(NOISE)
    options = {
        "loss": loss,
        "operators": "add,mul",
        "max_size": 5,
        "huber_delta": 0.2 if loss == "huber" else None,
    }

    def cost(line):
        errors = np.abs(line[0] * A + line[1] - y)
        huber = np.sqrt(np.where(errors < 0.2, errors**2, 0.4 * errors - 0.04).mean())
        return {"mae": errors.mean(), "huber": huber, "max": errors.max(), "relative": (errors / y).mean()}[
            loss
        ]

    least = minimize(cost, [2, 5], method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-9}).fun
    assert fitted(y, X[["a"]], **options).front_[-1].scores["loss"] <= least * 1.003
    refitted = Model.from_formula("2*a + 5").refit(X, y, loss=loss, huber_delta=options["huber_delta"])
    assert refitted.scores["loss"] == pytest.approx(least, rel=0.002)


def test_a_robust_loss_finds_the_law_among_outliers():
    y = 3 * A * np.exp(-0.7 * B)
    model = fitted(y + 20 * (np.arange(len(y)) % 15 == 0), loss="mae", max_evaluations=40_000).model_
    assert np.abs(model.predict(X) - y).max() < 1e-3


def test_a_dear_operator_gives_way_to_cheap_ones():
    options = {"X": X[["a"]], "tolerance": 0.01, "operators": "add,mul,sin"}
    assert str(fitted(np.sin(A), **options).model_) == "sin(a)"
    cheap = fitted(np.sin(A), costs={"sin": 50}, **options).model_
    assert "sin" not in str(cheap)
    assert cheap.scores["loss"] <= 0.01


def test_nesting_is_limited():
    def nests(model):
        waves = model.to_sympy().atoms(sympy.sin, sympy.cos)
        return any(wave.args[0].has(sympy.sin, sympy.cos) for wave in waves)

    y = np.sin(3 * np.cos(A)) * B
    assert nests(fitted(y).model_)
    assert not any(map(nests, fitted(y, nesting="sin cos=1").front_))


def test_operators_that_were_not_asked_for_stay_out():
    regressor = fitted(A**1.37 * np.sqrt(B), operators="add,sub,mul,div")
    assert regressor.model_.scores["r2"] > 0.9999
    for model in regressor.front_:
        assert not any(name in model.to_ir() for name in ("pow", "exp", "sqrt", "log"))


@pytest.mark.parametrize("representation", ["tree", "mep"])
def test_a_starting_formula_is_fitted(representation):
    y = np.sin(7.3 * A * B + C) / (D + 0.4)
    model = fitted(
        y, start="sin(7.28*a*b + c)/(d + 1)", max_evaluations=300, representation=representation
    ).model_
    assert model.scores["max_error"] < 1e-12


def test_a_starting_formula_is_built_on():
    y = np.sin(17.3 * A * B + C) + 0.3 * D
    assert fitted(y, start="sin(17.3*a*b + c)", max_evaluations=3000).model_.scores["max_error"] < 1e-12


def test_a_tolerance_out_of_reach_warns_and_gives_the_closest_model():
    with pytest.warns(UserWarning, match="tolerance of 0.01 was not reached"):
        regressor = fitted(A + NOISE, tolerance=0.01, max_evaluations=2000)
    assert not regressor.tolerance_reached_
    assert regressor.model_.scores["loss"] == min(model.scores["loss"] for model in regressor.front_)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"costs": {"tan": 3}}, "tan, which is not among the operators"),
        ({"costs": "sin=0"}, "the cost of sin"),
        ({"costs": "sin"}, "name=value"),
        ({"nesting": {"sin": 0}}, "the nesting of sin"),
        ({"huber_delta": 1}, "belongs to the loss huber"),
        ({"start": "a + z"}, "'z' is not one of the inputs"),
        ({"start": "log(a - 2)"}, "not finite on every row"),
        ({"start": "a*b*c", "max_size": 3}, "max_size"),
        ({"start": "sin(sin(a))", "nesting": "sin=1"}, "nesting"),
        ({"start": "sin(a)", "operators": "add,mul"}, "sin, which is not among the operators"),
        ({"start": "a", "classic": True}, "does not apply"),
    ],
)
def test_contradictory_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        fitted(A, **options)


@pytest.mark.parametrize("case", ["max", "weights", "tails"])
@pytest.mark.parametrize("seed", range(2))
def test_noise_gives_a_constant_when_a_few_rows_decide(case, seed):
    y, weights = np.random.default_rng(seed).normal(size=len(X)), np.where(np.arange(len(X)) < 30, 1, 1e-6)
    regressor = SymbolicRegressor(
        loss="max" if case == "max" else "mse", max_evaluations=8000, random_state=seed
    )
    regressor.fit(X, np.exp(y) if case == "tails" else y, weights if case == "weights" else None)
    assert regressor.model_.size == 1


def test_a_law_is_found_among_many_idle_inputs():
    rows = np.random.default_rng(1).uniform(1, 5, (200, 30))
    model = fitted(
        0.0013 * rows[:, 2] * rows[:, 0] ** 1.852 / rows[:, 17] ** 1.37, rows, max_evaluations=10**5
    ).model_
    assert (model.used_inputs, model.size) == (("x0", "x2", "x17"), 11)


def test_a_year_of_unix_times_hides_no_law():
    times = 1.7e9 + (A[:, None] - 1) * 1.5e7
    z = (times[:, 0] - 1.7e9) / 1e7
    assert fitted(z / (1 + z * z), times, max_evaluations=10**5).model_.scores["max_error"] < 1e-10


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_a_target_of_extreme_magnitude_is_fitted(scale):
    assert fitted((np.tan(A / 3) * B) * scale, max_evaluations=10_000).model_.scores["r2"] > 0.99999


@pytest.mark.parametrize("formula", ["20*exp(a/-4.2) + 5", "a*(b + c*d)"])
def test_a_law_is_written_as_people_write_it(formula):
    assert (
        str(fitted(Model.from_formula(formula, list(X)).predict(X), max_evaluations=10**5).model_) == formula
    )
