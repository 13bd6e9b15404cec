"""`gpc predict`."""

from __future__ import annotations

from typing import Annotated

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
from gpc.cli.output import note
from gpc.codegen.errors import InputError
from gpc.firmware.options import DTYPES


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
    from gpc.cli.predictions import write_predictions
    from gpc.data.table import read_row_batches

    model = with_flags(chosen(loaded := gpc.load(model_file), only, pick), tolerance, libm, ranges, whole)
    if probabilities and not isinstance(model, gpc.Classifier):
        raise InputError("--probabilities is for a classifier, and this model predicts numbers")
    batches = read_row_batches(
        data_file, model.inputs, model.used_inputs, reading_from(context), targets=targets_of(loaded)
    )
    tally = write_predictions(model, batches, dtype, backend, probabilities)
    for remark in tally.remarks("valid" if ranges else "training"):
        note(remark)
