"""The published loops."""

import naive
import numpy as np
import pytest

from gpc import InputError, SymbolicRegressor, load
from gpc.classic import tinygp
from gpc.classic.algorithm import Problem
from gpc.classic.gep import Gep
from gpc.classic.run import ALGORITHMS
from gpc.codegen.floats import FLOAT64
from gpc.data.arrays import training_data
from gpc.genomes import Karva
from gpc.representations.parameters import PARAMETERS
from gpc.reproduce.founder import MUTATION, NO_VARIATION
from gpc.reproduce.problems import sequence
from gpc.runtime import memo
from gpc.runtime.choice import open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import selection_range

X = np.random.default_rng(0).uniform(1, 2, (21, 2))
Y = X[:, 0] ** 2.5 + np.sin(3 * X[:, 1])
SMALL = {"population": 21, "generations": 12}
VARIANTS = [
    ("tree", {"constants": 300, "max_length": 25}),
    ("mep", {"genes": 12, "mutation": 0.1}),
    ("mep", {"genes": 12, "loop": "generational", "cuts": "two", "mutated_genes": 2, "subpopulations": 3}),
    ("mep", {"genes": 1, "cuts": "one", "constants": 0, "subpopulations": 1}),
    ("gep", {}),
    ("gep", {"founders": 3, "error": "relative", "constants": 0}),
    ("stroganoff", {"head": 3}),
    ("pipe", {"max_length": 9, "terminal_probability": 0.3}),
]


def started(name, given, backend="auto", seed=0):
    parameters = PARAMETERS[name].resolve(SMALL | given)
    return ALGORITHMS[name](Problem(training_data(X, Y), parameters.operators, backend), parameters, seed)


def fitted(name, given=None, **options):
    options = {"classic": True, "parameters": SMALL | (given or {}), "random_state": 0} | options
    return SymbolicRegressor(representation=name, **options).fit(X, Y)


def naive_fitness(name, given, text):
    with np.errstate(all="ignore"):
        if name == "mep":
            return min(abs(values - Y).sum() for values in naive.listing(text, X))
        if name in ("tree", "pipe"):
            return abs(naive.prefix(text, X) - Y).sum()
        parameters, errors = PARAMETERS[name].resolve(given), abs(naive.karva(text, X) - Y)
    errors *= 100 / abs(Y) if parameters.error == "relative" else 1
    return np.maximum(parameters.selection_range - errors * (errors > parameters.precision), 0).sum()


@pytest.mark.parametrize(
    ("chromosome", "fitness"),
    [
        ("/-*aaaaaaaaaa-//+*+aaaaaaa-+/+aaaaaaaaa", 301.4673),
        ("+-*/*+aaaaaaa+//*/-aaaaaaa-/-/a*aaaaaaa", 325.2932),
        ("++***-aaaaaaa-++*-*aaaaaaa+a-+-*aaaaaaa", 355.1831),
        ("*a+*/*aaaaaaa*-/-+*aaaaaaa-++a/*aaaaaaa", 495.0576),
        ("+/++-aaaaaaaa*--aa+aaaaaaa--+/a/aaaaaaa", 0),
        ("-+*a+*aaaaaaa/a/-+aaaaaaaa+//-/*aaaaaaa", 0),
    ],
)
def test_ferreiras_chromosomes_have_their_printed_fitness(chromosome, fitness):
    a = np.array([2.455, -9.4326, -6.6773, 1.2794, -3.8569, 1.5304, -6.0212, 3.0407, 5.9687, -2.2792])
    y = np.array([59.6034, 7156.65, 1728.13, 7.68979, 174.931, 12.9425, 1126.35, 125.886, 1523.4, 18.0611])
    data = Dataset(a[:, None], y, None, selection_range(100.0, 0.01, False), FLOAT64)
    program = Karva.parse(chromosome, symbols={"/": "sdiv"}, head=6).lower()
    for backend in ("interpreter", "vm", "jit"):
        assert max(1000 - open_backend(backend).losses(program, data)[0], 0) == pytest.approx(
            fitness, abs=1e-3
        )


@pytest.mark.parametrize(("name", "given"), VARIANTS)
def test_the_fitness_is_that_of_the_printed_genome_and_of_the_model(name, given, tmp_path):
    regressor = fitted(name, given)
    model, genome = regressor.model_, regressor.genome_
    assert model.scores["fitness"] == pytest.approx(naive_fitness(name, given, str(genome)), rel=1e-9)
    assert model.scores["fitness"] == regressor.history_["best_fitness"][-1]
    assert regressor.history_["generation"].tolist() == list(range(12))
    np.testing.assert_allclose(model.predict(X), genome.to_model().predict(X), rtol=1e-9)
    model.save(tmp_path / "model.json")
    assert SymbolicRegressor(**load(tmp_path / "model.json").settings).fit(X, Y).model_ == model


@pytest.mark.parametrize(("name", "given"), [each for each in VARIANTS if each[0] != "pipe"])
def test_every_member_is_valid_and_has_its_recorded_fitness(name, given):
    run = started(name, given)
    run.run(12)
    fitnesses, sizes = run.fitness(run.ledger.errors), run.ledger.sizes
    for member, fitness in enumerate(fitnesses):
        genome = run._genome_of(member)
        assert type(genome).parse(str(genome), genome.inputs) == genome
        assert fitness == 0 or fitness == pytest.approx(naive_fitness(name, given, str(genome)), rel=1e-9)
    assert sizes.max() <= given.get("max_length", np.inf)
    last = run.history[-1]
    expected = fitnesses.mean(), sizes.mean(), len(set(run.ledger.errors)) / len(sizes)
    assert (last["mean_fitness"], last["mean_size"], last["diversity"]) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "given"), VARIANTS)
