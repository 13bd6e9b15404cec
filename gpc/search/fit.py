"""From a table to a model: sample the rows, search, finish, score and choose."""

import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from gpc.classic.algorithm import Algorithm
from gpc.classic.pipe import Pipe
from gpc.classic.run import run_classic
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import allocate, concatenate
from gpc.codegen.kernels import compile_timer
from gpc.data.arrays import TrainingData
from gpc.genomes import Genome
from gpc.model import Model
from gpc.representations.pipe import SampledTrees, learned_tables
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import loss_for
from gpc.search.budget import Budget
from gpc.search.clock import Clock, Timeline
from gpc.search.delivery import Delivery
from gpc.search.driver import run_search
from gpc.search.history import GENERATION, improvements
from gpc.search.journal import Journal
from gpc.search.judge import Judge
from gpc.search.progress import Watcher
from gpc.search.result import Result
from gpc.search.sampling import Sample, weighted_rows
from gpc.search.scores import Scorer
from gpc.search.settings import Settings
from gpc.search.supervision import Supervisor
from gpc.search.task import Task
from gpc.search.units import Units

LEAST_ROWS = 3  # a line passes through any two
_LEAST_SECONDS = 1e-3
_FAIR_TRIAL = 1000  # formulas


def fit(
    tables: Sequence[TrainingData],
    settings: Settings,
    watcher: Watcher | None = None,
    journal: Journal | None = None,
    scheduler: Any = None,
) -> list[Result[Any]]:
    """One for each target. They share the seed, and the time limit. Data with classes give a classifier."""
    settings.check()
    with compile_timer() as compile_seconds:
        clock, journal = (
            Clock(timeline := Timeline(compile_seconds), settings.time_limit),
            journal or Journal(),
        )
        settings, tables = journal.begin(tables, settings), [weighted_rows(data) for data in tables]
        _check(tables, settings, scheduler)
        with _connection(scheduler) as client, timeline.stopping_at_signals():
            supervisor, results = Supervisor(clock, watcher, journal, client), list[Result[Any]]()
            own = replace(settings, time_limit=settings.time_limit and settings.time_limit / len(tables))
            for done, data in enumerate(tables):
                seconds = own.time_limit and max((done + 1) * own.time_limit - clock.elapsed, _LEAST_SECONDS)
                tried = sum(result.evaluations for result in results)
                results.append(
                    _fit_one(data, own, supervisor.part(seconds, done / len(tables), 1 / len(tables), tried))
                )
    return [result._replace(stopped_by=timeline.stopped_by) for result in results]


def _check(tables: Sequence[TrainingData], settings: Settings, scheduler: Any) -> None:
    """A later target must not fail after a search."""
    if (count := len(tables[0].y)) < LEAST_ROWS:
        raise InputError(
            f"too few rows: a search needs at least {LEAST_ROWS}, and the data has {count} sample(s)"
        )
    if settings.classic and scheduler is not None:
        raise InputError("a classic run has one population, and does not run on a cluster")
    for data in tables if len(tables) > 1 else ():
        try:
            _dataset(replace(data, X=data.X[:, :1]), settings)
        except InputError as error:
            raise InputError(f"for the target {data.target!r}, {error}") from None


def _connection(scheduler: Any) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    if not find_spec("distributed"):
        raise InputError("a search on a cluster needs Dask: pip install 'gpc[cluster]'")
    from gpc.search.cluster import connection

    return connection(scheduler)


def _fit_one(data: TrainingData, settings: Settings, supervisor: Supervisor) -> Result[Any]:
    start = time.monotonic()
    if data.classes:
        from gpc.classification.fit import fit_classifier

        result: Result[Any] = fit_classifier(data, settings, supervisor)
    elif settings.classic:
        result = _Fit(data, settings, supervisor.clock).deliver_classic(
            run_classic(data, settings, supervisor)
        )
    elif settings.mcu or settings.dtype:
        from gpc.firmware.search import search_for_delivery

        result = search_for_delivery(data, settings, supervisor)
    else:
        result = search_formulas(data, settings, supervisor)
    if not (settings.classic or data.classes):
        result = result._replace(model=replace(result.model, history=improvements(result.history)))
    return result._replace(seconds=time.monotonic() - start)


