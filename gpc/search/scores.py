"""A model's errors on its training rows, from the same predictions that users get."""

import numpy as np

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Programs
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset, mean_and_deviation, power_of_two_near, weighted_sum

_ROUNDING_EPSILONS = 64


class Scorer:
    def __init__(self, data: Dataset, weights: Floats | None, backend: Backend) -> None:
        self.data, self.backend, self.target = data, backend, data.extra("target")
        self.shares: Floats | float = 1 / data.row_count
        if weights is not None:
            self.shares = (shares := weights / weights.max()) / shares.sum()
        self.deviation = mean_and_deviation(self.target, self.shares)[1]
        # Losses below this are rounding errors.
        self.resolution = _ROUNDING_EPSILONS * FLOAT64.epsilon * data.unit

    def scores(self, program: Programs) -> dict[str, float]:
        with np.errstate(all="ignore"):
            errors = self.backend.values(program, self.data)[0, : self.data.row_count]
            np.abs(np.subtract(errors, self.target, out=errors), out=errors)
            largest, mean = float(errors.max()), weighted_sum(errors, self.shares)
            errors /= (unit := power_of_two_near(largest))
            rmse = float(np.sqrt(weighted_sum(np.square(errors, out=errors), self.shares)) * unit)
            return {
                "loss": float(self.data.in_target_units(self.backend.losses(program, self.data))[0]),
                "rmse": rmse,
                "mae": mean,
                "max_error": largest,
                "r2": float(1 - np.square(rmse / self.deviation)) if self.deviation else float(rmse == 0),
                "rows": self.data.row_count,
            }
