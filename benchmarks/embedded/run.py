"""Each sensor from its CSV file to measured C, beside its baselines.

python benchmarks/embedded/run.py [--seconds 60] [--seed 0] [CASE ...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cases import CASES, grid

import gpc

DECIMALS = 4


def fitted_model(case, seconds, seed, folder):
    rows = grid(case.fitted)
    measured = case.truth(*rows.T) + np.random.default_rng(seed).uniform(-case.noise, case.noise, len(rows))
    table, header = np.column_stack([rows, measured.round(DECIMALS)]), ",".join([*case.fitted, "y"])
    np.savetxt(folder / "sensor.csv", table, "%.12g", ",", header=header, comments="")
    options = {"mcu": case.mcu, "dtype": case.dtype, "loss": "max", "tolerance": case.tolerance, "seed": seed}
    flags = [f"--{name}={value}" for name, value in options.items()] + [f"--time-limit={seconds}"] * bool(
        seconds
    )
    command = [sys.executable, "-m", "gpc", "fit", "sensor.csv", "-o", "model.json", *flags]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return gpc.load(folder / "model.json")


def print_trial(name, method, trial, remark=""):
    if trial is None:
        print(f"| {name} | {method} | does not reach it | | |", flush=True)
        return
    size = trial.footprint
    instructions = f"{size.mean_instructions:,.0f} ({size.most_instructions:,})"
    figures = f"{trial.data_error.worst:.3g} | {size.flash:,} | {instructions}"
    print(f"| {name} | {method}: {trial.code.method}{remark} | {figures} |", flush=True)


def verdict(case, trial):
    flash, instructions = case.targets or (np.inf, np.inf)
    is_met = trial.footprint.flash <= flash and trial.footprint.most_instructions <= instructions
    return "" if is_met and trial.data_error.worst <= case.tolerance else ", MISSES its target"


def run_case(name, seconds, seed):
    case, start = CASES[name], time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        model = fitted_model(case, seconds, seed, Path(folder))
    print(f"{name}, after {time.perf_counter() - start:.0f} s: {model}", file=sys.stderr)
    rows = grid(case.judged)
    truth = case.truth(*rows.T)
    report = model.verify(rows, truth, mcu=case.mcu)
    print_trial(f"{name}, {case.mcu}, {case.tolerance}", "**gpc**", report.trial, verdict(case, report.trial))
    for method, trial in report.baselines.items():
        print_trial("", method, trial)
    if case.equation:
        law = gpc.Model.from_formula(case.equation, model.inputs).with_options(
            ranges=dict(zip(model.inputs, model.ranges, strict=True))
        )
        print_trial("", "the equation", law.verify(rows[::16], truth[::16], mcu=case.mcu).trial)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE")
    parser.add_argument("--seconds", type=float, help="the search's time limit; by default its own budget")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(
        "| case, chip, tolerance | code | worst error | flash | instructions (most) |\n|---|---|---|---|---|"
    )
    for name in arguments.cases or CASES:
        run_case(name, arguments.seconds, arguments.seed)


if __name__ == "__main__":
    main()
