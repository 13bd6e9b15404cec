"""Every command and every block of Python in the docs, in order, on the samples."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from compilers import installed

import gpc
from gpc.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```python\n(?P<python>.*?)^```|^    gpc (?P<command>[^\n]*)", re.MULTILINE | re.DOTALL
)
SYNOPSIS = re.compile(r"[\[|]")  # of options, and not a command to type
SLOW = ("reproduce", "bench", "tinygp")  # their own tests run them at a smaller size


def examples(page):
    found = [(each["python"], each["command"]) for each in EXAMPLE.finditer(page.read_text())]
    return [
        (python, command)
        for python, command in found
        if (python and ">>>" not in python)
        or (command and not SYNOPSIS.search(command) and not command.startswith(SLOW))
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gpc.search.budget._DEFAULT_SECONDS", 0.5)
    X = np.random.default_rng(0).uniform(0.1, 2, (50, 2))
    names = {
        "gpc": gpc,
        "X": X,
        "y": X[:, 0] * np.exp(-X[:, 1] / 2.5),
        "model": gpc.Model.from_formula("a*273.15 + 2*b"),
    }
    for python, command in examples(page):
        if "cortex" in (python or command) and "verify" in (python or command):
            installed("arm-none-eabi-gcc")
        if python:
            exec(python, names)
        else:
            assert main(shlex.split(command, comments=True)) == 0, command
