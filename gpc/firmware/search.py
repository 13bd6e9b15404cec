"""The search for the model whose code costs least on a chip.

A first search looks for the truth, whatever it costs. Its result guides the rest: it tells what happens
between the rows. Among several inputs, a second search tries to match it with the operators that the chip
does well.
"""

from dataclasses import replace

import numpy as np

from gpc.codegen.routines.prices import operator_costs
from gpc.data.arrays import TrainingData
from gpc.firmware.candidates import Candidates
from gpc.firmware.choice import TRUSTED, Selection
from gpc.firmware.drafts import partial_fractions
from gpc.firmware.options import FIXED, Options
from gpc.model import Model
from gpc.search.fit import admitted_starts, search_formulas
from gpc.search.result import Result
from gpc.search.settings import Settings
from gpc.search.supervision import Supervisor

_PRICING_SHARE, _MOST_PRICING_SECONDS = 0.3, 8.0  # of a time limit
_GUIDES_SHARE = 0.55  # of the effort, if there is a second search
_IN_FIXED_POINT, _IN_FLOATS = 0.7, 0.9  # of the tolerance, for the formula in the second search
_VALUES_THAT_SHOW_A_WAVE, _COST_OF_A_DOUBTFUL_WAVE = 64, 50  # only an exact law repays so many nodes
_WAVES_AND_STEPS = ("sin", "cos", "tanh")


def search_for_delivery(data: TrainingData, settings: Settings, supervisor: Supervisor) -> Result:
    """Floats with libm call for no other search, only for a check of what their rounding costs."""
    if not Options.of(settings.recorded()).libm:
        return _ChipSearch(data, settings, supervisor).run()
    result, tolerance = search_formulas(data, settings, supervisor), settings.tolerance
    if tolerance is None:
        return result
    within = (model for model in (result.model, *result.model.front) if model.scores["loss"] <= tolerance)
    kept = next(
        (model for model in within if model.scores["loss"] + model.code().worst_deviation <= tolerance), None
    )
    chosen = kept or result.model
    scores = {**chosen.scores, "meets_tolerance": bool(kept)}
    return result._replace(model=replace(chosen, scores=scores, front=result.model.front))


class _ChipSearch:
    def __init__(self, data: TrainingData, settings: Settings, supervisor: Supervisor) -> None:
        self.settings, self.clock, self.supervisor = settings, supervisor.clock, supervisor
        self.candidates = Candidates(data, settings)
        self.data = self.candidates.sample if settings.loss == "max" else data
        self.options, self.results = Options.of(settings.recorded()), list[Result]()
        self.varying = self.candidates.varying.tolist()
        self._done = 0.0  # share of the effort

    def run(self) -> Result:
        best = self._first_search()
        selection = Selection(self.candidates, best, self.clock)
        if self._has_second_search and len(selection.columns) > 1:
            selection.add(self._second_search(selection).front)
        return self.results[-1]._replace(
            model=selection.deliver(),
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
            sample, (column,) = self.candidates.sample, self.varying
            drafts = partial_fractions(sample.inputs[column], sample.X[:, column], sample.y)
            starts += admitted_starts(sample, settings, drafts)
        settings = replace(
            settings,
            costs=self._against_aliasing() | settings.operator_costs(),
            tolerance=None,
            loss="mse" if settings.loss == "max" else settings.loss,
            start=starts,
        )
        return self._search(self.data, settings, _GUIDES_SHARE if self._has_second_search else 1.0)

    def _second_search(self, selection: Selection) -> Model:
        data, tolerance, guide = self.data, self.settings.tolerance or 0.0, selection.guides[0]
        values = guide.predict(rows := self.candidates.rows_between)
        is_trusted = guide.scores["loss"] <= TRUSTED * tolerance and np.isfinite(values).all()
        if is_trusted and data.weights is None and (values.all() or self.settings.loss != "relative"):
            data = replace(data, X=np.concatenate([data.X, rows]), y=np.concatenate([data.y, values]))
        share = _IN_FIXED_POINT if self.options.dtype == FIXED else _IN_FLOATS
        settings = replace(self.settings, costs=self._costs(), tolerance=share * tolerance)
        starts = admitted_starts(self.candidates.sample, settings, map(str, selection.formulas))
        return self._search(data, replace(settings, start=starts), 1 - _GUIDES_SHARE)

    def _against_aliasing(self) -> dict[str, int]:
        """A wave or a step can meet a few distinct values and do anything between them."""
        fewest = min((len(np.unique(self.data.X[:, column])) for column in self.varying), default=0)
        waves = [name for name in self.settings.operator_names() if name in _WAVES_AND_STEPS]
        return dict.fromkeys(waves, _COST_OF_A_DOUBTFUL_WAVE) if fewest < _VALUES_THAT_SHOW_A_WAVE else {}

    def _costs(self) -> dict[str, int]:
        searched = {*self.settings.operator_names(), *["pow"] * (self.settings.operators is None)}
        measured = operator_costs(self.options.priced_chip, self.options.dtype) | self._against_aliasing()
        return {
            name: cost for name, cost in measured.items() if name in searched
        } | self.settings.operator_costs()

    def _search(self, data: TrainingData, settings: Settings, share: float) -> Model:
        done, tried = self._done, sum(result.evaluations for result in self.results)

        if limit := settings.time_limit:
            left = limit - min(_PRICING_SHARE * limit, _MOST_PRICING_SECONDS) - self.clock.elapsed
            settings = replace(
                settings, time_limit=max(left * share / (1 - done), _PRICING_SHARE * share * limit)
            )
        if most := settings.max_evaluations:
            settings = replace(settings, max_evaluations=max(round(most * (done + share)) - tried, 1))
        supervisor = self.supervisor.part(settings.time_limit, done, share, tried, settings.loss)
        self.results.append(search_formulas(data, settings, supervisor))
        self.results[-1].history["evaluations"] += tried
        self._done += share
        return self.results[-1].model
