"""A data file as what fitting and prediction need."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.data.arrays import TrainingData, check_present
from gpc.data.cells import Sheet, read_sheet
from gpc.data.numerals import is_number, numbers
from gpc.files import FilePath

_NO_NAME = re.compile(r"|Unnamed: \d+")  # the second is an index that pandas has saved twice


def read_training_data(path: FilePath, target: str | None = None, weights: str | None = None) -> TrainingData:
    """The target is the last column but for the weights, unless it is named. All others are inputs."""
    sheet = _read_table(path)
    _check_all_named(sheet)
    if len(sheet.columns) < 2:
        raise InputError(
            f"{sheet.source} has only the column {sheet.names[0][:60]!r}; "
            "gpc needs inputs and a target, separated by commas, semicolons or tabs"
        )
    target = _target(sheet, target, weights)
    inputs = [name for name in sheet.names if name not in (target, weights)]
    if not inputs:
        raise InputError(f"{sheet.source} has no column left to be an input")
    return _training_data(sheet, inputs, inputs, target, weights)


def read_data_for(
    path: FilePath,
    inputs: Sequence[str],
    used_inputs: Collection[str],
    target: str | None,
    weights: str | None,
) -> TrainingData:
    """For a model that exists. The inputs that it does not use are zero."""
    sheet = _read_table(path)
    target = _target(sheet, target, weights)
    for name in filter(used_inputs.__contains__, (target, weights)):
        raise InputError(f"the column {name!r} is an input of the model")
    return _training_data(sheet, inputs, used_inputs, target, weights)


def read_rows(path: FilePath, inputs: Sequence[str], used_inputs: Collection[str]) -> Floats:
    return _rows(_read_table(path), inputs, used_inputs)


def _target(sheet: Sheet, target: str | None, weights: str | None) -> str:
    if target is not None and target == weights:
        raise InputError(f"the column {target!r} cannot be both the target and the weights")
    return next((name for name in reversed(sheet.names) if name != weights), "") if target is None else target


def _training_data(
    sheet: Sheet, inputs: Sequence[str], used_inputs: Collection[str], target: str, weights: str | None
) -> TrainingData:
    others = [target] if weights is None else [target, weights]
    X, rest = np.hsplit(_rows(sheet, [*inputs, *others], [*others, *used_inputs]), [len(inputs)])
    shares = None if weights is None else rest[:, -1]
    if shares is not None and ((shares < 0).any() or not shares.any()):
        line = sheet.lines[int(shares.argmin())]
        raise InputError(
            f"{sheet.source}, row {line}, column {weights!r}: weights must not be negative, nor all zero"
        )
    return TrainingData(X, rest[:, 0], shares, tuple(inputs), target)


def _rows(sheet: Sheet, names: Sequence[str], wanted: Collection[str]) -> Floats:
    """A column for each name. The wanted ones are found in the sheet; the others are zero."""
    check_present(wanted, sheet.names, sheet.source)
    places = {name: place for place, name in enumerate(names)}
    used = [column for column in sheet.columns if column.name in wanted]
    rows = np.zeros((len(sheet.lines), len(names)), order="F")
    for column, values in zip(used, numbers(sheet, used), strict=True):
        rows[:, places[column.name]] = values
    return rows


def _read_table(path: FilePath) -> Sheet:
    sheet = read_sheet(path)
    if all(is_number(name) for name in sheet.names if name):
        raise InputError(f"{sheet.source} starts with numbers; add a first row that names the columns")
    if not sheet.lines:
        raise InputError(f"{sheet.source} has a header but no rows")
    return sheet


def _check_all_named(sheet: Sheet) -> None:
    for column in sheet.columns:
        if _NO_NAME.fullmatch(column.name):
            raise InputError(
                f"{sheet.source}: column {column.position} has no name; "
                "name it, or remove it if it only numbers the rows"
            )
