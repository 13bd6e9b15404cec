from pathlib import Path

import pytest

from gpc import load


def write_unit(outlier_weight):
    """Another unit of the sensor, whose file has other columns and one bad reading."""
    rows = [f"{2.5 * a / b - 4},{b},{a},1" for a in (1, 2, 3) for b in (2, 5)]
    Path("unit.csv").write_text("\n".join(["y,b,a,trust", *rows, f"99,1,1,{outlier_weight}"]) + "\n")


def test_a_model_is_calibrated_to_another_unit(gpc):
    write_unit(0)
    assert gpc("refit", "law.json", "unit.csv", "--weights", "trust", "-o", "unit.json").status == 0
    model = load("unit.json")
    assert model.predict([[10, 0, 1]]) == pytest.approx(21)
    assert (model.target, model.ranges, model.front) == ("y", ((1, 3), (1, 4), (2, 5)), ())


def test_the_loss_can_be_changed_and_constants_held(gpc):
    write_unit(1)
    result = gpc("refit", "law.json", "unit.csv", "--loss", "mae", "--json").json()
    assert load(result["file"]).predict([[10, 0, 1]]) == pytest.approx(21, rel=1e-4)
    assert gpc("refit", "law.json", "unit.csv", "--hold", 3, "--json").json()["formula"].startswith("3*a/b")


def test_a_search_takes_weights_costs_limits_and_starts(gpc):
    write_unit(0)
    options = (
        "--weights",
        "trust",
        "--costs",
        "sin=5",
        "--nesting",
        "sin cos=1",
        "--start",
        "a/b",
        "--start",
        "a",
    )
    result = gpc("fit", "unit.csv", "--target", "y", *options, "--max-evaluations", 500, "--json").json()
    assert (result["formula"], result["inputs"]) == ("2.5*a/b - 4", ["b", "a"])
    assert (
        result["settings"].items()
        >= {"costs": {"sin": 5}, "nesting": {"sin cos": 1}, "start": ["a/b", "a"]}.items()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--weights", "trust"], "row 8, column 'trust'"),
        (["--weights", "y"], "both the target and the weights"),
        (["--target", "a"], "is an input of the model"),
        (["--target", "z"], "no column 'z'"),
        (["-o", "unit.csv"], "the file being read"),
    ],
)
def test_mistakes_are_refused(refusal, arguments, cause):
    write_unit(-1)
    assert cause in refusal("refit", "law.json", "unit.csv", *arguments)
