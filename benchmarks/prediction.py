"""`Model.predict` beside the formula in NumPy, on a million C-ordered float64 rows of ten inputs."""

import argparse
import time

import numpy as np
from common import (
    INPUTS,
    OPERATOR_SETS,
    against,
    best_times,
    numpy_function,
    print_heading,
    print_row,
    random_formulas,
)

import gpc

ROWS = 1_000_000


def measure(formula, X):
    model, function = gpc.Model.from_formula(formula, INPUTS), numpy_function(formula)
    start = time.perf_counter()
    predictions = model.predict(X)
    first = time.perf_counter() - start
    with np.errstate(all="ignore"):
        agreeing = np.isclose(predictions, function(*X.T), rtol=1e-6, equal_nan=True)
        times = best_times({"gpc": lambda: model.predict(X), "NumPy": lambda: function(*X.T)}, rounds=2)
    return first, times["gpc"], times["NumPy"], agreeing.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=int, default=1000)
    trees = parser.parse_args().trees
    X = np.random.default_rng(0).uniform(-3, 3, (ROWS, len(INPUTS)))
    print_heading("operators", "first call, ms", "warm, ms", "NumPy, ms", "against NumPy")
    for label, functions in OPERATOR_SETS.items():
        *times, agreement = np.array([measure(text, X) for text in random_formulas(trees, functions, 0)]).T
        assert agreement.mean() > 0.95, "gpc and NumPy are not computing the same values"
        first, warm, peer = np.exp(np.log(times).mean(axis=1)) * 1000
        print_row(label, f"{first:.1f}", f"{warm:.1f}", f"{peer:.1f}", against(peer / warm, 5))


if __name__ == "__main__":
    main()
