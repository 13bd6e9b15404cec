"""`gpc tinygp` on the sine data, beside a recursive C interpreter that scores the same programs.

gpc's time covers the whole run. The baseline is charged only for scoring: after each generation it scores
a sample of the population, and its speed there is applied to that generation's nodes.
"""

import argparse
import ctypes
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import against, print_heading, print_row

from gpc.classic.algorithm import Problem
from gpc.classic.tinygp import TinyGp
from gpc.representations.parameters import TreeParameters
from gpc.reproduce.problems import sine

SAMPLE = 2000


def compiled_baseline(folder):
    library = Path(folder) / "baseline.so"
    source = Path(__file__).with_name("tinygp_baseline.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return ctypes.CDLL(library).score


def baseline_seconds_a_node(score, run, data):
    world, errors = run._world, np.empty(SAMPLE)
    values = world.alphabet.nodes["constant"][world.alphabet.arities == 0].copy()
    x, y = data.X[:, 0].copy(), data.y.copy()
    arguments = run._arena, world.starts, SAMPLE, values, len(values), x, y, len(y), errors
    start = time.perf_counter()
    score(*(ctypes.c_long(each) if isinstance(each, int) else each.ctypes for each in arguments))
    seconds = time.perf_counter() - start
    np.testing.assert_allclose(np.fmin(errors, np.inf), run.ledger.errors[:SAMPLE], rtol=1e-9)
    return seconds / run.ledger.sizes[:SAMPLE].sum()


def compare(score, seed, generations):
    data = sine()
    run = TinyGp(Problem(data, TreeParameters.operators), TreeParameters(), seed)
    run.run(generations=1, evaluations=1)  # loads the kernel
    own = baseline = 0.0
    for generation in range(generations):
        nodes, start = run.nodes_evaluated, time.perf_counter()
        run.run(generation + 1)
        own += time.perf_counter() - start
        baseline += (run.nodes_evaluated - nodes) * baseline_seconds_a_node(score, run, data)
    work = run.nodes_evaluated * len(data.y) / 1e9
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    speeds = f"{work / own:.2f}", f"{work / baseline:.2f}", against(baseline / own, 8)
    print_row(seed, f"{run.history['mean_size'][-1]:.0f}", f"{own:.1f}", *speeds, f"{peak:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--generations", type=int, default=100)
    options = parser.parse_args()
    print_heading("seed", "last mean size", "seconds", "gpc, 1e9 nodes x cases/s", "C", "ratio", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        baseline = compiled_baseline(folder)
        for seed in range(options.seeds):
            compare(baseline, seed, options.generations)
