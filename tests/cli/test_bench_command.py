import sys
from pathlib import Path

import pytest

from gpc import Model
from gpc.bench import measure

BENCH = ("bench", "--max-rows", 300)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_model_is_timed_on_every_back_end(gpc, dtype):
    document = gpc(*BENCH, "law.json", "--dtype", dtype, "--json").json()
    assert (document["dtype"], document["row_counts"]) == (dtype, [1, 10, 100, 300])
    assert list(document["timings"]) == ["interpreter", "vm", "jit"]
    assert all(len(timing["run_seconds"]) == 4 for timing in document["timings"].values())
    assert (document["agree"], document["agreement"]["bitwise"], len(document["payoffs"])) == (True, True, 3)


def test_the_example_is_timed_and_plotted(gpc):
    status, out, _ = gpc(*BENCH, "--plot", "times.png")
    assert status == 0
    assert "jit over interpreter" in out
    assert "agree within rounding error on 300 rows" in out
    assert Path("times.png").read_bytes().startswith(b"\x89PNG")


def test_a_model_without_inputs_is_timed(gpc):
    Model.from_formula("2.5").save("constant.json")
    assert gpc(*BENCH, "constant.json", "--json").json()["agree"]


def test_data_is_fitted_first(gpc):
    document = gpc(*BENCH, "data.csv", "--target", "a", "--json").json()
    assert document["agree"]
    assert "y" in Model.from_formula(document["formula"]).inputs


def test_disagreement_fails(gpc, monkeypatch):
    compile_predictor = measure.compile_predictor

    def with_a_faulty_jit(program, form, backend):
        predictor = compile_predictor(program, form, backend)
        return lambda rows: predictor(rows) + 1e-9 * (backend == "jit")

    monkeypatch.setattr(measure, "compile_predictor", with_a_faulty_jit)
    status, out, _ = gpc(*BENCH, "law.json")
    assert status == 1
    assert "DISAGREE with the interpreter's: jit on 300 of 300 rows" in out


def test_a_plot_without_matplotlib_says_what_to_install(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in refusal(*BENCH, "--plot", "times.png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--plot times.doc", "png, svg, pdf"),
        ("--plot absent/times.png", "folder does not exist"),
        ("law.json --target y", "only to a data file"),
        ("law.json --header 0", "--header applies only to a data file"),
        ("data.csv --exclude z", "no column 'z'"),
        ("data.csv --sheet one", "--sheet does not apply"),
        ("--dtype half", "'half'"),
    ],
)
def test_bad_options_are_refused(refusal, arguments, cause):
    assert cause in refusal(*BENCH, *arguments.split())
