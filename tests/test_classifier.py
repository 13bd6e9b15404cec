"""A classifier's values, its file, and its exports through real compilers. Joint models share the last."""

import json
import pickle
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from compilers import SANITISED, STRICT, installed, write_files
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, balanced_accuracy_score, log_loss

from gpc import Classifier, InputError, JointModel, Model, load

ROWS = np.random.default_rng(0).uniform(1, 4, (400, 2))
SPECIAL = [np.nan, -np.inf, -1e30, 0.0, 1.0, 1e30, np.inf]
ODD_SCORES = np.array(np.meshgrid(SPECIAL, SPECIAL, SPECIAL)).reshape(3, -1).T

MAIN = """
#include <stdio.h>
#include "f.h"
int main(void) {{
    {number} inputs[F_INPUT_COUNT], results[4] = {{0}};
    while (fread(inputs, sizeof inputs, 1, stdin)) {{
        {statements}
        fwrite(results, sizeof results, 1, stdout);
    }}
    return 0;
}}
"""
CLASS_AND_PROBABILITIES = "results[0] = (float)f(inputs); f_probabilities(inputs, results + 1);"


def formulas(*texts):
    return [replace(Model.from_formula(text, ["a", "b"]), ranges=[(1, 4)] * 2) for text in texts]


def three(**options):
    """Its scores have scales far apart."""
    members = formulas("0", "300*(a - b)", "0.01*log(a) - 0.02/b")
    return Classifier(members, ["*/ low", "count", "\u00e9\n'"], "kind").with_options(**options)


def two(**options):
    return Classifier(formulas("exp(a/b) - 3"), [False, True]).with_options(**options)


def joint(**options):
    members = zip(formulas("1000*exp(a/b)", "b/1000", "2.5"), ("p", "p shift", "q"), strict=True)
    return JointModel([replace(each, target=name) for each, name in members]).with_options(**options)


