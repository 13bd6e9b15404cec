"""PIPE's tables."""

import numpy as np
import pytest

from gpc import SymbolicRegressor
from gpc.codegen.operators import ADD, CONSTANT, INPUT, MUL
from gpc.representations.parameters import PipeParameters
from gpc.representations.pipe import SampledTrees, learned_tables
from gpc.representations.primitives import Primitives
from gpc.representations.protocol import Scored
from gpc.representations.randomness import new_streams
from gpc.representations.tree_edits import NODE

X = np.random.default_rng(0).uniform(1, 2, (30, 2))
TREE = np.array([[(ADD, 0, 0), (INPUT, 1, 0), (CONSTANT, 0, 0.25)]], NODE)  # b + 0.25
USED = {(): "add", (0,): "b", (1,): "?"}
BLANK = {"a": 0.8 / 3, "b": 0.8 / 3, "?": 0.8 / 3, "add": 0.1, "mul": 0.1}


def learner(**given):
    parameters = PipeParameters.resolve({"elitist_probability": 0, "mutation_probability": 0} | given)
    return SampledTrees(Primitives.of(["add", "mul"], 2, 15, fitted=False), parameters)


def taught(pipe, tree=TREE, error=1.0, elite_error=1.0, times=1):
    rng = np.random.default_rng(0)
    for _ in range(times):
        pipe = pipe.after(Scored(tree, np.array([error])), Scored(tree, np.array([elite_error])), rng)
    return pipe


def tables(pipe):
    return learned_tables(pipe.tables, ["a", "b"])


def sampled(pipe, count):
    return pipe.create(new_streams(np.random.default_rng(1), count))


def test_programs_are_drawn_by_the_tables():
    roots = sampled(learner(), 20_000)[:, 0]
    assert tables(learner())[()].probabilities == pytest.approx(BLANK)
    shares = [(roots["op"] == op).mean() for op in (INPUT, CONSTANT, ADD, MUL)]
    assert shares == pytest.approx([1.6 / 3, 0.8 / 3, 0.1, 0.1], abs=0.01)


@pytest.mark.parametrize(("rate", "error"), [(0.01, 1.0), (0.2, 4.0), (0.9, 1.0)])
def test_adaptation_follows_the_published_steps(rate, error):
    used = np.array([BLANK[name] for name in USED.values()])
    target = used.prod() + (1 - used.prod()) * rate * (1e-6 + 1) / (1e-6 + error)
    while used.prod() < target:
        used += 0.1 * rate * (1 - used)
    learned = tables(taught(learner(learning_rate=rate), error=error))
    for (path, name), raised in zip(USED.items(), used, strict=True):
        others = {each: share * (1 - raised) / (1 - BLANK[name]) for each, share in BLANK.items()}
        assert learned[path].probabilities == pytest.approx(others | {name: raised})
    assert learned[(1,)].constant == 0.25


def test_a_likely_constant_is_reused():
    trees = sampled(taught(learner(learning_rate=0.9)), 200)
    alike = (trees["op"][:, :3] == TREE["op"]).all(axis=1)
    assert set(trees["constant"][alike, 2]) == {0.25}
    assert len(set(sampled(learner(), 200)["constant"][:, 0])) > 30


def test_a_sure_terminal_prunes_the_subtrees_below_it():
    grown, leaf = taught(learner(learning_rate=0.9)), TREE[:, 1:2].copy()
    assert len(tables(taught(grown, leaf))) == 3
    assert list(tables(taught(grown, leaf, times=20))) == [()]


def test_mutation_raises_entries_at_its_rate():
    pipe, rng, hits = learner(learning_rate=1e-9, mutation_probability=0.9), np.random.default_rng(0), 0
    scored = Scored(TREE, np.ones(1))
    for _ in range(1000):
        root = tables(pipe.after(scored, scored, rng))[()].probabilities
        hits += root["mul"] > 1.5 * root["add"]
    chance = 0.9 / (5 * np.sqrt(3))
    assert hits / 1000 == pytest.approx(chance * (1 - chance), abs=0.03)


@pytest.mark.parametrize("classic", [True, False])
@pytest.mark.parametrize("given", [{}, {"learning_rate": 1, "mutation_probability": 1, "mutation_rate": 1}])
def test_the_tables_stay_distributions(classic, given):
    options = {"classic": classic, "parameters": given, "max_evaluations": 20_000, "random_state": 0}
    learned = SymbolicRegressor(representation="pipe", **options).fit(X, np.tan(X[:, 0] / X[:, 1])).tables_
    shares = np.array([list(table.probabilities.values()) for table in learned.values()])
    assert len(shares) > 1
    assert shares.min() > 0
    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-12)
    assert all(path[:-1] in learned for path in learned)
