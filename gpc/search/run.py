"""One search in this process, from the rows that it may see to drafts in the user's units."""

import math
from collections.abc import Generator
from contextlib import closing

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Programs, concatenate, section
from gpc.codegen.passes.sizes import formula_sizes
from gpc.runtime.fitting import Effort, fit_constants
from gpc.runtime.workers import thread_count
from gpc.search.budget import Budget
from gpc.search.history import GENERATION, History, summary, thinned
from gpc.search.progress import Progress, rough_formula
from gpc.search.shortlist import SPARE_NODES
from gpc.search.state import State, array_like, as_texts, from_texts, packed
from gpc.search.strand import Strand, evolve
from gpc.search.supervision import Supervisor
from gpc.search.task import Task
from gpc.search.team import Team

_POLISH = Effort(30, 1e-3)


class Search:
    def __init__(
        self, task: Task, budget: Budget, generator: np.random.Generator, state: State | None = None
    ) -> None:
        self.task, self.budget, self.generator = task, budget, generator
        self.team, self._macros = Team(task, generator), task.settings.macros()
        self.best: Programs | None = None
        self.best_loss, self._generation, self._records = math.inf, 0, [np.empty(0, GENERATION)]
        if state is not None:
            self._restore(state)

    @property
    def history(self) -> History:
        return np.concatenate(self._records)

    def epochs(self, supervisor: Supervisor) -> Generator[None]:
        while not (self._generation and self.budget.is_spent):
            with closing(self.generations()) as generations:
                for _ in generations:
                    if self.best:
                        supervisor.report(self.progress)
            self._generation = max(self._generation, 1)
            yield

    def generations(self) -> Generator[None]:
        """Of one epoch. It starts from nothing but the state, and at its end no generation is under way."""
        self._records = [thinned(self.history)]
        self.budget.start_epoch()
        orders, threads = self.team.orders(self.budget), thread_count(self.task.settings.n_jobs)
        with closing(evolve(orders, self.generator, threads)) as generations:
            for strand, count in generations:
                self.budget.spend(count, count * strand.seconds_each)
                self._review(strand)
                if self.best:
                    self.team.think_again(self.best)
                    self._records.append(self._summary(self.best))
                self._generation += 1
                yield
                if self.budget.is_spent:
                    return

    def progress(self) -> Progress:
        formula = rough_formula(self.best, self.task.sample.inputs) if self.best else ""
        return Progress(self.budget.fraction, self.budget.evaluations, self.best_loss, formula)

    def front(self) -> Programs:
        """The best formula, and evolution's of each size."""
        evolution = self.team.evolution
        found = (
            [] if evolution.archive.is_empty else [evolution.formulas(evolution.archive.best_of_each_size())]
        )
        return concatenate([*found, *filter(None, [self.best])])

    def gathered(self) -> Search:
        return self

    def states(self) -> list[State]:
        state = {
            "generator": self.generator.bit_generator.state,
            "generation": self._generation,
            "history": packed(self.history),
            "best": as_texts(self.best, self.task.sample.inputs) if self.best else [],
            "best_loss": self.best_loss,
            "team": self.team.state(),
        }
        return [state]

    def _restore(self, state: State) -> None:
        self.team.restore(state["team"])
        self.generator.bit_generator.state = state["generator"]
        self._generation, self.best_loss = int(state["generation"]), float(state["best_loss"])
        self._records = [array_like(self.history, state["history"])]
        self.best = from_texts(state["best"][:1], self.task.sample.inputs) if state["best"] else None

    def _review(self, strand: Strand) -> None:
        """Judge a strand's best formula by the user's loss, whenever there is a new one."""
        if strand.archive.is_empty:
            return
        (entry,), data, backend = strand.archive.best().entries, self.task.data, self.task.backend
        if strand.reviewed == (mark := (float(entry["loss"]), int(entry["size"]))):
            return
        strand.reviewed, best = mark, strand.best()
        if not self.team.evolution.breeder.rules.are_allowed(best)[0]:
            return
        is_at_its_goal = entry["loss"] <= strand.breeder.goal
        if is_at_its_goal and self.task.settings.fit_iterations:
            best = concatenate([best, fit_constants(best, data, backend, _POLISH).programs])
        losses = data.in_target_units(backend.losses(best, data))
        loss, size = float(losses.min()), self._size(best)
        closest = section(best, int(losses.argmin()), int(losses.argmin()) + 1)
        strand.best_loss = min(strand.best_loss, loss)
        if loss <= self.best_loss or is_at_its_goal:
            self.team.share_news(strand, closest)
        if loss < self.best_loss:
            self.best, self.best_loss = closest, loss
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

    def _summary(self, best: Programs) -> History:
        """Of the evolving population, with the best formula so far."""
        members, size = self.team.evolution.archive.members, self._size(best)
        losses = np.append(self.team.evolution.losses(members), self.best_loss)
        record = summary(self._generation, self.budget.evaluations, losses, np.append(members["size"], size))
        record["best_fitness"], record["best_size"] = self.best_loss, size
        return record