def run(folder, export, statements, passed):
    number = {"int32": "int32_t", "float32": "float"}[passed.dtype.name]
    write_files(folder, export.files | {"main.c": MAIN.format(number=number, statements=statements)})
    command = [installed("gcc"), "-std=c99", *STRICT, *SANITISED, "main.c", "f.c", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    output = subprocess.run(folder / "a.out", input=passed.tobytes(), capture_output=True, check=True).stdout
    return np.frombuffer(output, passed.dtype).reshape(len(passed), 4)


def macro(export, name):
    return int(export.header.partition(f"#define {name} ")[2].split()[0].strip("()"))


def test_probabilities_and_scores_are_those_of_scipy_and_scikit_learn():
    a, b = ROWS.T
    assert two().predict_proba(ROWS)[:, 1] == pytest.approx(expit(np.exp(a / b) - 3))
    model = Classifier(formulas("a", "b", "a*b - 3"), [10, 20, 30])
    expected = softmax(np.column_stack([a, b, a * b - 3]), axis=1)
    assert model.predict_proba(ROWS) == pytest.approx(expected)
    assert model.predict(ROWS).tolist() == (10 + 10 * expected.argmax(axis=1)).tolist()
    places, predicted = np.arange(len(ROWS)) % 5 % 3, expected.argmax(axis=1)
    assert dict(model.scored(ROWS, places, a).scores) == pytest.approx(
        {
            "log_loss": log_loss(places, expected, sample_weight=a),
            "accuracy": accuracy_score(places, predicted, sample_weight=a),
            "balanced_accuracy": balanced_accuracy_score(places, predicted, sample_weight=a),
            "rows": len(ROWS),
        }
    )


def test_the_first_of_equals_wins_and_nan_loses():
    model = Classifier([Model.from_formula(each, [*"abc"]) for each in "abc"], "xyz")
    rows = [[1, 2, 2], [np.nan, -np.inf, -np.inf], [np.nan] * 3, [np.inf, 1, np.inf]]
    assert model.predict(rows).tolist() == ["y", "y", "x", "x"]
    expected = [[np.nan] * 3, [np.nan] * 3, [0.5, 0, 0.5]]
    np.testing.assert_array_equal(model.predict_proba(rows[1:]), expected)


@pytest.mark.parametrize(("texts", "classes"), [("abc", "xyz"), ("b", "xy")])
def test_every_export_decides_alike_on_odd_scores(tmp_path, texts, classes):
    model = Classifier([Model.from_formula(each, [*"abc"]) for each in texts], classes)
    places = [classes.index(label) for label in model.predict(ODD_SCORES)]
    probabilities = model.predict_proba(ODD_SCORES)
    results = run(tmp_path, model.to_c(), CLASS_AND_PROBABILITIES, ODD_SCORES.astype(np.float32, order="C"))
    assert results[:, 0].tolist() == places
    np.testing.assert_allclose(results[:, 1 : 1 + len(classes)], probabilities, rtol=1e-6)
    exec(model.to_python(), scalar := {})
    exec(model.to_python(arrays=True), arrays := {})
    assert [scalar["f"](*row) for row in ODD_SCORES] == arrays["f"](*ODD_SCORES.T).tolist() == places
    np.testing.assert_allclose([scalar["f_probabilities"](*row) for row in ODD_SCORES], probabilities)
    np.testing.assert_allclose(arrays["f_probabilities"](*ODD_SCORES.T), probabilities)


def test_a_negative_label_has_a_macro_of_its_own():
    export = Classifier(formulas("a - b"), [-1, 1]).to_c()
    assert (macro(export, "F_CLASS_MINUS_1"), macro(export, "F_CLASS_X1")) == (0, 1)


def test_names_cannot_break_the_python():
    members = [Model.from_formula(each, ["f_scores", "max"]) for each in ("f_scores", "max", "0")]
    exec(Classifier(members, ['"""', "\\", 2.5]).to_python(), names := {})
    assert names["F_CLASSES"][names["f"](1, 2)] == "\\"


def test_the_index_alone_links_no_exp(tmp_path):
    main = '#include "f.h"\nint main(void) { const float x[] = {1, 2}; return f(x) != F_CLASS_Y; }\n'
    write_files(tmp_path, Classifier(formulas("a", "b", "0"), "xyz").to_c().files | {"main.c": main})
    subprocess.run([installed("gcc"), *STRICT, "main.c", "f.c"], cwd=tmp_path, check=True)  # without -lm
    subprocess.run(tmp_path / "a.out", check=True)


@pytest.mark.parametrize("make", [two, three])
def test_fixed_point_has_the_scores_and_classes_of_predict(tmp_path, make):
    model, rows = make(), np.vstack([ROWS, ROWS[:, [0, 0]], [[-50, 50], [50, -50]]])
    export = model.to_c(dtype="fixed")
    passed = (
        np.ldexp(rows, [macro(export, f"F_INPUT_{each}_SHIFT") for each in "AB"]).round().astype(np.int32)
    )
    results = run(tmp_path, export, "results[0] = f(inputs); f_scores(inputs, results + 1);", passed)
    assert [model.classes[place] for place in results[:, 0]] == model.predict(rows, "fixed").tolist()
    scores = np.ldexp(results[:, 1 : 1 + len(model.members)].astype(float), -macro(export, "F_SCORE_SHIFT"))
    assert np.array_equal(scores.squeeze(), model.decision_function(rows, "fixed"))
    assert (model.predict(ROWS, "fixed") == model.predict(ROWS)).all()


def test_a_score_with_a_wide_range_is_still_close_in_fixed_point():
    model = Classifier(formulas("20000*log(a) - 9000"), "xy")
    assert np.abs(model.members[0].predict(ROWS, "fixed") - model.decision_function(ROWS)).max() > 0.01
    assert model.decision_function(ROWS, "fixed") == pytest.approx(model.decision_function(ROWS), abs=0.01)


def test_each_output_has_its_own_scale_and_all_share_the_finest_inputs(tmp_path):
    coarse, fine = (
        replace(each, target=name) for each, name in zip(formulas("b/8", "a - b"), "pq", strict=True)
    )
    model = JointModel([coarse, fine.with_options(tolerance=2e-8)])
    assert model["p"].code("fixed").domain.shifts != model["q"].code("fixed").domain.shifts
    export = model.to_c(dtype="fixed")
    passed = (
        np.ldexp(ROWS, [macro(export, f"F_INPUT_{each}_SHIFT") for each in "AB"]).round().astype(np.int32)
    )
    results = run(tmp_path, export, "f(inputs, results);", passed)[:, :2]
    values = np.ldexp(results.astype(float), [-macro(export, f"F_OUTPUT_{each}_SHIFT") for each in "PQ"])
    assert np.array_equal(values, model.predict(ROWS, "fixed"))
    assert (np.abs(values - model.predict(ROWS)).max(axis=0) < [1e-5, 2e-8]).all()


@pytest.fixture(scope="module")
def variants():
    options = [{}, {"libm": False}, {"dtype": "fixed"}]
    return {
        f"m{make.__name__}{n}": make(**each) for make in (two, three, joint) for n, each in enumerate(options)
    }


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "clang -std=c99", "g++ -x c++"])
def test_single_headers_pass_their_self_tests(tmp_path, variants, compiler):
    for name, model in variants.items():
        write_files(tmp_path, model.to_c(name, layout="header", self_test=True).files)
    calls = " || ".join(f"{name}_self_test()" for name in variants)
    includes = "".join(f'#include "{name}.h"\n' for name in variants)
    write_files(tmp_path, {"main.c": f"{includes}int main(void) {{ return {calls}; }}\n"})
    program, *flags = compiler.split()
    subprocess.run([installed(program), *flags, *STRICT, "main.c", "-lm"], cwd=tmp_path, check=True)
    subprocess.run(tmp_path / "a.out", check=True)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("mthree0", "best = i", "best = 0"), ("mjoint2", "formula3(inputs)", "formula3(inputs) + 1")],
)
def test_a_self_test_notices_a_change(tmp_path, variants, name, old, new):
    header = variants[name].to_c(layout="header", self_test=True).header.replace(old, new)
    write_files(tmp_path, {"main.c": header + "int main(void) { return f_self_test(); }\n"})
    subprocess.run([installed("gcc"), "main.c", "-lm"], cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "a.out").returncode > 0


