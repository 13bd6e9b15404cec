"""The strands of one search, and how they share its effort."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.ir import Programs, concatenate
from gpc.data.arrays import TrainingData
from gpc.laws.hunt import Hunt, evened_weights
from gpc.laws.symmetry import Reduction, find_reduction
from gpc.laws.views import SAME, TRANSFORMS, View
from gpc.search.budget import Budget
from gpc.search.evolution import Evolution
from gpc.search.linear_drafts import linear_drafts
from gpc.search.sampling import rows_of
from gpc.search.strand import Order, Strand
from gpc.search.task import Task

_OPENING_SECONDS = 0.05  # in which the hunt gets as much as evolution
_LAWLIKE = 0.06  # an error below this share of the target's deviation
_HUNT_SOLVED = 3.0
_NOISELESS = 2e-3
_LEVEL = 1.05
# Shares of the effort, where evolution has one.
_HUNT_AHEAD, _HUNT_BEHIND, _HUNT_HOPELESS = 1.5, 0.7, 0.08
_REDUCED, _TRANSFORMED, _VIEW_EVOLUTION = 2.0, 1.0, 0.3
_TRANSFORMS_FROM = 0.3
_FIRST_LOOK, _LOOK_RATIO = 0.15, 1.5  # when to look for a reduction, in seconds of effort
_VIEW_ROWS = 256


class Team:
    def __init__(self, task: Task, generator: np.random.Generator) -> None:
        self.task, self.generator = task, generator
        self.evolution = Evolution(task, FLOAT32, generator)
        self.hunt = Hunt(task, generator) if Hunt.suits(task) else None
        self._reduction: Reduction | None = None
        self._views: dict[View, dict[Strand, float]] = {}  # with each strand's share
        self._helpers: dict[Strand, float] = {}  # the strands of the views that are in use
        self._stuck: set[Strand] = set()
        self._retired: list[Strand] = []
        self._next_look = _FIRST_LOOK

    @property
    def strands(self) -> list[Strand]:
        reduced = (strand for pair in self._views.values() for strand in pair)
        return [*self._retired, self.evolution, *filter(None, [self.hunt]), *reduced]

    def drafts(self) -> Programs:
        found = [strand.drafts() for strand in self.strands if not strand.archive.is_empty]
        return concatenate([*found, self._linear_drafts()] if self.evolution.breeder.guide else found)

    def _linear_drafts(self) -> Programs:
        sample, units = self.task.sample, self.task.units
        return units.on_user_inputs(
            linear_drafts(replace(units.for_search(sample), y=sample.y), self.task.settings.max_size)
        )

    def orders(self, budget: Budget) -> Iterator[Order]:
        """The strand that is furthest behind its share goes next."""
        turns: dict[Strand, float] = {}
        while True:
            shares = self._shares()
            now = min((turns[strand] for strand in shares if strand in turns), default=0.0)
            turns = {strand: turns.get(strand, now) for strand in shares}
            strand = min(turns, key=turns.__getitem__)
            if not (size := budget.issue(strand.seconds_each, strand.effort)):
                return
            strand.effort += size * strand.seconds_each
            turns[strand] += size * strand.seconds_each / shares[strand]
            yield strand, size

    def share_news(self, strand: Strand, formula: Programs) -> None:
        if self.hunt and strand is not self.hunt and self._is_lawlike:
            self.hunt.adopt(formula, self.generator)
        if strand is not self.evolution:
            self.evolution.adopt(formula, self.generator)

    def go_past(self, strand: Strand) -> None:
        """It has met its own goal, but not the task's."""
        if strand is self.evolution and self.evolution.lacks_digits:
            self._retired.append(strand)
            self.evolution = Evolution(self.task, FLOAT64, self.generator)
        self._stuck.add(strand)

    def look_for_views(self, best: Programs) -> None:
        """Now and then, once there is a formula so good that a law may lie behind it."""
        effort = sum(strand.effort for strand in self.strands)
        if self.hunt is None or effort < self._next_look or not self._is_lawlike:
            return
        self._next_look = _LOOK_RATIO * effort
        sample = self.task.sample
        rows, error = (
            rows_of(sample, self.generator.permutation(len(sample.y))[:_VIEW_ROWS]),
            self._relative_error,
        )
        self._reduction = (
            find_reduction(
                best, replace(rows, weights=evened_weights(rows.y, rows.weights)), error, self.task.backend
            )
            or self._reduction
        )
        transforms = TRANSFORMS if effort > _TRANSFORMS_FROM else ()
        self._helpers = {}
        for view in (View(self._reduction, each) for each in (*[SAME] * bool(self._reduction), *transforms)):
            if view not in self._views:
                self._views[view] = self._strands_for(view, rows, error * self.task.data.deviation)
            self._helpers |= self._views[view]

    def _strands_for(self, view: View, rows: TrainingData, error: float) -> dict[Strand, float]:
        if (task := view.task(self.task, rows, evened_weights(rows.y, rows.weights), error)) is None:
            return {}
        share = _REDUCED if view.transform == SAME else _TRANSFORMED
        return {
            Hunt(task, self.generator, self._relative_error < _NOISELESS): share,
            Evolution(task, FLOAT32, self.generator): share * _VIEW_EVOLUTION,
        }

    def _shares(self) -> dict[Strand, float]:
        hunt: dict[Strand, float] = {self.hunt: self._hunt_share(self.hunt)} if self.hunt else {}
        if self.hunt and self.hunt.best_loss <= self.task.exact_loss:  # what is left is to tidy up
            return {self.evolution: 1.0, self.hunt: _HUNT_SOLVED}
        helpers = {strand: share for strand, share in self._helpers.items() if strand not in self._stuck}
        return {self.evolution: 1.0, **hunt, **helpers}

    def _hunt_share(self, hunt: Hunt) -> float:
        if hunt.effort < _OPENING_SECONDS:
            return 1.0
        if self._is_lawlike:
            return _HUNT_AHEAD if hunt.best_loss <= _LEVEL * self.evolution.best_loss else _HUNT_BEHIND
        return _HUNT_BEHIND if hunt.best_loss < self.evolution.best_loss else _HUNT_HOPELESS

    @property
    def _is_lawlike(self) -> bool:
        return self._relative_error < _LAWLIKE

    @property
    def _relative_error(self) -> float:
        least = min((strand.best_loss for strand in self.strands), default=math.inf)
        return least / (1 if self.task.loss.is_relative else self.task.data.deviation)
