"""One search, from the rows that it may see to drafts in the user's units."""

import math
import time
from collections.abc import Callable
from contextlib import closing

import numpy as np

from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.ir import Programs, allocate
from gpc.data.arrays import TrainingData
from gpc.representations.catalogue import open_representation
from gpc.representations.primitives import Primitives
from gpc.representations.randomness import new_streams
from gpc.runtime.backend import Backend
from gpc.runtime.choice import for_population
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import LOSSES
from gpc.runtime.workers import thread_count
from gpc.search.archive import Archive, Candidates, Entries
from gpc.search.breeding import Breeder
from gpc.search.budget import Budget, Clock, estimated_seconds
from gpc.search.history import GENERATION, History, summary
from gpc.search.loop import evolve
from gpc.search.progress import REPORT_SECONDS, Progress, rough_formula
from gpc.search.scaling import bare_formulas, scaled, scaled_in_every_way
from gpc.search.settings import Settings
from gpc.search.units import Units

_EXACT_EPSILONS = 8  # a loss within this many roundings of the target leaves nothing to find
_TOLERANCE_MARGIN = 0.97  # room for shortening the constants


class Search:
    def __init__(self, sample: TrainingData, units: Units, settings: Settings, backend: Backend) -> None:
        self.inputs, self.units, self.settings = sample.inputs, units, settings
        loss, rows = LOSSES[settings.loss], units.for_search(sample)
        self.loss_scale = 1.0 if loss.is_relative else units.target_scale
        tolerance = _TOLERANCE_MARGIN * (settings.tolerance or 0) / self.loss_scale
        self.data = Dataset(rows.X, rows.y, rows.weights, loss, FLOAT32)
        if 0 < tolerance < _EXACT_EPSILONS * FLOAT32.epsilon * self.data.unit:
            self.data = Dataset(rows.X, rows.y, rows.weights, loss, FLOAT64)
        self.goal = (
            min(max(tolerance / self.data.unit, _EXACT_EPSILONS * self.data.form.epsilon), 1e9) ** loss.power
        )
        primitives = Primitives.of(
            settings.operator_names(), len(units.columns), int(settings.max_size), settings.fit_iterations > 0
        )
        self.representation = open_representation(
            settings.representation, primitives, settings.operator_names(), settings.resolved_parameters()
        )
        self.breeder = Breeder(self.representation, self.data, backend, settings.fit_iterations, self.goal)

    def budget(self, row_count: int, clock: Clock) -> Budget:
        seconds_each = estimated_seconds(
            for_population(self.settings.backend),
            self.data.row_count,
            self.representation.relative_cost,
            self.settings.fit_iterations,
        )
        return Budget(self.settings, seconds_each, row_count, clock)

    def run(
        self,
        budget: Budget,
        generator: np.random.Generator,
        on_progress: Callable[[Progress], None] | None,
        must_restart: Callable[[Programs], bool],
    ) -> tuple[Archive, History] | None:
        """None if the best formula calls for a restart. That is asked after 1, 2, 4, 8... generations."""
        budget.forget_success()
        history = [np.empty(0, GENERATION)]
        archive = Archive(self.settings.max_size, self.representation.create(new_streams(generator, 1)))
        threads, reported = thread_count(self.settings.n_jobs), -math.inf
        with closing(
            evolve(self.breeder, archive, budget.generation_sizes(), generator, threads)
        ) as generations:
            for generation, (archive, representation, count) in enumerate(generations):
                self.representation = representation
                budget.spent += count
                if len(successes := archive.entries["size"][archive.entries["loss"] <= self.goal]):
                    budget.note_success(int(successes.min()))
                if not archive.is_empty:
                    history.append(self._summary(archive, generation, budget.spent))
                if on_progress and not archive.is_empty and time.monotonic() > reported + REPORT_SECONDS:
                    on_progress(self._progress(archive, budget))
                    reported = time.monotonic()
                if budget.fraction == 1:
                    break
                if (
                    generation & (generation + 1) == 0
                    and not archive.is_empty
                    and must_restart(self._best(archive))
                ):
                    return None
        return archive, np.concatenate(history)

    def drafts(self, archive: Archive) -> Programs:
        if archive.is_empty:
            return allocate(0, 0, 0)
        return scaled_in_every_way(*self._in_user_units(archive.best_of_each_size()))

    def _summary(self, archive: Archive, generation: int, evaluations: int) -> History:
        members = archive.members
        losses = self.data.in_target_units(members["loss"]) * self.loss_scale
        return summary(generation, evaluations, losses, members["size"].copy())

    def _progress(self, archive: Archive, budget: Budget) -> Progress:
        loss = float(self.data.in_target_units(archive.entries["loss"].min())) * self.loss_scale
        return Progress(budget.fraction, budget.spent, loss, rough_formula(self._best(archive), self.inputs))

    def _best(self, archive: Archive) -> Programs:
        best = [np.argmin(archive.entries["loss"])]
        return scaled(*self._in_user_units(Candidates(archive.genomes[best], archive.entries[best])))

    def _in_user_units(self, candidates: Candidates) -> tuple[Programs, Entries]:
        entries = candidates.entries.copy()
        entries["scale"] *= self.units.target_scale
        entries["offset"] = entries["offset"] * self.units.target_scale + self.units.target_centre
        return self.units.on_user_inputs(bare_formulas(candidates, self.representation)), entries
