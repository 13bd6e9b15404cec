"""PySR's equations: a table of complexity, loss and a formula in Julia's syntax."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from gpc.codegen import limits
from gpc.codegen.errors import InputError, check_choice
from gpc.codegen.names import PLAIN_NAME, check_names, printable
from gpc.files import FilePath
from gpc.importing.assembly import model_of, with_front
from gpc.importing.branches import BranchingBuilder
from gpc.importing.definitions import Definitions, Scope, syntax_tree, unknown_operator, with_users
from gpc.model import Model
from gpc.model_file import bounded_content

# The safe forms differ from the plain ones only in giving NaN where Julia would raise an error.
_SAFE = ("log", "log2", "log10", "log1p", "sqrt", "asin", "acos", "acosh", "atanh")
DEFINITIONS = {
    **{f"safe_{name}": f"{name}(a)" for name in _SAFE},
    **{f"{name}_abs": f"{name}(abs(a))" for name in ("log", "log2", "log10", "log1p", "sqrt")},
    "plus": "a + b",
    "mult": "a*b",
    "inv": "1/a",
    "pow": "a**b",
    "safe_pow": "a**b",
    "pow_abs": "abs(a)**b",
    "relu": "max(a, 0)",
    "cond": "b if a > 0 else 0",
    "greater": "a > b",
    "greater_equal": "a >= b",
    "less_equal": "a <= b",
    "logical_or": "a > 0 or b > 0",
    "logical_and": "a > 0 and b > 0",
}

_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEf][-+]?[0-9]+)?)|(?P<name>{PLAIN_NAME})(?P<call>\s*\()?"
)
_NUMBERS = {"Inf": "inf", "Inf32": "inf", "NaN": "nan", "NaN32": "nan"}
_GPC_ONLY = ("pdiv", "plog", "sdiv")  # a custom operator of such a name may have another guard
_NUMBERED_INPUT = re.compile("x(0|[1-9][0-9]{0,3})")
# The loss up to which each `model_selection` considers an equation, as a multiple of the lowest.
_SLACK = {"best": 1.5, "accuracy": 1.0, "score": math.inf}


class _Equation(NamedTuple):
    complexity: float
    loss: float
    text: str


def from_pysr(
    source: FilePath | Any, inputs: Sequence[str] | None = None, *, operators: Definitions | None = None
) -> Model:
    """The path of `hall_of_fame.csv`, a fitted regressor or its `equations_`. All of them become the front.

    `inputs` gives the order of the names. By default `x0`, `x1` and so on go by their numbers, and other
    names by first appearance. `operators` has a formula for each custom operator, such as {"inv2": "1/a**2"}.
    """
    equations = _equations(_rows(source))
    if inputs is None and hasattr(source, "feature_names_in_"):
        inputs = list(source.feature_names_in_)
    names = check_names(_default_inputs(equations) if inputs is None else inputs)
    members = [_model(equation, names, with_users(DEFINITIONS, operators)) for equation in equations]
    model = with_front(members[_chosen(equations, getattr(source, "model_selection", "best"))], members)
    # Not among the scores, which the evidence for exported code takes for gpc's own measurements.
    losses = {id(member): equation.loss for member, equation in zip(members, equations, strict=True)}
    return replace(model, settings={"pysr_losses": [losses[id(member)] for member in model.front]})


def _rows(source: Any) -> Iterable[Mapping[Any, Any]]:
    if isinstance(source, str | os.PathLike):
        return _read(source)
    table = getattr(source, "equations_", source)
    if isinstance(table, list):
        raise InputError("the regressor has several targets; import one, such as regressor.equations_[0]")
    if not hasattr(table, "columns"):
        raise InputError(f"expected PySR's equations file or a fitted regressor, not {type(source).__name__}")
    return list(table.to_dict("records"))


def _read(path: FilePath) -> list[dict[str, str]]:
    content = bounded_content("read", path)
    try:
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))
    except UnicodeDecodeError, csv.Error:
        raise InputError(f"{printable(str(path))} is not PySR's hall_of_fame.csv, or is damaged") from None


def _equations(rows: Iterable[Mapping[Any, Any]]) -> list[_Equation]:
    equations = [_equation(row, number) for number, row in enumerate(rows, 1)]
    if not equations:
        raise InputError("the table holds no equations")
    limits.MEMBERS.check(len(equations))
    return sorted(equations)


def _equation(row: Mapping[Any, Any], number: int) -> _Equation:
    cells = {str(column).lower(): cell for column, cell in row.items()}
    if not cells.keys() >= {"complexity", "loss", "equation"}:
        raise InputError("expected PySR's equations, with the columns Complexity, Loss and Equation")
    try:
        equation = _Equation(float(cells["complexity"]), float(cells["loss"]), cells["equation"].strip())
    except AttributeError, TypeError, ValueError:
        equation = None
    if equation is None or None in row or math.isnan(equation.complexity + equation.loss):
        raise InputError(f"row {number} of the equations is not a complexity, a loss and a formula")
    return equation


def _default_inputs(equations: Sequence[_Equation]) -> list[str]:
    tokens = (token for equation in equations for token in _TOKEN.finditer(equation.text))
    found = dict.fromkeys(token["name"] for token in tokens if token["name"] and not token["call"])
    names = [name for name in found if name not in _NUMBERS]
    if not all(map(_NUMBERED_INPUT.fullmatch, names)):
        return names
    return [f"x{column}" for column in range(max((int(name[1:]) for name in names), default=0) + 1)]


def _model(equation: _Equation, inputs: Sequence[str], definitions: Definitions) -> Model:
    builder = BranchingBuilder()
    values = {f"x{column}": builder.input(column) for column in range(len(inputs))}
    try:
        tree = syntax_tree(_in_python(equation.text, inputs, definitions))
        result = Scope(builder, values, definitions).write(tree)
    except (InputError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else "it is nested too deeply"
        raise InputError(f"in the equation of complexity {equation.complexity:g}: {cause}") from None
    return model_of(builder, result, inputs)


def _in_python(text: str, inputs: Sequence[str], definitions: Definitions) -> str:
    """Inputs go by their numbers, since Julia allows names that Python does not, such as `lambda`."""
    columns = {name: column for column, name in enumerate(inputs)}

    def respelled(token: re.Match[str]) -> str:
        if token["number"]:
            return token["number"].replace("f", "e")
        if token["call"]:
            if token["name"] in _GPC_ONLY and token["name"] not in definitions:
                raise unknown_operator(token["name"])
            return token[0]
        if token["name"] in columns:
            return f"x{columns[token['name']]}"
        if token["name"] not in _NUMBERS:
            raise InputError(f"{token['name']!r} is not one of the inputs")
        return _NUMBERS[token["name"]]

    if "#" in text:  # Python would drop the rest as a comment
        raise InputError("template expressions cannot be imported")
    return _TOKEN.sub(respelled, text).replace("^", "**")


def _chosen(equations: Sequence[_Equation], selection: str) -> int:
    """Among those with a loss near the lowest, the one that gains most on its simpler neighbour."""
    check_choice("model_selection", selection, _SLACK)
    gains = [0.0, *(_gain(simpler, equation) for simpler, equation in pairwise(equations))]
    lowest = min(equation.loss for equation in equations)
    limit = _SLACK[selection] * lowest if lowest > 0 else lowest
    near = [place for place, equation in enumerate(equations) if equation.loss <= limit]
    return max(near, key=gains.__getitem__)


def _gain(simpler: _Equation, equation: _Equation) -> float:
    if min(simpler.loss, equation.loss) <= 0:
        return math.inf
    fall = math.log(simpler.loss) - math.log(equation.loss)
    return fall / max(equation.complexity - simpler.complexity, 1)
