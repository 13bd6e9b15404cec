"""How long export and verify take, as whole commands, for a small model and a large one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gpc

COMMANDS = {
    "export, libm": "export --to c",
    "export, no libm": "export --to c --no-libm",
    "export, fixed": "export --to c --dtype fixed",
    "verify, fixed, host": "verify --dtype fixed",
    "verify, fixed, M0+": "verify --dtype fixed --mcu cortex-m0plus",
    "verify, libm, M4F": "verify --mcu cortex-m4f",
}
TERMS = (
    "{c}*{a}*{b}",
    "{c}*exp(-{a}/{b})",
    "{c}*log({a} + {c})*{b}",
    "{c}*{a}/({b} + {c})",
    "{c}*sin({a} - {b})",
)


def model_of(terms, input_count):
    rng, names = np.random.default_rng(0), [f"x{column}" for column in range(input_count)]
    parts = [
        TERMS[-term % len(TERMS)].format(
            a=rng.choice(names), b=rng.choice(names), c=round(rng.uniform(0.5, 3), 3)
        )
        for term in range(terms)
    ]
    model = gpc.Model.from_formula(" + ".join(parts), names)
    return model.with_options(ranges=dict.fromkeys(names, (0.5, 4.0)), tolerance=0.01 * terms)


def seconds(command, folder):
    verb, *flags = command.split()
    times = []
    for _ in range(2):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "gpc", verb, "model.json", *flags],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    print("| nodes, inputs | " + " | ".join(COMMANDS) + " |\n|" + "---|" * (1 + len(COMMANDS)))
    for terms, input_count in ((3, 1), (7, 3), (60, 10)):
        model = model_of(terms, input_count)
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder) / "model.json")
            times = [f"{seconds(command, folder):.1f} s" for command in COMMANDS.values()]
        print(f"| {model.size}, {input_count} | " + " | ".join(times) + " |", flush=True)


if __name__ == "__main__":
    main()
