"""Laws in very long and very wide tables: the seconds, and the peak memory beside its bound."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import print_heading, print_row

import gpc

MOST_SECONDS, MEMORY_FACTOR, SPARE_BYTES = 20, 3, 500e6
SHAPES = ((10_000_000, 10), (1000, 5000))
LAWS = (
    "2.5*a*b/c",
    "a*sin(2*b) + c**2",
    "3*a - 2*b + 0.5*c",
    "sqrt(a**2 + b**2)/c",
    "exp(-a*b) + 0.1*log(c)",
    "a*(b - 2)*(c - 2)",
)


def trial(shape, law, seed):
    """In a process of its own, so that the peak is its own."""
    gpc.SymbolicRegressor(max_evaluations=1000).fit(np.eye(3), np.arange(3))
    generator = np.random.default_rng(seed)
    X, columns = generator.uniform(1, 3, shape), generator.choice(shape[1], 3, replace=False)
    truth = gpc.Model.from_formula(law, ["a", "b", "c"])
    y, start = truth.predict(X[:, columns]), time.perf_counter()
    model = gpc.SymbolicRegressor(random_state=seed).fit(X, y).model_
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    new = generator.uniform(0.5, 4, (200, shape[1]))
    is_found = np.allclose(model.predict(new), truth.predict(new[:, columns]), 1e-6, 1e-9)
    return is_found, seconds, peak, MEMORY_FACTOR * (X.nbytes + y.nbytes) + SPARE_BYTES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print_heading("rows", "inputs", "law", "found", "seconds", "peak MB", "bound MB")
    for shape in SHAPES:
        for law in LAWS:
            with ProcessPoolExecutor(1) as pool:
                is_found, seconds, peak, bound = pool.submit(trial, shape, law, seed).result()
            cells = (
                f"{seconds:.1f}" + " OVER" * (seconds > MOST_SECONDS),
                f"{peak / 1e6:,.0f}" + " OVER" * (peak > bound),
            )
            print_row(
                *map("{:,}".format, shape),
                f"`{law}`",
                "yes" if is_found else "NO",
                *cells,
                f"{bound / 1e6:,.0f}",
            )


if __name__ == "__main__":
    main()
