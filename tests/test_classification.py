import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpc import InputError, Model, SymbolicClassifier
from gpc.classification.softmax import Problem, Softmax
from gpc.classification.terms import terms_of
from gpc.codegen.emit.formula import format_formula


def rows(count, width, seed=0):
    return np.random.default_rng(seed).uniform(-2, 2, (count, width))


def quick(**options):
    return SymbolicClassifier(**{"max_evaluations": 4000, "random_state": 0, **options})


def softmax_on(X, places, variance):
    mask = np.ones((X.shape[1] + 1, places.max() + 1), bool)
    problem = Problem(np.column_stack([np.ones(len(X)), X]), places, np.ones(len(X)))
    return Softmax(problem, mask, np.zeros(mask.shape), variance).fitted()


def noisy_classes(count):
    X = rows(count, 3)
    return X, (X + np.random.default_rng(1).gumbel(size=X.shape)).argmax(axis=1)


def test_softmax_agrees_with_scikit_learn():
    X, places = noisy_classes(300)
    expected = LogisticRegression(alpha=2, tol=1e-9).fit(X, places).predict_proba(X)
    np.testing.assert_allclose(np.exp(softmax_on(X, places, 0.5).log_chances), expected, atol=3e-3)


def test_leaving_rows_out_is_approximated_closely():
    X, places = noisy_classes(60)
    others = (np.arange(60) != row for row in range(60))
    fits = (LogisticRegression(alpha=0.5, tol=1e-8).fit(X[kept], places[kept]) for kept in others)
    expected = -sum(fit.predict_log_proba(X[[row]])[0, places[row]] for row, fit in enumerate(fits))
    fit = softmax_on(X, places, 2.0)
    assert fit.misfit_when_left_out - fit.misfit == pytest.approx(expected - fit.misfit, rel=0.1)


def test_the_evidence_is_close_to_its_integral():
    places = (np.arange(40) % 4 > 0).astype(int)
    fit = Softmax(Problem(np.ones((40, 1)), places, np.ones(40)), np.array([[False, True]]), np.zeros((1, 2)))

    def density(offset):
        return expit(offset) ** 30 * expit(-offset) ** 10 * np.exp(-(offset**2) / 800) / np.sqrt(800 * np.pi)

    assert fit.fitted().surprise == pytest.approx(-np.log(quad(density, -5, 5, epsabs=0)[0]), abs=0.05)


def test_a_formula_falls_into_its_terms():
    model = Model.from_formula("3*a*b/c - (2*sin(a) - b/4)*5 + 7 - 2/c")
    terms = [format_formula(term, model.inputs) for term in terms_of(model.program)]
    assert terms == ["a*b/c", "sin(a)", "b", "2/c"]


@pytest.mark.parametrize("representation", ["tree", "mep", "gep", "pipe", "stroganoff"])
def test_a_boundary_that_no_line_follows_is_found(representation):
    X, new = rows(400, 3), rows(2000, 3, 1)
    classifier = quick(representation=representation).fit(X, X[:, 0] * X[:, 1] > 0)
    assert classifier.score(new, new[:, 0] * new[:, 1] > 0) > 0.97


def test_probabilities_are_close_to_the_true_ones_and_idle_inputs_drop_out():
    X, new = rows(2000, 5), rows(500, 5, 1)

    def chances(X):
        return expit(2 * X[:, 0] - X[:, 1] ** 2 + 1)

    classifier = quick().fit(X, np.random.default_rng(2).random(2000) < chances(X))
    assert np.abs(classifier.predict_proba(new)[:, 1] - chances(new)).mean() < 0.03
    assert classifier.model_.used_inputs == ("x0", "x1")


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-20, 0), (1e20, 0), (1, 1.7e9)])
def test_three_rings_are_told_apart_in_any_units(scale, offset):
    X, new = rows(600, 2), rows(1000, 2, 1)

    def rings(X):
        return np.array(["core", "middle", "rim"])[np.digitize(np.hypot(*X.T), [1, 1.7])]

    classifier = quick(max_evaluations=9000).fit(X * scale + offset, rings(X))
    assert classifier.score(new * scale + offset, rings(new)) > 0.95


def test_a_rare_class_in_a_big_table_keeps_its_true_odds():
    X = rows(40_000, 2)
    y = np.random.default_rng(1).random(len(X)) < expit(2 * X[:, 0] - 8)
    classifier = quick(max_evaluations=300).fit(X, y)
    assert classifier.predict_proba(X)[:, 1].sum() == pytest.approx(y.sum(), rel=0.1)
    assert classifier.model_.scores["rows"] == len(X)


def test_weights_shift_the_odds():
    X, y = rows(400, 1), np.arange(400) % 2
    chances = quick(max_evaluations=200).fit(X, y, np.where(y, 3, 1)).predict_proba(X)[:, 1]
    assert chances.mean() == pytest.approx(0.75, abs=0.02)


def test_the_front_trades_size_for_loss_within_the_limit_on_any_threads():
    X, places = noisy_classes(300)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    one, two = (quick(max_size=9, n_jobs=jobs).fit(frame, pd.Series(places, name="kind")) for jobs in (1, 2))
    assert one.model_ == two.model_
    assert one.model_.target == "kind"
    assert (np.diff([member.size for member in one.front_]) > 0).all()
    assert len(one.front_) > 2
    assert (np.diff([member.scores["log_loss"] for member in one.front_]) < 0).all()
    assert max(formula.size for member in one.front_ for formula in member.members) <= 9


def test_inputs_that_do_not_vary_give_the_odds_of_the_classes():
    classifier = quick().fit(np.ones((40, 2)), np.arange(40) < 10)
    assert classifier.predict_proba([[1, 1]])[0, 1] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.zeros(200), "only one class"),
        (np.arange(200) // 3, "67 classes"),
        (np.arange(200) / 7, "continuous"),
        (pd.Series(["a", None, "b", "a"] * 50), "is a label missing"),
    ],
)
def test_labels_that_are_not_classes_are_refused(y, message):
    with pytest.raises(InputError, match=message):
        quick().fit(rows(200, 2), y)


@parametrize_with_checks(
    [SymbolicClassifier(max_evaluations=30, random_state=0, n_jobs=1)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "a search on repeated rows takes another course"
    },
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_a_users_operator_stays_whole_in_a_classifier():
    X = rows(500, 2)
    y = np.hypot(X[:, 0], 1.234 * X[:, 1]) < 1.3
    model = quick(operators=["add", "mul", "oval(a, b) = sqrt(a**2 + (1.234*b)**2)"]).fit(X, y).model_
    assert "oval(x0, x1)" in str(model)
    assert model.scores["accuracy"] > 0.99
