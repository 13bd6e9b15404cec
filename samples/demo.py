"""Fit pendulum.csv, export the formula as C, and check the compiled C against `gpc predict`.

The results go to build/demo. Arguments are passed on to `gpc fit`.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

SAMPLES = Path(os.path.relpath(Path(__file__).parent))
DATA = SAMPLES / "pendulum.csv"
OUT = Path("build/demo")
MODEL = OUT / "model.json"


def run(*command: str | Path, capture: bool = False, given: str | None = None) -> list[str]:
    words = [str(word) for word in command]
    print("\n$", shlex.join(words), flush=True)
    launcher = [sys.executable, "-m"] if words[0] == "gpc" else []
    output = subprocess.PIPE if capture else None
    done = subprocess.run(launcher + words, input=given, stdout=output, text=True, check=True)
    return done.stdout.splitlines() if capture else []


OUT.mkdir(parents=True, exist_ok=True)
run("gpc", "fit", DATA, "--seed", "1", "-o", MODEL, *sys.argv[1:])
run("gpc", "export", MODEL, "--to", "c", "--name", "period", "--dtype", "float64", "-o", OUT)
run("cc", "-std=c99", "-I", OUT, OUT / "period.c", SAMPLES / "check_period.c", "-lm", "-o", OUT / "check")

from_c = np.array(run(OUT / "check", capture=True, given=DATA.read_text()), float)
from_gpc = np.array(run("gpc", "predict", MODEL, DATA, capture=True)[1:], float)
difference = np.abs(from_c - from_gpc).max()
if not difference <= 1e-9:  # the C library rounds exp, sin and the like in its own way
    sys.exit(f"\nThe compiled C differs from gpc predict by up to {difference:g} s.")
print(f"\nThe compiled C agrees with gpc predict on {len(from_c)} rows, to within {difference:g} s.")
