"""Cells as exact numbers, written with a decimal point or a decimal comma."""

import math
import re

import numpy as np

from gpc.codegen.ir import Floats
from gpc.data.cells import Column, Sheet
from gpc.data.reading import Reading

_POINT, _COMMA = ".", ","
OTHER_MARK = {_POINT: _COMMA, _COMMA: _POINT}
_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "?"}  # Na is sodium
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d\d?:\d\d.*")
_SETTLE = "give --decimal . or --decimal ,"

# A number in which the mark cannot be separating thousands: 1,25 or 0,125, but not 1,250.
_CLEARLY_DECIMAL = {
    mark: re.compile(
        rf"\s*[-+\u2212]?(?![1-9]\d{{0,2}}[{mark}]\d{{3}}\s*$)\d*[{mark}]\d+(?:[eE][-+]?\d+)?\s*"
    )
    for mark in OTHER_MARK
}
_IN_THOUSANDS = {
    mark: re.compile(rf"\s*[-+\u2212]?[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+(?:[{mark}]\d+)?\s*")
    for mark, other in OTHER_MARK.items()
}


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    return not math.isnan(_value(_as_python(cell))) or _has_thousands(cell)


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def number_in(cell: str) -> float:
    """With a decimal point. NaN if it is no number."""
    return math.nan if _COMMA in cell else _value(_as_python(cell))


def numbers(sheet: Sheet, columns: list[Column], reading: Reading) -> list[Floats]:
    """Every cell must be a finite number. Missing ones are NaN, if they are to be skipped."""
    has_text = any(isinstance(column.cells, list) for column in columns)
    settled = reading.decimal or (settled_mark(sheet) if has_text else None)
    return [_column_numbers(sheet, column, settled, reading) for column in columns]


def settled_mark(sheet: Sheet) -> str | None:
    """The decimal mark of the file as a whole, for columns that do not show their own."""
    texts = [column.cells for column in sheet.columns if isinstance(column.cells, list)]
    shown = [mark for mark in OTHER_MARK if any(_shows(cells, mark) for cells in texts)]
    if not shown:
        return sheet.usual_mark
    return shown[0] if len(shown) == 1 else None


def _shows(cells: list[str], mark: str) -> bool:
    return mark in "".join(cells) and any(map(_CLEARLY_DECIMAL[mark].fullmatch, cells))


def _column_numbers(sheet: Sheet, column: Column, settled: str | None, reading: Reading) -> Floats:
    cells = column.cells
    if not isinstance(cells, list):
        _check_finite(sheet, column, cells, reading)
        return cells
    values = _values([_ungrouped(cell, reading.decimal) for cell in cells] if reading.decimal else cells)
    _check_finite(sheet, column, values, reading)
    if not reading.decimal:
        _check_marks(sheet, column.name, cells, settled)
    return values


def _ungrouped(cell: str, mark: str) -> str:
    """Once the decimal mark is known, the other one can only separate thousands."""
    if _IN_THOUSANDS[mark].fullmatch(cell):
        return re.sub(rf"[{OTHER_MARK[mark]}'\u2019\s]", "", cell)
    return cell.replace(OTHER_MARK[mark], "?")


def _values(cells: list[str]) -> Floats:
    text = "".join(cells)
    cells = cells if _as_python(text) == text else list(map(_as_python, cells))
    try:
        return np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return np.array([_value(cell) for cell in cells])


def _check_finite(sheet: Sheet, column: Column, values: Floats, reading: Reading) -> None:
    for row in np.flatnonzero(~np.isfinite(values)).tolist():
        cell = str(column.cells[row]).strip()
        if not is_missing(cell):
            raise sheet.bad_cell(column.name, row, fault_of(cell, reading.decimal))
        if not reading.skip_missing:
            raise sheet.missing_cell(column.name, row)


def _check_marks(sheet: Sheet, name: str, cells: list[str], settled: str | None) -> None:
    text = "".join(cells)
    marks = [mark for mark in OTHER_MARK if mark in text]
    if len(marks) == 2:
        first, row = sorted(_first_row_with(cells, mark) for mark in marks)
        fault = f"mixes points and commas with {cells[first].strip()!r} in row {sheet.lines[first]}"
    elif marks and marks[0] != settled and not _shows(cells, marks[0]):
        row = _first_row_with(cells, marks[0])
        fault = "could hold a decimal mark or a thousands separator"
    else:
        return
    raise sheet.bad_cell(name, row, f"{cells[row].strip()!r} {fault}; {_SETTLE}")


def _first_row_with(cells: list[str], mark: str) -> int:
    return next(row for row, cell in enumerate(cells) if mark in cell)


def _as_python(text: str) -> str:
    # Python would read the label 2024_01 as 202401.
    return text.replace(_COMMA, _POINT).replace("\N{MINUS SIGN}", "-").replace("_", "?")


def _value(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _has_thousands(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _IN_THOUSANDS.values())


def fault_of(cell: str, decimal: str | None = None) -> str:
    if math.isinf(_value(_as_python(cell))):
        return f"{cell[:40]!r} is not a finite number"
    if is_number(cell):
        doubt = (
            f"does not agree with --decimal {decimal}" if decimal else f"has thousands separators; {_SETTLE}"
        )
        return f"{cell!r} {doubt}"
    if _DATE_OR_TIME.fullmatch(cell):
        return f"{cell[:40]!r} is a date or a time, not a number"
    return f"{cell[:40]!r} is not a number"
