"""From a table to a model: sample the rows, search, finish, score and choose."""

import math
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Indexes, Programs, allocate, concatenate
from gpc.codegen.kernels import compile_timer
from gpc.data.arrays import TrainingData
from gpc.model import Model
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import LOSSES
from gpc.search.budget import Clock
from gpc.search.finishing import Finisher
from gpc.search.front import Taste
from gpc.search.history import GENERATION, History
from gpc.search.progress import Progress
from gpc.search.run import Search
from gpc.search.scores import Scorer
from gpc.search.settings import Settings
from gpc.search.units import Units

LEAST_ROWS = 3  # a line passes through any two
_MOST_SEARCH_ROWS = 8192
_SEED_BITS = 31
_SLACKS = (0.01, 0.03)  # the least and the most that shortening may change, as a share of the residuals


class Result(NamedTuple):
    model: Model
    evaluations: int
    seconds: float
    history: History


def fit(
    data: TrainingData, settings: Settings, on_progress: Callable[[Progress], None] | None = None
) -> Result:
    settings.check()
    if settings.random_state is None:  # drawn here, so that the model can record it
        settings = replace(settings, random_state=secrets.randbits(_SEED_BITS))
    data = data if data.weights is None else _rows_of(data, np.flatnonzero(data.weights))
    if len(data.y) < LEAST_ROWS:
        raise InputError(
            f"too few rows: a search needs at least {LEAST_ROWS}, and the data has {len(data.y)}"
        )
    start = time.monotonic()
    with compile_timer() as compile_seconds:
        run = _Fit(data, settings, Clock(compile_seconds, settings.time_limit))
        drafts, evaluations, history = run.search(on_progress)
        return Result(run.deliver(drafts), evaluations, time.monotonic() - start, history)


class _Fit:
    def __init__(self, data: TrainingData, settings: Settings, clock: Clock) -> None:
        self.data, self.settings, self.clock = data, settings, clock
        self.loss, self.backend = LOSSES[settings.loss], open_backend(for_population(settings.backend))
        self.generator = np.random.default_rng(settings.random_state)
        self.everything = self._dataset(data)
        self.sample = data
        if len(data.y) > _MOST_SEARCH_ROWS:
            self.sample = _rows_of(data, self.generator.choice(len(data.y), _MOST_SEARCH_ROWS, replace=False))

    def search(self, on_progress: Callable[[Progress], None] | None) -> tuple[Programs, int, History]:
        units = Units.of(self.data, self.loss)
        if len(units.columns) == 0 or self.everything.deviation == 0:
            return allocate(0, 0, 0), 0, np.empty(0, GENERATION)
        search = Search(self.sample, units, self.settings, self.backend)
        budget = search.budget(len(self.data.y), self.clock)
        archive, history = search.run(budget, self.generator, on_progress)
        return search.drafts(archive), budget.spent, history

    def deliver(self, drafts: Programs) -> Model:
        sample = self.everything if self.sample is self.data else self._dataset(self.sample)
        finisher = Finisher(
            sample, self.everything, self.backend, self.clock, self.settings.fit_iterations > 0, self._slack()
        )
        builder = Builder()
        mean = builder.finish(builder.constant(self.everything.mean))
        scorer = Scorer(self.everything, self.data.weights, self.backend)
        taste = Taste(self.settings.max_size, self.settings.tolerance, scorer.resolution, len(self.data.y))
        formulas = finisher.finish(concatenate([mean, drafts]), taste)
        ranges = tuple(zip(self.data.X.min(axis=0).tolist(), self.data.X.max(axis=0).tolist(), strict=True))
        about = self.data.inputs, self.data.target, ranges
        recorded = _recorded(self.settings)
        models = [Model(formula, *about, scorer.scores(formula), recorded) for formula in formulas]
        front = taste.front(models)
        return replace(taste.choose(front), front=tuple(front))

    def _slack(self) -> float:
        """About the uncertainty that noise leaves in the fit, unless there is a tolerance to keep."""
        least, most = _SLACKS
        return least if self.settings.tolerance else min(max(2 / math.sqrt(len(self.data.y)), least), most)

    def _dataset(self, data: TrainingData) -> Dataset:
        return Dataset(data.X, data.y, data.weights, self.loss, FLOAT64)


def _rows_of(data: TrainingData, rows: Indexes) -> TrainingData:
    weights = None if data.weights is None else data.weights[rows]
    return replace(data, X=data.X[rows], y=data.y[rows], weights=weights)


def _recorded(settings: Settings) -> dict[str, Any]:
    """All that it takes to repeat the search, as plain values. The number of threads is no part of that."""
    options = asdict(replace(settings, operators=settings.operator_names()))
    del options["n_jobs"]
    return {
        name: np.asarray(value).item() if isinstance(value, Real) else value
        for name, value in options.items()
    }
