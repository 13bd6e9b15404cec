import doctest
import json
import pickle
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from programs import AWKWARD_NAMES, random_programs

import gpc
import gpc.model
from gpc import InputError, Model
from gpc.codegen.ir import instructions
from gpc.codegen.parser import parse

VERSION_1 = Path(__file__).parent / "fixtures" / "model-version-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def assert_refused(path, cause=None):
    with pytest.raises(InputError, match=cause) as caught:
        gpc.load(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


def test_docstring_example_runs():
    results = doctest.testmod(gpc.model)
    assert results.attempted > 0
    assert results.failed == 0


def test_inputs_default_to_the_names_in_the_formula():
    model = Model.from_formula("b*pi + `a 1`/b")
    assert model.inputs == ("b", "a 1")
    assert repr(model) == "<Model b*3.141592653589793 + `a 1`/b>"


def test_frame_needs_only_the_used_columns_in_any_order():
    model = Model.from_formula("c - a", ["a", "b", "c"])
    assert model.used_inputs == ("a", "c")
    predicted = model.predict(pd.DataFrame({"c": [5, 7], "a": [1, 2]}), dtype="float32")
    np.testing.assert_array_equal(predicted, np.array([4, 5], np.float32), strict=True)


def test_model_is_an_immutable_value():
    model = gpc.load(VERSION_1)
    assert {model, pickle.loads(pickle.dumps(model))} == {model}
    assert model != replace(model, scores={})
    with pytest.raises(FrozenInstanceError):
        model.target = "other"
    with pytest.raises(TypeError):
        model.scores["rmse"] = 0


def test_model_keeps_its_own_copy_of_the_program():
    program = parse("a + 1", ["a"])
    model = Model(program, ("a",))
    program.code["constant"][1] = 2
    assert str(model) == "a + 1"


@pytest.mark.parametrize(
    ("program", "inputs", "cause"),
    [
        (parse("b", ["a", "b"]), ("a",), "input that does not exist"),
        (parse(["a", "a"], ["a"]), ("a",), "one output"),
        (parse("a", ["a"]), ("a", "a"), "two inputs are named 'a'"),
    ],
)
def test_inconsistent_model_is_refused(program, inputs, cause):
    with pytest.raises(InputError, match=cause):
        Model(program, inputs)


def test_loading_and_exporting_import_nothing_heavy():
    script = f"""
import sys, gpc
model = gpc.load({str(VERSION_1)!r})
str(model), model.size, model.to_python(), model.to_ir()
assert not {{"numba", "sympy", "pandas"}} & set(sys.modules)
model.predict([[1.0, 2.0, 3.0]]), model.to_c()
assert not {{"sympy", "pandas", "sklearn"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_version_1_file_still_loads():
    model = gpc.load(VERSION_1)
    assert str(model) == "2.5*`Temp (°C)`**2 - pdiv(1, load)"
    assert (model.target, model.ranges[0], model.settings["loss"]) == ("drift", (-40, 125), "mse")
    assert [(member.size, member.scores["rmse"]) for member in model.front] == [(1, 9.5), (9, 0.25)]
    assert model.front[0].ranges == model.ranges
    assert model.predict([[2.0, 4.0, 0.0]]).tolist() == [9.75]


def test_random_models_round_trip(path):
    for program in random_programs(1, 20, input_count=len(AWKWARD_NAMES)):
        member = Model(program, AWKWARD_NAMES, "\ud800", [(-0.1, 1e300)] * len(AWKWARD_NAMES), {"r2": 1 / 3})
        model = replace(member, front=(member,))
        model.save(path)
        loaded = gpc.load(path)
        assert loaded == model
        assert instructions(loaded.front[0].program) == instructions(program)
        assert (loaded.inputs, loaded.ranges, loaded.scores) == (model.inputs, model.ranges, model.scores)


def test_file_is_strict_json_whatever_the_numbers(path):
    scores, settings = {"r2": np.nan, "mae": np.inf}, {"random_state": np.int64(3), "time_limit": np.inf}
    replace(Model.from_formula("a*nan"), scores=scores, settings=settings).save(path)
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["settings"]["random_state"] == 3
    np.testing.assert_equal(dict(gpc.load(path).scores), scores)


def test_failed_save_leaves_the_old_file(path):
    path.write_text("earlier")
    with pytest.raises(InputError, match="type object cannot be stored"):
        replace(Model.from_formula("a"), settings={"loss": object()}).save(path)
    assert path.read_text() == "earlier"


def test_missing_file_and_folder_are_refused(path):
    assert_refused(path, "No such file")
    assert_refused(path.parent)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "not JSON"),
        (b"\x80\x04\x95", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"version": NaN}', "NaN must be in quotes"),
        (b"[1]", "not a gpc model"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_foreign_file_is_refused(path, content, cause):
    path.write_bytes(content)
    assert_refused(path, cause)


def test_truncated_file_is_refused(path):
    content = VERSION_1.read_bytes().rstrip()
    for length in range(0, len(content), 23):
        path.write_bytes(content[:length])
        assert_refused(path)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("version", 2, "version 2, is newer"),
        ("version", 0, "no format version 0"),
        ("inputs", ["load", "Temp (°C)", "load"], "two inputs"),
        ("ranges", [[0, 1]], "3 inputs but 1 ranges"),
        ("ranges", [[0, 1], [0, 1], [1, 0]], "is empty"),
        ("ranges", [[0, 1], [0, 1], [0]], "two numbers"),
        ("scores", {"rmse": [1]}, "must hold numbers"),
        ("ir", ["%0 = neg %7", "return %0"], "line 1"),
        ("ir", ["%0 = const 1", "return %0, %0"], "one output"),
        ("front", [{"scores": {}}], "in 'front', 'ir' is missing"),
    ],
)
def test_damaged_entry_is_named(path, key, value, cause):
    path.write_text(json.dumps(json.loads(VERSION_1.read_text()) | {key: value}))
    assert_refused(path, cause)


def test_every_entry_is_required_and_typed(path):
    document = json.loads(VERSION_1.read_text())
    for key in document:
        path.write_text(json.dumps({other: value for other, value in document.items() if other != key}))
        assert_refused(path)
        for wrong in (True, 1.5, [None], [[[]]]):
            path.write_text(json.dumps(document | {key: wrong}))
            assert_refused(path)
