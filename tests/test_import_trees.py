"""Individuals that the real gplearn, DEAP and Operon evolved, against those tools' own predictions."""

import math
import operator
import random
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from compilers import imported, installed, run_together
from deap import algorithms, base, gp, tools
from gplearn import genetic
from gplearn.functions import make_function

from gpc import InputError
from gpc.importing import from_deap, from_gplearn, from_operon

X = np.random.default_rng(0).uniform(-2, 2, (60, 2))
Y = X[:, 0] / (X[:, 1] + 3) + np.sin(X[:, 1])
EDGES = [0.0, 1e-9, 5e-4, 0.001, np.nextafter(0.001, 1), 0.002, 1.0]
ROWS = np.vstack([X, list(product([sign * edge for edge in EDGES for sign in (1, -1)], repeat=2))])
EXACT = ("add", "sub", "mul", "div", "sqrt", "abs", "neg", "inv", "max", "min")


def predict(model, rows=ROWS):
    return model.predict(rows, backend="interpreter")


def gplearn_fit(functions, kind=genetic.SymbolicRegressor, X=X, y=Y, **options):
    options = {"population_size": 60, "generations": 2, "tournament_size": 2, "init_depth": (2, 4)} | options
    return kind(function_set=functions, random_state=0, **options).fit(X, y)


@pytest.fixture(scope="module")
def programs():
    """Of operators that are the same to the bit everywhere, and each with a guard."""
    population = gplearn_fit(EXACT)._programs[-1]
    return [program for program in population if "div(" in str(program) or "inv(" in str(program)]


def test_gplearn_programs_agree_to_the_bit(programs):
    assert len(programs) > 20
    for program in programs:
        np.testing.assert_array_equal(predict(from_gplearn(program)), program.execute(ROWS), str(program))


def test_gplearn_elementary_functions():
    for program in gplearn_fit(("add", "div", "log", "sin", "cos", "tan"))._programs[-1]:
        np.testing.assert_allclose(predict(from_gplearn(program)), program.execute(ROWS), 1e-12)


def test_gplearn_guards_reach_c_and_python(programs, tmp_path):
    models, expected = list(map(from_gplearn, programs[:12])), [each.execute(ROWS) for each in programs[:12]]
    command = [installed("gcc"), "-Wl,--no-as-needed", "-lm"]  # the library comes before the source
    results = run_together(tmp_path, command, models, "float64", [ROWS] * len(models))
    np.testing.assert_array_equal(results, expected)
    for model, values in zip(models, expected, strict=True):
        exec(model.to_python(), space := {})
        assert [space["f"](*row) for row in ROWS.tolist()] == values.tolist()


def test_gplearn_guards_are_proved_finite_and_survive_simplifying(programs):
    for program in programs[:5]:
        model = from_gplearn(program).with_options(ranges={"X0": (-2, 2), "X1": (-2, 2)}, libm=False)
        model.to_c(dtype="float64")  # refuses what is not proved
        np.testing.assert_allclose(predict(model.simplify(), X), program.execute(X), 1e-9, 1e-9)
        np.testing.assert_allclose(predict(model.simplify(), [[0, 0]]), program.execute(np.zeros((1, 2))))


def test_gplearn_estimators():
    frame = pd.DataFrame(X, columns=["load", "Temp (°C)"])
    regressor = gplearn_fit(EXACT, X=frame)
    assert from_gplearn(regressor).inputs == ("load", "Temp (°C)")
    assert from_gplearn(regressor, ["p", "q"]).inputs == ("p", "q")
    np.testing.assert_array_equal(predict(from_gplearn(regressor), frame), regressor.predict(frame))
    classifier = gplearn_fit(EXACT, genetic.SymbolicClassifier, y=Y > 0)
    np.testing.assert_allclose(predict(from_gplearn(classifier), X), classifier.predict_proba(X)[:, 1])


def test_gplearn_custom_functions_are_not_trusted_by_name():
    clipped = make_function(function=lambda x: np.exp(np.minimum(x, 20)), name="exp", arity=1, wrap=False)
    regressor = gplearn_fit([clipped], generations=1)
    with pytest.raises(InputError, match=r"exp\(25.0\) is 485165195"):
        from_gplearn(regressor)
    model = from_gplearn(regressor, operators={"exp": "exp(min(a, 20))"})
    np.testing.assert_allclose(predict(model), regressor.predict(ROWS))


