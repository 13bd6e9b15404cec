"""Cells as exact numbers, written with a decimal point or a decimal comma."""

import math
import re

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.data.cells import Column, Sheet

_POINT, _COMMA = ".", ","

# A number in which the mark cannot be separating thousands: 1,25 or 0,125, but not 1,250.
_CLEARLY_DECIMAL = {
    mark: re.compile(
        rf"\s*[-+\u2212]?(?![1-9]\d{{0,2}}[{mark}]\d{{3}}\s*$)\d*[{mark}]\d+(?:[eE][-+]?\d+)?\s*"
    )
    for mark in (_POINT, _COMMA)
}


def is_number(cell: str) -> bool:
    return math.isfinite(_value(_as_python(cell)))


def number_in(cell: str) -> float:
    """With a decimal point. NaN if it is no number."""
    return math.nan if _COMMA in cell else _value(_as_python(cell))


def numbers(sheet: Sheet, columns: list[Column]) -> list[Floats]:
    """Every cell must be a finite number."""
    settled = _settled_mark(sheet)
    return [_column_numbers(sheet, column, settled) for column in columns]


def _settled_mark(sheet: Sheet) -> str | None:
    """The decimal mark of the file as a whole, for columns that do not show their own."""
    shown = [mark for mark in (_POINT, _COMMA) if any(_shows(column, mark) for column in sheet.columns)]
    if not shown:
        return _COMMA if sheet.delimiter == ";" else _POINT
    return shown[0] if len(shown) == 1 else None


def _shows(column: Column, mark: str) -> bool:
    return mark in "".join(column.cells) and any(map(_CLEARLY_DECIMAL[mark].fullmatch, column.cells))


def _column_numbers(sheet: Sheet, column: Column, settled: str | None) -> Floats:
    text = "".join(column.cells)
    cells = column.cells if _as_python(text) == text else list(map(_as_python, column.cells))
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        values = np.array([_value(cell) for cell in cells])
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        raise _bad_cell(sheet, column, row, _fault(column.cells[row].strip()))
    _check_marks(sheet, column, [mark for mark in (_POINT, _COMMA) if mark in text], settled)
    return values


def _check_marks(sheet: Sheet, column: Column, marks: list[str], settled: str | None) -> None:
    if len(marks) == 2:
        first, row = sorted(_first_row_with(column, mark) for mark in marks)
        fault = f"mixes points and commas with {column.cells[first].strip()!r} in row {sheet.lines[first]}"
    elif marks and marks[0] != settled and not _shows(column, marks[0]):
        row = _first_row_with(column, marks[0])
        fault = "could hold a decimal mark or a thousands separator"
    else:
        return
    advice = "save plain numbers with decimal points, and commas between the cells"
    raise _bad_cell(sheet, column, row, f"{column.cells[row].strip()!r} {fault}; {advice}")


def _first_row_with(column: Column, mark: str) -> int:
    return next(row for row, cell in enumerate(column.cells) if mark in cell)


def _as_python(text: str) -> str:
    # Python would read the label 2024_01 as 202401.
    return text.replace(_COMMA, _POINT).replace("\N{MINUS SIGN}", "-").replace("_", "?")


def _value(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _fault(cell: str) -> str:
    if not cell:
        return "the value is missing"
    if re.fullmatch(r"[-+]?\d{1,3}([.,'\s]\d{3})+([.,]\d+)?", cell):
        return f"{cell!r} has thousands separators; save the numbers without them"
    return f"{cell[:40]!r} is not a {'finite ' * math.isinf(_value(cell))}number"


def _bad_cell(sheet: Sheet, column: Column, row: int, fault: str) -> InputError:
    return InputError(f"{sheet.source}, row {sheet.lines[row]}, column {column.name!r}: {fault}")
