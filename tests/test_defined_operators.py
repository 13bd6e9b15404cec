"""Operators that users define, against the same functions written in NumPy."""

import json
import pickle

import numpy as np
import pytest

import gpc
from gpc.cli.main import main
from gpc.codegen.errors import InputError
from gpc.codegen.ir import verify
from gpc.codegen.passes.inlining import inline
from gpc.defining import macros_of
from gpc.representations.primitives import Primitives
from gpc.representations.randomness import new_streams
from gpc.representations.tree import Trees
from gpc.runtime import interpreter
from gpc.search.settings import Settings

SIGMOID, HYPOT = "sigmoid(a) = 1/(1 + exp(-a))", "hypot(a, b) = sqrt(a**2 + b**2)"
BOTH = [SIGMOID, HYPOT]
X = np.random.default_rng(0).uniform(-2, 2, (100, 3))
NAMES = ["x0", "x1", "x2"]


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def hypot(a, b):
    return np.sqrt(a * a + b * b)


def by_numpy(model):
    return eval(str(model), {"sigmoid": sigmoid, "hypot": hypot, **dict(zip(NAMES, X.T, strict=True))})


def search(y, **options):
    options = {"operators": ["add", "mul", *BOTH], "max_evaluations": 60_000, "random_state": 0} | options
    return gpc.SymbolicRegressor(**options).fit(X, y)


def test_random_trees_are_written_out_and_found_again():
    macros = macros_of(BOTH)
    trees = Trees(Primitives.of(["add", "mul", *macros.names], 3, 15, fitted=True))
    for tree in trees.create(new_streams(np.random.default_rng(0), 200)):
        called = trees.lower(tree[None])
        inlined = inline(called, macros)
        verify(inlined.programs, 3)
        model = gpc.Model(inlined.programs, NAMES, settings={"define": BOTH})
        assert model.size <= len(called.code)
        assert "exp" not in str(model)
        assert "sqrt" not in str(model)
        values = interpreter.evaluate(inlined.programs, X)[0]
        np.testing.assert_allclose(values, by_numpy(model), rtol=1e-12)
        np.testing.assert_array_equal(values, gpc.Model.from_formula(str(model), NAMES, BOTH).predict(X))
        own = called.code["constant"][called.code["constant"] != 0]
        assert inlined.programs.code["constant"][inlined.free].tolist() == own.tolist()


def test_a_law_is_recovered_and_travels_in_its_file(tmp_path):
    y = 2.5 * sigmoid(3 * X[:, 0] - 1) + hypot(X[:, 1], X[:, 2])
    search(y, random_state=1).model_.save(tmp_path / "model.json")
    model = pickle.loads(pickle.dumps(gpc.load(tmp_path / "model.json")))
    assert str(model).replace("x2, x1", "x1, x2") == "2.5*sigmoid(3*x0 - 1) + hypot(x1, x2)"
    assert (model.size, model.definitions) == (12, tuple(BOTH))
    exported = {}
    exec(model.to_python(arrays=True), exported)
    np.testing.assert_allclose(exported["f"](*X.T), y, rtol=1e-12)


def test_one_is_found_among_the_default_operators():
    y = 2 * X[:, 1] * np.exp(-((1.5 * X[:, 0] - 1) ** 2) / 2)
    model = search(y, operators=None, define="gauss(a) = exp(-a**2/2)", random_state=2).model_
    assert str(model) in ("2*x1*gauss(1.5*x0 - 1)", "2*x1*gauss(1 - 1.5*x0)")


@pytest.mark.parametrize("representation", ["mep", "gep", "pipe"])
def test_other_representations_draw_them(representation):
    y = 2.5 * hypot(sigmoid(X[:, 0]), X[:, 1])
    model = search(y, representation=representation).model_
    assert model.size == 6
    np.testing.assert_allclose(by_numpy(model), y, rtol=1e-9)


@pytest.mark.parametrize("loss", ["mse", "max"])
def test_what_is_inside_a_definition_is_neither_searched_nor_fitted(loss):
    y = 1 / (1.3 + np.exp(-X[:, 0])) + np.exp(X[:, 1])
    front = search(y, loss=loss, max_evaluations=1500).front_
    assert any("sigmoid" in str(model) for model in front)
    for model in front:
        assert not any(text in str(model) for text in ("exp", "sqrt", "/"))
        np.testing.assert_allclose(model.predict(X), by_numpy(model), rtol=1e-9)


def test_start_and_nesting_can_name_them():
    y, start = sigmoid(5 * sigmoid(X[:, 0])), "sigmoid(4*sigmoid(x0))"
    assert str(search(y, start=start, max_evaluations=1).model_) == "sigmoid(5*sigmoid(x0))"
    with pytest.raises(InputError, match="limits on nesting"):
        search(y, start=start, nesting={"sigmoid": 1})
    with pytest.raises(InputError, match="uses exp"):
        search(y, start="exp(x0)")