def test_the_arduino_examples_build_for_an_uno(tmp_path, variants):
    core = "#include <math.h>\nstruct { void begin(long) {} void println(double, int = 0) {} } Serial;\n"
    for name, model in variants.items():
        write_files(tmp_path, model.to_c(name, layout="arduino", self_test=True).files)
        sketch = f'#include "{name}/examples/{name}_example/{name}_example.ino"\n'
        write_files(tmp_path, {f"{name}.cpp": core + sketch})
    command = [installed("avr-gcc"), "-mmcu=atmega328p", "-c", *(f"-I{name}/src" for name in variants)]
    subprocess.run([*command, *STRICT, *tmp_path.glob("*/src/*.c")], cwd=tmp_path, check=True)
    subprocess.run([*command, *tmp_path.glob("*.cpp")], cwd=tmp_path, check=True)


@pytest.mark.parametrize("classes", [(False, True), (1, 2), (1.0, 2.5), ("1", "\u00e9"), (1, "b")])
def test_labels_keep_their_types_in_a_file(tmp_path, classes):
    small = Classifier(formulas("a"), classes, "kind", {"log_loss": np.inf}, {"dtype": "fixed"})
    model = replace(small, members=formulas("a - b"), front=(small,))
    model.save(tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert loaded == model == pickle.loads(pickle.dumps(model)) != small == loaded.pick(1)
    assert repr(loaded.predict([[1, 2], [2, 1]]).tolist()) == repr([*classes])


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"classes": "ab"}, "'classes' must be a list"),
        ({"classes": [1, None, 3]}, "not None"),
        ({"classes": [1, True, 3]}, "a label of its own"),
        ({"classes": [1, 2]}, "take one formula, not 3"),
        ({"formulas": []}, "a formula each, not 0"),
        ({"formulas": [{"ir": 3}]}, "'ir' must be a list"),
        ({"front": [{"scores": {}}]}, "in 'front', 'formulas' is missing"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, entries, cause):
    (path := tmp_path / "model.json").write_text(json.dumps(three().to_document() | entries))
    with pytest.raises(InputError, match=f"cannot load .*{cause}"):
        load(path)


def test_a_notebook_shows_labels_as_text():
    model = Classifier(formulas("a", "b", "0"), ["<b>", "y", "z"], scores={"log_loss": 0.125})
    for page in (model._repr_html_(), replace(model, front=(model,)).front._repr_html_()):
        assert "&lt;b&gt;" in page
        assert "<b>" not in page
