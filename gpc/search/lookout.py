"""Choosing the views that are worth strands of their own."""

from dataclasses import replace

import numpy as np

from gpc.codegen.floats import FLOAT32
from gpc.codegen.ir import Programs
from gpc.data.arrays import TrainingData
from gpc.laws.symmetry import Reduction, find_reduction
from gpc.search.evolution import Evolution
from gpc.search.hunt import MOST_INPUTS, Hunt, evened_weights
from gpc.search.sampling import rows_of
from gpc.search.strand import Strand
from gpc.search.task import Task
from gpc.search.views import SAME, TRANSFORMS, View

Shares = dict[Strand, float]  # of the effort, where evolution on the user's own task has one

_PLAIN, _TRANSFORMED = 2.0, 1.0  # the share of a view's hunt
_EVOLUTION_BESIDE_IT = 0.3
_TRANSFORMS_FROM = 0.3  # seconds of effort
_NOISELESS = 2e-3
_ROWS = 256
_MOST_INPUTS_TO_REDUCE = 100


class Lookout:
    def __init__(self, task: Task, generator: np.random.Generator) -> None:
        self.task, self.generator = task, generator
        self.in_use: Shares = {}
        self._reduction: Reduction | None = None
        self._known: dict[View, Shares] = {}

    @property
    def strands(self) -> list[Strand]:
        return [strand for shares in self._known.values() for strand in shares]

    def look(self, best: Programs, error: float, effort: float) -> None:
        """`error` is that of the best formula, as a share of the target's deviation."""
        sample = self.task.sample
        rows = rows_of(sample, self.generator.permutation(len(sample.y))[:_ROWS])
        if len(sample.inputs) <= _MOST_INPUTS_TO_REDUCE:
            evened = replace(rows, weights=evened_weights(rows.y, rows.weights))
            self._reduction = find_reduction(best, evened, error, self.task.backend) or self._reduction
        views = [View(None, SAME, is_centred=True)] + [View(self._reduction, SAME)] * bool(self._reduction)
        views += [View(self._reduction, transform) for transform in TRANSFORMS if effort > _TRANSFORMS_FROM]
        self._known |= {
            view: self._strands_for(view, rows, error) for view in views if view not in self._known
        }
        self.in_use = {strand: share for view in views for strand, share in self._known[view].items()}

    def _strands_for(self, view: View, rows: TrainingData, error: float) -> Shares:
        task = view.task(
            self.task, rows, evened_weights(rows.y, rows.weights), error * self.task.data.deviation
        )
        if task is None or len(task.units.columns) > MOST_INPUTS:
            return {}
        share = _PLAIN if view.transform == SAME else _TRANSFORMED
        hunt = Hunt(task, self.generator, is_noiseless=error < _NOISELESS)
        return {hunt: share, Evolution(task, FLOAT32, self.generator): share * _EVOLUTION_BESIDE_IT}
