"""From a table to a model: sample the rows, search, finish, score and choose."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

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
from gpc.representations.pipe import SampledTrees, Table, learned_tables
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import LOSSES
from gpc.search.budget import Clock
from gpc.search.finishing import Finisher
from gpc.search.front import Criteria
from gpc.search.history import GENERATION, History
from gpc.search.progress import Progress
from gpc.search.run import Search
from gpc.search.sampling import Sample, rows_of
from gpc.search.scores import Scorer
from gpc.search.settings import Settings
from gpc.search.units import Units

LEAST_ROWS = 3  # a line passes through any two
_MOST_RESTARTS = 4
_FAIR_TRIAL = 1000  # formulas
_SLACKS = (5e-5, 5e-4)  # the least and the most by which shortening may raise the loss


class Result(NamedTuple):
    model: Model
    evaluations: int
    history: History
    genome: Genome | None  # of a classic run's best individual
    tables: dict[tuple[int, ...], Table] | None  # PIPE's
    seconds: float = 0.0


def fit(
    data: TrainingData, settings: Settings, on_progress: Callable[[Progress], None] | None = None
) -> Result:
    settings.check()
    settings = settings.seeded()
    data = data if data.weights is None else rows_of(data, np.flatnonzero(data.weights))
    if len(data.y) < LEAST_ROWS:
        raise InputError(
            f"too few rows: a search needs at least {LEAST_ROWS}, and the data has {len(data.y)}"
        )
    start = time.monotonic()
    with compile_timer() as compile_seconds:
        run = _Fit(data, settings, Clock(compile_seconds, settings.time_limit))
        if settings.classic:
            result = run.deliver_classic(run_classic(data, settings, run.clock, on_progress))
        else:
            result = run.search(on_progress)
    return result._replace(seconds=time.monotonic() - start)


def classic_model(algorithm: Algorithm[Genome], settings: Settings) -> Model:
    return _Fit(algorithm.problem.data, settings, Clock(lambda: 0.0, None)).deliver_classic(algorithm).model


class _Fit:
    def __init__(self, data: TrainingData, settings: Settings, clock: Clock) -> None:
        self.data, self.settings, self.clock = data, settings, clock
        self.loss, self.backend = LOSSES[settings.loss], open_backend(for_population(settings.backend))
        self.generator = np.random.default_rng(settings.random_state)
        self.everything = self._dataset(data)
        self.scorer = Scorer(self.everything, data.weights, self.backend)
        self.ranges = tuple(zip(data.X.min(axis=0).tolist(), data.X.max(axis=0).tolist(), strict=True))
        self.sample, self._restarts = Sample(data, self.generator), 0

    def search(self, on_progress: Callable[[Progress], None] | None) -> Result:
        units = Units.of(self.data, self.loss)
        if len(units.columns) == 0 or self.everything.deviation == 0:
            return Result(self._deliver(allocate(0, 0, 0)), 0, np.empty(0, GENERATION), None, None)
        search = Search(self.sample.data, units, self.settings, self.backend)
        budget = search.budget(len(self.data.y), self.clock)
        while not (outcome := search.run(budget, self.generator, on_progress, self._must_restart)):
            search = Search(self.sample.data, units, self.settings, self.backend)
        archive, history = outcome
        if archive.is_empty and budget.spent >= _FAIR_TRIAL:
            raise InputError(
                f"none of {budget.spent:,} formulas was finite, varied with the inputs and had at most "
                f"{self.settings.max_size} nodes; this representation may need a larger max_size"
            )
        learner, searched = search.representation, [self.data.inputs[column] for column in units.columns]
        tables = learned_tables(learner.tables, searched) if isinstance(learner, SampledTrees) else None
        return Result(self._deliver(search.drafts(archive)), budget.spent, history, None, tables)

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
        builder = Builder()
        mean = builder.finish(builder.constant(self.everything.mean))
        criteria = Criteria(
            self.settings.max_size, self.settings.tolerance, self.scorer.resolution, len(self.data.y)
        )
        formulas = self._finisher().finish(concatenate([mean, drafts]), criteria)
        front = criteria.front([self._model(formula) for formula in formulas])
        return replace(criteria.choose(front), front=tuple(front))

    def _finisher(self) -> Finisher:
        sample = self.everything if self.sample.is_whole else self._dataset(self.sample.data)
        return Finisher(
            sample, self.everything, self.backend, self.clock, self.settings.fit_iterations > 0, self._slack()
        )

    def _model(self, formula: Programs, **more_scores: float) -> Model:
        scores = self.scorer.scores(formula) | more_scores
        return Model(
            formula, self.data.inputs, self.data.target, self.ranges, scores, self.settings.recorded()
        )

    def _slack(self) -> float:
        """About the uncertainty that noise leaves in the fit, unless there is a tolerance to keep."""
        least, most = _SLACKS
        return least if self.settings.tolerance else min(max(2 / len(self.data.y), least), most)

    def _dataset(self, data: TrainingData) -> Dataset:
        return Dataset(data.X, data.y, data.weights, self.loss, FLOAT64)
