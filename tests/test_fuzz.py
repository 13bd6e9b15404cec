"""Damaged and random input to each of gpc's own parsers gives a result, or an error of one short line."""

import json
import re
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

import gpc
from gpc import Classifier, InputError, JointModel, Model
from gpc.cli.main import app
from gpc.codegen.emit.ir_text import parse_ir
from gpc.data.tinygp import read_tinygp
from gpc.genomes import Karva, Listing, Prefix, Stroganoff
from gpc.importing import from_pysr
from gpc.runtime.formula_loss import formula_loss

_LONGEST_MESSAGE = 1000
_PIECES = [
    *"()[]{},.:;=+-*/^%<>?#`'\"\\ \t\r\n\0_aéx²٣\N{MINUS SIGN}\N{LINE SEPARATOR}\x1b",
    *["**", "0", "1", "-1", "1e999", "1e-999", "nan", "inf", "True", "1j", "0x1F", "sin(", " if ", " else "],
    *["9" * 30, "9" * 5000, "0x" + "F" * 5000, "a" * 5000, "(" * 300, "-" * 1500, "+a" * 1500, "**a" * 400],
]
_VALUES = [
    *[None, True, 0, -1, 1, 0.5, 1e308, -1e308, 5e-324, 10**400, "NaN", "Infinity", "-Infinity"],
    *["", "a", "\n", "\ud800", "a" * 5000, "fixed", "relative", "huber", "abs(error)", "cortex-m4f"],
    *[[], [[]], [1, 2], ["a"], [None], [-1e308, 1e308], {}, {"a": []}, json.loads("[" * 600 + "]" * 600)],
]
_SETTINGS = [
    "loss",
    "tolerance",
    "dtype",
    "mcu",
    "libm",
    "define",
    "huber_delta",
    "score_tolerance",
    "is_widened",
    "unknowns",
]
_SCORES = [
    "loss",
    "rmse",
    "r2",
    "rows",
    "flash",
    "instructions",
    "delivered_loss",
    "proved_finite",
    "loss_between_rows",
]
_COMMANDS = [
    "show model.json --front",
    "show model.json --json",
    "show model.json --digits 2",
    "predict model.json rows.csv",
    "export model.json --to python",
    "export model.json --to c",
    "report model.json",
]


def mutated(text, random):
    words = re.findall(r"\w+|\W", text)
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randrange(len(words) + 1)
        new = random.choice([[], [random.choice(_PIECES)], random.choices(words or [""], k=2)])
        words[start : start + random.choice([0, 1, 1, 3])] = new
    return "".join(words)


def generated(text, random):
    return "".join(random.choices(re.findall(r"\w+|\W", text), k=random.randrange(9)))


def run_and_print(model):
    model.predict(np.ones((2, len(model.inputs))))
    compile(model.to_python(), "f.py", "exec")


def formula(text):
    run_and_print(model := Model.from_formula(text))
    rows = np.random.default_rng(0).uniform(-2, 2, (5, len(model.inputs)))
    again = Model.from_formula(str(model), model.inputs)
    np.testing.assert_array_equal(again.predict(rows), model.predict(rows))


def definition(text):
    run_and_print(model := Model.from_formula("f(x, 2)", define=text))
    str(model)


def in_a_file(read):
    def reader(text):
        Path("file.txt").write_text(text, encoding="utf-8")
        read("file.txt")

    return reader


def genome(kind):
    def reader(text):
        run_and_print((parsed := kind.parse(text)).to_model())
        str(parsed)

    return reader


