"""Formulas as models for a chip: fitted to the user's loss, scored, and priced with their code."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Programs
from gpc.data.arrays import TrainingData
from gpc.firmware.data_error import error_on, scores_of_code
from gpc.firmware.gaps import rows_between
from gpc.firmware.options import FIXED
from gpc.firmware.planning import cost_of, models_error
from gpc.model import Model
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import loss_for
from gpc.runtime.reweighting import fit_to_loss
from gpc.search.sampling import Sample
from gpc.search.scores import Scorer
from gpc.search.settings import Settings
from gpc.search.shortening import shorten_constants

_NEGLIGIBLE = 0.05  # of the tolerance; a smaller error is not worth refitting
_SLACK = 1e-3  # see `shorten_constants`
_OWN_TOLERANCE = 1.5  # times its error, for pricing a formula that misses the user's


class Candidates:
    def __init__(self, data: TrainingData, settings: Settings, template: Model) -> None:
        self.data, self.settings = data, settings
        self.template = replace(template, settings=settings.recorded(), front=())
        self.sample = Sample(data, np.random.default_rng(0), None).data
        self._loss = loss_for(settings.loss, data.y, settings.huber_delta)
        self._backend = open_backend(for_population(settings.backend))
        self._scorer = Scorer(self._dataset(data), data.weights, self._backend)

    def scored(self, formula: Programs) -> Model:
        return replace(self.template, program=formula, scores=self._scorer.scores(formula))

    def refitted(self, model: Model) -> Model:
        """To the largest error, if that is the loss, and with no more digits than matter."""
        data, formula = self._dataset(self.sample), model.program
        is_worthwhile = _NEGLIGIBLE * (self.settings.tolerance or 0) < model.scores["loss"] < math.inf
        if self.settings.loss == "max" and self.settings.fit_iterations and is_worthwhile:
            formula = fit_to_loss(formula, data, self._backend)
        shortened = self.scored(shorten_constants(formula, data, self._backend, _SLACK, None))
        return shortened if shortened.scores["loss"] <= model.scores["loss"] * (1 + _SLACK) else model

    def guided(self, model: Model, guide: Model) -> Model:
        """Between the rows its loss is taken to grow as much as its distance from the guide does."""
        on_rows, between = (self._distance(model, guide, rows) for rows in (self.sample.X, self.rows_between))
        return replace(
            model,
            scores={**model.scores, "loss_between_rows": model.scores["loss"] + max(between - on_rows, 0)},
        )

    def priced(self, model: Model) -> Model | None:
        """None if it has no code."""
        tolerance, error = self.settings.tolerance, models_error(model)
        is_within = tolerance is None or error < tolerance
        with suppress(InputError):
            code = (model if is_within else model.with_options(tolerance=_OWN_TOLERANCE * error)).code()
            scores = {**model.scores, **scores_of_code(code, error_on(self.data, code.predict, code))}
            scores |= {
                "proved_finite": True,
                **{name: round(cost) for name, cost in cost_of(code)._asdict().items()},
            }
            return replace(
                model,
                scores=scores
                | ({"meets_tolerance": error + code.worst_deviation <= tolerance} if tolerance else {}),
            )
        return None

    @cached_property
    def rows_between(self) -> Floats:
        rows = rows_between(self.sample.X)
        is_passed_whole = np.isin(self.data.inputs, self.data.whole_inputs) & (self.settings.dtype == FIXED)
        return np.where(is_passed_whole, rows.round(), rows)

    def _distance(self, model: Model, guide: Model, rows: Floats) -> float:
        if not np.isfinite(targets := guide.predict(rows)).all() or (
            self._loss.is_relative and not targets.all()
        ):
            return 0.0
        data = Dataset(rows, targets, None, self._loss, FLOAT64)
        return float(data.in_target_units(self._backend.losses(model.program, data))[0])

    def _dataset(self, data: TrainingData) -> Dataset:
        return Dataset(data.X, data.y, data.weights, self._loss, FLOAT64)
