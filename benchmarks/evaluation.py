"""`Evaluator.losses` beside pyoperon and plain NumPy: 1,000 random trees, ten inputs, one thread."""

import argparse

import numpy as np
import pyoperon
from common import (
    HAS_AVX512,
    INPUTS,
    OPERATOR_SETS,
    against,
    best_times,
    numpy_function,
    print_heading,
    print_row,
    random_formulas,
)
from threadpoolctl import threadpool_limits

import gpc

TREES = 1000
ROW_COUNTS = (1_000, 10_000, 100_000)
TARGETS = {"+ - * /": {"pyoperon": 12, "NumPy": 4}, "with exp, sin": {"pyoperon": 6, "NumPy": 4}}


def operon_calls(formulas, table):
    """Its two ways to run trees. It has only float32, and the dataset borrows the table."""
    dataset = pyoperon.Dataset(table)
    variables = sorted(dataset.Variables, key=lambda variable: variable.Index)
    hashes = {name: variable.Hash for name, variable in zip(INPUTS, variables, strict=False)}
    trees = [pyoperon.InfixParser.Parse(formula, hashes) for formula in formulas]
    rows, results = pyoperon.Range(0, len(table)), np.zeros(len(trees) * len(table), np.float32)
    target = variables[-1].Name
    return {  # given a list, CalculateFitness crashes
        "EvaluateTrees": lambda: pyoperon.EvaluateTrees(trees, dataset, rows, results, 1),
        "CalculateFitness": lambda: [
            pyoperon.CalculateFitness(tree, dataset, rows, target, "mse") for tree in trees
        ],
    }


def numpy_losses(functions, table):
    *columns, target = table.T
    with np.errstate(all="ignore"):
        errors = (function(*columns) - target for function in functions)
        return np.array([np.dot(error, error) / len(error) for error in errors])


def measure(formulas, row_count, dtype, seed, only_finite):
    table = np.asfortranarray(np.random.default_rng(seed).uniform(-3, 3, (row_count, len(INPUTS) + 1)), dtype)
    evaluator = gpc.Evaluator(table[:, :-1], table[:, -1], dtype=dtype, n_jobs=1)
    if only_finite:
        losses = evaluator.losses(gpc.Population.from_formulas(formulas, inputs=INPUTS))
        formulas = [formula for formula, loss in zip(formulas, losses, strict=True) if np.isfinite(loss)]
    population = gpc.Population.from_formulas(formulas, inputs=INPUTS)
    functions = [numpy_function(formula) for formula in formulas]
    agreeing = np.isclose(evaluator.losses(population), numpy_losses(functions, table), rtol=1e-2)
    assert agreeing.mean() > 0.5, "gpc and NumPy are not computing the same losses"
    peers = operon_calls(formulas, table) if dtype == "float32" else {}
    calls = {"gpc": lambda: evaluator.losses(population), "NumPy": lambda: numpy_losses(functions, table)}
    times = best_times(calls | peers, rounds=max(3, 30_000 // row_count))
    if peers:
        times["pyoperon"] = min(times[name] for name in peers)
    return times, len(population.programs.code) * row_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only-finite", action="store_true", help="leave out the trees that gpc can drop early"
    )
    parser.add_argument("--dtype", action="append", choices=["float32", "float64"])
    options = parser.parse_args()
    seed = options.seed
    print_heading(
        "operators", "format", "rows", "10^9 nodes x rows a second", "against pyoperon", "against NumPy"
    )
    for dtype in options.dtype or ("float32", "float64"):
        for label, functions in OPERATOR_SETS.items():
            formulas = random_formulas(TREES, functions, seed)
            for row_count in ROW_COUNTS:
                times, work = measure(formulas, row_count, dtype, seed, options.only_finite)
                ratios = []
                for peer, target in TARGETS[label].items():
                    target = target * (1 if HAS_AVX512 else 2 / 3) if dtype == "float32" else None
                    ratios.append(against(times[peer] / times["gpc"], target) if peer in times else "")
                print_row(label, dtype, f"{row_count:,}", f"{work / times['gpc'] / 1e9:.1f}", *ratios)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
