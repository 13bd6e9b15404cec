import ctypes
import runpy
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from compilers import STRICT, installed, write_files
from programs import EXACT_OPERATORS, assert_same_bits, awkward_rows, random_programs

from gpc import InputError, JointModel, Model, SymbolicRegressor, load

ROWS = np.random.default_rng(0).uniform(1, 3, (40, 2))
FRAME = pd.DataFrame(
    {"a": ROWS[:, 0], "=p": 2 * ROWS[:, 0] * ROWS[:, 1], "b": ROWS[:, 1], "q": ROWS[:, 0] / ROWS[:, 1]}
)
TARGETS = ("--target", "q", "--target", "=p")


def joint(**formulas):
    return JointModel(
        [replace(Model.from_formula(text, ["a", "b"]), target=name) for name, text in formulas.items()]
    )


def test_the_commands_take_the_whole_or_one_target(gpc, refusal):
    FRAME.to_csv("two.csv", index=False)
    fitted = gpc(
        "fit", "two.csv", *TARGETS, "--max-evaluations", 1000, "--seed", 0, "-o", "two.json", "--json"
    ).json()
    assert [each["formula"] for each in fitted["members"]] == ["a/b", "2*a*b"]
    assert load("two.json").inputs == ("a", "b")
    heading, *lines = gpc("predict", "two.json", "two.csv").out.split()
    assert (heading, np.loadtxt(lines, delimiter=",")) == (
        "q,'=p",
        pytest.approx(FRAME[["q", "=p"]].to_numpy()),
    )
    assert all(line in gpc("show", "two.json").out for line in ("q = a/b", "=p = 2*a*b"))
    assert gpc("export", "two.json", "--to", "c").status == 0
    assert (
        "void f(const float inputs[F_INPUT_COUNT], float outputs[F_OUTPUT_COUNT]);" in Path("f.h").read_text()
    )
    assert gpc("export", "two.json", "--to", "c", "--only", "q", "--dtype", "fixed").status == 0
    assert gpc("export", "two.json", "--to", "c", "--dtype", "fixed").status == 0
    assert "#define F_OUTPUT_Q_SHIFT" in Path("f.h").read_text()
    for command in (
        ("verify", "two.csv", "--target", "q"),
        ("report",),
        ("refit", "two.csv"),
        ("bench",),
        ("show", "--pick", 1),
    ):
        assert "add --only and one of 'q', '=p'" in refusal(command[0], "two.json", *command[1:])
    assert gpc("verify", "two.json", "two.csv", "--only", "=p").status == 0
    verified = gpc("verify", "two.json", "two.csv", "--dtype", "fixed", "--json").json()["members"]
    assert [(each["target"], each["mismatches"]) for each in verified] == [("q", 0), ("=p", 0)]
    assert all(each["against_data"]["worst"] < 1e-3 for each in verified)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--target", "y", "--target", "y"), "the target twice"),
        (("--target", "y", "--target", "z"), "no column 'z'"),
        (("--target", "y", "--target", "a", "--input", "a"), "both the target and an input"),
    ],
)
def test_mistaken_targets_are_refused(refusal, arguments, cause):
    assert cause in refusal("fit", "data.csv", *arguments)


def test_nothing_is_lost_to_one_target(refusal):
    FRAME.assign(q=FRAME["q"] * (FRAME["a"] > 2)).to_csv("two.csv", index=False)
    assert "for the target 'q'" in refusal(
        "fit", "two.csv", "--target", "=p", "--target", "q", "--loss", "relative"
    )
    joint(p="2*a", q="3*b").save("two.json")
    assert "file being read" in refusal("refit", "two.json", "two.csv", "--only", "q", "-o", "two.json")


def test_the_estimator_takes_several_columns():
    regressor = SymbolicRegressor(max_evaluations=1000, random_state=0).fit(
        FRAME[["a", "b"]], FRAME[["q", "=p"]]
    )
    assert str(regressor.model_) == "q = a/b\n`=p` = 2*a*b"
    assert regressor.predict(FRAME) == pytest.approx(FRAME[["q", "=p"]].to_numpy())
    regressor.model_.save("two.json")
    assert load("two.json") == regressor.model_


def test_the_c_and_the_python_agree_with_predict_to_the_bit(tmp_path):
    programs = random_programs(0, 30, EXACT_OPERATORS)
    model = JointModel(
        [Model(program, tuple("abc"), f"y {place}") for place, program in enumerate(programs * 2)]
    )
    rows = awkward_rows(0, 60)
    expected, results = model.predict(rows, backend="interpreter"), np.empty((len(rows), 60))
    write_files(
        tmp_path,
        model.to_c("f", "float64").files | {"s.py": model.to_python(), "n.py": model.to_python(arrays=True)},
    )
    subprocess.run(
        [installed("gcc"), "-std=c99", *STRICT, "-shared", "-fPIC", "f.c", "-o", "f.so", "-lm"], check=True
    )
    function = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(
        ("f", ctypes.CDLL(str(tmp_path / "f.so")))
    )
    for row, result in zip(rows, results, strict=True):
        function(row.ctypes.data, result.ctypes.data)
    assert_same_bits(results, expected)
    assert_same_bits(np.array([*map(runpy.run_path("s.py")["f"], *rows.T, strict=True)]), expected)
    assert_same_bits(np.transpose(runpy.run_path("n.py")["f"](*rows.T)), expected)


def test_a_common_subexpression_is_computed_once():
    export = joint(p="2*exp(a/b)", q="exp(a/b) + b", count="exp(a/b)").to_c()
    assert export.source.count("expf") == 1
    assert "#define F_OUTPUT_IN_COUNT 2\n#define F_OUTPUT_COUNT 3" in export.header


def test_members_must_belong_together():
    with pytest.raises(InputError, match="same inputs"):
        JointModel([joint(p="a", q="b")["p"], replace(Model.from_formula("c"), target="r")])
    with pytest.raises(InputError, match="no target 'r'"):
        joint(p="a", q="b")["r"]
