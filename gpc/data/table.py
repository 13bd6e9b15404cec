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


def read_training_data(path: FilePath, target: str | None = None) -> TrainingData:
    """The target is the last column unless it is named. Every other column is an input."""
    sheet = _read_table(path)
    _check_all_named(sheet)
    target = sheet.names[-1] if target is None else target
    if len(sheet.columns) < 2:
        raise InputError(
            f"{sheet.source} has only the column {sheet.names[0][:60]!r}; "
            "gpc needs inputs and a target, separated by commas, semicolons or tabs"
        )
    check_present([target, *sheet.names], sheet.names, sheet.source)
    columns = dict(zip(sheet.names, numbers(sheet, sheet.columns), strict=True))
    y = columns.pop(target)
    return TrainingData(np.column_stack(list(columns.values())), y, None, tuple(columns), target)


def read_rows(path: FilePath, inputs: Sequence[str], used_inputs: Collection[str]) -> Floats:
    """A column for each input. Those in use are found by name; the others are zero."""
    sheet = _read_table(path)
    check_present(used_inputs, sheet.names, sheet.source)
    used = [column for column in sheet.columns if column.name in used_inputs]
    rows = np.zeros((len(sheet.lines), len(inputs)), order="F")
    for column, values in zip(used, numbers(sheet, used), strict=True):
        rows[:, inputs.index(column.name)] = values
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
