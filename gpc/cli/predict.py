"""`gpc predict`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

import gpc
from gpc.cli.arguments import (
    Backend,
    DataFile,
    DecimalMark,
    HeaderRow,
    ModelFile,
    Separator,
    SheetName,
    SkipMissing,
    reading_from,
)
from gpc.cli.code_options import Libm, Ranges, Tolerance, Whole, with_flags
from gpc.cli.loading import AnyModel, Only, Pick, load_chosen
from gpc.cli.output import note, write
from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.firmware.options import DTYPES

if TYPE_CHECKING:
    from gpc.codegen.ir import Flags, Floats

_FORMULA_SIGNS = ("=", "+", "-", "@")


def predict(
    context: typer.Context,
    model_file: ModelFile,
    data_file: DataFile,
    dtype: Annotated[str, typer.Option(metavar="|".join(DTYPES), help="The number format.")] = "float64",
    backend: Backend = "auto",
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="For a classifier, add the probability of each class.")
    ] = False,
    only: Only = None,
    pick: Pick = None,
    tolerance: Tolerance = None,
    libm: Libm = None,
    ranges: Ranges = None,
    whole: Whole = None,
    separator: Separator = None,
    decimal: DecimalMark = None,
    header: HeaderRow = None,
    sheet: SheetName = None,
    skip_missing: SkipMissing = False,
) -> None:
    """Print a model's value or class for each row, as CSV.

    Columns are matched by name. Those that the formula does not use are ignored. With the options of
    export, the values are those of its C.
    """
    import numpy as np

    from gpc.data.table import read_rows
    from gpc.joint import members_of

    model = with_flags(load_chosen(model_file, only, pick), tolerance, libm, ranges, whole)
    if probabilities and not isinstance(model, gpc.Classifier):
        raise InputError("--probabilities is for a classifier, and this model predicts numbers")
    rows = read_rows(data_file, model.inputs, model.used_inputs, reading_from(context))
    is_complete = ~np.isnan(rows).any(axis=1)
    members = members_of(model)
    values, complete = (
        np.full((len(rows), len(members)), np.nan),
        rows if is_complete.all() else rows[is_complete],
    )
    evaluate = model.decision_function if isinstance(model, gpc.Classifier) else model.predict
    values[is_complete] = evaluate(complete, dtype, backend).reshape(len(complete), len(members))
    if isinstance(model, gpc.Classifier):
        _write_classes(model, values, is_complete, probabilities)
    else:
        _write_columns([member.target or "prediction" for member in members], _as_text(values))
    total = f"of {len(rows):,} rows"
    if incomplete := np.count_nonzero(~is_complete):
        outcome = "have no class" if isinstance(model, gpc.Classifier) else "read nan"
        note(f"An input is missing on {incomplete:,} {total}, which {outcome}.")
    if undefined := np.count_nonzero(is_complete & ~np.isfinite(values).all(axis=1)):
        note(f"The formula has no finite value on {undefined:,} {total}.")
    _note_extrapolation(model, rows, "valid" if ranges else "training")


def _write_classes(
    model: gpc.Classifier, scores: Floats, is_complete: Flags, with_probabilities: bool
) -> None:
    import numpy as np

    from gpc import decisions

    # An empty cell is quoted, or a reader would take it for a blank line and pass over the row.
    cells = [*(_cell(label) if isinstance(label, str) else str(label) for label in model.classes), '""']
    places = np.where(is_complete, decisions.winners(scores), len(model.classes)).tolist()
    names, columns = [model.target or "class"], list[Iterable[str]]([map(cells.__getitem__, places)])
    if with_probabilities:
        names += [f"p({label})" for label in model.classes]
        columns += _as_text(decisions.probabilities(scores))
    _write_columns(names, columns)


def _as_text(values: Floats) -> list[Iterable[str]]:
    return [map(repr, column) for column in values.T.tolist()]


def _write_columns(names: list[str], columns: list[Iterable[str]]) -> None:
    write(",".join(map(_cell, names)))
    write("\n".join(map(",".join, zip(*columns, strict=True))))


def _cell(text: str) -> str:
    """A spreadsheet would run it as a formula, even between quotes. Semicolons may separate there too."""
    text = printable(text)
    text = "'" * text.lstrip().startswith(_FORMULA_SIGNS) + text
    return '"' + text.replace('"', '""') + '"' if not text or set(text) & set(',;"') else text


def _note_extrapolation(model: AnyModel, rows: Floats, kind: str) -> None:
    import numpy as np

    is_outside = np.zeros(len(rows), bool)
    causes = []
    for name, (low, high), column in zip(model.inputs, model.ranges or (), rows.T, strict=False):
        if name in model.used_inputs and (beyond := (column < low) | (column > high)).any():
            is_outside |= beyond
            causes.append(f"{name!r} is not within {low:g} to {high:g} on {beyond.sum():,}")
    if causes:
        note(f"Outside the {kind} ranges: {is_outside.sum():,} of {len(rows):,} rows ({'; '.join(causes)}).")
