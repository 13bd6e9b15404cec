"""The five representations, classic and default, at equal time on a folder of tables.

Each run has one thread and a random 75/25 split. A table's figure is the median over the seeds.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from common import print_heading, print_row

from gpc import InputError, SymbolicRegressor
from gpc.search.settings import REPRESENTATIONS

SECOND_TARGETS = ("Y2",)  # never an input
MODES = [(name, classic) for classic in (False, True) for name in REPRESENTATIONS]


def split(path, seed):
    names = path.read_text().partition("\n")[0].split(",")
    kept = [place for place, name in enumerate(names) if name.strip() not in SECOND_TARGETS]
    table = np.random.default_rng(seed).permutation(np.loadtxt(path, delimiter=",", skiprows=1, usecols=kept))
    return np.split(table, [len(table) * 3 // 4])


def trial(job):
    """The test RMSE over the test target's deviation, and the size. A failure counts as infinite."""
    (representation, classic), path, seed, seconds = job
    train, test = split(path, seed)
    options = {"representation": representation, "classic": classic, "n_jobs": 1, "random_state": seed}
    try:
        model = SymbolicRegressor(**options, time_limit=seconds).fit(train[:, :-1], train[:, -1]).model_
    except InputError:
        return np.inf, np.inf
    with np.errstate(all="ignore"):
        error = np.sqrt(np.mean((model.predict(test[:, :-1]) - test[:, -1]) ** 2)) / test[:, -1].std()
    return np.fmin(error, np.inf), model.size


def report(errors, sizes):
    """Both are indexed by mode, table and seed."""
    medians = np.median(errors, axis=2)
    print_heading(
        "search", "test RMSE / deviation", "median test R²", "tables won", "median size", "runs with R² < 0"
    )
    for place, (name, classic) in enumerate(MODES):
        print_row(
            f"{name}{', classic' * classic}",
            f"{np.exp(np.log(np.minimum(medians[place], 1)).mean()):.3f}",
            f"{1 - np.median(medians[place]) ** 2:.3f}",
            np.sum(medians.argmin(axis=0) == place),
            f"{np.median(sizes[place]):.0f}",
            f"{np.sum(errors[place] > 1)} of {errors[place].size}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.csv"))
    for mode in MODES:
        trial((mode, paths[0], 0, 0.1))  # compiles
    jobs = [
        (mode, path, seed, options.seconds)
        for mode in MODES
        for path in paths
        for seed in range(options.seeds)
    ]
    with ProcessPoolExecutor() as pool:
        results = np.reshape(list(pool.map(trial, jobs)), (len(MODES), len(paths), options.seeds, -1))
    report(*np.moveaxis(results, -1, 0))