READERS = {
    "formula": (formula, ["-2.5e3*sin(a)**2 + pdiv(`b c`, pi)/(1 - a**-3)", "min(a, --b)**0.5"]),
    "definition": (definition, ["f(a, b) = a/b if abs(b) > 1e-6 and not a < 0 else -1 + cosh(a)**2"]),
    "loss": (lambda text: formula_loss(text, np.arange(1.0, 9)), ["abs(error)**3/(1 + target)"]),
    "ir": (
        lambda text: run_and_print(Model(parse_ir(text, ["a"]), ("a",))),
        ['%0 = const -2.5e3\n%1 = input "a"\n%2 = mul %0, %1\n%3 = sin %2\nreturn %3'],
    ),
    "prefix": (genome(Prefix), ["(* (+ a 2.5) (sin `b c`))", "+a*bc"]),
    "listing": (genome(Listing), ["1: a, 2: 2.5, 3: + 1 2, 4: sin 3\noutput: 3"]),
    "karva": (genome(Karva), ["+?*?a??1030\nC = {1.5, 2.5, 3, 4}", "+.sqrt.a.x1 *.a.b\nlinking = mul"]),
    "stroganoff": (genome(Stroganoff), ["F9.F9.a.b.c r2r1r0r1r2r0r1r2r0r1r2r0\nC1 = {1, -2, 3}"]),
    "pysr": (
        in_a_file(lambda path: run_and_print(from_pysr(path))),
        ['Complexity,Loss,Equation\n1,2.5,"x0"\n7,0.5,"cond(x1, 2.5f0) ^ -2 * safe_log(x0)"\n'],
    ),
    "tinygp": (in_a_file(read_tinygp), ["1 10 -5 5 2\n0 1.5\n1 2.5\n"]),
}


def check_refusal(error):
    assert str(error).isprintable()
    assert 0 < len(str(error)) <= _LONGEST_MESSAGE


def try_text(name, seed):
    """Whether it was read."""
    (read, samples), random = READERS[name], Random(seed)
    try:
        read(random.choice([mutated, mutated, generated])(random.choice(samples), random))
    except InputError as error:
        check_refusal(error)
        return False
    return True


def saved_models():
    scores, settings = dict.fromkeys(_SCORES, 1.0), {"loss": "mse", "define": ["inv(a) = 1/a"]}
    small, large = (
        replace(Model.from_formula(text, ["a", "b"]), target="y", ranges=[(1, 4)] * 2, scores=scores)
        for text in ("a", "3*a/b")
    )
    history = {"evaluations": [1, 9], "best_loss": [2, 1], "best_size": [1, 5]}
    model = replace(large, front=(small, large), settings=settings, history=history, whole_inputs=("a",))
    least = Classifier([small], ["no", "yes"], "y", {"log_loss": 0.5, "accuracy": 0.5})
    for each in model, JointModel([model, replace(small, target="z")]), replace(least, front=(least,)):
        each.save("model.json")
        yield Path("model.json").read_text()


def places(part):
    keys = range(len(part)) if isinstance(part, list) else part if isinstance(part, dict) else ()
    for key in keys:
        yield part, key
        if key == "settings":
            yield from ((part[key], name) for name in _SETTINGS)
        yield from places(part[key])


def with_wrong_values(text, random):
    document = json.loads(text)
    for part, key in random.sample(list(places(document)), random.choice([1, 1, 2])):
        part[key] = random.choice(_VALUES)
    return json.dumps(document)


def try_model_file(texts, seed):
    """Whether it was read."""
    random = Random(seed)
    damage = random.choice([mutated, with_wrong_values, with_wrong_values, with_wrong_values])
    Path("model.json").write_text(damage(random.choice(texts), random), encoding="utf-8")
    Path("rows.csv").write_text("a,b\n1,2\n")
    try:
        model = gpc.load("model.json")
        model.save("again.json")
        app(random.choice(_COMMANDS).split(), standalone_mode=False)
    except InputError as error:
        check_refusal(error)
        return False
    return True


@pytest.mark.parametrize("name", READERS)
def test_any_text_is_read_or_refused(name, tmp_path):
    with chdir(tmp_path):
        assert {try_text(name, seed) for seed in range(200)} == {True, False}


def test_any_model_file_is_used_or_refused(tmp_path):
    with chdir(tmp_path):
        texts = list(saved_models())
        assert {try_model_file(texts, seed) for seed in range(100)} == {True, False}