def protected_div(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 1


def guarded_div(left, right):
    return left / right if abs(right) > 1e-6 else 1.0


def guarded_log(x):
    return 0.0 if x <= 0.001 else math.log(x)


def array_div(left, right):
    quotient = left / right
    quotient[~np.isfinite(quotient)] = 1
    return quotient


FORMULAS = {
    "protected_div": "a/b if b != 0 else 1",
    "guarded_div": "a/b if abs(b) > 1e-6 else 1",
    "guarded_log": "0 if a <= 0.001 else log(a)",
}


def primitive_set(*primitives):
    pset = gp.PrimitiveSet("main", 2)
    for function, arity in primitives:
        pset.addPrimitive(function, arity)
    pset.renameArguments(ARG0="x", ARG1="y")
    return pset


def deap_values(tree, pset, rows=ROWS):
    function = gp.compile(tree, pset)
    return np.array([function(*row) for row in rows.tolist()], float)


class Error(base.Fitness):
    weights = (-1.0,)


class Individual(gp.PrimitiveTree):
    def __init__(self, nodes):
        super().__init__(nodes)
        self.fitness = Error()


def test_deap_population_and_hall_of_fame():
    binary = operator.add, operator.sub, operator.mul, max, protected_div, guarded_div
    unary = operator.neg, math.cos, math.atan, abs, guarded_log
    pset = primitive_set(*product(binary, [2]), *product(unary, [1]))
    pset.addTerminal(math.pi, "half_turn")
    pset.addTerminal(2)
    pset.addEphemeralConstant("number", partial(random.uniform, -1, 1))
    toolbox, best = base.Toolbox(), tools.HallOfFame(4)
    toolbox.register("evaluate", lambda tree: (np.abs(deap_values(tree, pset, X) - Y).mean(),))
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutNodeReplacement, pset=pset)
    random.seed(0)
    population = [Individual(gp.genHalfAndHalf(pset, 2, 4)) for _ in range(80)]
    algorithms.eaSimple(population, toolbox, 0.8, 0.3, 2, halloffame=best, verbose=False)
    for tree in population:
        values = predict(from_deap(tree, pset, operators=FORMULAS))
        np.testing.assert_allclose(values, deap_values(tree, pset), 1e-6, 1e-9, err_msg=str(tree))
    model = from_deap(best, pset, operators=FORMULAS)
    assert (model.inputs, len(model.front)) == (("x", "y"), 4)
    np.testing.assert_allclose(predict(model), deap_values(best[0], pset), 1e-9)


def test_deap_thresholds_are_proved_finite_and_reach_c(tmp_path):
    pset = primitive_set((guarded_div, 2), (guarded_log, 1), (operator.sub, 2))
    tree = gp.PrimitiveTree.from_string("guarded_div(guarded_log(x), sub(x, y))", pset)
    model = from_deap(tree, pset, operators=FORMULAS)
    model = model.with_options(ranges={"x": (-2, 2), "y": (-2, 2)}, libm=False)  # refuses what is not proved
    (results,) = run_together(tmp_path, [installed("gcc")], [model], "float64", [ROWS])
    np.testing.assert_allclose(results, deap_values(tree, pset), 1e-14)


def test_deap_typed_set():
    pset = gp.PrimitiveSetTyped("main", [float, float], float)
    pset.addPrimitive(lambda test, one, other: one if test else other, [bool, float, float], float, "pick")
    for function in operator.lt, operator.ge, operator.eq:
        pset.addPrimitive(function, [float, float], bool)
    for function in operator.and_, operator.or_, operator.xor:
        pset.addPrimitive(function, [bool, bool], bool)
    pset.addPrimitive(operator.not_, [bool], bool)
    pset.addTerminal(True, bool)
    pset.addTerminal(0.001, float)
    random.seed(0)
    for _ in range(20):
        tree = gp.PrimitiveTree(gp.genFull(pset, 3, 3))
        model = from_deap(tree, pset, operators={"pick": "b if a else c"})
        np.testing.assert_array_equal(predict(model), deap_values(tree, pset), str(tree))


def import_call(function, arity, formula=None):
    pset, name = primitive_set((function, arity)), function.__name__
    tree = gp.PrimitiveTree.from_string(f"{name}({', '.join('xy'[:arity])})", pset)
    return from_deap(tree, pset, operators={name: formula} if formula else None)


UNARY = "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sinh cosh asinh acosh atanh asin acos tan fabs"


@pytest.mark.parametrize(
    ("module", "names", "arity"),
    [
        (math, UNARY, 1),
        (np, f"{UNARY} sign square reciprocal negative absolute", 1),
        (math, "pow hypot", 2),
        (operator, "pow truediv le gt ne", 2),
        (np, "power divide subtract minimum fmax less greater_equal logical_or", 2),
    ],
)
def test_deap_standard_functions(module, names, arity):
    for name in names.split():
        row = [0.7 + (name == "acosh"), 1.3]
        model = import_call(getattr(module, name), arity)
        assert predict(model, [row])[0] == pytest.approx(float(getattr(module, name)(*row[:arity])), 1e-14)


