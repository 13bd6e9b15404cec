"""How closely a search keeps its time limit, how soon a signal ends it, and what a checkpoint costs."""

import argparse
import os
import signal
import tempfile
import threading
import time
import warnings
from pathlib import Path

import numpy as np
from common import print_heading, print_row

import gpc
from gpc.search.checkpoint import Checkpoint

SHAPES = ((100, 3), (10_000, 10), (1_000_000, 10), (10_000_000, 10), (1000, 5000))
LIMITS, SIGNAL_AFTER, CHECKPOINTED_SECONDS = (2, 8), 5, 20


def noisy_table(shape):
    generator = np.random.default_rng(0)
    X = generator.uniform(1, 3, shape)
    return X, np.sin(X[:, 0] * X[:, 1]) ** 3 + np.abs(X[:, 2] - 2) + generator.normal(0, 0.02, len(X))


def seconds_of_fit(X, y, **options):
    start = time.perf_counter()
    gpc.SymbolicRegressor(random_state=0, **options).fit(X, y)
    return time.perf_counter() - start


def time_stopping():
    print_heading("rows", "inputs", *(f"limit of {limit} s" for limit in LIMITS), "after Ctrl-C")
    for shape in SHAPES:
        X, y = noisy_table(shape)
        seconds_of_fit(X[:1000, :200], y[:1000], max_evaluations=2000)
        limited = [seconds_of_fit(X, y, time_limit=limit) for limit in LIMITS]
        threading.Timer(SIGNAL_AFTER, os.kill, (os.getpid(), signal.SIGINT)).start()
        with warnings.catch_warnings(action="ignore"):
            late = seconds_of_fit(X, y, time_limit=1000) - SIGNAL_AFTER
        cells = (
            f"{each:.2f} s" + " OVER" * (each > 1.1 * limit)
            for each, limit in zip(limited, LIMITS, strict=True)
        )
        print_row(*map("{:,}".format, shape), *cells, f"{late:.2f} s" + " OVER" * (late > 1))


def time_checkpoints():
    """The time inside the saves, which is less noisy than the difference of two runs."""
    keep, spent = Checkpoint.keep, []

    def timed_keep(*arguments):
        start = time.perf_counter()
        keep(*arguments)
        spent.append(time.perf_counter() - start)

    Checkpoint.keep = timed_keep
    print_heading("rows", "saves", "file", "share of the time")
    for rows in (100, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            spent.clear()
            path = Path(folder, "run")
            seconds = seconds_of_fit(
                *noisy_table((rows, 5)), time_limit=CHECKPOINTED_SECONDS, checkpoint=path
            )
            saves = sum(each > 1e-3 for each in spent)
            print_row(
                f"{rows:,}", saves, f"{path.stat().st_size / 1e3:,.0f} kB", f"{sum(spent) / seconds:.1%}"
            )


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    time_stopping()
    time_checkpoints()
