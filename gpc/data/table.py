"""A data file as what fitting and prediction need."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.data.arrays import Label, TrainingData, check_present, listed
from gpc.data.cells import Column, Sheet, counted
from gpc.data.classes import Spellings, classified
from gpc.data.formats import read_sheet
from gpc.data.numerals import fault_of, is_missing, is_number, numbers
from gpc.data.reading import UNAIDED, Reading
from gpc.files import FilePath

_NO_NAME = re.compile(r"|Unnamed: \d+")  # the second is an index that pandas has saved twice


def read_training_data(
    path: FilePath,
    target: str | None = None,
    weights: str | None = None,
    reading: Reading = UNAIDED,
    *,
    inputs: Sequence[str] = (),
    excluded: Sequence[str] = (),
    as_labels: bool = False,
) -> TrainingData:
    """Unless they are named, the target is the last column with no other role, and the rest are inputs."""
    sheet = read_sheet(path, reading)
    if len(sheet.columns) < 2:
        raise InputError(
            f"{sheet.source} has only the column {sheet.names[0][:60]!r}; "
            "gpc needs inputs and a target, so if there are more, give --separator"
        )
    if not sheet.has_header:
        sheet = _noting(
            sheet, f"{sheet.source} has no header, so its columns are named {listed(sheet.names)}."
        )
    _check_roles(target, weights, inputs, excluded)
    check_present(inputs, sheet.names, sheet.source)
    check_present(excluded, list(dict.fromkeys(sheet.names)), sheet.source)
    target = _last_free(sheet, [weights, *inputs, *excluded]) if target is None else target
    check_present([target], sheet.names, sheet.source)
    inputs = inputs or _other_inputs(sheet, [target, weights, *excluded])
    if not as_labels:
        _check_has_numbers(sheet, _column(sheet, target), "if it names classes, give --task classify")
    return _training_data(sheet, inputs, inputs, target, weights, reading, () if as_labels else None)


def read_data_by_target(
    path: FilePath,
    targets: Sequence[str],
    weights: str | None,
    reading: Reading,
    inputs: Sequence[str],
    excluded: Sequence[str],
) -> list[TrainingData]:
    """The other targets are read as inputs of the first, so that all keep the same rows."""
    first, others = next(iter(targets), None), list(targets[1:])
    for name in others:
        _check_roles(name, weights, inputs, excluded)
    if len(set(targets)) < len(targets):
        raise InputError("a target is named twice")
    whole = read_training_data(
        path,
        first,
        weights,
        reading,
        inputs=[*inputs, *others] if inputs else (),
        excluded=excluded,
    )
    check_present(others, whole.inputs, str(path))
    is_input = ~np.isin(whole.inputs, others)
    if not is_input.any():
        raise InputError(f"{path} has no column left to be an input")
    shared = (
        replace(whole, X=whole.X[:, is_input], inputs=tuple(compress(whole.inputs, is_input)))
        if others
        else whole
    )
    return [
        shared,
        *(replace(shared, y=whole.X[:, whole.inputs.index(name)], target=name) for name in others),
    ]


def read_data_for(
    path: FilePath,
    inputs: Sequence[str],
    used_inputs: Collection[str],
    target: str | None,
    weights: str | None,
    reading: Reading = UNAIDED,
    *,
    classes: Sequence[Label] = (),
) -> TrainingData:
    """For a model that exists. The inputs that it does not use are zero."""
    sheet = _named_for_model(read_sheet(path, reading), inputs, target, weights)
    target = _last_free(sheet, [weights]) if target is None else target
    _check_roles(target, weights)
    for name in filter(used_inputs.__contains__, (target, weights)):
        raise InputError(f"the column {name!r} is an input of the model")
    return _training_data(sheet, inputs, used_inputs, target, weights, reading, classes or None)


def read_rows(
    path: FilePath, inputs: Sequence[str], used_inputs: Collection[str], reading: Reading = UNAIDED
) -> Floats:
    """Every row, so that results line up with the file. A missing value that is to be skipped is NaN."""
    sheet = _named_for_model(read_sheet(path, reading), inputs)
    rows = _rows(sheet, inputs, used_inputs, reading)
    _tell(sheet, reading)
    return rows


def _check_roles(
    target: str | None, weights: str | None, inputs: Sequence[str] = (), excluded: Sequence[str] = ()
) -> None:
    if inputs and excluded:
        raise InputError("give --input or --exclude, not both")
    roles: dict[str, str] = {}
    named = [(target, "the target"), (weights, "the weights")]
    for name, role in [*named, *((n, "an input") for n in inputs), *((n, "excluded") for n in excluded)]:
        if name in roles:
            clash = f"{role} twice" if roles[name] == role else f"both {roles[name]} and {role}"
            raise InputError(f"the column {name!r} cannot be {clash}")
        if name is not None:
            roles[name] = role


def _last_free(sheet: Sheet, taken: Collection[str | None]) -> str:
    free = [column for column in sheet.columns if column.name not in taken]
    if not free:
        raise InputError(f"{sheet.source} has no column left to be the target")
    _check_named(sheet, free[-1])
    return free[-1].name


def _other_inputs(sheet: Sheet, taken: Collection[str | None]) -> list[str]:
    free = [column for column in sheet.columns if column.name not in taken]
    if not free:
        raise InputError(f"{sheet.source} has no column left to be an input")
    for column in free:
        _check_named(sheet, column)
        _check_has_numbers(sheet, column, f"leave the column out with --exclude {column.name!r}")
    return [column.name for column in free]


def _check_named(sheet: Sheet, column: Column) -> None:
    if _NO_NAME.fullmatch(column.name):
        raise InputError(
            f"{sheet.source}: column {column.position} has no name; "
            f"name it, or give --exclude {column.name!r} if it only numbers the rows"
        )


def _column(sheet: Sheet, name: str) -> Column:
    return sheet.columns[sheet.names.index(name)]


def _check_has_numbers(sheet: Sheet, column: Column, advice: str) -> None:
    if isinstance(column.cells, list) and not any(map(is_number, column.cells)):
        example = column.cells[0].strip()[:40]
        raise sheet.bad_cell(column.name, 0, f"{fault_of(example)}, nor is any cell below it; {advice}")


def _named_for_model(
    sheet: Sheet, inputs: Sequence[str], target: str | None = None, weights: str | None = None
) -> Sheet:
    """Columns without a header stand in the model's order, unless it was fitted on such a file."""
    if sheet.has_header or set(inputs) <= set(sheet.names):
        return sheet
    rest = sheet.names[len(inputs) :]
    spare = [name for name in rest if name not in (target, weights)]
    if len(sheet.columns) < len(inputs) or len(spare) > (target not in rest):
        raise InputError(
            f"{sheet.source} has {counted(len(sheet.columns), 'column')} and no header; add one, "
            f"or give it just the columns {listed(inputs)} in that order, and then perhaps the target"
        )
    names = [*inputs, *(target if target and name in spare else name for name in rest)]
    columns = [replace(column, name=name) for column, name in zip(sheet.columns, names, strict=True)]
    assumption = f"{sheet.source} has no header, so its columns are taken to be {listed(names)}."
    return _noting(replace(sheet, columns=columns), assumption)


