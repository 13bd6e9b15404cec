"""How long users wait: for `gpc --help`, and for a running search with cold and with warm caches."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_heading, print_row

GPC = (sys.executable, "-m", "gpc")
SAMPLE = Path(__file__).parent.parent / "samples" / "pendulum.csv"
ROUNDS = 5


def seconds_until(text, arguments, folder):
    """Until the command first prints the text."""
    environment = {**os.environ, "NUMBA_CACHE_DIR": folder}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has bytecode
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    start = time.perf_counter()
    with subprocess.Popen([*GPC, *arguments], cwd=folder, env=environment, **pipes) as process:
        next(line for line in process.stdout if text in line)
        seconds = time.perf_counter() - start
        process.communicate()
    return seconds


def report(what, seconds, target):
    print_row(what, f"{seconds:.2f}", f"{'meets' if seconds <= target else 'MISSES'} {target}")


def main():
    fit = ("fit", SAMPLE, "--max-evaluations", "20000")
    print_heading("wait", "seconds", "target")
    with tempfile.TemporaryDirectory() as folder:
        report("`gpc --help`", min(seconds_until("Usage", ["--help"], folder) for _ in range(ROUNDS)), 0.3)
        report("the whole first `gpc fit`, compiling", seconds_until("Saved", fit, folder), 45)
        warm = min(seconds_until("formulas tried", fit, folder) for _ in range(ROUNDS))
        report("from `gpc fit` to its first generation, caches warm", warm, 3)


if __name__ == "__main__":
    main()
