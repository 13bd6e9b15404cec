"""Formulas in the user's units, held against the settings and all of the rows."""

import math

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Programs, concatenate
from gpc.codegen.operators import BY_OPCODE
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
_NEAR_A_POLE_ROWS = 12  # with fewer rows, a new one more often lies outside their ranges
_ALWAYS_ALLOWED = ("add", "sub", "mul", "neg", "square", "cube")  # as scaling and simplifying bring them in


class Judge:
    def __init__(self, data: TrainingData, everything: Dataset, settings: Settings, backend: Backend) -> None:
        self.data, self.everything, self.settings, self.backend = data, everything, settings, backend
        self._box, self._wide_box = box_of(data.X), widened_box(data.X)
        self._allows_pow = settings.operators is None or "pow" in settings.operator_names()

    def criteria(self, resolution: float) -> Criteria:
        rules, (row_count, input_count) = (
            Rules.of(self.settings, as_columns(self._wide_box, FLOAT64), self.backend),
            self.data.X.shape,
        )
        return Criteria(rules, self._allows_pow, self.settings.tolerance, resolution, row_count, input_count)

    def contender(self, formula: Programs, criteria: Criteria) -> Contender:
        return Contender(formula, criteria.price(formula), self._loss(formula), self._risk(formula))

    def starts(self) -> Programs:
        return concatenate([self._start(text) for text in self.settings.starting_formulas()])

    def _start(self, text: str) -> Programs:
        formula, label = parse(text, self.data.inputs), f"the starting formula {text[:60]!r}"
        allowed = {*_ALWAYS_ALLOWED, *self.settings.operator_names(), *["pow"] * self._allows_pow}
        for name in sorted(
            {BY_OPCODE[op].name for op in formula.code["op"].tolist() if op in BY_OPCODE} - allowed
        ):
            raise InputError(f"{label} uses {name}, which is not among the operators")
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
