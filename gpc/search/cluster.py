"""Islands on a Dask cluster. A worker takes an island's state, runs it for an epoch, and gives it back.

Workers hold nothing else, so when one dies Dask only has to run that epoch again.
"""

import math
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np
from distributed import Client, Future, KilledWorker

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs, concatenate
from gpc.codegen.kernels import compile_timer
from gpc.codegen.names import printable
from gpc.search.archive import Candidates
from gpc.search.budget import Budget
from gpc.search.clock import Clock, Timeline
from gpc.search.history import GENERATION
from gpc.search.progress import Progress, rough_formula
from gpc.search.run import Search
from gpc.search.state import State, array_like, new_seed, packed
from gpc.search.supervision import Supervisor
from gpc.search.task import Task

_CONNECTING_SECONDS, _SECONDS_FOR_WORKERS = 10, 60
_EPOCH_SECONDS = (0.4, 2.0)  # each is half as long as the search has run, within these
_RETURN_SECONDS = 0.15  # for the last epoch to come back
_POLL_SECONDS = 0.1


@contextmanager
def connection(scheduler: str | Client) -> Iterator[Client]:
    """A user's own client stays open."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not isinstance(scheduler, str):
        raise InputError(f"scheduler must be an address or a distributed.Client, not {scheduler!r}")
    try:
        client = Client(scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(printable(f"cannot reach a Dask scheduler at {scheduler}: {error}")) from None
    with closing(client):
        yield client


class Order(NamedTuple):
    state: State | None  # none for a new island
    seed: int
    migrants: Candidates | None
    children: float
    effort: float
    seconds: float


class Report(NamedTuple):
    state: State
    migrants: Candidates | None
    front: Programs
    best: Programs | None
    best_loss: float
    spent: int
    effort: float
    success: tuple[int, bool] | None


def run_epoch(task: Task, order: Order) -> Report:
    with compile_timer() as compile_seconds:
        budget = Budget(Clock(Timeline(compile_seconds)), order.children, order.effort, order.seconds)
        search = Search(task, budget, np.random.default_rng(order.seed), order.state)
        if order.migrants:
            search.team.evolution.absorb([order.migrants], search.generator)
        budget.clock = Clock(budget.clock.timeline)  # or a slow restore could leave no time to breed
        for _ in search.epochs(Supervisor()):
            pass
    return _report(search)


def _report(search: Search) -> Report:
    archive, budget = search.team.evolution.archive, search.budget
    migrants = None if archive.is_empty else archive.best_of_each_size()
    found = search.states()[0], migrants, search.front(), search.best, search.best_loss
    return Report(*found, budget.spent, budget.effort, budget.success)


def _held(task: Task) -> Task:
    """As the result of a call, it goes once to each worker, and can be had again if all of them die."""
    return task


class Archipelago:
    """An island for each thread of the cluster. Each takes migrants from the one before it in a ring."""

    def __init__(
        self,
        task: Task,
        budget: Budget,
        generator: np.random.Generator,
        states: Sequence[State],
        client: Client,
    ) -> None:
        self.task, self.budget, self.generator, self.client = task, budget, generator, client
        self.count, self._done = _thread_count(client), SimpleQueue[Future]()
        restored = (Search(task, budget, np.random.default_rng(), state) for state in states)
        self.reports = dict(enumerate(map(_report, restored)))
        left = max(budget.most_children - budget.spent, 0)
        self._children = [left if left == math.inf else (left + at) // self.count for at in range(self.count)]

    @property
    def best(self) -> Programs | None:
        return self._ranked[0].best if self.reports else None

    @property
    def best_loss(self) -> float:
        return self._ranked[0].best_loss

    def epochs(self, supervisor: Supervisor) -> Generator[None]:
        own = replace(self.task, settings=replace(self.task.settings, n_jobs=1))
        held, running = self.client.submit(_held, own, pure=False), dict[Future, int]()
        for island in range(self.count):
            self._send(island, held, running)
        while running and (self.budget.seconds_left > 0 or not self.reports):
            for future in self._finished():
                try:
                    self._take(island := running.pop(future), future.result())
                except (KilledWorker, CancelledError, OSError) as error:
                    self._give_up(error)
                    return
                self._send(island, held, running)
                if self.best:
                    supervisor.report(self._progress)
                yield

    def states(self) -> list[State]:
        return [report.state for report in self._ranked]

    def gathered(self) -> Search:
        """The best island, with the fronts of the others as its starts."""
        fronts = concatenate([self.task.starts, *(report.front for report in self._ranked[1:])])
        search = Search(self.task, self.budget, self.generator, self._ranked[0].state)
        search.task = replace(self.task, starts=fronts)
        return search

    @property
    def _ranked(self) -> list[Report]:
        return sorted(self.reports.values(), key=lambda report: report.best_loss)

    def _send(self, island: int, held: Future, running: dict[Future, int]) -> None:
        seconds = float(np.clip(self.budget.clock.elapsed / 2, *_EPOCH_SECONDS))
        seconds = min(seconds, self.budget.seconds_left - _RETURN_SECONDS)
        own, neighbour = self.reports.get(island), self.reports.get((island - 1) % self.count)
        if not self._children[island] or (own and (self.budget.is_spent or seconds <= 0)):
            return
        order = Order(
            own and own.state,
            new_seed(self.generator),
            neighbour.migrants if neighbour and neighbour is not own else None,
            self._children[island],
            max(self.budget.effort_left, 1e-3),
            max(seconds, 1e-3),
        )
        future = self.client.submit(partial(run_epoch, order=order), held, pure=False)
        running[future] = island
        future.add_done_callback(self._done.put)

    def _finished(self) -> Iterator[Future]:
        """The next one, if it comes soon."""
        with suppress(Empty):
            yield self._done.get(timeout=_POLL_SECONDS)

    def _take(self, island: int, report: Report) -> None:
        """The default budget holds for each island, so a cluster takes as long as one core and does more."""
        self.reports[island] = _counted_from(report, self.reports.get(island), self.budget.evaluations)
        self._children[island] -= report.spent
        self.budget.spend(report.spent, report.effort / self.count)
        if report.success:
            self.budget.note_success(*report.success)

    def _give_up(self, error: BaseException) -> None:
        cause = printable(f"the cluster failed ({' '.join(str(error).split()):.300})")
        if not self.reports:
            raise InputError(cause) from None
        self.budget.clock.timeline.stop()
        warnings.warn(f"The search ended early with its best models so far: {cause}.", stacklevel=1)

    def _progress(self) -> Progress:
        formula = rough_formula(self.best, self.task.sample.inputs) if self.best else ""
        return Progress(self.budget.fraction, self.budget.evaluations, self.best_loss, formula)


def _counted_from(report: Report, last: Report | None, evaluations: int) -> Report:
    """An epoch counts its own evaluations, and a history those of the whole search."""
    history = array_like(np.empty(0, GENERATION), report.state["history"])
    history["evaluations"][history["generation"] >= (last.state["generation"] if last else 0)] += evaluations
    return report._replace(state=report.state | {"history": packed(history)})


def _thread_count(client: Client) -> int:
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_WORKERS)
    except TimeoutError:
        raise InputError(f"the Dask cluster still has no workers after {_SECONDS_FOR_WORKERS} s") from None
    return max(sum(client.nthreads().values()), 1)
