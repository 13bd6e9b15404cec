"""Formulas in the user's units, held against the settings and all of the rows."""

import math
from collections.abc import Iterable

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Programs, concatenate
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT, OPCODES
from gpc.codegen.parser import parse
from gpc.data.arrays import TrainingData
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.poles import as_columns, box_of, is_proved_finite
from gpc.search.front import Contender, Criteria
from gpc.search.rules import Rules, widened_box
from gpc.search.settings import Settings

# Factors on the loss, for a doubt about poles within the ranges of the inputs, or just outside them.
UNPROVED, _NEAR_A_POLE, _MOST_NEAR_A_POLE = 2.0, 1.1, 1.5
_CLEAR_GAIN = 4
_NEAR_A_POLE_ROWS = 12  # with fewer rows, a new one more often lies outside their ranges
_ALWAYS_ALLOWED = ("add", "sub", "mul", "neg", "square", "cube")  # as scaling and simplifying bring them in


class Judge:
    def __init__(self, data: TrainingData, everything: Dataset, settings: Settings, backend: Backend) -> None:
        self.data, self.everything, self.settings, self.backend = data, everything, settings, backend
        self._box, self._wide_box = box_of(data.X), widened_box(data.X)
        names = {*_ALWAYS_ALLOWED, *settings.operator_names(), *["pow"] * (settings.operators is None)}
        self._opcodes = {
            INPUT,
            CONSTANT,
            *map(OPCODES.__getitem__, OPCODES if callable(settings.representation) else names),
        }

    def criteria(self, resolution: float) -> Criteria:
        rules, (row_count, input_count) = (
            Rules.of(self.settings, as_columns(self._wide_box, FLOAT64), self.backend),
            self.data.X.shape,
        )
        return Criteria(rules, self._opcodes, self.settings.tolerance, resolution, row_count, input_count)

    def contenders(self, formulas: Iterable[Programs], criteria: Criteria) -> list[Contender]:
        """One that may have a pole must fit the typical row far better, or it has only caught outliers."""
        admitted = filter(criteria.admits, formulas)
        all_ = [
            Contender(each, criteria.price(each), self._loss(each), self._risk(each)) for each in admitted
        ]
        proved = [each for each in all_ if each.risk < UNPROVED]
        if len(proved) == len(all_):
            return all_
        bar = min(self._typical_error(each.formula) for each in proved) / _CLEAR_GAIN
        return [each for each in all_ if each.risk < UNPROVED or self._typical_error(each.formula) < bar]

    def _typical_error(self, formula: Programs) -> float:
        values = self.backend.values(formula, self.everything)[0, : len(self.data.y)]
        return float(np.median(np.abs(values - self.data.y)))

    def starts(self) -> Programs:
        return concatenate([self._start(text) for text in self.settings.starting_formulas()])

    def _start(self, text: str) -> Programs:
        formula, label = parse(text, self.data.inputs), f"the starting formula {text[:60]!r}"
        if others := set(formula.code["op"].tolist()) - self._opcodes:
            raise InputError(f"{label} uses {BY_OPCODE[min(others)].name}, which is not among the operators")
        if not self.criteria(0.0).admits(formula):
            raise InputError(f"{label} is beyond max_size or the limits on nesting")
        if self._loss(formula) == math.inf:
            raise InputError(f"{label} is not finite on every row")
        return formula

    def _loss(self, formula: Programs) -> float:
        return float(self.everything.in_target_units(self.backend.losses(formula, self.everything))[0])

    def _risk(self, formula: Programs) -> float:
        if is_proved_finite(formula, self._wide_box, self.backend):
            return 1.0
        if is_proved_finite(formula, self._box, self.backend):
            return min(_NEAR_A_POLE + _NEAR_A_POLE_ROWS / len(self.data.y), _MOST_NEAR_A_POLE)
        return UNPROVED
