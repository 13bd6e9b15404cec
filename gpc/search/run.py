"""One search, from the rows that it may see to drafts in the user's units."""

import math
import time
from collections.abc import Callable
from contextlib import closing

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Programs, concatenate, section
from gpc.codegen.passes.sizes import formula_sizes
from gpc.runtime.fitting import Effort, fit_constants
from gpc.runtime.workers import thread_count
from gpc.search.budget import Budget
from gpc.search.history import GENERATION, History, summary
from gpc.search.progress import REPORT_SECONDS, Progress, rough_formula
from gpc.search.shortlist import SPARE_NODES
from gpc.search.strand import Strand, evolve
from gpc.search.task import Task
from gpc.search.team import Team

_POLISH = Effort(30, 1e-3)


class Search:
    def __init__(self, task: Task, budget: Budget, generator: np.random.Generator) -> None:
        self.task, self.budget, self.generator = task, budget, generator
        self.team = Team(task, generator)
        self.history, self.must_start_again = [np.empty(0, GENERATION)], False
        self._macros = task.settings.macros()
        self._best: Programs | None = None
        self._best_loss, self._marks = math.inf, dict[Strand, tuple[float, int]]()

    def run(
        self,
        on_progress: Callable[[Progress], None] | None,
        must_restart: Callable[[Programs], bool] = lambda best: False,
    ) -> History:
        """Whether the best formula calls for a restart is asked after 1, 2, 4, 8... generations."""
        budget, reported = self.budget, -math.inf
        budget.start_again()
        with closing(
            evolve(self.team.orders(budget), self.generator, thread_count(self.task.settings.n_jobs))
        ) as generations:
            for generation, (strand, count) in enumerate(generations):
                budget.spend(count, strand.seconds_each)
                self._review(strand)
                if self._best is not None:
                    self.team.think_again(self._best)
                    self.history.append(self._summary(generation, self._best))
                    if on_progress and time.monotonic() > reported + REPORT_SECONDS:
                        formula, reported = (
                            rough_formula(self._best, self.task.sample.inputs),
                            time.monotonic(),
                        )
                        on_progress(Progress(budget.fraction, budget.spent, self._best_loss, formula))
                    self.must_start_again = generation & (generation + 1) == 0 and must_restart(self._best)
                if budget.fraction == 1 or self.must_start_again:
                    break
        return np.concatenate(self.history)

    def _review(self, strand: Strand) -> None:
        """Judge a strand's best formula by the user's loss, whenever there is a new one."""
        if strand.archive.is_empty:
            return
        (entry,), data, backend = strand.archive.best().entries, self.task.data, self.task.backend
        if self._marks.get(strand) == (mark := (entry["loss"], entry["size"])):
            return
        self._marks[strand], best = mark, strand.best()
        if not self.team.evolution.breeder.rules.are_allowed(best)[0]:
            return
        is_at_its_goal = entry["loss"] <= strand.breeder.goal
        if is_at_its_goal and self.task.settings.fit_iterations:
            best = concatenate([best, fit_constants(best, data, backend, _POLISH).programs])
        losses = data.in_target_units(backend.losses(best, data))
        loss, size = float(losses.min()), self._size(best)
        strand.best_loss = min(strand.best_loss, loss)
        if loss <= self._best_loss or is_at_its_goal:
            self.team.share_news(strand, section(best, int(losses.argmin()), int(losses.argmin()) + 1))
        if loss < self._best_loss:
            self._best, self._best_loss = strand.best(), loss
        is_exact = loss <= self.task.exact_loss
        if loss <= self.task.goal and (
            strand is self.team.evolution
            or printed_size(strand.best(), self._macros)
            <= self.task.settings.max_size + SPARE_NODES * is_exact
        ):
            self.budget.note_success(size, is_exact)
        elif is_at_its_goal and loss > self.task.goal:
            self.team.go_past(strand)

    def _size(self, formulas: Programs) -> int:
        """Of the first."""
        return int(formula_sizes(self._macros.with_calls(formulas))[0])

    def _summary(self, generation: int, best: Programs) -> History:
        """Of the evolving population, with the best formula so far."""
        members = self.team.evolution.archive.members
        losses = np.append(self.team.evolution.losses(members), self._best_loss)
        record = summary(
            generation, self.budget.spent, losses, np.append(members["size"], size := self._size(best))
        )
        record["best_fitness"], record["best_size"] = self._best_loss, size
        return record