@pytest.mark.parametrize(
    ("function", "arity", "formula", "cause"),
    [
        (protected_div, 2, None, "unknown primitive 'protected_div'; give its formula"),
        (math.floor, 1, None, "unknown primitive 'floor'"),
        (math.log, 2, None, "has 2 operand"),
        (protected_div, 2, "a/b", r"protected_div\(1.0, 0.0\) is 1.0, but the formula 'a/b' gives inf"),
        (array_div, 2, "a/b", r"array_div\(1.0, 0.0\) is 1.0"),
        (guarded_div, 2, "pdiv(a, b)", "but the formula"),
        (guarded_div, 2, "a/b if abs(b) > 1.01e-6 else 1", "but the formula"),
        (guarded_div, 2, "a/b if abs(b) >= 1e-6 else 1", "but the formula"),
        (guarded_div, 2, "left/right", "must be named a, b"),
        (guarded_div, 2, "a/b if", "not a formula"),
        (guarded_div, 2, "a.real/b", "cannot hold 'a.real'"),
        (operator.and_, 2, None, "cannot be checked"),
    ],
)
def test_deap_refusals(function, arity, formula, cause):
    with pytest.raises(InputError, match=cause):
        import_call(function, arity, formula)


@pytest.fixture(scope="module")
def operon():
    return (
        imported("pyoperon.sklearn")
        .SymbolicRegressor(
            allowed_symbols="add,sub,mul,div,aq,logabs,sqrtabs,square,tanh,constant,variable",
            objectives=["r2", "length"],
            population_size=80,
            generations=2,
            max_length=12,
            random_state=0,
            n_threads=1,
        )
        .fit(pd.DataFrame(X, columns=["p", "q"]), Y)
    )


def assert_agrees_with_operon(model, expected, rows=X):
    """Operon computes in float32, which some rows of a random formula magnify."""
    assert np.isclose(predict(model, rows), expected, 1e-3, 1e-4, equal_nan=True).mean() > 0.95, model


def test_operon_population(operon):
    for individual in operon.individuals_[:80]:
        model = from_operon(individual, variables=operon)
        assert_agrees_with_operon(model, operon.evaluate_model(individual.Genotype, X))


def test_operon_regressor_and_front(operon):
    model = from_operon(operon)
    assert (model.inputs, len(model.front)) == (("p", "q"), len(operon.pareto_front_))
    assert_agrees_with_operon(model, operon.predict(X))
    assert from_operon(operon.pareto_front_, variables=operon) == model
    errors = sorted(np.mean((predict(member, X) - Y) ** 2) for member in model.front)
    assert errors == pytest.approx(sorted(each["mean_squared_error"] for each in operon.pareto_front_), 1e-3)


def operon_call(operon, kind, arity):
    pyoperon = imported("pyoperon")
    leaves = [pyoperon.Node(pyoperon.NodeType.Variable) for _ in operon.variables_]
    for leaf, key, weight in zip(leaves, operon.variables_, (0.1, 1.0), strict=True):
        leaf.HashValue, leaf.Value = key, weight
    node = pyoperon.Node(getattr(pyoperon.NodeType, kind))
    node.Arity = arity or node.Arity
    return pyoperon.Tree([*[*leaves, pyoperon.Node.Constant(0.3)][: node.Arity], node]).UpdateNodes()


def test_every_operon_operator(operon):
    kinds = {kind.name for kind in imported("pyoperon").NodeType} - {
        "Constant",
        "Variable",
        "Dyn",
        "Ceil",
        "Floor",
    }
    chains = product(["Add", "Sub", "Mul", "Div"], [1, 3])
    for kind, arity in [*product(kinds, [None]), *chains]:
        tree = operon_call(operon, kind, arity)
        values = predict(from_operon(tree, variables=operon.variables_))
        np.testing.assert_allclose(values, operon.evaluate_model(tree, ROWS), 1e-4, 1e-6, err_msg=kind)
    assert str(from_operon(operon_call(operon, "Aq", 2), variables=operon)) == "q/sqrt(1 + (0.1*p)**2)"


def test_refusals(operon):
    pset = primitive_set((operator.add, 2))
    for attempt, cause in [
        (lambda: from_operon(operon_call(operon, "Floor", 1), variables=operon), "Operon's 'floor'"),
        (lambda: from_operon(operon.model_), "give variables="),
        (lambda: from_operon(operon_call(operon, "Sin", 1), variables={1: "a"}), "not among those given"),
        (lambda: from_operon(imported("pyoperon.sklearn").SymbolicRegressor()), "fitted Operon"),
        (lambda: from_operon(operon, ["a"]), "has 2 inputs, but 1 names"),
        (lambda: from_gplearn(genetic.SymbolicRegressor()), "fitted gplearn"),
        (lambda: from_deap("add(x, y)", pset), "expected a DEAP PrimitiveTree"),
        (lambda: from_deap(gp.PrimitiveTree.from_string("add(x)", pset), pset), "incomplete"),
    ]:
        with pytest.raises(InputError, match=cause):
            attempt()


def test_an_imported_model_is_verified_in_fixed_point(programs):
    installed("gcc")
    model = from_gplearn(programs[0]).with_options(ranges={"X0": (1, 2), "X1": (3, 4)})
    rows = np.random.default_rng(0).uniform([1, 3], [2, 4], (50, 2))
    expected = programs[0].execute(rows)
    assert model.verify(dtype="fixed").trial.mismatches == 0
    np.testing.assert_allclose(model.predict(rows, dtype="fixed"), expected, 1e-3, 1e-3)
