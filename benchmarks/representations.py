"""Individuals a second for each representation, classic and default, through `SymbolicRegressor.fit`."""

import argparse
import time

import numpy as np
from common import print_heading, print_row

from gpc import SymbolicRegressor
from gpc.search.settings import REPRESENTATIONS

ROWS = (10, 1000, 100_000)


def pace(representation, classic, row_count, seconds):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (row_count, 5))
    y = X[:, 0] * np.sin(X[:, 1] * X[:, 2]) + 5 + rng.normal(0, 0.3, row_count)
    options = {"representation": representation, "classic": classic, "n_jobs": 1, "random_state": 0}
    SymbolicRegressor(**options, max_evaluations=200).fit(X, y)
    start = time.perf_counter()
    evaluations = SymbolicRegressor(**options, time_limit=seconds).fit(X, y).evaluations_
    return evaluations / (time.perf_counter() - start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3)
    seconds = parser.parse_args().seconds
    modes = {"classic": True, "default": False}
    print_heading("representation", *(f"{mode}, {count:,} rows" for mode in modes for count in ROWS))
    for name in REPRESENTATIONS:
        paces = (pace(name, classic, count, seconds) for classic in modes.values() for count in ROWS)
        print_row(name, *(f"{float(f'{each:.2g}'):,.0f}" for each in paces))