def test_pausing_changes_nothing_and_an_elite_is_never_lost(name, given):
    whole, paused, errors = started(name, given), started(name, given), []
    whole.run(12)
    while paused.generation < 12:
        paused.run(12, paused.evaluations + 1)
        errors.append(paused.least_error)
    assert (paused.history == whole.history).all()
    assert paused.best() == whole.best()
    assert name == "tree" or errors == sorted(errors, reverse=True)


@pytest.mark.parametrize("name", PARAMETERS)
@pytest.mark.parametrize("backend", ["interpreter", "jit"])
def test_the_loops_run_on_the_other_back_ends(name, backend):
    given = {"population": 4, **({"head": 2} if name == "stroganoff" else {})}
    given |= {"genes": 6, "subpopulations": 1} if name == "mep" else {}
    other, usual = started(name, given, backend), started(name, given)
    other.run(2)
    usual.run(2)
    assert other.best_fitness == pytest.approx(usual.best_fitness)


@pytest.mark.parametrize(("name", "given"), VARIANTS[1:])
def test_remembering_formulas_changes_nothing(name, given, monkeypatch):
    plain = fitted(name, given | {"generations": 60})
    monkeypatch.setattr(memo, "_LEAST_ROWS", 1)
    assert (fitted(name, given | {"generations": 60}).history_ == plain.history_).all()


def test_tinygp_starts_with_programs_of_eleven_nodes():
    run = started("tree", {"population": 50_000})
    run.run(1)
    assert run.history["mean_size"][0] == pytest.approx(11, abs=0.15)
    assert (run.ledger.sizes.min(), run.ledger.sizes.max() <= 63) == (3, True)


def test_tidying_the_arena_changes_nothing(monkeypatch):
    roomy = fitted("tree", {"max_length": 50}).history_
    monkeypatch.setattr(tinygp, "_LEAST_FREE", 0)
    assert (fitted("tree", {"max_length": 50}).history_ == roomy).all()


def test_mep_keeps_no_division_by_nearly_zero():
    run = started("mep", {"genes": 30, "operator_share": 0.9, "mutation": 0.2})
    run.run(5)
    for listing in map(run._genome_of, range(42)):
        values = naive.listing(str(listing), X)
        assert all(
            abs(values[gene.operands[1]]).min() >= 1e-6 for gene in listing.genes if gene.symbol == "div"
        )


def founder_run(seed, **given):
    parameters = PARAMETERS["gep"].resolve(MUTATION | given)
    run = Gep(Problem(sequence(), parameters.operators), parameters, seed)
    run.run(parameters.generations)
    return run


def test_mutation_solves_the_founder_problem_and_ends_the_run():
    runs = [run for seed in range(50) if (run := founder_run(seed)).is_solved]
    assert len(runs) >= 42  # an independent implementation succeeds in 94% of runs
    assert {run.history["best_fitness"][-1] for run in runs} == {200}
    assert all(run.history["best_fitness"][:-1].max() < 200 for run in runs)
    np.testing.assert_allclose(runs[0].best().to_model().predict([[100.0]]), 403_020_100, rtol=1e-9)


def test_one_founder_without_mutation_stays_a_clone():
    history = founder_run(0, **NO_VARIATION | {"founders": 1, "two_point": 1}).history
    assert history["best_fitness"][0] > 0
    np.testing.assert_allclose(history["mean_fitness"], history["best_fitness"][0])


def test_other_limits_replace_the_default_number_of_generations():
    regressor = fitted("pipe", parameters=None, max_evaluations=123_456)
    assert regressor.evaluations_ == 123_456
    assert fitted("pipe", max_evaluations=123_456).evaluations_ == 21 * 12


@pytest.mark.parametrize(
    ("name", "given", "options", "cause"),
    [
        ("gep", {"head": 0}, {}, "head must be a whole number from 1"),
        ("gep", {"mutation": 1.5}, {}, "mutation must be a number from 0 to 1"),
        ("gep", {"founders": 22}, {}, "more founders"),
        ("gep", {"linking": "sin"}, {}, "unknown linking"),
        ("gep", {"haed": 3}, {}, "unknown parameter 'haed'"),
        ("gep", {"selection_range": 1e-9, "precision": 0}, {}, "raise the parameter selection_range"),
        ("gep", {}, {"classic": False}, "needs classic"),
        ("stroganoff", {"polynomials": "F17"}, {}, "unknown polynomial"),
        ("stroganoff", {}, {"operators": "add"}, "takes no operators"),
        ("mep", {"operator_share": 0.95}, {}, "must not exceed 1"),
        ("tree", {"min_constant": 6}, {}, "must not exceed max_constant"),
        ("pipe", {"min_constant": -1e308}, {}, "must lie within"),
        ("tree", {"depth": 2.5}, {}, "whole number"),
        ("pipe", {"learning_rate": float("nan")}, {}, "learning_rate"),
        ("pipe", {}, {"loss": "max"}, "loss does not apply"),
        ("pipe", {}, {"parameters": "population"}, "name=value"),
    ],
)
def test_impossible_parameters_are_refused(name, given, options, cause):
    with pytest.raises(InputError, match=cause):
        fitted(name, given, **options)


def test_a_representation_without_a_published_algorithm_has_no_classic_run():
    with pytest.raises(InputError, match="for the built-in representations"):
        SymbolicRegressor(representation=object, classic=True).fit(X, X[:, 0])


def test_a_size_that_no_polynomial_fits_is_refused():
    with pytest.raises(InputError, match="larger max_size"):
        SymbolicRegressor(representation="stroganoff", max_size=5, max_evaluations=1000).fit(X, X[:, 0])
