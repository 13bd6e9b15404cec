"""Formulas as models for a chip: fitted to the user's loss, scored, and priced with their code."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Programs, constant_count, used_columns
from gpc.codegen.parser import parse
from gpc.codegen.passes.inlining import reinline
from gpc.data.arrays import TrainingData
from gpc.firmware.data_error import error_on, scores_of_code
from gpc.firmware.drafts import in_order
from gpc.firmware.evidence import ROWS_PER_CONSTANT
from gpc.firmware.gaps import corridor, rows_between, spread_rows
from gpc.firmware.options import FIXED, own_tolerance
from gpc.firmware.planning import models_error
from gpc.model import Model
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import loss_for
from gpc.runtime.poles import as_columns, box_of
from gpc.runtime.reweighting import fit_to_loss
from gpc.search.rules import Rules
from gpc.search.sampling import Sample, rows_of
from gpc.search.scores import Scorer
from gpc.search.settings import Settings
from gpc.search.shortening import shorten_constants

_SPREAD_ROWS, _FEW_INPUTS = (
    2048,
    8,
)  # so many rows, if well spread, show the largest error among so few inputs
_SLACK = 1e-3  # see `shorten_constants`
_CAUTION = 1.5  # since a guide has errors of its own between the rows


class Candidates:
    def __init__(self, data: TrainingData, settings: Settings) -> None:
        self.data, self.settings, self._ranges = data, settings, box_of(data.X)[0].tolist()
        self.varying = np.flatnonzero(np.ptp(data.X, axis=0) > 0)
        if settings.loss == "max" and data.X.shape[1] <= _FEW_INPUTS:
            self.sample = rows_of(data, spread_rows(data.X, _SPREAD_ROWS))
        else:
            self.sample = Sample(data, np.random.default_rng(0), None).data
        self._loss = loss_for(settings.loss, data.y, settings.huber_delta)
        self._backend = open_backend(for_population(settings.backend))
        self._scorer = Scorer(self._dataset(data), data.weights, self._backend)
        self._sampled = self._dataset(self.sample)

    def scored(self, formula: Programs) -> Model:
        data, scores = self.data, self._scorer.scores(formula)
        return Model(
            formula,
            data.inputs,
            data.target,
            self._ranges,
            scores,
            self.settings.recorded(),
            (),
            data.whole_inputs,
        )

    def drafted(self, formulas: Iterable[str]) -> list[Model]:
        """The smallest first. A limit on size counts only if the user has set it."""
        settings, programs = self.settings, [parse(formula, self.data.inputs) for formula in formulas]
        rules = Rules.of(settings, as_columns(box_of(self.sample.X), FLOAT64), self._backend)
        models = [
            self.scored(each) for each in programs if settings.operators is None or rules.are_allowed(each)[0]
        ]
        most = math.inf if settings.max_size == Settings.max_size else settings.max_size
        fitting = (model for model in models if model.size <= most and model.scores["loss"] < math.inf)
        return sorted(fitting, key=lambda model: model.size)

    def refitted(self, model: Model, is_minimax: bool = True) -> Model:
        """To the largest error, if that is the loss, and with no more digits than matter."""
        inlined = reinline(model.program, model.macros)
        data, formula, settings = self._sampled, inlined.programs, self.settings
        free = inlined.free & (formula.code["constant"] != 0)
        if is_minimax and settings.loss == "max" and settings.fit_iterations:
            formula = fit_to_loss(formula, data, self._backend, free)
        shortened = self.scored(shorten_constants(formula, data, self._backend, _SLACK, free))
        return shortened if shortened.scores["loss"] <= model.scores["loss"] * (1 + 2 * _SLACK) else model

    def guided(self, model: Model, guides: Sequence[Model]) -> Model:
        """Between the rows its loss is taken to grow somewhat more than its distance from any guide does."""
        growths = (
            self._distance(model, guide, self.rows_between) - self._distance(model, guide, self.sample.X)
            for guide in guides
        )
        between = model.scores["loss"] + _CAUTION * max([self.straying(model), *growths])
        return replace(model, scores={**model.scores, "loss_between_rows": between})

    def straying(self, model: Model) -> float:
        """By how much a curve with many constants for its rows swings out between them."""
        columns, rows = used_columns(model.program), self.sample
        if len(columns) != 1 or len(
            np.unique(x := rows.X[:, columns[0]])
        ) >= ROWS_PER_CONSTANT * constant_count(model.program):
            return 0.0
        x, y = in_order(x, rows.y, len(x))
        if len(x) <= 2:
            return 0.0
        points, line, room = corridor(x, y)
        values = model.predict(np.repeat(points[:, None], len(rows.inputs), axis=1))
        excess = np.nan_to_num(np.abs(values - line), nan=np.inf) - room - model.scores["max_error"]
        return max(float((excess / (np.abs(line) + room if self._loss.is_relative else 1)).max()), 0.0)

    def priced(self, model: Model) -> Model | None:
        """None if it has no code."""
        tolerance, error = self.settings.tolerance, models_error(model)
        with suppress(InputError):
            code = model.with_options(tolerance=own_tolerance(model.scores, tolerance)).code()
            scores = {**model.scores, **scores_of_code(code, error_on(self.data, code.predict, code))}
            scores |= {
                "proved_finite": True,
                **{name: round(cost) for name, cost in code.cost._asdict().items()},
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
