"""Real compilers for the tests of exported C."""

import importlib.util
import os
import shutil
import subprocess

import numpy as np
import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wdouble-promotion", "-Werror"]
SANITISED = ["-fsanitize=undefined,float-cast-overflow,bounds-strict", "-fno-sanitize-recover=all"]

_MAIN = """
#include <stdio.h>

int main(void)
{{
    {number} inputs[{count}];
    while (fread(inputs, sizeof inputs, 1, stdin)) {{
        const {number} results[] = {{{calls}}};
        fwrite(results, sizeof results, 1, stdout);
    }}
    return 0;
}}
"""
_NUMBERS = {"int32": "int32_t", "float32": "float", "float64": "double"}


def installed(program):
    if not shutil.which(program):
        _lacking(program)
    return program


def imported(module):
    """For one that has no build for every Python."""
    if not importlib.util.find_spec(module.partition(".")[0]):
        _lacking(module)
    return importlib.import_module(module)


def _lacking(name):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="ascii")


def write_together(folder, models, dtype):
    """As all.c. Returns the functions' names."""
    names = [f"model{index}" for index in range(len(models))]
    for model, name in zip(models, names, strict=True):
        write_files(folder, model.to_c(name, dtype).files)
    write_files(folder, {"all.c": "".join(f'#include "{name}.c"\n' for name in names)})
    return names


def run_together(folder, command, models, dtype, passed):
    """`passed` holds each model's rows, as its C takes them. Returns a line of results for each model."""
    names, rows = write_together(folder, models, dtype), np.hstack(passed)
    calls = ", ".join(f"{name}(inputs + {index * passed[0].shape[1]})" for index, name in enumerate(names))
    main = _MAIN.format(number=_NUMBERS[rows.dtype.name], count=rows.shape[1], calls=calls)
    write_files(folder, {"main.c": '#include "all.c"\n' + main})
    subprocess.run([*command, *STRICT, "main.c", "-o", "main"], cwd=folder, check=True)
    output = subprocess.run(folder / "main", input=rows.tobytes(), stdout=subprocess.PIPE, check=True).stdout
    return np.frombuffer(output, rows.dtype).reshape(len(rows), len(models)).T
