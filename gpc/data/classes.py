"""A column of labels as places among classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats
from gpc.data.arrays import Label, listed
from gpc.data.cells import Column, Sheet
from gpc.data.numerals import is_missing, is_number, number_in, numbers
from gpc.data.reading import Reading

_LARGEST_EXACT = 2**53  # beyond it, two labels could round to one float


class Spellings:
    """The distinct cells of a column, which are few, so that each is interpreted once."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._first_lines: list[int] = []

    def codes(self, sheet: Sheet, column: Column) -> Floats:
        """For each row, the place of its cell among all that were seen so far."""
        cells = cast("list[str]", column.cells)
        row = 0
        for cell in dict.fromkeys(cells):
            if cell not in self._codes:
                row = cells.index(cell, row)
                self._codes[cell] = len(self._codes)
                self._first_lines.append(sheet.lines[row])
        return np.fromiter(map(self._codes.__getitem__, cells), np.float64, len(cells))

    def as_sheet(self, sheet: Sheet, column: Column) -> Sheet:
        """A row for each code."""
        cells = [cell.strip() for cell in self._codes]
        return replace(sheet, columns=[replace(column, cells=cells)], lines=self._first_lines)


def classified(
    spellings: Sheet, codes: Floats, is_kept: NDArray[np.bool], classes: Sequence[Label], reading: Reading
) -> tuple[tuple[Label, ...], Floats]:
    """The classes, and each row's place among them or NaN. Unless given, they are those of the kept rows."""
    labels, indexes = _labels(spellings, classes, reading), codes.astype(np.intp)
    kept = {labels[code] for code in np.flatnonzero(np.bincount(indexes[is_kept]))}
    found = tuple(classes or sorted(label for label in kept if label is not None))
    places: dict[Label | None, int] = {label: place for place, label in enumerate(found)}
    for row, label in enumerate(labels):
        if classes and label is not None and label not in places:
            fault = f"{label!r:.40} is not one of the model's classes, {listed(list(map(str, classes)))}"
            raise spellings.bad_cell(spellings.names[0], row, fault)
    return found, np.array([places.get(label, np.nan) for label in labels], np.float64)[indexes]


def _labels(sheet: Sheet, classes: Sequence[Label], reading: Reading) -> list[Label | None]:
    """The label in each row of a lone column, spelled as in `classes` if it is there. None is missing."""
    (column,) = sheet.columns
    cells = list(map(str, column.cells))
    if not any(isinstance(each, str) for each in classes) and all(map(_suits_numbers, cells)):
        values = numbers(sheet, column, reading).tolist()
        _note_merged_fractions(cells, values, reading)
        kind = int if all(value.is_integer() for value in values if not np.isnan(value)) else float
        return [None if np.isnan(value) else kind(value) for value in values]
    known = {str(each).strip(): each for each in classes}
    known |= {str(each).upper(): each for each in classes if isinstance(each, bool)}  # as spreadsheets save
    known |= {str(each).lower(): each for each in classes if isinstance(each, bool)}
    for row, cell in enumerate(cells):
        if "\N{REPLACEMENT CHARACTER}" in cell:
            raise sheet.bad_cell(column.name, row, f"{cell[:40]!r} is garbled; save the file in UTF-8")
        if not (cell or reading.skip_missing):
            raise sheet.missing_cell(column.name, row)
    return [known.get(cell, _number_among(cell, classes)) if cell else None for cell in cells]


def _note_merged_fractions(cells: list[str], values: list[float], reading: Reading) -> None:
    """1 and 1.0 are surely one class, but 1.1 and 1.10 may be two sections or versions."""
    firsts: dict[float, str] = {}
    for cell, value in zip(cells, values, strict=True):
        if not value.is_integer() and (first := firsts.setdefault(value, cell)) != cell:
            reading.note(
                f"Took {first!r} and {cell!r} for one class; if they are two, put a letter before each."
            )


def _suits_numbers(cell: str) -> bool:
    return is_missing(cell) or (is_number(cell) and not abs(number_in(cell)) >= _LARGEST_EXACT)


def _number_among(cell: str, classes: Sequence[Label]) -> Label:
    """So that the word beside it is the one reported as unknown."""
    return number_in(cell) if number_in(cell) in classes else cell
