"""Reading a file beside pandas alone, and how soon the commands on a model answer."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import INPUTS, best_times, print_heading, print_row, random_formulas

import gpc
from gpc.data.reading import Reading
from gpc.data.table import read_training_data

MOST_RATIO, MOST_SECONDS = 1.5, 2.0
COMMANDS = ("show", "show --latex", "show --graph", "export --to c", "export --to numpy", "report")


def time_reading(folder):
    print_heading("file", "pandas", "gpc", "ratio")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500_000, len(INPUTS))), columns=INPUTS)
    untidy = frame.round(4).assign(remark="dry, cold", day="2024-03-01")
    untidy.iloc[::1000, 0] = np.nan
    skipping = {"reading": Reading(skip_missing=True, note=lambda _: None), "excluded": ["remark", "day"]}
    files = {
        "1,000 rows.csv": (frame[:1000].round(4).to_csv, pd.read_csv),
        "500,000 rows.csv": (frame.round(4).to_csv, pd.read_csv),
        "500,000 rows of 17 digits.csv": (frame.to_csv, pd.read_csv),
        "500,000 untidy rows.csv": (untidy.to_csv, pd.read_csv),
        "500,000 rows.parquet": (frame.to_parquet, pd.read_parquet),
        "5,000 rows.xlsx": (frame[:5000].to_excel, pd.read_excel),
    }
    for name, (write, read) in files.items():
        write(path := folder / name, index=False)
        flags = skipping if "untidy" in name else {}
        calls = {
            "pandas": lambda path=path, read=read: read(path),
            "gpc": lambda path=path, flags=flags: read_training_data(path, **flags),
        }
        times = best_times(calls, rounds=3)
        ratio = times["gpc"] / times["pandas"]
        print_row(
            name,
            *(f"{each * 1e3:,.1f} ms" for each in times.values()),
            f"{ratio:.2f}" + " MISSES" * (ratio > MOST_RATIO),
        )


def time_commands(folder):
    print_heading("model", *COMMANDS)
    formulas = random_formulas(40, ("exp", "sin"), seed=0)
    ordinary = gpc.Model.from_formula(max(formulas[:5], key=len), INPUTS)
    models = {
        "fitted": replace(ordinary, scores={"rmse": 1.0}),
        "imported": ordinary,
        "imported and large": gpc.Model.from_formula(" + ".join(formulas), INPUTS),
    }
    for name, model in models.items():
        model.with_options(ranges=dict.fromkeys(INPUTS, (1, 2))).save(folder / "model.json")
        times = best_times(
            {command: lambda command=command: run(command, folder) for command in COMMANDS}, rounds=2
        )
        print_row(
            f"{name}, {model.size} nodes",
            *(f"{each:.1f} s" + " OVER" * (each > MOST_SECONDS) for each in times.values()),
        )


def run(command, folder):
    verb, *flags = command.split()
    subprocess.run(
        [sys.executable, "-m", "gpc", verb, "model.json", *flags], cwd=folder, check=True, capture_output=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        time_reading(Path(temporary))
        time_commands(Path(temporary))
