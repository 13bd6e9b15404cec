import numpy as np
import pandas as pd
import pytest

import gpc

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 2, (1001, 2))
Y = X[:, 0] ** 2 + RNG.normal(0, 0.1, len(X))
WEIGHTS = RNG.integers(0, 4, len(X))
POPULATION = gpc.Population.from_formulas(["a**2", "exp(b) - a", "1.5"], inputs=["a", "b"])
ERRORS = np.array([X[:, 0] ** 2, np.exp(X[:, 1]) - X[:, 0], np.full(len(X), 1.5)]) - Y
EXPECTED = {
    "mse": (ERRORS**2).mean(axis=1),
    "mae": abs(ERRORS).mean(axis=1),
    "max": abs(ERRORS).max(axis=1),
    "relative": abs(ERRORS / Y).mean(axis=1),
}
BACKENDS = pytest.mark.parametrize("backend", ["interpreter", "vm", "jit", "auto"])


@BACKENDS
@pytest.mark.parametrize(("dtype", "rtol"), [("float32", 1e-5), ("float64", 1e-13)])
@pytest.mark.parametrize("loss", EXPECTED)
def test_losses_match_numpy(loss, dtype, rtol, backend):
    losses = gpc.Evaluator(X, Y, loss=loss, dtype=dtype, backend=backend).losses(POPULATION)
    np.testing.assert_allclose(losses, EXPECTED[loss], rtol=rtol)


@BACKENDS
@pytest.mark.parametrize("loss", EXPECTED)
@pytest.mark.parametrize("row", [0, 500, 1000])
def test_a_fault_on_one_row_makes_the_loss_infinite(backend, loss, row):
    rows = X.copy()
    rows[row, 0] = 0
    population = gpc.Population.from_formulas(["1/a", "sqrt(a - 0.5)", "a"], inputs=["a", "b"])
    losses = gpc.Evaluator(rows, Y, loss=loss, backend=backend).losses(population)
    assert list(np.isposinf(losses)) == [True, True, False]


@pytest.mark.parametrize("loss", ["mse", "mae", "relative"])
def test_weights_count_as_repeated_rows(loss):
    weighted = gpc.Evaluator(X, Y, loss=loss, sample_weight=WEIGHTS)
    repeated = gpc.Evaluator(X.repeat(WEIGHTS, axis=0), Y.repeat(WEIGHTS), loss=loss)
    np.testing.assert_allclose(weighted.losses(POPULATION), repeated.losses(POPULATION), rtol=1e-5)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_float32_squares_neither_overflow_nor_vanish(scale):
    population = gpc.Population.from_formulas([f"a**2*{scale}"], inputs=["a", "b"])
    np.testing.assert_allclose(
        gpc.Evaluator(X, Y * scale).losses(population), EXPECTED["mse"][0] * scale**2, 1e-5
    )


def test_threads_do_not_change_a_bit():
    one, five = (gpc.Evaluator(X, Y, n_jobs=count).losses(POPULATION) for count in (1, 5))
    np.testing.assert_array_equal(one, five)


def test_a_frame_is_matched_by_name():
    frame = pd.DataFrame({"b": X[:, 1], "other": Y, "a": X[:, 0]})
    np.testing.assert_allclose(gpc.Evaluator(frame, Y).losses(POPULATION), EXPECTED["mse"], rtol=1e-5)
    with pytest.raises(gpc.InputError, match="no column 'a'"):
        gpc.Evaluator(frame[["b", "other"]], Y).losses(POPULATION)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_empty_population_has_no_losses(n_jobs):
    assert gpc.Evaluator(X, Y, n_jobs=n_jobs).losses(gpc.Population.from_formulas([], ["a", "b"])).shape == (
        0,
    )


def test_a_population_is_a_sequence_of_models():
    assert [str(model) for model in POPULATION] == ["a**2", "exp(b) - a", "1.5"]


@pytest.mark.parametrize(
    ("rows", "target", "options", "cause"),
    [
        (X[:, :1], Y, {}, "2 inputs, but X has 1"),
        (X * 1e40, Y, {}, "beyond the range of float32"),
        (X, Y * 0, {"loss": "relative"}, "divides by the target"),
        (X, Y, {"loss": "rmse"}, "unknown loss"),
        (X, Y, {"backend": "gpu"}, "unknown backend"),
        (X, Y, {"dtype": "int8"}, "unknown dtype"),
        (X, Y, {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_mistakes_are_named(rows, target, options, cause):
    with pytest.raises(gpc.InputError, match=cause):
        gpc.Evaluator(rows, target, **options).losses(POPULATION)
