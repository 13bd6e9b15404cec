"""`gpc predict`."""

from __future__ import annotations

import csv
import sys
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
from gpc.cli.loading import Only, Pick, chosen, targets_of
from gpc.cli.output import note, write
from gpc.codegen.names import printable
from gpc.firmware.options import DTYPES

if TYPE_CHECKING:
    from gpc import JointModel, Model
    from gpc.codegen.ir import Floats

_FORMULA_SIGNS = ("=", "+", "-", "@")


def predict(
    context: typer.Context,
    model_file: ModelFile,
    data_file: DataFile,
    dtype: Annotated[str, typer.Option(metavar="|".join(DTYPES), help="The number format.")] = "float64",
    backend: Backend = "auto",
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
    """Print a model's value for each row, as CSV.

    Columns are matched by name. Those that the formula does not use are ignored. With the options of
    export, the values are those of its C.
    """
    import numpy as np

    from gpc.data.table import read_rows
    from gpc.joint import members_of

    loaded = gpc.load(model_file)
    model = with_flags(chosen(loaded, only, pick), tolerance, libm, ranges, whole)
    rows = read_rows(
        data_file, model.inputs, model.used_inputs, reading_from(context), targets=targets_of(loaded)
    )
    is_complete = ~np.isnan(rows).any(axis=1)
    members = members_of(model)
    values, complete = (
        np.full((len(rows), len(members)), np.nan),
        rows if is_complete.all() else rows[is_complete],
    )
    values[is_complete] = model.predict(complete, dtype, backend).reshape(len(complete), len(members))
    _write_columns([member.target or "prediction" for member in members], values)
    total = f"of {len(rows):,} rows"
    if incomplete := np.count_nonzero(~is_complete):
        note(f"An input is missing on {incomplete:,} {total}, which read nan.")
    if undefined := np.count_nonzero(is_complete & ~np.isfinite(values).all(axis=1)):
        note(f"The formula has no finite value on {undefined:,} {total}.")
    _note_extrapolation(model, rows, "valid" if ranges else "training")


def _write_columns(names: list[str], values: Floats) -> None:
    # A spreadsheet would run a heading as a formula, even between quotes.
    headings = ["'" * name.lstrip().startswith(_FORMULA_SIGNS) + name for name in map(printable, names)]
    # The Unix dialect always quotes, which keeps a heading one cell where semicolons separate.
    dialect = csv.unix_dialect if ";" in "".join(headings) else csv.excel
    csv.writer(sys.stdout, dialect, lineterminator="\n").writerow(headings)
    write("\n".join(map(",".join, zip(*(map(repr, column) for column in values.T.tolist()), strict=True))))


def _note_extrapolation(model: Model | JointModel, rows: Floats, kind: str) -> None:
    import numpy as np

    is_outside = np.zeros(len(rows), bool)
    causes = []
    for name, (low, high), column in zip(model.inputs, model.ranges or (), rows.T, strict=False):
        if name in model.used_inputs and (beyond := (column < low) | (column > high)).any():
            is_outside |= beyond
            causes.append(f"{name!r} is not within {low:g} to {high:g} on {beyond.sum():,}")
    if causes:
        note(f"Outside the {kind} ranges: {is_outside.sum():,} of {len(rows):,} rows ({'; '.join(causes)}).")
