"""One search, from the rows that it may see to drafts in the user's units."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.ir import Programs, concatenate
from gpc.codegen.passes.sizes import formula_sizes
from gpc.knobs import K
from gpc.laws.hunt import Hunt
from gpc.runtime.fitting import Effort, fit_constants
from gpc.runtime.workers import thread_count
from gpc.search.budget import Budget
from gpc.search.evolution import Evolution
from gpc.search.history import GENERATION, History, summary
from gpc.search.progress import REPORT_SECONDS, Progress, rough_formula
from gpc.search.strand import Order, Strand, evolve
from gpc.search.task import Task

_POLISH = Effort(30, 1e-3)
_OPENING_SECONDS = K("opening", 0.05)  # of the hunt, in which it gets as much as evolution
_LAWLIKE = 0.05  # an error below this share of the target's deviation
_HUNT_AHEAD, _HUNT_BEHIND, _HUNT_HOPELESS = (
    K("ahead", 0.7),
    K("behind", 0.5),
    K("hopeless", 0.08),
)  # its share of the effort
_LEVEL = 1.05


class Search:
    def __init__(self, task: Task, budget: Budget, generator: np.random.Generator) -> None:
        self.task, self.budget, self.generator = task, budget, generator
        self.evolution = Evolution(task, FLOAT32, generator)
        self.hunt = Hunt(task, generator) if Hunt.suits(task) else None
        self.history = [np.empty(0, GENERATION)]
        self._retired: list[Strand] = []
        self._best: Programs | None = None
        self._best_loss, self._marks = math.inf, dict[Strand, tuple[float, int]]()

    def run(
        self, on_progress: Callable[[Progress], None] | None, must_restart: Callable[[Programs], bool]
    ) -> History | None:
        """None if the best formula calls for a restart. That is asked after 1, 2, 4, 8... generations."""
        budget, reported = self.budget, -math.inf
        budget.start_again()
        with closing(
            evolve(self._orders(), self.generator, thread_count(self.task.settings.n_jobs))
        ) as generations:
            for generation, (strand, count) in enumerate(generations):
                budget.spend(count, strand.seconds_each)
                self._review(strand)
                if self._best is not None:
                    self.history.append(self._summary(generation, self._best))
                    if on_progress and time.monotonic() > reported + REPORT_SECONDS:
                        formula, reported = (
                            rough_formula(self._best, self.task.sample.inputs),
                            time.monotonic(),
                        )
                        on_progress(Progress(budget.fraction, budget.spent, self._best_loss, formula))
                    if generation & (generation + 1) == 0 and must_restart(self._best):
                        return None
                if budget.fraction == 1:
                    break
        return np.concatenate(self.history)

    def drafts(self) -> Programs:
        strands = (*self._retired, self.evolution, self.hunt)
        return concatenate([strand.drafts() for strand in strands if strand and not strand.archive.is_empty])

    def _orders(self) -> Iterator[Order]:
        owed = 0.0  # to the hunt, in seconds
        while True:
            strand = self.hunt if self.hunt and owed > 0 else self.evolution
            if not (size := self.budget.issue(strand.seconds_each, strand.effort)):
                return
            strand.effort += size * strand.seconds_each
            owed += size * strand.seconds_each * (self._hunt_share() - (strand is self.hunt))
            yield strand, size

    def _hunt_share(self) -> float:
        if self.hunt is None or self.hunt.effort < _OPENING_SECONDS:
            return 0.5
        if self.hunt.best_loss <= _LEVEL * self.evolution.best_loss and self._is_lawlike:
            return _HUNT_AHEAD
        return (
            _HUNT_BEHIND
            if self._is_lawlike or self.hunt.best_loss < self.evolution.best_loss
            else _HUNT_HOPELESS
        )

    @property
    def _is_lawlike(self) -> bool:
        return self._best_loss < _LAWLIKE * (1 if self.task.loss.is_relative else self.task.data.deviation)

    def _review(self, strand: Strand) -> None:
        """Judge a strand's best formula by the user's loss, whenever there is a new one."""
        if strand.archive.is_empty or strand in self._retired:
            return
        (entry,), data, backend = strand.archive.best().entries, self.task.data, self.task.backend
        if self._marks.get(strand) == (mark := (entry["loss"], entry["size"])):
            return
        self._marks[strand], best = mark, strand.best()
        is_at_its_goal = entry["loss"] <= strand.breeder.goal
        if is_at_its_goal and self.task.settings.fit_iterations:
            best = concatenate([best, fit_constants(best, data, backend, _POLISH).programs])
        losses = data.in_target_units(backend.losses(best, data))
        loss, size = float(losses.min()), int(formula_sizes(best)[0])
        strand.best_loss = min(strand.best_loss, loss)
        if loss < self._best_loss:
            self._best, self._best_loss = strand.best(), loss
        if loss <= self.task.goal and (strand is self.evolution or size <= self.task.settings.max_size):
            self.budget.note_success(size, is_exact=loss <= self.task.exact_loss)
        elif is_at_its_goal and strand is self.evolution and self.evolution.lacks_digits:
            self._retired.append(strand)
            self.evolution = Evolution(self.task, FLOAT64, self.generator)

    def _summary(self, generation: int, best: Programs) -> History:
        """Of the evolving population, with the best formula so far."""
        members = self.evolution.archive.members
        losses = np.append(self.evolution.losses(members), self._best_loss)
        record = summary(
            generation, self.budget.spent, losses, np.append(members["size"], formula_sizes(best))
        )
        record["best_fitness"], record["best_size"] = self._best_loss, formula_sizes(best)
        return record
