"""Resident memory over many fits, one long search and many models, each job in a process of its own."""

import argparse
import gc
import multiprocessing
import os
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from common import INPUTS, print_heading, print_row, random_formulas
from long_runs import noisy_table

import gpc

X = np.random.default_rng(0).uniform(1, 3, (50, len(INPUTS)))
LOSSES = ("mse", "mae", "max", "relative", "huber")
QUARTERS = 4
FLAT_MEGABYTES = 10  # of growth in the second half, by when the caches are full


def loss_of(step):
    """One in ten is a formula that has not been seen before."""
    return f"abs(error) + {1 + step}*error**2" if step % 10 == 9 else LOSSES[step // 10 % len(LOSSES)]


def formula_of(step):
    return random_formulas(1, ("exp", "sin"), step)[0]


def model_of(step):
    return gpc.Model.from_formula(formula_of(step), INPUTS)


def fit(step):
    rng = np.random.default_rng(step)
    rows = rng.uniform(1, 3, (rng.integers(10, 300), rng.integers(1, 6)))
    gpc.SymbolicRegressor(
        loss=loss_of(step),
        define=f"bend(a) = a/({1 + step} + a*a)" if step % 7 == 6 else None,
        backend={13: "jit", 26: "interpreter"}.get(step % 50, "vm"),
        max_evaluations=100,
        max_size=7,
        n_jobs=1 + step % 2,
        random_state=step,
    ).fit(rows, rng.uniform(1, 2) * rows[:, 0] ** 2 + rows[:, -1])


def evaluate(step):
    population = gpc.Population.from_formulas([formula_of(step), "x0"], inputs=INPUTS)
    gpc.Evaluator(X, X[:, 0], loss_of(step), n_jobs=1 + step % 2).losses(population)


def refit(step):
    gpc.Model.from_formula(f"2*x0 + 3*sin({formula_of(step).replace('exp', 'sin')})", INPUTS).refit(
        X, X[:, 0]
    )


JOBS = {
    "fit": (fit, 1000),
    "search": (None, 1200),  # seconds
    "jit": (lambda step: model_of(step).predict(X, backend="jit"), 3000),
    "vm": (lambda step: model_of(step).predict(X, backend="vm"), 3000),
    "Evaluator": (evaluate, 2000),
    "refit": (refit, 2000),
    "to_c": (lambda step: model_of(step).to_c(dtype="float64"), 2000),
}


def resident_megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure(name, count):
    """After the first call, and after each quarter of them."""
    warnings.simplefilter("ignore")
    for step in range(count):
        try:
            JOBS[name][0](step)
        except gpc.InputError as error:  # a random formula may be nowhere finite
            if "finite" not in str(error):
                raise
        if step == 0 or (step + 1) % (count // QUARTERS) == 0:
            yield resident_megabytes()


def measure_search(seconds):
    """After a tenth of one search, after each quarter, and just before its end."""
    regressor, sizes = gpc.SymbolicRegressor(time_limit=seconds, n_jobs=1, random_state=0), []
    for share in (0.1, 0.25, 0.5, 0.75, 0.98):
        threading.Timer(share * seconds, lambda: sizes.append(resident_megabytes())).start()
    regressor.fit(*noisy_table((1000, 5)))
    return sizes


def report(name, count):
    sizes = measure_search(count) if name == "search" else list(measure(name, count))
    growth = sizes[-1] - sizes[QUARTERS // 2]
    verdict = f"{growth:.1f} ({'meets' if growth <= FLAT_MEGABYTES else 'MISSES'} {FLAT_MEGABYTES})"
    print_row(name, count, *(f"{size:.0f}" for size in sizes), verdict)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=JOBS)
    parser.add_argument("--share", type=float, default=1.0, help="of each job's calls")
    arguments = parser.parse_args()
    print_heading("job", "calls", "MB at first", "at 25%", "at 50%", "at 75%", "at the end", "second half")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in arguments.jobs or JOBS:
            pool.submit(report, name, QUARTERS * round(JOBS[name][1] * arguments.share / QUARTERS)).result()


if __name__ == "__main__":
    main()
