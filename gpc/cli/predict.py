"""`gpc predict`."""

import csv
import sys

import gpc
from gpc.cli.arguments import Backend, DataFile, Dtype, ModelFile
from gpc.cli.output import note, write
from gpc.codegen.names import printable


def predict(
    model_file: ModelFile, data_file: DataFile, dtype: Dtype = "float64", backend: Backend = "auto"
) -> None:
    """Print a model's value for each row, as CSV.

    Columns are matched by name. Those that the formula does not use are ignored.
    """
    import numpy as np

    from gpc.data.table import read_rows

    model = gpc.load(model_file)
    values = model.predict(read_rows(data_file, model.inputs, model.used_inputs), dtype, backend)
    csv.writer(sys.stdout, lineterminator="\n").writerow([printable(model.target or "prediction")])
    write("\n".join(map(repr, values.tolist())))
    if undefined := np.count_nonzero(~np.isfinite(values)):
        note(f"The formula has no finite value on {undefined:,} of {len(values):,} rows.")
