from pathlib import Path

import numpy as np
import pytest

from gpc import Model


@pytest.mark.parametrize("backend", ["auto", "interpreter", "vm", "jit"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_predictions_are_printed_exactly(gpc, dtype, backend):
    a, _, b, _ = np.loadtxt("data.csv", delimiter=",", skiprows=1).astype(dtype).T
    header, *values = gpc(
        "predict", "law.json", "data.csv", "--dtype", dtype, "--backend", backend
    ).out.split()
    assert header == "y"
    assert [float(value) for value in values] == (3 * a / b + 1).tolist()


def test_columns_are_matched_by_name(gpc):
    Path("new.csv").write_text("note,b,a\nfirst,2,1\n,4,8\n")
    assert gpc("predict", "law.json", "new.csv") == (0, "y\n2.5\n7.0\n", "")


def test_a_constant_model_gives_a_value_for_each_row(gpc):
    Model.from_formula("2.5", ["unused"]).save("constant.json")
    assert gpc("predict", "constant.json", "data.csv").out == "prediction\n" + "2.5\n" * 60


def test_rows_without_a_finite_value_are_counted(gpc):
    Path("new.csv").write_text("a,b\n1,0\n1,1\n")
    _, out, err = gpc("predict", "law.json", "new.csv")
    assert out == "y\ninf\n4.0\n"
    assert "1 of 2 rows" in err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,c\n1,2\n", "new.csv has no column 'b'"),
        ("a,b\n1,2\n3,?\n", "row 3, column 'b'"),
        ("a,b,b\n1,2,3\n", "more than one column named 'b'"),
        ("", "empty"),
    ],
)
def test_unusable_data_is_refused(refusal, text, cause):
    Path("new.csv").write_text(text)
    assert cause in refusal("predict", "law.json", "new.csv")


@pytest.mark.parametrize("flag", ["--dtype", "--backend"])
def test_unknown_choices_are_refused(refusal, flag):
    assert "'other'; choose from" in refusal("predict", "law.json", "data.csv", flag, "other")
