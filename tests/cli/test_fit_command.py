import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gpc import load
from gpc.search.settings import Settings

FIT = ("fit", "data.csv", "--max-evaluations", 5000, "--seed", 1)


def test_fit_saves_the_model_that_it_prints(gpc):
    status, out, err = gpc(*FIT, "-o", "fitted.json")
    model = load("fitted.json")
    (starred,) = [line for line in out.splitlines() if line.startswith("*")]
    assert status == 0
    assert starred.endswith(str(model))
    assert f"y = {model}\n" in out
    assert model.scores["r2"] > 0.9
    assert "fitted.json" in err
    assert "\x1b" not in out + err


def test_the_reported_error_is_that_of_predict(gpc):
    document = gpc(*FIT, "--target", "spare", "--json").json()
    predicted = np.array(gpc("predict", document["file"], "data.csv").out.split()[1:], float)
    measured = np.loadtxt("data.csv", delimiter=",", skiprows=1)[:, 1]
    assert (document["target"], document["inputs"]) == ("spare", ["a", "b", "y"])
    assert document["scores"]["rmse"] == pytest.approx(np.sqrt(np.mean((predicted - measured) ** 2)))


def test_every_setting_has_a_flag(gpc):
    flags = gpc("fit", "--help").out.split()
    for field in fields(Settings):
        assert "--" + field.name.replace("random_state", "seed").replace("_", "-") in flags


def test_flags_reach_the_search(gpc):
    flags = ("--operators", "add, mul", "--max-size", 9, "--loss", "mae", "--representation", "mep")
    document = gpc(*FIT, *flags, "--json").json()
    assert (document["settings"]["loss"], document["settings"]["representation"]) == ("mae", "mep")
    assert all(member["size"] <= 9 and "/" not in member["formula"] for member in document["front"])


def test_without_an_output_no_earlier_model_is_replaced(gpc):
    Path("model.json").write_text("earlier")
    assert gpc(*FIT, "--json").json()["file"] == "model-2.json"
    assert gpc(*FIT, "--json").json()["file"] == "model-3.json"
    assert Path("model.json").read_text() == "earlier"
    assert str(load("model-2.json")) == str(load("model-3.json"))


@pytest.mark.parametrize(("tolerance", "reached"), [(10, True), (1e-9, False)])
def test_a_missed_tolerance_is_reported(gpc, tolerance, reached):
    outcome = gpc(*FIT, "--target", "spare", "--tolerance", tolerance, "--json")
    assert outcome.json()["tolerance_reached"] is reached
    assert ("was not reached" in outcome.err) is not reached


def test_a_constant_target_gives_the_constant(gpc):
    Path("data.csv").write_text("x,y\n" + "".join(f"{x},2.5\n" for x in range(20)))
    assert gpc(*FIT, "--json").json()["formula"] == "2.5"


def test_a_terminal_gets_a_progress_bar(gpc, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = gpc(*FIT, "--json")
    assert outcome.json()["evaluations"] > 0
    assert "\x1b[" in outcome.err
    assert "formulas tried" in outcome.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "data.csv is empty"),
        ("x,y\n1,2\n", "rows"),
        ("x,y\n1,2\n,3\n4,5\n", "row 3, column 'x': the value is missing"),
        ("x,y\n1,2\n2,3\n4,five\n", "row 4, column 'y': 'five' is not a number"),
    ],
)
def test_bad_data_leaves_the_output_intact(refusal, text, cause):
    Path("data.csv").write_text(text)
    assert cause in refusal(*FIT, "-o", "law.json")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv -o law.json", "absent.csv: No such file"),
        ("absent.csv", "absent.csv: No such file"),
        ("data.csv --target z -o law.json", "no column 'z'; its columns are 'a', 'spare', 'b', 'y'"),
        ("data.csv --operators add,sine -o law.json", "unknown operator 'sine'"),
        ("data.csv --time-limit -1", "must be a positive number"),
        ("data.csv -o absent/model.json", "folder does not exist"),
        ("data.csv -o .", "is a folder"),
        ("data.csv -o ./data.csv", "the file being read"),
    ],
)
def test_mistakes_are_caught_before_the_search(refusal, monkeypatch, arguments, cause):
    monkeypatch.setitem(sys.modules, "gpc.cli.searching", None)
    assert cause in refusal("fit", *arguments.split())


@pytest.mark.parametrize("representation", ["tree", "mep", "gep", "stroganoff", "pipe"])
@pytest.mark.parametrize("mode", [[], ["--classic", "--parameters", "population=20, generations=9"]])
def test_every_representation_shows_predicts_and_exports_alike(gpc, representation, mode):
    options = ["--representation", representation, "--max-evaluations", 2000, "--seed", 0, *mode]
    document = gpc("fit", "data.csv", *options, "-o", "found.json", "--json").json()
    assert document["history"]["evaluations"][-1] == document["evaluations"]
    assert (bool(document["genome"]), bool(document["tables"])) == (bool(mode), representation == "pipe")
    assert document["formula"] in gpc("show", "found.json", "--front").out
    predicted = [float(cell) for cell in gpc("predict", "found.json", "data.csv").out.split()[1:]]
    assert (
        gpc("export", "found.json", "--to", "python").status
        == gpc("export", "found.json", "--to", "c").status
        == 0
    )
    exported, rows = runpy.run_path("f.py")["f"], np.loadtxt("data.csv", delimiter=",", skiprows=1)
    assert [exported(*row[:3]) for row in rows.tolist()] == pytest.approx(predicted)


@pytest.mark.parametrize("choice", ["--exclude id", "--input [red] --input =1+1"])
def test_columns_are_chosen_by_names_that_stay_text(gpc, choice):
    rows = [f"run {a};{a};{b};{a * b}" for a in range(1, 6) for b in range(1, 6)]
    Path("data.csv").write_text("\n".join(["[bold]Trial", "id;[red];=1+1;[/y]", *rows]))
    _, out, err = gpc(*FIT, *choice.split())
    assert load("model.json").inputs == ("[red]", "=1+1")
    assert all(name in out for name in ("[red]", "=1+1", "[/y]"))
    assert "'[bold]Trial'" in err


def test_a_column_of_months_is_not_read_as_numbers():
    """In a process of its own: Arrow knows the type only once pandas has taught it."""
    pd.DataFrame({"month": pd.period_range("2020", periods=3, freq="M"), "y": [1, 2, 3]}).to_parquet(
        "t.parquet"
    )
    outcome = subprocess.run(
        [sys.executable, "-m", "gpc", "fit", "t.parquet"], capture_output=True, text=True, check=False
    )
    assert outcome.returncode == 2
    assert "--exclude 'month'" in outcome.stderr
