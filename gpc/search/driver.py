"""A search from epoch to epoch, here or on a cluster. Between epochs it is confirmed and saved."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Protocol

import numpy as np

from gpc.codegen.ir import Programs, concatenate
from gpc.search.budget import Budget
from gpc.search.focus import Focus
from gpc.search.run import Search
from gpc.search.sampling import Sample
from gpc.search.state import State, as_texts, from_texts
from gpc.search.supervision import Supervisor
from gpc.search.task import Task


class Islands(Protocol):
    @property
    def best(self) -> Programs | None: ...

    @property
    def best_loss(self) -> float: ...

    def epochs(self, supervisor: Supervisor) -> Generator[None]:
        """Until the budget is spent. Whenever it yields, the states are all that it takes to go on."""

    def states(self) -> list[State]:
        """The best first."""

    def gathered(self) -> Search: ...


def run_search(
    task: Task, sample: Sample, budget: Budget, generator: np.random.Generator, supervisor: Supervisor
) -> Search:
    """If it turns out to need more rows or inputs, it gets them and starts again from its front."""
    return _Driver(task, sample, budget, generator, supervisor).run()


class _Driver:
    def __init__(
        self,
        task: Task,
        sample: Sample,
        budget: Budget,
        generator: np.random.Generator,
        supervisor: Supervisor,
    ) -> None:
        self.task, self.sample, self.budget, self.supervisor = task, sample, budget, supervisor
        self.focus, (self.generator,) = Focus(task), generator.spawn(1)
        self.slot, saved = supervisor.journal.take_slot()
        self.is_over = False
        if saved is None:
            self.islands = self._islands([])
        else:
            with supervisor.journal.restoring():
                self._restore(saved)

    def run(self) -> Search:
        while not self.is_over:
            with closing(self.islands.epochs(self.supervisor)) as epochs:
                self.is_over = not any(self._must_start_again() for _ in epochs)
            if not self.is_over:
                self._start_again()
        self._keep()
        return self.islands.gathered()

    def _must_start_again(self) -> bool:
        best = self.islands.best
        if best and self.budget.has_more and self._sees_more(best):
            return True
        if not self.budget.is_spent:
            self._keep()
        return False

    def _sees_more(self, best: Programs) -> bool:
        if self.sample.grow_to_refute(best, self.task.backend, self.islands.best_loss, self.task.goal):
            return True
        return not self.budget.success and self.focus.grow_to_explain(best, self.task)

    def _start_again(self) -> None:
        search = self.islands.gathered()
        self.task = replace(self.task, starts=concatenate([self.task.starts, search.front()]))
        self.generator = search.generator
        self.budget.forget_success()
        self.islands = self._islands([])

    def _islands(self, states: Sequence[State]) -> Islands:
        self.task = replace(self.task, sample=self.sample.data, units=self.focus.units)
        if self.supervisor.client is None:
            return Search(self.task, self.budget, self.generator, next(iter(states), None))
        from gpc.search.cluster import Archipelago

        return Archipelago(self.task, self.budget, self.generator, states, self.supervisor.client)

    def _keep(self) -> None:
        self.supervisor.journal.keep(self.slot, self._state, self.is_over, self.supervisor.clock.is_stopped)

    def _state(self) -> State:
        return {
            "is_over": self.is_over,
            "budget": self.budget.state(),
            "sample": self.sample.state(),
            "columns": self.focus.units.columns.tolist(),
            "starts": as_texts(self.task.starts, self.task.sample.inputs),
            "islands": self.islands.states(),
        }

    def _restore(self, saved: State) -> None:
        self.is_over = bool(saved["is_over"])
        self.budget.restore(saved["budget"])
        self.sample.restore(saved["sample"])
        self.focus.restore(saved["columns"])
        self.task = replace(self.task, starts=from_texts(saved["starts"], self.task.sample.inputs))
        self.islands = self._islands([saved["islands"][0], *saved["islands"][1:]])
