import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from gpc import Model, load


def test_show_prints_the_formula_and_its_errors(gpc):
    assert gpc("show", "law.json").out.splitlines() == [
        "y = 3*a/b + 1",
        "size 7, RMSE 0.25, MAE 0.25, max error 0.25, R2 0.500000 on 60 rows",
    ]


def test_the_front_marks_the_chosen_model(gpc):
    heading, *rows = gpc("show", "law.json", "--front").out.splitlines()
    assert heading.split() == ["size", "RMSE", "R2", "formula"]
    assert [row.startswith("*") for row in rows] == [False, True, False]
    assert all(row.endswith(str(member)) for row, member in zip(rows, load("law.json").front, strict=True))


@pytest.mark.parametrize(("flag", "spell"), [("--latex", Model.to_latex), ("--ir", Model.to_ir)])
def test_other_notations(gpc, flag, spell):
    model = load("law.json")
    assert gpc("show", "law.json", flag).out == spell(model) + "\n"
    whole_front = gpc("show", "law.json", flag, "--front").out
    assert all(spell(member) in whole_front for member in model.front)


def test_json_holds_the_model_and_its_front(gpc):
    document = gpc("show", "law.json", "--json", "--latex", "--ir").json()
    assert (document["formula"], document["used_inputs"]) == ("3*a/b + 1", ["a", "b"])
    assert [member["chosen"] for member in document["front"]] == [False, True, False]
    assert document["front"][1]["latex"] == document["latex"]
    assert document["ir"] == load("law.json").to_ir()


def test_a_formula_that_was_never_fitted_is_simplified(gpc):
    Model.from_formula("(a + 0)*1").save("typed.json")
    assert gpc("show", "typed.json").out == "a\nsize 1\n"


@pytest.mark.parametrize("flags", [[], ["--front"]])
def test_names_stay_text_and_long_formulas_stay_whole(gpc, flags):
    names = ["[red]", ":smile:", "\x1b[2J", *(f"a_long_name_{number}" for number in range(40))]
    model = Model.from_formula(" + ".join(f"`{name}`" for name in names))
    replace(model, scores={"rmse": 1}).save("long.json")
    out = gpc("show", "long.json", *flags).out
    assert str(model).replace("\x1b", r"\x1b") in out


@pytest.mark.parametrize("command", ["show law.json", "predict law.json data.csv", "export law.json --to c"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:200], "damaged"),
        (lambda text: json.dumps({**json.loads(text), "version": 999}), "newer"),
    ],
)
def test_unusable_model_files_are_refused(refusal, command, damage, cause):
    Path("f.c").write_text("earlier")
    Path("law.json").write_text(damage(Path("law.json").read_text()))
    assert cause in refusal(*command.split())


def test_a_missing_model_file_is_refused(refusal):
    assert "absent.json: No such file" in refusal("show", "absent.json")


def test_a_member_of_the_front_is_shown_and_exported(gpc, refusal):
    assert gpc("show", "law.json", "--pick", 1).out.startswith("y = 4.5\n")
    assert gpc("export", "law.json", "--pick", 1, "--to", "numpy").out == "f.py\n"
    assert runpy.run_path("f.py")["f"]([1, 2], 0, 3).tolist() == [4.5, 4.5]
    assert "its sizes are 1, 7, 10" in refusal("show", "law.json", "--pick", 2)


def test_rounding_is_shown_with_its_cost(gpc):
    out = gpc("show", "law.json", "--pick", 1, "--digits", 1).out
    assert out.startswith("y = 4\n")
    assert "moves the result by 0.5 (root mean square) and by up to 0.5" in out
    assert gpc("show", "law.json", "--pick", 1, "--digits", 1, "--json").json()["rounding"]["worst"] == 0.5


def test_the_other_forms(gpc):
    forms = gpc("show", "law.json", "--unicode", "--named", "--graph", "--json").json()
    assert (forms["unicode"], forms["named"]) == ("3·a/b + 1", "y = 3*a/b + 1")
    assert gpc("show", "law.json", "--graph").out == forms["graph"] + "\n"
