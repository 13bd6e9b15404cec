"""The batches of a sheet as arrays with a column for each role."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.data.arrays import Label, TrainingData, check_present
from gpc.data.cells import Column, Sheet, counted
from gpc.data.classes import Spellings, classified
from gpc.data.numerals import is_missing, numbers
from gpc.data.reading import Reading


@dataclass(frozen=True)
class Roles:
    inputs: Sequence[str]
    used_inputs: Collection[str]  # the others are not read, and are zero
    targets: Sequence[str] = ()
    weights: str | None = None
    classes: Sequence[Label] | None = None  # of the first target; empty if the file is to show them

    @property
    def names(self) -> list[str]:
        return [*self.inputs, *self.targets, *([] if self.weights is None else [self.weights])]


class _Part(NamedTuple):
    lines: Sequence[int]
    values: dict[str, Floats]


def row_batches(sheet: Sheet, roles: Roles, reading: Reading) -> Iterator[Floats]:
    count = last_line = 0
    for part in _parts(sheet, _columns(sheet, roles), Spellings(), reading):
        count, last_line = count + len(part.lines), part.lines[-1]
        yield _joined([part], roles.names, len(part.lines))[0]
    # In a lone column, an empty row may be a missing value.
    gaps = last_line - sheet.lines[0] + 1 - count if len(sheet.columns) == 1 else 0
    _tell(sheet, [f"Left out {counted(gaps, 'empty row')} in {sheet.source}."] if gaps else [], reading)


def training_tables(sheet: Sheet, roles: Roles, reading: Reading) -> list[TrainingData]:
    columns, spellings = _columns(sheet, roles), Spellings()
    rows, lines = _joined(_parts(sheet, columns, spellings, reading), roles.names, sheet.row_count)
    width = len(roles.inputs)
    classes: tuple[Label, ...] = ()
    for column in (column for column in columns if column.holds_labels):
        labels = spellings.as_sheet(sheet, column)
        classes, rows[:, width] = classified(
            labels, rows[:, width], _are_complete(rows), roles.classes or (), reading
        )
    notes = [] if roles.classes else list(_doubtful_classes(classes))
    is_kept = _are_complete(rows) if reading.skip_missing else np.ones(len(rows), bool)
    if not is_kept.all():
        notes.append(_omission(is_kept, lines, sheet.source))
        rows = _moved_up(rows, is_kept)
    weights = None if roles.weights is None else rows[:, -1]
    if weights is not None and ((weights < 0).any() or not weights.any()):
        place = replace(sheet, lines=[_line(lines, np.flatnonzero(is_kept)[weights.argmin()])])
        raise place.bad_cell(roles.names[-1], 0, "weights must not be negative, nor all zero")
    _tell(sheet, notes, reading)
    X, inputs = rows[:, :width], tuple(roles.inputs)
    return [
        TrainingData(X, rows[:, place], weights, inputs, target, classes if place == width else ())
        for place, target in enumerate(roles.targets, width)
    ]


def _columns(sheet: Sheet, roles: Roles) -> list[Column]:
    wanted = dict.fromkeys([*roles.names[len(roles.inputs) :], *roles.used_inputs])
    check_present(wanted, sheet.names, sheet.source)
    labelled = None if roles.classes is None else roles.targets[0]
    return [
        replace(column, holds_labels=True) if column.name == labelled else column
        for column in sheet.columns
        if column.name in wanted
    ]


def _parts(sheet: Sheet, columns: list[Column], spellings: Spellings, reading: Reading) -> Iterator[_Part]:
    for batch in sheet.batches(columns):
        values = {
            column.name: spellings.codes(batch, column)
            if column.holds_labels
            else numbers(batch, column, reading)
            for column in batch.columns
        }
        yield _Part(batch.lines, values)


def _joined(
    parts: Iterable[_Part], names: Sequence[str], row_count: int | None
) -> tuple[Floats, list[Sequence[int]]]:
    """The rows, and the lines of each part. Only to count the rows are all parts held at once."""
    if row_count is None:
        parts = list(parts)
        row_count = sum(len(part.lines) for part in parts)
    rows, done, lines = np.zeros((row_count, len(names)), order="F"), 0, []
    places = {name: place for place, name in enumerate(names)}
    for part in parts:
        for name, column in part.values.items():
            rows[done : done + len(part.lines), places[name]] = column
        done += len(part.lines)
        lines.append(part.lines)
    return rows[:done], lines


def _are_complete(rows: Floats) -> NDArray[np.bool]:
    return ~np.isnan(rows.min(axis=1))  # which needs no second table


def _omission(is_kept: NDArray[np.bool], lines: list[Sequence[int]], source: str) -> str:
    if not is_kept.any():
        raise InputError(f"{source} has a missing value in every row")
    return (
        f"Left out {np.count_nonzero(~is_kept):,} of {len(is_kept):,} rows for missing values; "
        f"the first is row {_line(lines, is_kept.argmin())}."
    )


def _moved_up(rows: Floats, is_kept: NDArray[np.bool]) -> Floats:
    """The kept rows overwrite `rows`, since a copy would double the memory."""
    kept = rows.ravel("F")[: is_kept.sum() * rows.shape[1]].reshape((-1, rows.shape[1]), order="F")
    for place in range(rows.shape[1]):
        kept[:, place] = rows[:, place][is_kept]
    return kept


def _line(lines: list[Sequence[int]], row: np.intp) -> int:
    return next(islice(chain.from_iterable(lines), int(row), None))


def _doubtful_classes(classes: Sequence[Label]) -> Iterator[str]:
    for name in filter(is_missing, map(str, classes)):
        yield f"Took {name!r} for a class; if it means no label, empty those cells."


def _tell(sheet: Sheet, notes: list[str], reading: Reading) -> None:
    """Only once the file is accepted, so that a refusal stays one line."""
    for note in (*sheet.notes, *notes):
        reading.note(note)