def test_a_cost_keeps_one_out():
    y = 1.5 * X[:, 0] + 0.01 * sigmoid(X[:, 1])
    options = {"tolerance": 1e-3, "max_evaluations": 5000, "start": "1.5*x0 + 0.01*sigmoid(x1)"}
    dear = search(y, costs={"sigmoid": 50}, **options)
    assert "sigmoid" not in str(dear.model_)
    assert dear.tolerance_reached_


def test_refit_and_simplify_keep_a_call_whole():
    model = gpc.Model.from_formula("2*sigmoid(x0 + 2*x0)*2 + hypot(3, 4)*x1", NAMES, BOTH).simplify()
    assert set(str(model).split(" + ")) == {"4*sigmoid(3*x0)", "5*x1"}
    refitted = model.refit(X, 1 / (1.5 + np.exp(-X[:, 0])) + X[:, 1])
    assert refitted.definitions == (SIGMOID,)
    assert "exp" not in str(refitted)


def test_definitions_may_choose_and_build_on_each_other():
    define = ["leaky(v) = v if v > 0 else 0.1*v", "gap(p, q) = leaky(q - p) + cosh(p)", SIGMOID]
    model = gpc.Model.from_formula("gap(x0, 2*x1)", NAMES, define)
    difference = 2 * X[:, 1] - X[:, 0]
    np.testing.assert_allclose(model.predict(X), np.maximum(difference, 0.1 * difference) + np.cosh(X[:, 0]))
    assert (str(model), model.definitions) == ("gap(x0, 2*x1)", tuple(define[:2]))


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("1/(exp(-x) + 1)", "sigmoid(x)"),
        ("1/(1.5 + exp(-x))", None),
        ("(x + y)*exp(x + y)", "xe(x + y)"),
        ("(x + y)*exp(x - y)", None),
    ],
)
def test_only_the_same_steps_are_shown_as_a_call(formula, shown):
    assert str(gpc.Model.from_formula(formula, define=[SIGMOID, "xe(a) = a*exp(a)"])) == (shown or formula)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"define": "exp(a) = 2*a"}, "built in"),
        ({"define": "f(a) = a*k"}, "'k' is not one of its operands"),
        ({"define": "f(a) = g(a)"}, "'g' is neither built in nor defined before it"),
        ({"define": "f(a, b) = 2*a"}, "does not use its operand 'b'"),
        ({"define": "f(a, b, c) = a*b*c"}, "one or two operands"),
        ({"define": "f(a, a) = a*a"}, "different names"),
        ({"define": "f(a) = 1 + f(a)"}, "calls itself"),
        ({"define": "f(a) = a"}, "does nothing"),
        ({"define": "f(a) = a^2"}, r"write \*\* for a power"),
        ({"define": "f(a) = a +"}, "not a formula"),
        ({"define": "f(a) = a" + " + a" * 2000}, "too deeply|not a formula"),
        ({"define": "f(a) = a" + " + a*a*a" * 100}, "more than 200 steps"),
        ({"define": "f = 2*a"}, "with its operands"),
        ({"define": [SIGMOID, "f(a) = sigmoid(a, a)"]}, "takes 1"),
        ({"define": [f"f{count}(a) = 2*a" for count in range(17)]}, "at most 16"),
        ({"define": {"f": "2*a"}}, "define must be"),
        ({"define": SIGMOID, "operators": ["add", SIGMOID]}, "defined twice"),
        ({"define": SIGMOID, "classic": True}, "not in a classic run"),
        ({"define": SIGMOID, "representation": "stroganoff"}, "defined for tree"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**options).check()


def test_the_commands_show_a_call_with_its_definition(tmp_path, monkeypatch, capsys):
    def output(*arguments):
        assert main(list(arguments)) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    table = np.column_stack([X, 3 * hypot(X[:, 0], sigmoid(X[:, 1]))])
    np.savetxt("data.csv", table, delimiter=",", header="a,b,c,y", comments="")
    fitted = output("fit", "data.csv", "--operators", f"add,{HYPOT},mul", "--define", SIGMOID, "--seed=0")
    for text in (fitted, output("show", "model.json"), output("show", "model.json", "--front")):
        assert "sigmoid(b)" in text
        assert f"where {SIGMOID}\nwhere {HYPOT}\n" in text
    assert json.loads(output("show", "model.json", "--json"))["settings"]["operators"] == ["add", "mul"]
    output("import", "2*sigmoid(x)*3", "--define", SIGMOID, "-o", "typed.json")
    assert output("show", "typed.json").startswith(f"6*sigmoid(x)\nwhere {SIGMOID}\n")
