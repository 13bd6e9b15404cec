"""Classic GEP on the founder problem beside geppy, in individuals a second on one thread."""

import operator
import random
import time

import geppy
import numpy as np
from common import against, print_heading, print_row
from deap import base, creator, tools  # noqa: F401  geppy uses tools without importing it

from gpc.classic.algorithm import Problem
from gpc.classic.gep import Gep
from gpc.representations.parameters import GepParameters
from gpc.reproduce.founder import MUTATION
from gpc.reproduce.problems import sequence

SETTINGS = GepParameters.resolve(MUTATION)
DATA = sequence()
CASES = list(zip(DATA.X[:, 0].tolist(), DATA.y.tolist(), strict=True))
ROUNDS, OWN_RUNS = 7, 100


def geppy_toolbox():
    primitives = geppy.PrimitiveSet("main", input_names=["a"])
    for function in (operator.add, operator.sub, operator.mul, operator.truediv):
        primitives.add_function(function, 2)
    creator.create("Fitness", base.Fitness, weights=(1,))
    creator.create("Individual", geppy.Chromosome, fitness=creator.Fitness)

    def fitness(individual):
        formula = geppy.compile_(individual, primitives)
        try:
            return (sum(max(0, SETTINGS.selection_range - abs(formula(a) / y - 1) * 100) for a, y in CASES),)
        except ZeroDivisionError, OverflowError:
            return (0,)

    def individual():
        return creator.Individual(lambda: geppy.Gene(primitives, SETTINGS.head), SETTINGS.genes, linker)

    def linker(*genes):
        return sum(genes)

    toolbox = geppy.Toolbox()
    toolbox.register("individual", individual)
    toolbox.register("evaluate", fitness)
    toolbox.register("select", roulette)
    toolbox.register("mut_uniform", geppy.mutate_uniform, pset=primitives, ind_pb=SETTINGS.mutation, pb=1)
    return toolbox


def roulette(population, count):
    """Quicker than DEAP's, which sorts and scans for each draw."""
    return random.choices(population, [member.fitness.values[0] + 1e-12 for member in population], k=count)


def geppy_run(toolbox):
    population = [toolbox.individual() for _ in range(SETTINGS.population)]
    geppy.gep_simple(population, toolbox, n_generations=SETTINGS.generations - 1, n_elites=1, verbose=False)
    return SETTINGS.population * SETTINGS.generations


def own_run(seed):
    run = Gep(Problem(DATA, SETTINGS.operators), SETTINGS, seed)
    run.ignore_success()
    run.run(SETTINGS.generations)
    return run.evaluations


def pace(work):
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)


if __name__ == "__main__":
    random.seed(0)
    own_run(0)
    toolbox = geppy_toolbox()
    rounds = [
        (pace(lambda: sum(map(own_run, range(OWN_RUNS)))), pace(lambda: geppy_run(toolbox)))
        for _ in range(ROUNDS)
    ]
    own, peer = np.median(rounds, axis=0)
    print_heading("gpc", "geppy", "ratio")
    print_row(f"{own:,.0f}", f"{peer:,.0f}", against(own / peer, 150))
