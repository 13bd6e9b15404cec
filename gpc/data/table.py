"""A data file as what fitting and prediction need."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.data.arrays import Label, TrainingData, check_present, listed
from gpc.data.cells import Column, Sheet, counted
from gpc.data.formats import open_sheet
from gpc.data.numerals import fault_of, is_missing, is_number
from gpc.data.reading import UNAIDED, Reading
from gpc.data.rows import Roles, row_batches, training_tables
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
    targets = [] if target is None else [target]
    return read_data_by_target(path, targets, weights, reading, inputs, excluded, as_labels=as_labels)[0]


def read_data_by_target(
    path: FilePath,
    targets: Sequence[str],
    weights: str | None,
    reading: Reading,
    inputs: Sequence[str],
    excluded: Sequence[str],
    *,
    as_labels: bool = False,
) -> list[TrainingData]:
    """All keep the same rows. Only the first target can be read as labels."""
    _check_roles(targets, weights, inputs, excluded)
    with open_sheet(path, reading) as sheet:
        _check_has_columns(sheet)
        check_present(inputs, sheet.names, sheet.source)
        check_present(excluded, list(dict.fromkeys(sheet.names)), sheet.source)
        targets = targets or [_last_free(sheet, {weights, *inputs, *excluded})]
        check_present(targets, sheet.names, sheet.source)
        inputs = inputs or _other_inputs(sheet, {*targets, weights, *excluded})
        if not as_labels:
            first = sheet.columns[sheet.names.index(targets[0])]
            _check_has_numbers(sheet, first, "if it names classes, give --task classify")
        if not sheet.has_header:
            note = f"{sheet.source} has no header, so its columns are named {listed(sheet.names)}."
            sheet = _noting(sheet, note)
        return training_tables(
            sheet, Roles(inputs, inputs, targets, weights, () if as_labels else None), reading
        )


def read_data_for(
    path: FilePath,
    inputs: Sequence[str],
    used_inputs: Collection[str],
    target: str | None,
    weights: str | None,
    reading: Reading = UNAIDED,
    *,
    classes: Sequence[Label] = (),
    targets: Sequence[str] = (),
) -> TrainingData:
    """For a model that exists, perhaps one of several `targets`. Inputs that it does not use are zero."""
    with open_sheet(path, reading) as sheet:
        sheet = _named_for_model(sheet, inputs, targets, target, weights)
        target = _last_free(sheet, [weights]) if target is None else target
        _check_roles([target], weights)
        for name in filter(used_inputs.__contains__, (target, weights)):
            raise InputError(f"the column {name!r} is an input of the model")
        return training_tables(
            sheet, Roles(inputs, used_inputs, [target], weights, classes or None), reading
        )[0]


def read_row_batches(
    path: FilePath,
    inputs: Sequence[str],
    used_inputs: Collection[str],
    reading: Reading = UNAIDED,
    *,
    targets: Sequence[str] = (),
) -> Iterator[Floats]:
    """Every row, so that results line up with the file. A missing value that is to be skipped is NaN."""
    with open_sheet(path, reading) as sheet:
        yield from row_batches(_named_for_model(sheet, inputs, targets), Roles(inputs, used_inputs), reading)


def _check_has_columns(sheet: Sheet) -> None:
    if len(sheet.columns) < 2:
        raise InputError(
            f"{sheet.source} has only the column {sheet.names[0][:60]!r}; "
            "gpc needs inputs and a target, so if there are more, give --separator"
        )


def _check_roles(
    targets: Sequence[str], weights: str | None, inputs: Sequence[str] = (), excluded: Sequence[str] = ()
) -> None:
    if inputs and excluded:
        raise InputError("give --input or --exclude, not both")
    roles: dict[str, str] = {}
    named = [*((target, "the target") for target in targets), (weights, "the weights")]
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


def _check_has_numbers(sheet: Sheet, column: Column, advice: str) -> None:
    """In a large file, a column that starts with missing values may still hold numbers."""
    if isinstance(column.cells, list) and not any(map(is_number, column.cells)):
        for row, cell in enumerate(column.cells):
            if not is_missing(cell):
                raise sheet.bad_cell(column.name, row, f"{fault_of(cell.strip())}; {advice}")
        if sheet.read_batches is None:
            fault = f"it holds no values; leave the column out with --exclude {column.name!r}"
            raise sheet.bad_cell(column.name, 0, fault)


def _named_for_model(
    sheet: Sheet,
    inputs: Sequence[str],
    targets: Sequence[str],
    target: str | None = None,
    weights: str | None = None,
) -> Sheet:
    """Columns without a header stand in the model's order, unless it was fitted on such a file."""
    if sheet.has_header or set(inputs) <= set(sheet.names):
        return sheet
    rest = sheet.names[len(inputs) :]
    spare = [name for name in rest if name not in (target, weights)]
    due = [] if target in rest else targets if len(targets) > 1 else [target]
    if len(spare) == 1 and due:  # one of several targets may stand alone
        due = [target]
    if len(sheet.columns) < len(inputs) or len(spare) not in (0, len(due)):
        raise InputError(
            f"{sheet.source} has {counted(len(sheet.columns), 'column')} and no header; add one, "
            f"or give it just the columns {listed(inputs)} in that order, "
            f"and then perhaps the target{'s' * (len(targets) > 1)}"
        )
    renamed = dict(zip(spare, due, strict=False))
    names = [*inputs, *(renamed.get(name) or name for name in rest)]
    columns = [replace(column, name=name) for column, name in zip(sheet.columns, names, strict=True)]
    assumption = f"{sheet.source} has no header, so its columns are taken to be {listed(names)}."
    return _noting(replace(sheet, columns=columns), assumption)


def _noting(sheet: Sheet, note: str) -> Sheet:
    return replace(sheet, notes=(*sheet.notes, note))
