import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from gpc import InputError
from gpc.data.arrays import rows_for, training_data

INPUTS = ("a", "b", "c")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_float_arrays_are_not_copied(dtype, order):
    X = np.full((4, 3), np.nan, dtype, order)
    assert rows_for(X, INPUTS, [0]) is X


@pytest.mark.parametrize("X", [[[1, 2, 3]], np.array([[1, 2, 3]], ">f8"), pd.DataFrame([[1, 2, 3]])])
def test_other_tables_are_converted_by_position(X):
    rows = rows_for(X, INPUTS, [0])
    assert rows.dtype == np.float64
    assert rows.tolist() == [[1, 2, 3]]


def test_a_frame_is_matched_by_name():
    frame = pd.DataFrame({"note": ["x", "y"], "c": [5, 6], "a": [1.0, 2.0]})
    assert rows_for(frame, INPUTS, [0, 2])[:, [0, 2]].tolist() == [[1, 5], [2, 6]]


def test_one_input_takes_a_flat_array():
    assert rows_for(np.arange(3.0), ["t"], [0]).shape == (3, 1)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (pd.DataFrame({"a": [1], "b": [2]}), "no column 'c'"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "c", "c"]), "more than one column named 'c'"),
        (np.zeros((2, 4)), r"shape \(2, 4\)"),
        (np.zeros(3), r"shape \(3,\)"),
    ],
)
def test_rows_that_do_not_suit_the_model_are_refused(X, cause):
    with pytest.raises(InputError, match=cause):
        rows_for(X, INPUTS, [0, 2])


def test_training_data_takes_its_names_from_frames():
    frame = pd.DataFrame({"p": [1, 2], "q": [True, False], "r": [0.5, 1.5]})
    data = training_data(frame[["p", "q"]], frame["r"], [1, 0])
    assert (data.inputs, data.target) == (("p", "q"), "r")
    assert (data.X.tolist(), data.y.tolist(), data.weights.tolist()) == ([[1, 1], [2, 0]], [0.5, 1.5], [1, 0])


def test_training_data_numbers_the_columns_of_arrays():
    data = training_data(np.ones((2, 2), np.float32), [[1], [2]])
    assert (data.inputs, data.target, data.weights) == (("x0", "x1"), None, None)
    assert (data.X.dtype, data.y.shape) == (np.float64, (2,))


@pytest.mark.parametrize(
    ("X", "y", "weights", "cause"),
    [
        ([[1, 2], [3, np.nan]], [1, 2], None, "column 1, row 1 .*missing"),
        (np.ma.masked_equal([[1], [9]], 9), [1, 2], None, "column 0, row 1 .*missing"),
        (pd.DataFrame({"a": [1, "two"]}), [1, 2], None, "column 'a', row 1 .*'two' is not a number"),
        (pd.DataFrame({"a": pd.array([1, None], "Int64")}), [1, 2], None, "column 'a', row 1"),
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01"])}), [1], None, "column 'a' holds datetime"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [1], None, "named 'a'"),
        (pd.DataFrame([[1, 2]], columns=["a", 0]), [1], None, "mix text"),
        ([[1j]], [1], None, "complex"),
        (scipy.sparse.eye(2), [1, 2], None, "sparse"),
        ([[1, 2], [3]], [1, 2], None, "differ in length"),
        (np.empty((0, 2)), [], None, "no rows"),
        (np.empty((2, 0)), [1, 2], None, "no columns"),
        ([[1], [2]], [1, np.inf], None, "y, row 1 .*inf"),
        ([[1], [2]], [1, 2, 3], None, "2 rows but y has 3"),
        ([[1], [2]], [[1, 2], [3, 4]], None, "one number for each row"),
        ([[1], [2]], [1, 2], [1, -1], "sample_weight, row 1 .*negative"),
        ([[1], [2]], [1, 2], [0, 0], "zero on every row"),
    ],
)
def test_bad_training_data_is_refused(X, y, weights, cause):
    with pytest.raises(InputError, match=cause):
        training_data(X, y, weights)
