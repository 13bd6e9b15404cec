"""What all parts of one search have in common."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from gpc.codegen.floats import FLOAT32, FLOAT64, FloatFormat
from gpc.codegen.ir import Floats, Programs
from gpc.data.arrays import TrainingData
from gpc.runtime.backend import Backend
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import Loss
from gpc.search.settings import Settings
from gpc.search.units import Units

_TOLERANCE_MARGIN = 0.97  # room for shortening the constants
_EXACT = 1e-12  # of the target's deviation
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15  # fewer are as likely to be a true rounded measurement
_PROBED_ROWS = 64


def _as_they_are(programs: Programs) -> Programs:
    return programs


@dataclass(frozen=True)
class Task:
    sample: TrainingData  # the rows that the search sees
    units: Units
    settings: Settings
    loss: Loss
    starts: Programs  # formulas to begin from
    to_user: Callable[[Programs], Programs] = _as_they_are  # if this task stands in for the user's

    def __getstate__(self) -> dict[str, object]:
        """For a worker, which makes its own back end."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def backend(self) -> Backend:
        return open_backend(for_population(self.settings.backend))

    @cached_property
    def data(self) -> Dataset:
        return Dataset(self.sample.X, self.sample.y, self.sample.weights, self.loss, FLOAT64)

    @cached_property
    def precision(self) -> float:
        """An error below this, in the target's units, comes from rounding."""
        y = self.sample.y
        return max(
            _EXACT * self.data.deviation, _relative_rounding(y[:_PROBED_ROWS]) * float(np.abs(y).mean())
        )

    @cached_property
    def exact_loss(self) -> float:
        if self.loss.typical:
            return float(
                self.loss.typical * min(self.precision / (self.data.deviation or 1), 1) ** self.loss.order
            )
        return (
            self.precision / float(np.abs(self.sample.y).mean()) if self.loss.is_relative else self.precision
        )

    def relative_error(self, loss: float) -> float:
        """The errors behind a loss, as a share of the target's deviation."""
        if self.loss.typical:
            return float((loss / self.loss.typical) ** (1 / self.loss.order))
        return loss / (1 if self.loss.is_relative else self.data.deviation)

    @property
    def first_form(self) -> FloatFormat:
        """A user's loss is written for the user's units, which may not fit float32."""
        return FLOAT64 if self.loss.typical and not self.loss.deviance else FLOAT32

    @property
    def goal(self) -> float:
        """The loss that ends the search."""
        tolerance = self.settings.tolerance
        return _TOLERANCE_MARGIN * tolerance if tolerance else self.exact_loss

    @property
    def has_extras(self) -> bool:
        """Guided children and the hunt for laws rest on trees, on fitting, and on cheap evaluations."""
        settings = self.settings
        return (
            settings.representation == "tree"
            and settings.fit_iterations > 0
            and for_population(settings.backend) == "vm"
        )


def _relative_rounding(y: Floats) -> float:
    """From the digits with which the target was written."""
    with np.errstate(over="ignore"):
        if (y.astype(np.float32) == y).all() and (y != y.round(3)).any():
            return 2 * FLOAT32.epsilon
    digits = max(len(f"{np.format_float_scientific(abs(value))}".partition("e")[0]) - 1 for value in y)
    return 10.0 ** (1 - digits) if _FEWEST_DIGITS <= digits <= _MOST_DIGITS else 8 * FLOAT64.epsilon
