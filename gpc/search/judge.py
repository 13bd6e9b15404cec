"""Formulas in the user's units, held against the settings and all of the rows."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Indexes, Programs, concatenate, on_own_columns
from gpc.codegen.operators import BY_OPCODE
from gpc.codegen.parser import parse
from gpc.data.arrays import TrainingData
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Columns, Dataset
from gpc.runtime.poles import Boxes, as_columns, box_of, is_proved_finite, widened_box
from gpc.search.front import Contender, Criteria
from gpc.search.rules import Rules
from gpc.search.sampling import CONFIRMING_ROWS, effective_rows, rows_of
from gpc.search.settings import Settings

# Factors on the loss, for a doubt about poles within the ranges of the inputs, or just outside them.
_SUSPECT, _NEAR_A_POLE, _MOST_NEAR_A_POLE = 2.0, 1.1, 1.5
_EXTREME_ROWS = 3.0  # times the root of their number
_ORDINARY_TAILS = 4.0  # the relative variance of squared errors, which is 2 for normal ones
_CLEAR_GAIN = 4
_PROBES, _WILD = 4096, 1.5  # a spike leaves the range of the target by this many widths
_NEAR_A_POLE_ROWS = 12  # with fewer rows, a new one more often lies outside their ranges


class Judge:
    def __init__(self, data: TrainingData, everything: Dataset, settings: Settings, backend: Backend) -> None:
        self.data, self.everything, self.settings, self.backend = data, everything, settings, backend
        self.box, self._wide_box = box_of(data.X), widened_box(data.X)
        self.rules = Rules.of(settings, as_columns(self._wide_box, FLOAT64), backend)
        self._some = rows_of(
            data, slice(None, None, -(-len(data.y) // CONFIRMING_ROWS))
        )  # show how errors spread

    def criteria(self, resolution: float) -> Criteria:
        row_count, input_count = effective_rows(self.data), len(self.data.inputs)
        if self.everything.loss.reduction.combine == "max":  # which only the extreme rows decide
            row_count = min(row_count, _EXTREME_ROWS * math.sqrt(row_count))
        order = self.everything.loss.order
        return Criteria(self.rules, self.settings.tolerance, resolution, row_count, input_count, order)

    def contenders(self, formulas: Iterable[Programs], criteria: Criteria) -> list[Contender]:
        """A suspect must fit the typical row far better than the rest, or it has only caught outliers."""
        admitted = [self.contender(each, criteria) for each in formulas if criteria.admits(each)]
        trusted = [each for each in admitted if each.risk < _SUSPECT]
        if len(trusted) == len(admitted):
            return admitted
        bar = min(self._typical_error(each.formula) for each in trusted) / _CLEAR_GAIN
        return [each for each in admitted if each.risk < _SUSPECT or self._typical_error(each.formula) < bar]

    def choose(self, contenders: Sequence[Contender], criteria: Criteria) -> Contender:
        """By absolute errors if the squared ones have heavy tails: catching a few rows then pays too well."""
        chosen = criteria.choose(contenders)
        if self.everything.loss.objective or criteria.tolerance or chosen.loss <= criteria.resolution:
            return chosen
        errors = self._errors(chosen.formula) * np.sqrt(
            1 if self._some.weights is None else self._some.weights / self._some.weights.max()
        )
        squares = np.square(errors / np.abs(errors).max())
        if squares.var() <= _ORDINARY_TAILS * squares.mean() ** 2:
            return chosen
        robust = [each._replace(loss=self._mean_error(each.formula)) for each in contenders]
        winner = criteria.choose(robust)
        return next(each for each in contenders if each.formula is winner.formula)

    def is_proved(self, formula: Programs) -> bool:
        """To be finite over the ranges of the inputs."""
        return self._is_finite_on(formula, self.box)

    def _is_finite_on(self, formula: Programs, box: Boxes) -> bool:
        narrow, columns = on_own_columns(formula)
        return is_proved_finite(narrow, box[:, columns], self.backend)

    def starts(self) -> Programs:
        return concatenate([self.start(text) for text in self.settings.starting_formulas()])

    def start(self, text: str) -> Programs:
        formula, label = (
            parse(text, self.data.inputs, self.rules.macros),
            f"the starting formula {text[:60]!r}",
        )
        called = self.rules.macros.with_calls(formula)
        if others := [op for op in called.code["op"].tolist() if not self.rules.opcodes[op]]:
            raise InputError(f"{label} uses {BY_OPCODE[min(others)].name}, which is not among the operators")
        if not self.criteria(0.0).admits(formula):
            raise InputError(f"{label} is beyond max_size or the limits on nesting")
        if self._loss(formula) == math.inf:
            raise InputError(f"{label} is not finite on every row")
        return formula

    def _loss(self, formula: Programs) -> float:
        return float(self.everything.in_target_units(self.backend.losses(formula, self.everything))[0])

    def _typical_error(self, formula: Programs) -> float:
        return float(
            np.quantile(np.abs(self._errors(formula)), 0.5, method="inverted_cdf", weights=self._some.weights)
        )

    def _mean_error(self, formula: Programs) -> float:
        """About their median, from which skewed noise sets a mean apart."""
        errors = self._errors(formula)
        return float(np.average(np.abs(errors - np.median(errors)), weights=self._some.weights))

    def _errors(self, formula: Programs) -> Floats:
        return self._values(formula, lambda columns: self._some.X[:, columns]) - self._some.y

    def _values(self, formula: Programs, rows: Callable[[Indexes], Floats]) -> Floats:
        """`rows` gives the columns that the formula reads, which may be few of very many."""
        narrow, columns = on_own_columns(formula)
        data = Columns(rows(columns), FLOAT64)
        return np.asarray(self.backend.values(narrow, data)[0, : data.row_count])

    def contender(self, formula: Programs, criteria: Criteria) -> Contender:
        has_margin = self._is_finite_on(formula, self._wide_box)
        is_proved = has_margin or self.is_proved(formula)
        risk = (
            1.0 if has_margin else min(_NEAR_A_POLE + _NEAR_A_POLE_ROWS / len(self.data.y), _MOST_NEAR_A_POLE)
        )
        risk = risk if is_proved and not self._has_spike(formula) else _SUSPECT
        return Contender(formula, criteria.price(formula), self._loss(formula), risk, is_proved)

    def _has_spike(self, formula: Programs) -> bool:
        """A denominator can come close to zero without touching it."""
        values, (low, high) = self._values(formula, self._between_rows), self._target_range
        reach = _WILD * (high - low)
        return bool(reach > 0 and not low - reach <= values.min() <= values.max() <= high + reach)

    @cached_property
    def _target_range(self) -> tuple[float, float]:
        return self.data.y.min(), self.data.y.max()

    def _between_rows(self, columns: Indexes) -> Floats:
        generator, X = np.random.default_rng(0), self.data.X
        shares, ends = (
            generator.random((_PROBES, 1)),
            X[generator.integers(len(X), size=(2, _PROBES, 1)), columns],
        )
        return np.asarray(shares * ends[0] + (1 - shares) * ends[1])
