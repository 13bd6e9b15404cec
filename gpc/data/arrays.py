"""Users' arrays and data frames as the arrays that the back ends read.

A frame is anything with `columns`, so neither pandas nor polars is imported here.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.codegen.names import check_names, printable

_READY_TYPES = (np.dtype(np.float64), np.dtype(np.float32))
_NUMBER_KINDS = "biuf"
_CONVERTIBLE_KINDS = "OSTU"  # objects and text, whose cells may or may not be numbers
_NAMES_LISTED = 12
_FIRST_ROWS = 64

Label = str | int | float | bool


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Finite float64 numbers, with at least one row and one input."""

    X: Floats
    y: Floats
    weights: Floats | None
    inputs: tuple[str, ...]
    target: str | None
    classes: tuple[Label, ...] = ()  # for classification, sorted; `y` then holds places among them

    @cached_property
    def whole_inputs(self) -> tuple[str, ...]:
        """The first rows settle most columns."""
        pairs = zip(self.inputs, self.X.T, strict=True)
        return tuple(
            name for name, x in pairs if all((part == np.rint(part)).all() for part in (x[:_FIRST_ROWS], x))
        )


def training_data(X: Any, y: Any, sample_weight: Any = None) -> TrainingData:
    names = _column_names(X)
    rows = _matrix(X) if names is None else _gather(X, check_names(names), range(len(names)))
    row_count, input_count = rows.shape
    if row_count == 0 or input_count == 0:
        raise InputError(f"X has no {'rows' if row_count == 0 else 'columns'}")
    check_finite_rows(rows, names)
    return TrainingData(
        X=rows.astype(np.float64, copy=False),
        y=_vector(y, "y", row_count),
        weights=None if sample_weight is None else _weights(sample_weight, row_count),
        inputs=tuple(names or (f"x{column}" for column in range(input_count))),
        target=target_name(y),
    )


def target_name(y: Any) -> str | None:
    return next(iter(_column_names(y) or ()), None)


def data_by_target(X: Any, y: Any, sample_weight: Any = None) -> list[TrainingData]:
    """One for each column of y. Several that have no names become y0, y1 and so on."""
    cells = _array(y, "y")
    if cells.ndim != 2 or cells.shape[1] < 2:
        return [training_data(X, y, sample_weight)]
    names = _column_names(y) or [f"y{column}" for column in range(cells.shape[1])]
    check_present(names, names, "y")
    first = training_data(X, cells[:, 0], sample_weight)
    pairs = zip(names, cells.T, strict=True)
    return [
        replace(first, y=_vector(each, f"y, column {name!r}", len(first.y)), target=name)
        for name, each in pairs
    ]


def check_finite_rows(rows: NDArray[Any], names: Sequence[str] | None) -> None:
    for column in np.flatnonzero(~np.isfinite(rows).all(axis=0)):
        _check_finite(rows[:, column], _column_label(names[int(column)] if names else int(column)))


def rows_for(X: Any, inputs: Sequence[str], used_columns: Iterable[int]) -> NDArray[Any]:
    """Float32 or float64 rows with a column for each input. NaN and infinities pass through."""
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype in _READY_TYPES and X.flags.aligned:
        rows = X
    elif hasattr(X, "columns") and _column_names(X) is not None:
        return _gather(X, inputs, used_columns)
    else:
        rows = _matrix(X)
    if rows.shape[1] != len(inputs):
        raise InputError(f"X has shape {np.shape(X)}; the model needs a column for each of {listed(inputs)}")
    return rows


def measurements(
    X: Any, y: Any, sample_weight: Any, inputs: Sequence[str], used: Iterable[int]
) -> TrainingData:
    """For a model that exists. What it does not read may be absent or missing."""
    rows = rows_for(X, inputs, used := list(used))
    is_wanted = np.isin(range(len(inputs)), used) | np.isfinite(rows).all(axis=0)
    return training_data(np.where(is_wanted, rows, 0), y, sample_weight)


