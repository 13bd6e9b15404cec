"""Which formulas are turned into code, and which of those is delivered."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from gpc.codegen.ir import constant_count, instructions, used_columns
from gpc.codegen.operators import BY_OPCODE
from gpc.codegen.routines.prices import Cost, operator_costs
from gpc.firmware.candidates import Candidates
from gpc.firmware.drafts import monotone_cubic, splines
from gpc.firmware.evidence import ROWS_PER_CONSTANT
from gpc.firmware.options import FIXED, Options
from gpc.firmware.planning import models_error
from gpc.firmware.surfaces import MOST_INPUTS, surfaces
from gpc.model import Model
from gpc.search.clock import Clock
from gpc.search.front import undominated

# Shares of the tolerance: the loss of a formula that may guide others, and those at which drafts stop.
TRUSTED, _AMPLE_ROOM, _FINE, _LAST_RESORT = 0.25, 1 / 6, 1 / 40, 0.7
_EXACT_GAIN, _CLEAR_GAIN = 10, 2  # in the RMSE of one guide over another
_MINIMAX_GAIN = 2  # that refitting may bring to the largest error
_WITHIN_PER_FAMILY, _MOST_BEYOND = 2, 5  # formulas that are priced, by whether they meet the tolerance
_AS_CHEAP = 1.03


class Selection:
    """Families of formulas, each with the smallest first, and the guides by which they are judged."""

    def __init__(self, candidates: Candidates, best: Model, clock: Clock) -> None:
        self.candidates, self.clock, self.tolerance = candidates, clock, candidates.settings.tolerance
        self.guides, self._families = [candidates.scored(best.program)], list[list[Model]]()
        varying = candidates.varying
        is_sufficient = self.guides[0].scores["loss"] <= TRUSTED * (self.tolerance or math.inf)
        self.columns: list[int] = (
            used_columns(best.program) if is_sufficient or len(varying) > MOST_INPUTS else varying
        ).tolist()
        self.add(best.front)
        if self.tolerance and 1 < len(self.columns) <= MOST_INPUTS:
            self._add_surfaces(self.tolerance)

    @property
    def formulas(self) -> Iterator[Model]:
        return chain.from_iterable(self._families)

    def add(self, front: Iterable[Model]) -> None:
        self._families.append([self.candidates.scored(model.program) for model in front])

    def deliver(self) -> Model:
        priced: list[Model] = []
        for model in _distinct(self._shortlist(), self.guides[0]):
            if priced and self.clock.has_run_out:
                break
            priced += filter(None, [self.candidates.priced(self._finished(model))])
        for spline in self._splines(min(map(models_error, priced), default=math.inf)):
            priced += filter(None, [self.candidates.priced(spline)])
        guide = self.candidates.guided(self.guides[0], [])
        if not priced or models_error(guide) < (self.tolerance or 0) <= min(map(models_error, priced)):
            return replace(
                guide, scores={**guide.scores, "meets_tolerance": False}
            )  # its export gives the reason
        return self._with_front(self._chosen(priced), priced)

    def _add_surfaces(self, tolerance: float) -> None:
        """The best is a second opinion on what lies between the rows, or the first if it fits far better."""
        candidates, first = self.candidates, self.guides[0]
        is_fixed = candidates.settings.dtype == FIXED
        for may_divide in (False, True):
            drafts = surfaces(
                candidates.sample, self.columns, may_divide, _FINE * tolerance, is_centred=is_fixed
            )
            self._families.append(candidates.drafted(drafts))
        other = self._soberest([*self._families[-2], *self._families[-1]], 0.0)
        if other is None or other.scores["rmse"] > _EXACT_GAIN * first.scores["rmse"]:
            return
        fair = max(TRUSTED * tolerance, _CLEAR_GAIN * min(first.scores["loss"], other.scores["loss"]))
        self.guides = [each for each in (first, other) if each.scores["loss"] <= fair]

    def _shortlist(self) -> Iterator[Model]:
        """In case time runs out, the most promising first: for a curve the closest, else the cheapest."""
        hopeful = sorted(chain.from_iterable(map(self._hopeful, self._families)), key=self._promise)
        yield from hopeful[: int(len(self.columns) > 1)]
        yield self.guides[0]
        yield from hopeful
        beyond = [model for model in self.formulas if model.scores["loss"] > self._reach]
        front = undominated(
            np.array([each.size for each in beyond]), np.array([each.scores["loss"] for each in beyond])
        )
        for place in np.linspace(len(front) - 1, 0, min(_MOST_BEYOND, len(front)), dtype=int):
            yield beyond[front[place]]

    @property
    def _reach(self) -> float:
        """The loss from which a refit may reach the tolerance."""
        return (self.tolerance or 0.0) * (_MINIMAX_GAIN if self.candidates.settings.loss == "max" else 1)

    def _promise(self, model: Model) -> tuple[bool, int]:
        options = Options.of(model.settings)
        costs = operator_costs(options.priced_chip, options.dtype)
        surcharge = sum(
            costs.get(BY_OPCODE[step.op].name, 1) - 1 for step in instructions(model.program) if step.operands
        )
        return models_error(model) >= (self.tolerance or 0), model.size + surcharge

    def _hopeful(self, family: Sequence[Model]) -> list[Model]:
        """The smallest that are within the tolerance, and the largest that a refit may bring there."""
        judged = [self._guided(model) for model in family if model.scores["loss"] <= self._reach]
        within = [model for model in judged if models_error(model) < (self.tolerance or 0)]
        smaller = takewhile(lambda model: not within or model is not within[0], judged)
        return [
            *within[:_WITHIN_PER_FAMILY],
            *[model for model in smaller if models_error(model) <= self._reach][-1:],
        ]

    def _finished(self, model: Model) -> Model:
        """Minimax constants can suit the rows at the expense of what lies between them."""
        if self.tolerance is None:
            return model
        is_guide, plain = model is self.guides[0], self.candidates.refitted(model, is_minimax=False)
        choices = [self.candidates.guided(plain, []) if is_guide else self._guided(plain)]
        if model.scores["loss"] > TRUSTED * self.tolerance and (
            is_guide or model.scores["loss"] <= self._reach
        ):
            choices.append(self._guided(self.candidates.refitted(model)))
        return min(choices, key=models_error)

    def _guided(self, model: Model) -> Model:
        return self.candidates.guided(model, self.guides)

    def _splines(self, least_error: float) -> Iterator[Model]:
        """For one input, where formulas leave the code little room. Interpolation is the last resort."""
        tolerance, candidates, sample = self.tolerance, self.candidates, self.candidates.sample
        if not (tolerance and len(self.columns) == 1 and least_error > TRUSTED * tolerance):
            return
        curve = sample.inputs[self.columns[0]], sample.X[:, self.columns[0]], sample.y
        models = candidates.drafted(splines(*curve))
        chosen = [*filter(None, [self._soberest(models, _AMPLE_ROOM * tolerance)])]
        if least_error >= tolerance:
            interpolating = candidates.drafted(monotone_cubic(*curve))
            yield from interpolating
            chosen += (
                []
                if interpolating
                else [each for each in models if each.scores["loss"] <= _LAST_RESORT * tolerance][:1]
            )
        yield from (candidates.guided(candidates.refitted(model), []) for model in chosen)

    def _soberest(self, drafts: Sequence[Model], enough: float) -> Model | None:
        """The smallest whose loss is low enough, or else the best by Schwarz's criterion."""
        rows = len(self.candidates.sample.y)

        def information(model: Model) -> tuple[bool, float]:
            if model.scores["loss"] <= enough:
                return False, constant_count(model.program)
            return True, 2 * rows * math.log(model.scores["rmse"]) + constant_count(model.program) * math.log(
                rows
            )

        return min(
            (model for model in drafts if ROWS_PER_CONSTANT * constant_count(model.program) <= rows),
            key=information,
            default=None,
        )

    def _chosen(self, priced: Sequence[Model]) -> Model:
        within = [model for model in priced if model.scores.get("meets_tolerance")]
        if not within:
            return min(priced, key=models_error) if self.tolerance else priced[0]
        least = min(map(_cost, within))
        return min(
            (model for model in within if _cost(model) <= _AS_CHEAP * least), key=lambda model: model.size
        )

    def _with_front(self, chosen: Model, priced: Sequence[Model]) -> Model:
        cheaper = [
            model
            for model in priced
            if _cost(model) * _AS_CHEAP < _cost(chosen) and _loss(model) > _loss(chosen)
        ]
        dearer = [model for model in priced if _cost(model) > _cost(chosen)]
        return replace(chosen, front=(*_undominated(cheaper), *_undominated([chosen, *dearer])))


def _distinct(models: Iterable[Model], guide: Model) -> Iterable[Model]:
    return {model.to_ir(): guide if model.to_ir() == guide.to_ir() else model for model in models}.values()


def _cost(model: Model) -> float:
    return Cost(model.scores["flash"], model.scores["instructions"]).total


def _loss(model: Model) -> float:
    return model.scores["delivered_loss"]


def _undominated(models: Sequence[Model]) -> list[Model]:
    return [
        models[place]
        for place in undominated(np.array([*map(_cost, models)]), np.array([*map(_loss, models)]))
    ]
