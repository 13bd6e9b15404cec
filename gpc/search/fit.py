"""From a table to a model: sample the rows, search, finish, score and choose."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gpc.classic.algorithm import Algorithm
from gpc.classic.pipe import Pipe
from gpc.classic.run import run_classic
from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Programs, allocate, concatenate
from gpc.codegen.kernels import compile_timer
from gpc.data.arrays import TrainingData
from gpc.genomes import Genome
from gpc.model import Model
from gpc.representations.pipe import SampledTrees, learned_tables
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import loss_for
from gpc.search.budget import Budget, Clock
from gpc.search.finishing import Finisher
from gpc.search.history import GENERATION, improvements
from gpc.search.judge import Judge
from gpc.search.progress import Progress
from gpc.search.result import Result
from gpc.search.run import Search
from gpc.search.sampling import Sample, weighted_rows
from gpc.search.scores import Scorer
from gpc.search.settings import Settings
from gpc.search.shortlist import finish_drafts
from gpc.search.task import Task
from gpc.search.units import Units

LEAST_ROWS = 3  # a line passes through any two
_MOST_RESTARTS = 4
_FAIR_TRIAL = 1000  # formulas
_SLACKS = (5e-5, 5e-4)  # the least and the most by which shortening may raise the loss


def fit(
    data: TrainingData, settings: Settings, on_progress: Callable[[Progress], None] | None = None
) -> Result[Any]:
    """A classifier if the data have classes."""
    settings.check()
    settings = settings.seeded()
    data = weighted_rows(data)
    if len(data.y) < LEAST_ROWS:
        raise InputError(
            f"too few rows: a search needs at least {LEAST_ROWS}, and the data has {len(data.y)} sample(s)"
        )
    start = time.monotonic()
    with compile_timer() as compile_seconds:
        clock = Clock(compile_seconds, settings.time_limit)
        if data.classes:
            from gpc.classification.fit import fit_classifier

            result: Result[Any] = fit_classifier(data, settings, clock, on_progress)
        elif settings.classic:
            result = _Fit(data, settings, clock).deliver_classic(
                run_classic(data, settings, clock, on_progress)
            )
        elif settings.mcu or settings.dtype:
            from gpc.firmware.search import search_for_delivery

            result = search_for_delivery(data, settings, clock, on_progress)
        else:
            result = search_formulas(data, settings, clock, on_progress)
    model = (
        result.model
        if settings.classic or data.classes
        else replace(result.model, history=improvements(result.history))
    )
    return result._replace(model=model, seconds=time.monotonic() - start)


def for_each_target(settings: Settings, tables: Sequence[TrainingData]) -> Settings:
    """They share the seed, and the time limit if there is one. A later one must not fail after a search."""
    settings.check()
    count = len(tables)
    for data in map(weighted_rows, tables if count > 1 else ()):
        try:
            _dataset(replace(data, X=data.X[:, :1]), settings)
        except InputError as error:
            raise InputError(f"for the target {data.target!r}, {error}") from None
    return replace(settings.seeded(), time_limit=settings.time_limit and settings.time_limit / count)


def search_formulas(
    data: TrainingData, settings: Settings, clock: Clock, on_progress: Callable[[Progress], None] | None
) -> Result:
    return _Fit(data, settings, clock).search(on_progress)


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
    return _Fit(algorithm.problem.data, settings, Clock(lambda: 0.0, None)).deliver_classic(algorithm).model


class _Fit:
    def __init__(self, data: TrainingData, settings: Settings, clock: Clock) -> None:
        self.data, self.settings, self.clock = data, settings, clock
        self.everything = _dataset(data, settings)
        self.loss = self.everything.loss
        self.backend = open_backend(for_population(settings.backend))
        self.generator = np.random.default_rng(settings.random_state)
        self.scorer = Scorer(self.everything, data.weights, self.backend)
        self.sample, self._restarts = Sample(data, self.generator, settings.time_limit), 0
        self._judge = Judge(data, self.everything, settings, self.backend)
        self.task = Task(
            self.sample.data,
            Units.of(data, self.loss),
            settings,
            self.loss,
            self.backend,
            self._judge.starts(),
        )

    def search(self, on_progress: Callable[[Progress], None] | None) -> Result:
        columns = self.task.units.columns
        if len(columns) == 0 or self.everything.deviation == 0:
            return Result(self._deliver(allocate(0, 0, 0)), 0, np.empty(0, GENERATION), None, None)
        budget, search = Budget(self.settings, len(self.data.y), self.clock), None
        while search is None or search.must_start_again:
            self.task = replace(self.task, sample=self.sample.data)
            search = Search(self.task, budget, self.generator)
            history = search.run(on_progress, self._must_restart)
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
        searched = [self.data.inputs[column] for column in columns]
        tables = (
            learned_tables(learner.tables, searched, self.settings.macros())
            if isinstance(learner, SampledTrees)
            else None
        )
        return Result(
            self._deliver(concatenate([self.task.starts, search.team.drafts()])),
            budget.spent,
            history,
            None,
            tables,
        )

    def _must_restart(self, best: Programs) -> bool:
        if self.sample.is_whole or self._restarts == _MOST_RESTARTS:
            return False
        has_grown = self.sample.add_rows_that_break(best, self.everything, self.backend)
        self._restarts += has_grown
        return has_grown

    def deliver_classic(self, algorithm: Algorithm[Genome]) -> Result:
        """The best individual, simplified but with the function that evolution gave it."""
        genome = algorithm.best()
        model = self._model(self._finisher().simplified(genome.lower()), fitness=algorithm.best_fitness)
        tables = learned_tables(algorithm.tables, self.data.inputs) if isinstance(algorithm, Pipe) else None
        return Result(
            replace(model, front=(model,)), algorithm.evaluations, algorithm.history, genome, tables
        )

    def _deliver(self, drafts: Programs) -> Model:
        builder, judge = Builder(), self._judge
        mean = builder.finish(builder.constant(self.everything.mean))
        criteria = judge.criteria(max(self.scorer.resolution, self.task.exact_loss))
        finished = finish_drafts(concatenate([mean, drafts]), self._finisher(), criteria)
        contenders = judge.contenders(finished, criteria)
        front = criteria.front(contenders, chosen := judge.choose(contenders, criteria))
        models = [self._model(each.formula, proved_finite=each.is_proved) for each in front]
        return replace(models[[each is chosen for each in front].index(True)], front=tuple(models))

    def _finisher(self) -> Finisher:
        sample = self.everything if self.sample.is_whole else self.task.data
        return Finisher(
            sample,
            self.everything,
            self.backend,
            self.clock,
            self.settings.fit_iterations > 0,
            self._slack(),
            self.task.precision,
            self.task.exact_loss if self.loss.typical else self.task.precision,
            self.settings.macros(),
        )

    def _model(self, formula: Programs, **more_scores: float) -> Model:
        scores, ranges = self.scorer.scores(formula) | more_scores, self._judge.box[0].tolist()
        return Model(
            formula,
            self.data.inputs,
            self.data.target,
            ranges,
            scores,
            self.settings.recorded(),
            (),
            self.data.whole_inputs,
        )

    def _slack(self) -> float:
        """About the uncertainty that noise leaves in the fit, unless there is a tolerance to keep."""
        least, most = _SLACKS
        return least if self.settings.tolerance else min(max(2 / len(self.data.y), least), most)