def check_present(wanted: Iterable[str], names: Sequence[str], owner: str) -> None:
    """Each wanted name must be the name of exactly one column."""
    wanted = list(wanted)
    if missing := [name for name in wanted if name not in names]:
        raise InputError(f"{owner} has no column {listed(missing)}; its columns are {listed(names)}")
    if repeated := [name for name in wanted if names.count(name) > 1]:
        raise InputError(f"{owner} has more than one column named {repeated[0]!r}")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(repr, names[:_NAMES_LISTED]))
    return shown if len(names) <= _NAMES_LISTED else f"{shown} and {len(names) - _NAMES_LISTED} more"


def _column_names(table: Any) -> list[str] | None:
    """The names of a frame's columns, or of a series. Numbered columns have none."""
    if not hasattr(table, "columns"):
        name = getattr(table, "name", None)
        return [str(name)] if isinstance(name, str) and name else None
    names = [str(name) for name in table.columns if isinstance(name, str)]
    if 0 < len(names) < len(table.columns):
        raise InputError("the column names mix text with other types; make them all strings")
    return names or None


def _gather(table: Any, inputs: Sequence[str], columns: Iterable[int]) -> Floats:
    """The inputs at `columns`, found by name. The others are zero."""
    if not hasattr(table, "columns"):
        return _matrix(table)
    wanted = {inputs[column]: column for column in columns}
    check_present(wanted, list(table.columns), "X")
    rows = np.zeros((len(table), len(inputs)), order="F")
    for name, column in wanted.items():
        rows[:, column] = _numbers(_array(table[name], "X"), _column_label(name))
    return rows


def _matrix(X: Any) -> NDArray[Any]:
    cells = _array(X, "X")
    if cells.ndim not in (1, 2):
        raise InputError(f"X must be a table of rows and columns, not of shape {cells.shape}")
    cells = cells[:, np.newaxis] if cells.ndim == 1 else cells
    if cells.dtype.kind in _NUMBER_KINDS:
        return np.require(cells, cells.dtype if cells.dtype in _READY_TYPES else np.float64, "A")
    rows = np.empty(cells.shape, order="F")
    for column in range(cells.shape[1]):
        rows[:, column] = _numbers(cells[:, column], _column_label(column))
    return rows


def _vector(values: Any, label: str, row_count: int) -> Floats:
    cells = _array(values, label)
    if cells.ndim == 0 or cells.shape[1:] not in ((), (1,)):
        raise InputError(f"{label} must hold one number for each row, not have shape {cells.shape}")
    if len(cells) != row_count:
        raise InputError(f"X has {row_count} rows but {label} has {len(cells)}")
    numbers = _numbers(cells.ravel(), label)
    _check_finite(numbers, label)
    return numbers


def _weights(sample_weight: Any, row_count: int) -> Floats:
    weights = _vector(sample_weight, "sample_weight", row_count)
    if (weights < 0).any():
        row = int(np.argmax(weights < 0))
        raise _bad_cell("sample_weight", row, f"{weights[row]} is negative")
    if not weights.any():
        raise InputError("sample_weight is zero on every row")
    return weights


def _array(values: Any, label: str) -> NDArray[Any]:
    if hasattr(values, "toarray"):
        raise InputError(f"{label} is sparse; convert it with .toarray()")
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, values.data)
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(f"the rows of {label} differ in length") from error


def _numbers(cells: NDArray[Any], label: str) -> Floats:
    if cells.dtype.kind not in _NUMBER_KINDS + _CONVERTIBLE_KINDS:
        raise InputError(f"{label} holds {cells.dtype} values, not real numbers")
    try:
        return np.require(cells, np.float64, "A")
    except TypeError, ValueError, OverflowError:
        return np.array([_number(cell, label, row) for row, cell in enumerate(cells.tolist())])


def _number(cell: Any, label: str, row: int) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError) as error:
        raise _bad_cell(label, row, f"{printable(repr(cell)):.40} is not a number") from error


def _check_finite(numbers: NDArray[Any], label: str) -> None:
    finite = np.isfinite(numbers)
    if not finite.all():
        row = int(np.argmin(finite))
        fault = "the value is missing (NaN)" if np.isnan(numbers[row]) else f"{numbers[row]} is not finite"
        raise _bad_cell(label, row, fault)


def _column_label(column: str | int) -> str:
    return f"X, column {column!r}"


def _bad_cell(label: str, row: int, fault: str) -> InputError:
    return InputError(f"{label}, row {row} (counting from 0): {fault}")
