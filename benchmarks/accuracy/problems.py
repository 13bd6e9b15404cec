"""The rows of each benchmark problem."""

import csv
import re
from typing import NamedTuple

import numpy as np
import sympy
from engineering import HELD_OUT, LAWS

SECOND_TARGETS = ("Y2",)  # never an input
LAW_ROWS = 1000
ENGINEERING_ROWS = 300
BEYOND = 0.05  # of a range's width: how far the test rows of an engineering law reach outside it


class Problem(NamedTuple):
    name: str
    inputs: list[str]
    train: np.ndarray  # with the target last
    test: np.ndarray
    formula: str | None = None


def table(path, seed, train_rows=None):
    """A random 75/25 split."""
    names = [name.strip() for name in path.read_text().partition("\n")[0].split(",")]
    kept = [place for place, name in enumerate(names) if name not in SECOND_TARGETS]
    rows = np.random.default_rng(seed).permutation(np.loadtxt(path, delimiter=",", skiprows=1, usecols=kept))
    train, test = np.split(rows, [len(rows) * 3 // 4])
    return Problem(path.stem, [names[place] for place in kept[:-1]], train[:train_rows], test)


def tables(folder, seed, train_rows=None):
    return [table(path, seed, train_rows) for path in sorted((folder / "regression").glob("*.csv"))]


def strogatz(folder, seed):
    return [
        table(folder / "strogatz" / entry["file"], seed)._replace(formula=entry["formula"])
        for entry in _entries(folder / "strogatz" / "formulas.csv")
    ]


def feynman(folder, seed, noise=0.0):
    problems = []
    for entry in _entries(folder / "feynman.csv"):
        if entry["in_srbench_2021"] == "1":
            rng = np.random.default_rng([seed, len(problems)])
            problem = _law(entry["id"], entry["formula"], entry["variables"], LAW_ROWS, 0, rng)
            target = problem.train[:, -1]
            target += rng.normal(0, noise * np.sqrt(np.mean(target**2)), len(target))
            problems.append(problem)
    return problems


def engineering(seed, held_out):
    return [
        _law(name, *LAWS[name], ENGINEERING_ROWS, BEYOND, np.random.default_rng([seed, place]))
        for place, name in enumerate(LAWS)
        if (name in HELD_OUT) == held_out
    ]


def expression(formula, symbols):
    functions = {"ln": sympy.log, "arcsin": sympy.asin, "arccos": sympy.acos}
    return sympy.parse_expr(formula, functions | {symbol.name: symbol for symbol in symbols})


def _law(name, formula, variables, row_count, beyond, rng):
    ranges = re.findall(r"(\w+)([:~])([-+.\de]+)[:~]([-+.\de]+)", variables)
    symbols = [sympy.Symbol(each[0]) for each in ranges]
    function = sympy.lambdify(symbols, expression(formula, symbols))

    def rows(reach):
        columns = [_column(*each[1:], rng.uniform(-reach, 1 + reach, row_count)) for each in ranges]
        return np.column_stack([*columns, function(*columns)])

    return Problem(name, [symbol.name for symbol in symbols], rows(0), rows(beyond), formula)


def _column(spacing, low, high, shares):
    low, high = float(low), float(high)
    if spacing == "~":
        return low * (high / low) ** shares
    return np.maximum(low + (high - low) * shares, low / 2 if low >= 0 else -np.inf)  # the sign is kept


def _entries(path):
    return csv.DictReader(path.read_text().splitlines())
