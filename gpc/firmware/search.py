"""The search for the model whose code costs least on a chip.

A first search looks for the truth, whatever it costs. Its result guides the rest: it tells what happens between
the rows, and among several inputs a second search tries to match it with the operators that the chip does well.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import constant_positions
from gpc.codegen.parser import parse
from gpc.codegen.routines.prices import Cost, operator_costs
from gpc.data.arrays import TrainingData
from gpc.firmware.candidates import Candidates
from gpc.firmware.drafts import partial_fractions, splines
from gpc.firmware.options import FIXED, Options
from gpc.firmware.planning import models_error
from gpc.model import Model
from gpc.search.budget import Clock
from gpc.search.fit import Result, admitted_starts, search_formulas
from gpc.search.front import undominated
from gpc.search.progress import Progress
from gpc.search.sampling import Sample
from gpc.search.settings import Settings

_PRICING_SHARE, _MOST_PRICING_SECONDS = 0.3, 8.0  # of a time limit
_GUIDES_SHARE = 0.55  # of the effort, if there is a second search
_FOR_THE_FORMULA = {FIXED: 0.7, "float32": 0.9, "float64": 0.9}  # of the tolerance, in the second search
_TRUSTED, _AMPLE_ROOM = 0.25, 1 / 6  # shares of the tolerance
_MOST_WITHIN, _MOST_BEYOND = 8, 5  # formulas that are priced, by whether they meet the tolerance
_ROWS_PER_SPLINE_CONSTANT = 8
_AS_CHEAP = 1.03

Watcher = Callable[[Progress], None]


def search_for_delivery(
    data: TrainingData, settings: Settings, clock: Clock, on_progress: Watcher | None
) -> Result:
    """Floats with libm call for no other search, only for a check of what their rounding costs."""
    if not Options.of(settings.recorded()).libm:
        return _ChipSearch(data, settings, clock, on_progress).run()
    result = search_formulas(data, settings, clock, on_progress)
    if settings.tolerance is None:
        return result
    within = (
        model for model in (result.model, *result.model.front) if model.scores["loss"] <= settings.tolerance
    )
    kept = next(
        (
            model
            for model in within
            if model.scores["loss"] + model.code().worst_deviation <= settings.tolerance
        ),
        None,
    )
    chosen = kept or result.model
    return result._replace(
        model=replace(
            chosen, scores={**chosen.scores, "meets_tolerance": bool(kept)}, front=result.model.front
        )
    )


class _ChipSearch:
    def __init__(
        self, data: TrainingData, settings: Settings, clock: Clock, on_progress: Watcher | None
    ) -> None:
        self.data, self.settings, self.clock, self.on_progress = data, settings, clock, on_progress
        self.options, self.results = Options.of(settings.recorded()), list[Result]()
        self.varying = np.flatnonzero(np.ptp(data.X, axis=0) > 0).tolist()
        self._done = 0.0  # share of the effort

    def run(self) -> Result:
        guide = self._first_search()
        candidates = Candidates(self.data, self.settings, guide)
        found = list(guide.front)
        if self._has_second_search:
            found += self._second_search(guide, candidates).front
        guide, models = candidates.scored(guide.program), [candidates.scored(each.program) for each in found]
        priced = self._priced(self._shortlist(models, guide, candidates), guide, candidates)
        for spline in self._splines(priced, guide, candidates):
            priced += filter(None, [candidates.priced(candidates.refitted(spline))])
        return self.results[-1]._replace(
            model=self._chosen(priced, guide),
            evaluations=sum(result.evaluations for result in self.results),
            history=np.concatenate([result.history for result in self.results]),
        )

    @property
    def _has_second_search(self) -> bool:
        """The code for one input is a curve, whose cost does not depend on the formula's operators."""
        return (
            self.settings.tolerance is not None
            and len(self.varying) > 1
            and self.settings.max_evaluations != 1
        )

    def _first_search(self) -> Model:
        """Least squares finds laws best. The largest error is seen to afterwards."""
        settings, starts = self.settings, self.settings.starting_formulas()
        if settings.tolerance is None:
            return self._search(self.data, replace(settings, costs=self._costs()), 1.0)
        if len(self.varying) == 1:
            sample, (column,) = Sample(self.data, np.random.default_rng(0), None).data, self.varying
            starts += admitted_starts(
                sample, settings, partial_fractions(sample.inputs[column], sample.X[:, column], sample.y)
            )
        loss = "mse" if settings.loss == "max" else settings.loss
        return self._search(
            self.data,
            replace(settings, tolerance=None, loss=loss, start=starts),
            _GUIDES_SHARE if self._has_second_search else 1.0,
        )

    def _second_search(self, guide: Model, candidates: Candidates) -> Model:
        data, tolerance = self.data, self.settings.tolerance or 0.0
        rows, values = candidates.rows_between, guide.predict(candidates.rows_between)
        is_trusted = (
            candidates.scored(guide.program).scores["loss"] <= _TRUSTED * tolerance
            and np.isfinite(values).all()
        )
        if is_trusted and data.weights is None and values.all():
            data = replace(data, X=np.concatenate([data.X, rows]), y=np.concatenate([data.y, values]))
        settings = replace(
            self.settings, costs=self._costs(), tolerance=_FOR_THE_FORMULA[self.options.dtype] * tolerance
        )
        starts = admitted_starts(data, settings, [*map(str, guide.front)])
        return self._search(data, replace(settings, start=starts), 1 - _GUIDES_SHARE)

    def _costs(self) -> dict[str, int]:
        searched = {*self.settings.operator_names(), *["pow"] * (self.settings.operators is None)}
        measured = operator_costs(self.options.priced_chip, self.options.dtype)
        return {
            name: cost for name, cost in measured.items() if name in searched
        } | self.settings.operator_costs()

    def _search(self, data: TrainingData, settings: Settings, share: float) -> Model:
        done, tried = self._done, sum(result.evaluations for result in self.results)

        def watch(progress: Progress) -> None:
            if self.on_progress:
                fraction, evaluations = done + share * progress.fraction, tried + progress.evaluations
                self.on_progress(
                    progress._replace(fraction=fraction, evaluations=evaluations, loss_name=settings.loss)
                )

        if limit := settings.time_limit:
            left = limit - min(_PRICING_SHARE * limit, _MOST_PRICING_SECONDS) - self.clock.elapsed
            settings = replace(
                settings, time_limit=max(left * share / (1 - done), _PRICING_SHARE * share * limit)
            )
        if most := settings.max_evaluations:
            settings = replace(settings, max_evaluations=max(round(most * (done + share)) - tried, 1))
        self.results.append(search_formulas(data, settings, self.clock.part(settings.time_limit), watch))
        self._done += share
        return self.results[-1].model

    def _shortlist(self, models: Sequence[Model], guide: Model, candidates: Candidates) -> list[Model]:
        """The most promising first, in case time runs out. Least squares leaves the largest error some way to fall."""
        tolerance = self.settings.tolerance or 0.0
        reach = tolerance * (2 if self.settings.loss == "max" else 1)
        ordered = sorted(
            {model.to_ir(): model for model in models}.values(), key=lambda model: model.scores["loss"]
        )
        within = [model for model in ordered if model.scores["loss"] <= reach]
        return [guide, *_spread(within, _MOST_WITHIN), *_spread(ordered[len(within) :], _MOST_BEYOND)]

    def _priced(self, shortlist: Sequence[Model], guide: Model, candidates: Candidates) -> list[Model]:
        priced: list[Model] = []
        for model in {model.to_ir(): model for model in shortlist}.values():
            if priced and self.clock.has_run_out:
                break
            finished = (
                candidates.guided(candidates.refitted(model), guide) if self.settings.tolerance else model
            )
            priced += filter(None, [candidates.priced(finished)])
        return priced

    def _splines(self, priced: Sequence[Model], guide: Model, candidates: Candidates) -> Iterator[Model]:
        """For one input, where formulas leave the code little room. One that nearly interpolates is a last resort."""
        tolerance, columns = self.settings.tolerance, self.varying if len(self.varying) == 1 else []
        least = min(map(models_error, priced), default=math.inf)
        if not (tolerance and columns and self.settings.operators is None and least > _TRUSTED * tolerance):
            return
        sample, inputs = candidates.sample, self.data.inputs
        models = [
            candidates.scored(parse(text, inputs))
            for text in splines(inputs[columns[0]], sample.X[:, columns[0]], sample.y)
        ]
        most = self.settings.max_size if self.settings.max_size != Settings.max_size else math.inf
        models = sorted((model for model in models if model.size <= most), key=lambda model: model.size)
        sober = [model for model in models if _ROWS_PER_SPLINE_CONSTANT * _freedom(model) <= len(sample.y)]
        if sober:
            yield min(sober, key=lambda model: _information(model, _AMPLE_ROOM * tolerance))
        if least >= tolerance:
            yield from [
                model for model in models if model.scores["loss"] <= _FOR_THE_FORMULA[FIXED] * tolerance
            ][:1]

    def _chosen(self, priced: Sequence[Model], guide: Model) -> Model:
        if not priced:
            try:
                guide.with_options(
                    tolerance=max(self.settings.tolerance or 0, 2 * models_error(guide)) or None
                ).code()
            except InputError as error:
                raise InputError(
                    f"none of the formulas that were found has code for the chip; {error}"
                ) from None
            return replace(guide, scores={**guide.scores, "meets_tolerance": False}, front=())
        if within := [model for model in priced if model.scores.get("meets_tolerance")]:
            least = min(map(_cost, within))
            chosen = min(
                (model for model in within if _cost(model) <= _AS_CHEAP * least), key=lambda model: model.size
            )
        else:
            chosen = min(priced, key=models_error) if self.settings.tolerance else priced[0]
        cheaper = [
            model
            for model in priced
            if _cost(model) * _AS_CHEAP < _cost(chosen) and _loss(model) > _loss(chosen)
        ]
        dearer = [model for model in priced if _cost(model) > _cost(chosen)]
        return replace(chosen, front=(*_undominated(cheaper), *_undominated([chosen, *dearer])))


def _cost(model: Model) -> float:
    return Cost(model.scores["flash"], model.scores["instructions"]).total


def _loss(model: Model) -> float:
    return model.scores["delivered_loss"]


def _undominated(models: Sequence[Model]) -> list[Model]:
    return [
        models[place]
        for place in undominated(np.array([*map(_cost, models)]), np.array([*map(_loss, models)]))
    ]


def _spread(models: Sequence[Model], most: int) -> list[Model]:
    """Both ends first."""
    places = np.unique(np.linspace(0, len(models) - 1, min(most, len(models))).round().astype(int)).tolist()
    return [models[place] for place in dict.fromkeys([*places[:1], *reversed(places)])]


def _freedom(spline: Model) -> float:
    """Each knot brings two constants, and a zero."""
    return len(constant_positions(spline.program)) * 2 / 3


def _information(spline: Model, enough: float) -> tuple[bool, float]:
    """The smallest whose loss is low enough comes first; the rest by Schwarz's criterion."""
    rows, freedom = spline.scores["rows"], _freedom(spline)
    if spline.scores["loss"] <= enough:
        return False, freedom
    return True, 2 * rows * math.log(spline.scores["rmse"]) + freedom * math.log(rows)
