from dataclasses import replace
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
    Path("new.csv").write_text("note,b,a\nfirst,2,1\n,4,4\n")
    assert gpc("predict", "law.json", "new.csv") == (0, "y\n2.5\n4.0\n", "")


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


def test_rows_outside_the_training_ranges_are_counted(gpc):
    Path("new.csv").write_text("a,spare,b\n1,99,4\n5,2,0.5\n2,2,8\n3,2,3\n")
    assert gpc("predict", "law.json", "new.csv").err == (
        "Outside the training ranges: 2 of 4 rows "
        "('a' is not within 1 to 4 on 1; 'b' is not within 1 to 4 on 2).\n"
    )


@pytest.mark.parametrize("dtype", ["float64", "fixed"])
def test_a_skipped_row_keeps_its_place(gpc, dtype):
    Path("new.csv").write_text("a,b\n1,2\nNA,2\n4,4\n")
    _, out, err = gpc("predict", "law.json", "new.csv", "--skip-missing", "--dtype", dtype)
    assert list(map(float, out.split()[1:])) == pytest.approx([2.5, np.nan, 4], rel=1e-2, nan_ok=True)
    assert err == "An input is missing on 1 of 3 rows, which read nan.\n"


@pytest.mark.parametrize(
    ("name", "heading"),
    [("=1+1", "'=1+1"), ("@a", "'@a"), ("a;=1", '"a;=1"'), ("a,b", '"a,b"'), ("[red]", "[red]")],
)
def test_the_heading_stays_text(gpc, name, heading):
    replace(Model.from_formula("a"), target=name).save("named.json")
    assert gpc("predict", "named.json", "data.csv").out.splitlines()[0] == heading


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("predict law.json", "y\n2.5\n4.0\n"),
        ("refit law.json", "3*a/b + 1"),
        ("verify law.json", "measured on 2 rows"),
    ],
)
def test_commands_share_the_flags_for_reading(gpc, command, wanted):
    Path("new.txt").write_text("b a y\nm m s\n2,000 1 2,5\n4 4,000 4\n3 NA 1\n")
    flags = ["--separator", "space", "--decimal", ",", "--header", 1, "--skip-missing"]
    _, out, err = gpc(*command.split(), "new.txt", *flags)
    assert wanted in out
    assert "1 of 3 rows" in err


@pytest.mark.parametrize("flag", ["--separator", "--decimal"])
def test_a_sign_that_cannot_serve_is_refused(refusal, flag):
    assert flag in refusal("predict", "law.json", "data.csv", flag, "e")


def test_a_member_of_the_front_can_be_picked(gpc):
    assert set(gpc("predict", "law.json", "data.csv", "--pick", 1).out.split()) == {"y", "4.5"}
