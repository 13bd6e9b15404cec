from pathlib import Path

import numpy as np
import pytest
from compilers import installed
from sensors import dew_point, ranged, thermistor

from gpc import load
from gpc.firmware import rig

SAMPLE = Path(__file__).parents[2] / "samples/thermistor.csv"
FOR_THE_CHIP = ("--mcu", "cortex-m0plus", "--dtype", "fixed")


def test_the_thermistor_goes_from_measurements_to_firmware(gpc):
    installed("arm-none-eabi-gcc")
    search = ("--loss", "max", "--tolerance", 0.05, "--max-evaluations", 3000, "--seed", 1)
    status, out, _ = gpc("fit", SAMPLE, *FOR_THE_CHIP, *search, "-o", "model.json")
    assert (status, "as fixed C on a cortex-m0plus" in out) == (0, True)
    assert gpc("export", "model.json", "--to", "c", "--name", "ntc", "-o", "firmware").status == 0
    assert "int32_t ntc(" in Path("firmware/ntc.h").read_text()

    report, with_data = (
        gpc("verify", "model.json", *data, *FOR_THE_CHIP, "--json").json() for data in ([], [SAMPLE])
    )
    codes, celsius = np.loadtxt(SAMPLE, delimiter=",", skiprows=1).T
    predicted = np.array(gpc("predict", "model.json", SAMPLE, "--dtype", "fixed").out.split()[1:], float)
    assert (
        report["against_data"]["worst"]
        == with_data["against_data"]["worst"]
        == np.abs(predicted - celsius).max()
        <= 0.05
    )
    assert (report["against_formula"]["points"], report["mismatches"]) == (len(codes), 0)
    assert all(report["flash"] < other["flash"] for other in report["baselines"].values())
    assert len(report["baselines"]) == 3

    front = load("model.json").front
    assert np.diff([member.scores["delivered_loss"] for member in front]).max() < 0
    assert load("model.json").scores["flash"] == pytest.approx(report["flash"], rel=0.25)


def test_the_rig_finds_the_known_cost_of_the_dew_point_equation(gpc):
    """newlib's logf and the arithmetic were measured, independently, at 821 bytes and 90 instructions."""
    installed("arm-none-eabi-gcc")
    dew_point().save("dew.json")
    report = gpc("verify", "dew.json", "--mcu", "cortex-m4f", "--json").json()
    assert (report["flash"], report["mean_instructions"]) == pytest.approx((821, 90), rel=0.15)
    assert 0 < report["stack"] < 100
    assert 0 < report["against_formula"]["worst"] < 1e-4


def test_on_the_host_it_says_what_was_proved_and_what_was_sampled(gpc):
    status, out, _ = gpc("verify", "law.json", "--no-libm")
    assert status == 0
    for phrase in (
        "sampled inputs",
        "proves the formula finite",
        "<= 0.251",
        "bits that predict gives",
        "Passed",
    ):
        assert phrase in out


def test_a_missed_tolerance_fails(gpc):
    status, out, _ = gpc("verify", "law.json", "--tolerance", 0.2)
    assert (status, "FAILED" in out, "RMSE on the data may reach 0.25" in out) == (1, True, True)
    assert gpc("verify", "law.json", "data.csv", "--tolerance", 0.2).status == 0
    assert gpc("verify", "law.json", "data.csv", "--tolerance", 0.2, "--target", "spare").status == 1


def test_a_model_that_fixed_point_refuses_fails_too(refusal):
    assert "beyond the tolerance" in refusal("verify", "law.json", "--tolerance", 0.2, "--dtype", "fixed")


@pytest.mark.parametrize("change", [("--range", "a=1:2"), ("--whole", "a")])
def test_no_bound_is_given_for_rows_that_the_code_cannot_take(gpc, change):
    assert gpc("verify", "law.json", "--dtype", "fixed", *change, "--json").json()["against_data"] is None


def test_a_baseline_that_floats_cannot_hold_is_left_out(gpc):
    ranged("max(x - 3.5, 0) + 1e-60*x**100", x=(3, 4)).with_options(tolerance=1e-3).save("steep.json")
    assert gpc("verify", "steep.json", "--dtype", "fixed", "--json").json()["baselines"]["polynomial"] is None


def test_a_pole_in_a_widened_box_fails(gpc):
    status, out, _ = gpc("verify", "law.json", "--range", "b=-1:4")
    assert (status, "not finite at a = " in out, "b = 0" in out) == (1, True, True)


def test_c_that_differs_from_predict_fails(gpc, monkeypatch):
    def tampered(code, name):
        export = original(code, name)
        return export._replace(
            files={**export.files, f"{name}.c": export.source.replace("return model_", "return 1 + model_")}
        )

    original = rig.c_files
    monkeypatch.setattr(rig, "c_files", tampered)
    thermistor(tolerance=0.5).save("ntc.json")
    status, out, _ = gpc("verify", "ntc.json", "--dtype", "fixed")
    assert (status, "results differ from those of predict" in out) == (1, True)


def test_every_value_of_a_wide_whole_input_is_checked(gpc):
    ranged("sqrt(x)", x=(0, 2_000_000)).with_options(whole=["x"], tolerance=0.5).save("root.json")
    deviation = gpc("verify", "root.json", "--dtype", "fixed", "--json").json()["against_formula"]
    assert (deviation["points"], deviation["is_every_value"]) == (2_000_001, True)


def test_without_a_compiler_it_says_what_to_install(refusal, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CC", raising=False)
    assert "install gcc-arm-none-eabi" in refusal("verify", "law.json", "--mcu", "cortex-m4f")
    assert "install gcc or clang" in refusal("verify", "law.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--mcu", "z80"), "unknown mcu"),
        (("--range", "a=1"), "NAME=LOW:HIGH"),
        (("--target", "y"), "none was given"),
    ],
)
def test_mistakes_are_named(refusal, arguments, message):
    assert message in refusal("verify", "law.json", *arguments)
