"""`gpc predict`."""

from __future__ import annotations

import csv
import sys
from typing import TYPE_CHECKING, Annotated

import typer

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
from gpc.cli.code_options import Libm, Pick, Ranges, Tolerance, Whole, load_with_options
from gpc.cli.output import note, write
from gpc.codegen.names import printable
from gpc.firmware.options import DTYPES

if TYPE_CHECKING:
    from gpc.codegen.ir import Floats
    from gpc.model import Model

_FORMULA_SIGNS = ("=", "+", "-", "@")


def predict(
    context: typer.Context,
    model_file: ModelFile,
    data_file: DataFile,
    dtype: Annotated[str, typer.Option(metavar="|".join(DTYPES), help="The number format.")] = "float64",
    backend: Backend = "auto",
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

    model = load_with_options(model_file, pick, tolerance, libm, ranges, whole)
    rows = read_rows(data_file, model.inputs, model.used_inputs, reading_from(context))
    is_complete = ~np.isnan(rows).any(axis=1)
    values = np.full(len(rows), np.nan)
    values[is_complete] = model.predict(rows if is_complete.all() else rows[is_complete], dtype, backend)
    _write_column(model.target or "prediction", values)
    total = f"of {len(rows):,} rows"
    if incomplete := np.count_nonzero(~is_complete):
        note(f"An input is missing on {incomplete:,} {total}, which read nan.")
    if undefined := np.count_nonzero(is_complete & ~np.isfinite(values)):
        note(f"The formula has no finite value on {undefined:,} {total}.")
    _note_extrapolation(model, rows, "valid" if ranges else "training")


def _write_column(name: str, values: Floats) -> None:
    heading = printable(name)
    # A spreadsheet would run the heading as a formula, even between quotes.
    heading = "'" + heading if heading.lstrip().startswith(_FORMULA_SIGNS) else heading
    # The Unix dialect always quotes, which keeps the heading one cell where semicolons separate.
    dialect = csv.unix_dialect if ";" in heading else csv.excel
    csv.writer(sys.stdout, dialect, lineterminator="\n").writerow([heading])
    write("\n".join(map(repr, values.tolist())))


def _note_extrapolation(model: Model, rows: Floats, kind: str) -> None:
    import numpy as np

    is_outside = np.zeros(len(rows), bool)
    causes = []
    for name, (low, high), column in zip(model.inputs, model.ranges or (), rows.T, strict=False):
        if name in model.used_inputs and (beyond := (column < low) | (column > high)).any():
            is_outside |= beyond
            causes.append(f"{name!r} is not within {low:g} to {high:g} on {beyond.sum():,}")
    if causes:
        note(f"Outside the {kind} ranges: {is_outside.sum():,} of {len(rows):,} rows ({'; '.join(causes)}).")
