"""Checking that a formula computes what a Python function does."""

import math
import warnings
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from string import ascii_lowercase
from typing import Any

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import constant_positions
from gpc.importing.assembly import model_of
from gpc.importing.branches import BranchingBuilder
from gpc.importing.definitions import Definitions, write_call
from gpc.model import Model

Function = Callable[..., Any]

_MAGNITUDES = (1.0, 0.0, 0.5, 2.0, 3.7, 25.0, 1e3, 1e12, 0.03, 1e-3, 1e-5, 1e-8, 1e-12, 1e-30, 1e-100)
_MOST_ROWS = 4000
_RELATIVE, _ABSOLUTE = 1e-9, 1e-14


def check_definition(name: str, own: Definitions, function: Function, kinds: Sequence[type]) -> None:
    """`kinds` holds the type of each operand. Where the function raises an error, any value will do."""
    check = _check if isinstance(function, Hashable) else _check.__wrapped__
    check(name, own.get(name), function, tuple(kind is bool for kind in kinds))


@lru_cache(maxsize=256)  # a population is imported one individual at a time
def _check(name: str, formula: str | None, function: Function, are_flags: tuple[bool, ...]) -> None:
    model = _model(name, {} if formula is None else {name: formula}, len(are_flags))
    rows = _rows([(False, True) if is_flag else _probes(model) for is_flag in are_flags])
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        results = [_result(function, row) for row in rows]
    if all(result is None for result in results):
        raise InputError(f"{name!r} cannot be checked: it gave no number for any operands that were tried")
    values = model.predict(np.array(rows, float), backend="interpreter").tolist()
    for row, result, value in zip(rows, results, values, strict=True):
        if result is not None and not _agree(result, value):
            raise InputError(
                f"{name}({', '.join(map(repr, row))}) is {result!r}, but the formula "
                f"{formula or str(model)!r} gives {value!r}; give the right one in operators"
            )


def _model(name: str, own: Definitions, arity: int) -> Model:
    builder = BranchingBuilder()
    result = write_call(builder, name, [builder.input(column) for column in range(arity)], own)
    return model_of(builder, result, list(ascii_lowercase[:arity]))


def _probes(model: Model) -> list[float]:
    """With the formula's constants and their neighbours, which show a threshold that is out of place."""
    constants = np.abs(model.program.code["constant"][constant_positions(model.program)])
    constants = constants[np.isfinite(constants) & (constants > 0)]
    near = np.concatenate([constants, np.nextafter(constants, 0), np.nextafter(constants, np.inf)])
    return list(dict.fromkeys(sign * size for size in (*_MAGNITUDES, *near.tolist()) for sign in (1, -1)))


def _rows(choices: Sequence[Sequence[float]]) -> list[tuple[float, ...]]:
    if math.prod(map(len, choices)) <= _MOST_ROWS:
        return list(product(*choices))
    picks = np.random.default_rng(0).integers(list(map(len, choices)), size=(_MOST_ROWS, len(choices)))
    return [tuple(values[at] for values, at in zip(choices, row, strict=True)) for row in picks]


def _result(function: Function, row: Sequence[float]) -> float | None:
    """Some functions take numbers, and others only arrays."""
    for operands in (row, [np.array([value]) for value in row]):
        with suppress(ArithmeticError, AttributeError, IndexError, TypeError, ValueError):
            return float(np.asarray(function(*operands)).item())
    return None


def _agree(one: float, other: float) -> bool:
    are_nan = math.isnan(one) and math.isnan(other)
    return are_nan or math.isclose(one, other, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
