"""`Model.refit` on NIST's nonlinear least-squares problems, from their given starts."""

import re

import numpy as np
from common import print_heading, print_row

from gpc import Model

_HEADER_LINES = 60
_DIGITS = 6  # that each constant must share with its certified value
_PARAMETER = re.compile(r"^\s*(b\d+)\s*=\s*(\S+)\s+(\S+)\s+(\S+)", re.MULTILINE)
_FORMULA = re.compile(r"^\s*(y|log\[y\])\s*=(.*?)\+\s+e\s*$", re.MULTILINE | re.DOTALL)


def nist(bench):
    paths = sorted((bench.folder / "nist").glob("*.dat"))
    print_heading("NIST", f"certified to {_DIGITS} digits", "fewest digits among those", "missed")
    for start in (0, 1):
        digits = {path.stem: correct_digits(path, start) for path in paths}
        passed = [each for each in digits.values() if each >= _DIGITS]
        missed = [name for name, each in digits.items() if not each >= _DIGITS]
        print_row(
            f"start {start + 1}", f"{len(passed)} of {len(paths)}", f"{min(passed):.1f}", ", ".join(missed)
        )


def correct_digits(path, start):
    """Of the worst constant."""
    text, rows = path.read_text(), np.loadtxt(path, skiprows=_HEADER_LINES)
    target, formula = _FORMULA.search(text).groups()
    formula = " ".join(formula.split()).translate(str.maketrans("[]", "()")).replace("arctan", "atan")
    parameters = {name: [float(each) for each in values] for name, *values in _PARAMETER.findall(text)}
    inputs = ["x"] if rows.shape[1] == 2 else ["x1", "x2"]
    model = Model.from_formula(formula.replace("pi", repr(np.pi)), [*inputs, *parameters])
    y = rows[:, 0] if target == "y" else np.log(rows[:, 0])
    starts = {name: values[start] for name, values in parameters.items()}
    fitted = model.refit(rows[:, 1:], y, unknowns=starts).settings["unknowns"]
    errors = [abs(fitted[name] / certified - 1) for name, (*_, certified) in parameters.items()]
    return -np.log10(max(*errors, 1e-16))
