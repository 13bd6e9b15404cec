"""A model beside measurements: predicted against measured, and the residuals."""

from functools import cached_property

import numpy as np

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Indexes
from gpc.data.arrays import TrainingData
from gpc.model import Model
from gpc.report.chart import Axis, Chart, Mark
from gpc.runtime.dataset import Dataset
from gpc.runtime.interpreter import Interpreter
from gpc.runtime.losses import LOSSES
from gpc.search.scores import Scorer

MOST_DRAWN_ROWS = 1200
WORST_ROWS = 20  # always drawn, so that a sample hides no outlier


class Comparison:
    def __init__(self, model: Model, data: TrainingData) -> None:
        self.model, self.data = model, data
        self.target = data.target or model.target or "target"
        self.predicted = model.predict(data.X)
        with np.errstate(over="ignore"):
            self.residuals = data.y - self.predicted

    @property
    def fault_count(self) -> int:
        """The rows on which the formula is not finite."""
        return int(np.count_nonzero(~np.isfinite(self.predicted)))

    def scores(self) -> dict[str, float]:
        """Over all rows that have a finite prediction, if there are any."""
        if not (is_finite := np.isfinite(self.predicted)).any():
            return {}
        # The predictions stand in as the only input, so that the model is not run again.
        X, y = self.predicted[is_finite, np.newaxis], self.data.y[is_finite]
        dataset = Dataset(X, y, None, LOSSES["mse"], FLOAT64)
        return Scorer(dataset, None, Interpreter()).scores(Model.from_formula("predicted").program)

    def drawn_rows(self, count: int = MOST_DRAWN_ROWS) -> Indexes:
        """All of them, or the worst and a sample that is the same for every model."""
        if len(self.residuals) <= count:
            return np.arange(len(self.residuals))
        sample = np.random.default_rng(0).choice(len(self.residuals), count - WORST_ROWS, replace=False)
        return np.union1d(sample, self._worst_rows)

    def fit_chart(self) -> Chart:
        rows = self.drawn_rows()
        measured, predicted = self.data.y[rows], self.predicted[rows]
        across, up = (
            Axis.around(f"{kind} {self.target}", [measured, predicted]) for kind in ("measured", "predicted")
        )
        ends = np.array([across.low, across.high])
        marks = [Mark("rows", measured, predicted), Mark("guide", ends, ends)]
        return Chart("Predicted against measured", across, up, marks)

    def residual_chart(self) -> Chart:
        rows = self.drawn_rows()
        predicted, residuals = self.predicted[rows], self.residuals[rows]
        across = Axis.around(f"predicted {self.target}", predicted)
        up = Axis.around("measured \N{MINUS SIGN} predicted", [residuals, -residuals])
        zero = Mark("guide", np.array([across.low, across.high]), np.zeros(2))
        return Chart("Residuals", across, up, [Mark("rows", predicted, residuals), zero])

    @cached_property
    def _worst_rows(self) -> Indexes:
        errors = np.where(np.isfinite(self.residuals), np.abs(self.residuals), 0)
        return np.argpartition(errors, -WORST_ROWS)[-WORST_ROWS:]