def search_formulas(data: TrainingData, settings: Settings, supervisor: Supervisor) -> Result:
    return _Fit(data, settings, supervisor.clock).search(supervisor)


def admitted_starts(data: TrainingData, settings: Settings, formulas: Iterable[str]) -> list[str]:
    """Those from which a search with these settings may begin."""
    dataset = _dataset(data, settings)
    judge, admitted = Judge(data, dataset, settings, open_backend(for_population(settings.backend))), []
    for formula in formulas:
        with suppress(InputError):
            judge.start(formula)
            admitted.append(formula)
    return admitted


def _dataset(data: TrainingData, settings: Settings) -> Dataset:
    loss = loss_for(settings.loss, data.y, settings.huber_delta)
    return Dataset(data.X, data.y, data.weights, loss, FLOAT64)


def classic_model(algorithm: Algorithm[Genome], settings: Settings) -> Model:
    return _Fit(algorithm.problem.data, settings, Clock(Timeline())).deliver_classic(algorithm).model


class _Fit:
    def __init__(self, data: TrainingData, settings: Settings, clock: Clock) -> None:
        self.everything, self.settings, self.clock = _dataset(data, settings), settings, clock
        # From here on the columns are contiguous.
        self.data = data = replace(data, X=self.everything.rows[:, : len(data.inputs)])
        self.loss, backend = self.everything.loss, open_backend(for_population(settings.backend))
        self.generator = np.random.default_rng(settings.random_state)
        self.scorer = Scorer(self.everything, data.weights, backend)
        self.sample = Sample(data, self.generator, self.everything, settings.time_limit)
        self.judge = Judge(data, self.everything, settings, backend)
        self.task = Task(
            self.sample.data, Units.of(data, self.loss), settings, self.loss, self.judge.starts()
        )

    @property
    def _delivery(self) -> Delivery:
        return Delivery(self.task, self.sample, self.judge, self.scorer, self.clock)

    def search(self, supervisor: Supervisor) -> Result:
        if len(self.task.units.columns) == 0 or self.everything.deviation == 0:
            return Result(self._delivery.best_of(allocate(0, 0, 0)), 0, np.empty(0, GENERATION), None, None)
        budget = Budget.of(self.settings, len(self.data.y), self.clock)
        search = run_search(self.task, self.sample, budget, self.generator, supervisor)
        self.task = search.task
        if search.team.evolution.archive.is_empty and budget.spent >= _FAIR_TRIAL:
            if self.loss.typical:
                raise InputError(
                    f"the loss {self.settings.loss!r} was not finite for any of {budget.spent:,} formulas"
                )
            raise InputError(
                f"none of {budget.spent:,} formulas was finite, varied with the inputs and had at most "
                f"{self.settings.max_size} nodes; this representation may need a larger max_size"
            )
        learner = search.team.evolution.breeder.representation
        searched = [self.data.inputs[column] for column in self.task.units.columns]
        tables = (
            learned_tables(learner.tables, searched, self.settings.macros())
            if isinstance(learner, SampledTrees)
            else None
        )
        return Result(
            self._delivery.best_of(concatenate([self.task.starts, search.team.drafts()])),
            budget.evaluations,
            search.history,
            None,
            tables,
        )

    def deliver_classic(self, algorithm: Algorithm[Genome]) -> Result:
        """The best individual, simplified but with the function that evolution gave it."""
        genome = algorithm.best()
        model = self._delivery.model(
            self._delivery.finisher().simplified(genome.lower()), fitness=algorithm.best_fitness
        )
        tables = learned_tables(algorithm.tables, self.data.inputs) if isinstance(algorithm, Pipe) else None
        return Result(
            replace(model, front=(model,)), algorithm.evaluations, algorithm.history, genome, tables
        )