def _training_data(
    sheet: Sheet,
    inputs: Sequence[str],
    used_inputs: Collection[str],
    target: str,
    weights: str | None,
    reading: Reading,
    classes: Sequence[Label] | None,
) -> TrainingData:
    """`classes` is None for a target of numbers, and empty if the file is to show them."""
    others = [target] if weights is None else [target, weights]
    check_present(others, sheet.names, sheet.source)
    rows = _rows(sheet, [*inputs, *others], [*others[classes is not None :], *used_inputs], reading)
    y, found = rows[:, len(inputs)], ()
    if classes is not None:
        spellings, column = Spellings(), _column(sheet, target)
        y[:] = spellings.codes(sheet, column)
        is_kept = ~np.isnan(rows).any(axis=1)
        found, y[:] = classified(spellings.as_sheet(sheet, column), y, is_kept, classes, reading)
        for name in (each for each in found if not classes and is_missing(str(each))):
            sheet = _noting(sheet, f"Took {name!r} for a class; if it means no label, empty those cells.")
    if reading.skip_missing and (is_incomplete := np.isnan(rows).any(axis=1)).any():
        sheet, rows = _without_rows(sheet, is_incomplete), rows[~is_incomplete]
    X, rest = np.hsplit(rows, [len(inputs)])
    shares = rest[:, -1]
    if weights is not None and ((shares < 0).any() or not shares.any()):
        raise sheet.bad_cell(weights, int(shares.argmin()), "weights must not be negative, nor all zero")
    _tell(sheet, reading)
    return TrainingData(X, rest[:, 0], None if weights is None else shares, tuple(inputs), target, found)


def _without_rows(sheet: Sheet, is_incomplete: NDArray[np.bool]) -> Sheet:
    """What remains serves for messages, and has no cells."""
    if is_incomplete.all():
        raise InputError(f"{sheet.source} has a missing value in every row")
    lines = np.asarray(sheet.lines)
    return _noting(
        replace(sheet, columns=[], lines=lines[~is_incomplete].tolist()),
        f"Left out {is_incomplete.sum():,} of {len(lines):,} rows for missing values; "
        f"the first is row {lines[is_incomplete][0]}.",
    )


def _rows(sheet: Sheet, names: Sequence[str], wanted: Collection[str], reading: Reading) -> Floats:
    """A column for each name. The wanted ones are found in the sheet; the others are zero."""
    check_present(wanted, sheet.names, sheet.source)
    places = {name: place for place, name in enumerate(names)}
    used = [column for column in sheet.columns if column.name in wanted]
    rows = np.zeros((len(sheet.lines), len(names)), order="F")
    for column, values in zip(used, numbers(sheet, used, reading), strict=True):
        rows[:, places[column.name]] = values
    return rows


def _noting(sheet: Sheet, note: str) -> Sheet:
    return replace(sheet, notes=(*sheet.notes, note))


def _tell(sheet: Sheet, reading: Reading) -> None:
    """Only once the file is accepted, so that a refusal stays one line."""
    for note in sheet.notes:
        reading.note(note)
