"""Individuals a second in a whole search: beside pyoperon without constant fitting, and on two threads."""

import time

import numpy as np
from common import against, print_heading, print_row
from pyoperon.sklearn import SymbolicRegressor as Operon

import gpc

ROWS, INPUTS, MAX_SIZE, ROUNDS = 1000, 10, 50, 3
OPERON_MAX_LENGTH = 26
OPERATOR_SETS = {"+ - * /": "add,sub,mul,div", "default": "add,sub,mul,div,square,sqrt,exp,log,sin,cos,tanh"}


def table(seed):
    """Friedman's first problem with noise, so that no search ends early."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 1, (ROWS, INPUTS))
    a, b, c, d, e = X.T[:5]
    return X, 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(0, 1, ROWS)


def gpc_rate(operators, seed, evaluations, **options):
    """The whole of `fit` is timed, with the simplifying and scoring of the front."""
    regressor = gpc.SymbolicRegressor(
        operators=operators, max_size=MAX_SIZE, max_evaluations=evaluations, random_state=seed, **options
    )
    start = time.perf_counter()
    regressor.fit(*table(seed))
    return regressor.evaluations_ / (time.perf_counter() - start), regressor.history_["mean_size"].mean()


def operon_rate(operators, seed):
    """Its trees crowd at the length limit, so a lower limit gives it the mean size that gpc has."""
    regressor = Operon(
        allowed_symbols=operators + ",constant,variable",
        max_length=OPERON_MAX_LENGTH,
        population_size=500,
        optimizer_iterations=0,
        max_evaluations=400_000,
        generations=10**6,
        n_threads=1,
        random_state=seed,
    )
    start = time.perf_counter()
    regressor.fit(*table(seed))
    rate = regressor.stats_["evaluation_count"] / (time.perf_counter() - start)
    return rate, np.mean([individual.Genotype.Length for individual in regressor.individuals_])


def main():
    print_heading("search", "operators", "gpc, a second", "compared with", "ratio")
    for label, operators in OPERATOR_SETS.items():
        gpc_rate(operators, 0, 20_000)  # compiles
        ours, theirs = np.median(
            [
                (
                    gpc_rate(operators, seed, 3_000_000, fit_iterations=0, n_jobs=1),
                    operon_rate(operators, seed),
                )
                for seed in range(ROUNDS)
            ],
            axis=0,
        )
        (rate, size), (peer_rate, peer_size) = ours, theirs
        peer = f"pyoperon: {peer_rate:,.0f} (mean size {peer_size:.0f})"
        print_row(
            "no fitting", label, f"{rate:,.0f} (mean size {size:.0f})", peer, against(rate / peer_rate, 4)
        )
    for label, evaluations, options in (
        ("no fitting", None, {"fit_iterations": 0}),
        ("fitting", None, {}),
    ):
        one, two = np.max(  # one seed is the same work on any number of threads
            [
                [gpc_rate(None, 0, evaluations, n_jobs=threads, **options)[0] for threads in (1, 2)]
                for _ in range(ROUNDS)
            ],
            axis=0,
        )
        print_row(
            f"{label}, two threads",
            "default",
            f"{two:,.0f}",
            f"one thread: {one:,.0f}",
            against(two / one, 1.8),
        )


if __name__ == "__main__":
    main()
