"""Choosing the views that are worth strands of their own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpc.codegen.floats import FLOAT32
from gpc.codegen.ir import Programs
from gpc.data.arrays import TrainingData
from gpc.laws.symmetry import Reduction, find_reduction
from gpc.search.evolution import Evolution
from gpc.search.hunt import MOST_INPUTS, Hunt, evened_weights
from gpc.search.sampling import rows_of
from gpc.search.state import State, new_seed
from gpc.search.strand import Strand
from gpc.search.task import Task
from gpc.search.views import SAME, TRANSFORMS, View

Shares = dict[Strand, float]  # of the effort, where evolution on the user's own task has one

_PLAIN, _TRANSFORMED = 2.0, 1.0  # the share of a view's hunt
_EVOLUTION_BESIDE_IT = 0.3
_TRANSFORMS_FROM = 0.3  # seconds of effort
_NOISELESS = 2e-3
_ROWS = 256
_MOST_IDLE = 4  # views that are kept in case their turn comes again
_MOST_INPUTS_TO_REDUCE = 100


class _Site(NamedTuple):
    seed: int  # of its rows
    error: float
    shares: Shares


class Lookout:
    def __init__(self, task: Task, generator: np.random.Generator) -> None:
        self.task, self.generator = task, generator
        self._reduction: Reduction | None = None
        self._known: dict[View, _Site] = {}
        self._views: list[View] = []  # in use
        self.dropped_effort = 0.0

    @property
    def strands(self) -> list[Strand]:
        return [strand for site in self._known.values() for strand in site.shares]

    @property
    def in_use(self) -> Shares:
        return {strand: share for view in self._views for strand, share in self._known[view].shares.items()}

    def look(self, best: Programs, error: float, effort: float) -> None:
        """`error` is that of the best formula, as a share of the target's deviation."""
        rows = self._rows(seed := new_seed(self.generator))
        if len(rows.inputs) <= _MOST_INPUTS_TO_REDUCE:
            evened = replace(rows, weights=evened_weights(rows.y, rows.weights))
            self._reduction = find_reduction(best, evened, error, self.task.backend) or self._reduction
        views = [View(None, SAME, is_centred=True)] + [View(self._reduction, SAME)] * bool(self._reduction)
        views += [View(self._reduction, transform) for transform in TRANSFORMS if effort > _TRANSFORMS_FROM]
        self._known |= {view: self._site(view, seed, error) for view in views if view not in self._known}
        self._views = views
        idle = sorted(
            (view for view, site in self._known.items() if site.shares and view not in views),
            key=self._least_loss,
        )
        for view in idle[_MOST_IDLE:]:
            self.dropped_effort += sum(strand.effort for strand in self._known.pop(view).shares)

    def _least_loss(self, view: View) -> float:
        return min(strand.best_loss for strand in self._known[view].shares)

    def state(self) -> State:
        sites = [
            {"view": view.state(), "seed": seed, "error": error, "strands": [each.state() for each in shares]}
            for view, (seed, error, shares) in self._known.items()
        ]
        return {
            "sites": sites,
            "dropped_effort": self.dropped_effort,
            "in_use": [list(self._known).index(view) for view in self._views],
        }

    def restore(self, state: State) -> None:
        for saved in state["sites"]:
            view = View.restored(saved["view"], len(self.task.sample.inputs))
            self._known[view] = site = self._site(view, int(saved["seed"]), float(saved["error"]))
            for strand, own in zip(site.shares, saved["strands"], strict=True):
                strand.restore(own)
        self.dropped_effort = float(state["dropped_effort"])
        self._views = [list(self._known)[place] for place in state["in_use"]]
        self._reduction = self._views[-1].reduction if self._views else None

    def _rows(self, seed: int) -> TrainingData:
        return rows_of(
            self.task.sample, np.random.default_rng(seed).permutation(len(self.task.sample.y))[:_ROWS]
        )

    def _site(self, view: View, seed: int, error: float) -> _Site:
        rows = self._rows(seed)
        task = view.task(
            self.task, rows, evened_weights(rows.y, rows.weights), error * self.task.data.deviation
        )
        if task is None or len(task.units.columns) > MOST_INPUTS:
            return _Site(seed, error, {})
        share = _PLAIN if view.transform == SAME else _TRANSFORMED
        hunt, evolution = Hunt(task, seed, error < _NOISELESS), Evolution(task, FLOAT32, self.generator)
        return _Site(seed, error, {hunt: share, evolution: share * _EVOLUTION_BESIDE_IT})
