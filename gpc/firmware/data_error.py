"""How far a model's code is from measurements."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats
from gpc.codegen.parser import parse
from gpc.data.arrays import TrainingData
from gpc.firmware.code import Code
from gpc.firmware.deviation import Deviation
from gpc.runtime.dataset import Dataset
from gpc.runtime.interpreter import Interpreter
from gpc.runtime.losses import loss_for
from gpc.search.sampling import rows_of


class DataError(NamedTuple):
    worst: float
    loss: float  # the model's, in the target's units
    rows: int
    is_bound: bool = False  # or else it was measured
    rows_outside: int = 0  # of the valid ranges


def error_on(data: TrainingData, results: Callable[[Floats], Floats], code: Code) -> DataError:
    """Rows outside the valid ranges count, unless the user has narrowed those."""
    is_outside = code.domain.are_outside(data.X) if code.domain else np.zeros(len(data.y), bool)
    if code.model.settings.get("leaves_out_rows") and not is_outside.all():
        data, is_outside = rows_of(data, np.flatnonzero(~is_outside)), is_outside[~is_outside]
    values = results(data.X)
    loss = loss_for(code.options.loss, data.y, code.model.settings.get("huber_delta"))
    if not np.isfinite(values).all():
        return DataError(np.inf, np.inf, len(values))
    dataset = Dataset(values[:, None], data.y, data.weights, loss, FLOAT64)
    total = dataset.in_target_units(Interpreter().losses(parse("value", ["value"]), dataset))[0]
    return DataError(
        float(np.abs(values - data.y).max()), float(total), len(values), rows_outside=int(is_outside.sum())
    )


def scores_of_code(code: Code, error: DataError) -> dict[str, float]:
    return {"delivered_max_error": error.worst, "delivered_loss": error.loss, "code_checksum": code.checksum}


def bound_on_training_rows(code: Code, deviation: Deviation, is_faithful: bool) -> DataError | None:
    """A model file holds no rows, only the errors of its formula and of the code that was delivered."""
    scores = code.model.scores
    if not {"loss", "max_error", "rows"} <= scores.keys() or code.model.settings.get("leaves_out_rows"):
        return None
    rows = int(scores["rows"])
    if is_faithful and code.was_delivered:
        return DataError(scores["delivered_max_error"], scores["delivered_loss"], rows)
    return DataError(
        scores["max_error"] + deviation.absolute, scores["loss"] + deviation.worst, rows, is_bound=True
    )
