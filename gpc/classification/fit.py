"""From a table with labels to a classifier."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpc.classification.evolving import LIKELY_THRIFTS, THRIFTS, evolve_log_odds
from gpc.classification.pool import Pool
from gpc.classification.selection import Candidate, Selection
from gpc.classification.softmax import Problem, Softmax
from gpc.classification.writing import score_formulas
from gpc.classifier import Classifier
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Flags, section
from gpc.data.arrays import TrainingData
from gpc.model import Model
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import LOSSES
from gpc.search.budget import Budget
from gpc.search.clock import Clock
from gpc.search.description import description_lengths
from gpc.search.front import front_around
from gpc.search.history import GENERATION
from gpc.search.judge import Judge
from gpc.search.result import Result
from gpc.search.sampling import effective_rows, stratified_rows
from gpc.search.settings import Settings
from gpc.search.supervision import Supervisor

_FOR_REGRESSION = ("classic", "loss", "huber_delta", "tolerance", "mcu", "dtype")
_MOST_CLASSES = 50
_SEARCH_SHARE = 0.85  # of a time limit
_SEARCHED_ROWS, _WEIGHED_ROWS = 2048, 8192


def fit_classifier(data: TrainingData, settings: Settings, supervisor: Supervisor) -> Result[Classifier]:
    _check(data, settings)
    return _Fit(data, settings, supervisor.clock).run(supervisor)


def _check(data: TrainingData, settings: Settings) -> None:
    for name in _FOR_REGRESSION:
        if getattr(settings, name) != getattr(Settings, name):
            raise InputError(f"{name} does not apply to classification")
    if settings.fit_iterations == 0:
        raise InputError("classification needs constant fitting, so fit_iterations cannot be 0")
    if (count := len(np.unique(data.y))) < 2:
        raise InputError("the labels hold only one class, and classification needs at least two")
    if count > _MOST_CLASSES:
        raise InputError(
            f"the labels hold {count:,} classes, over the limit of {_MOST_CLASSES}; are they measurements?"
        )


class _Fit:
    def __init__(self, data: TrainingData, settings: Settings, clock: Clock) -> None:
        self.data, self.settings, self.clock = data, settings, clock
        self.backend = open_backend(for_population(settings.backend))
        self.generator = np.random.default_rng(settings.random_state)
        self.sample = stratified_rows(data, _WEIGHED_ROWS, self.generator)
        self.pool = Pool(self.sample, settings.macros())
        self.evaluations, self.histories = 0, [np.empty(0, GENERATION)]
        # Of two classes, the first has a score of zero.
        self.scored = [1] if len(data.classes) == 2 else list(range(len(data.classes)))
        everything = Dataset(data.X, data.y, data.weights, LOSSES["mse"], FLOAT64)
        self.judge = Judge(data, everything, settings, self.backend)

    def run(self, supervisor: Supervisor) -> Result[Classifier]:
        places = [place for place in self.scored if place in self.data.y] if any(self.pool.inputs) else []
        found = {
            place: self._evolve(place, turn, len(places), supervisor) for turn, place in enumerate(places)
        }
        candidates, chosen = self._selection().front(self._starts(found))
        model = self._classifier(chosen)
        others = [
            self._classifier(each) for each in candidates if each is not chosen and not self.clock.has_run_out
        ]
        model = replace(model, front=_front(model, others))
        return Result(model, self.evaluations, np.concatenate(self.histories), None, None)

    def _evolve(self, place: int, turn: int, turns: int, supervisor: Supervisor) -> list[list[int]]:
        """The terms of a class's best formula at each thrift."""
        labelled = replace(self.sample, y=(self.sample.y == place).astype(float))
        rows = stratified_rows(labelled, _SEARCHED_ROWS, self.generator)
        seconds = max(_SEARCH_SHARE * self.clock.limit - self.clock.elapsed, 1e-3) / (turns - turn)
        part = supervisor.part(seconds, turn / turns, 1 / turns, self.evaluations, "log")
        budget = Budget.of(self.settings, len(rows.y), part.clock, 1 / turns)
        formulas, history = evolve_log_odds(rows, self.judge, budget, self.generator, part)
        history["evaluations"] += self.evaluations
        self.evaluations += budget.evaluations
        self.histories.append(history)
        return [self.pool.add_terms_of(section(formulas, at, at + 1)) for at in range(len(formulas.outputs))]

    def _starts(self, found: dict[int, list[list[int]]]) -> list[Flags]:
        """All inputs; each thrift's evolved terms; and both together. The likeliest come first."""
        offsets = np.zeros((len(self.pool.terms), len(self.data.classes)), np.bool_)
        offsets[0, self.scored] = True
        linear, evolved = offsets.copy(), [offsets.copy() for _ in THRIFTS]
        linear[self.pool.inputs] = offsets[0]
        for place, by_thrift in found.items():
            for mask, terms in zip(evolved, by_thrift, strict=False):
                mask[terms, place] = True
        likely = evolved[: len(LIKELY_THRIFTS)]
        masks = [linear, *likely, *(linear | mask for mask in likely), *evolved]
        return list({mask.tobytes(): mask for mask in masks}.values())

    def _selection(self) -> Selection:
        pool, input_count, row_count = self.pool, len(self.data.inputs), effective_rows(self.sample)
        nats = description_lengths(pool.programs, self.judge.rules, row_count, input_count)
        return Selection(
            self._problem(self.sample, range(len(pool.terms))),
            pool.sizes,
            nats * ~pool.is_input,
            pool.is_input,
            input_count,
            int(self.settings.max_size),
            self.clock,
        )

    def _problem(self, data: TrainingData, terms: Sequence[int]) -> Problem:
        shares = np.ones(len(data.y)) if data.weights is None else data.weights / data.weights.max()
        counts = shares * (effective_rows(data) / shares.sum())
        return Problem(self.pool.features(data.X, terms), data.y.astype(np.int64), counts)

    def _classifier(self, candidate: Candidate) -> Classifier:
        data, fit = self.data, candidate.fit
        used = np.flatnonzero(fit.mask.any(axis=1)).tolist()
        weights = fit.weights[used]
        if self.sample is not data:
            weights = (
                Softmax(self._problem(data, used), fit.mask[used], weights, fit.variance).fitted().weights
            )
        terms = [self.pool.terms[place] for place in used]
        formulas = score_formulas(
            terms, self.pool.unstandardised(weights, used), self.sample.X, self.judge.rules
        )
        ranges, recorded = self.judge.box[0].tolist(), self.settings.recorded().items()
        model = Classifier(
            tuple(
                Model(each, data.inputs, ranges=ranges, whole_inputs=data.whole_inputs) for each in formulas
            ),
            data.classes,
            data.target,
            {"proved_finite": all(map(self.judge.is_proved, formulas))},
            {name: value for name, value in recorded if name not in _FOR_REGRESSION},
        )
        return model.scored(data.X, data.y, data.weights)


def _front(chosen: Classifier, others: Sequence[Classifier]) -> tuple[Classifier, ...]:
    """Simplifying has changed their sizes."""
    members = [chosen, *others]
    sizes, losses = [each.size for each in members], [each.scores["log_loss"] for each in members]
    return tuple(members[place] for place in front_around(0, np.array(sizes), np.array(losses)))
