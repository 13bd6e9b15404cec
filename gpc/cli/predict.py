"""`gpc predict`."""

import csv
import sys
from typing import Annotated

import typer

from gpc.cli.arguments import Backend, DataFile, ModelFile
from gpc.cli.code_options import Libm, Ranges, Tolerance, Whole, load_with_options
from gpc.cli.output import note, write
from gpc.codegen.names import printable
from gpc.firmware.options import DTYPES


def predict(
    model_file: ModelFile,
    data_file: DataFile,
    dtype: Annotated[str, typer.Option(metavar="|".join(DTYPES), help="The number format.")] = "float64",
    backend: Backend = "auto",
    tolerance: Tolerance = None,
    libm: Libm = None,
    ranges: Ranges = None,
    whole: Whole = None,
) -> None:
    """Print a model's value for each row, as CSV.

    Columns are matched by name. Those that the formula does not use are ignored. With the options of
    export, the values are those of its C.
    """
    import numpy as np

    from gpc.data.table import read_rows

    model = load_with_options(model_file, None, tolerance, libm, ranges, whole)
    values = model.predict(read_rows(data_file, model.inputs, model.used_inputs), dtype, backend)
    csv.writer(sys.stdout, lineterminator="\n").writerow([printable(model.target or "prediction")])
    write("\n".join(map(repr, values.tolist())))
    if undefined := np.count_nonzero(~np.isfinite(values)):
        note(f"The formula has no finite value on {undefined:,} of {len(values):,} rows.")
