"""The front of error against size, and the choice of one model from it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Floats, Indexes, Programs, constant_positions, instructions
from gpc.codegen.operators import ADD, CONSTANT, INPUT, MUL, NEG, OPCODES, SUB
from gpc.search.rules import Rules

_REAL_GAIN = 1e-4  # a larger formula must lower the loss by this fraction
_NATS_PER_OPERATION, _NATS_PER_LINEAR_STEP, _FREE_NATS = 3.0, 0.2, 2.0
_INPUT_SHARE = 0.6
_FEW_ROWS = 250  # well below this, what is not linear extrapolates badly
_WAVES, _WAVE_SHARE = (OPCODES["sin"], OPCODES["cos"]), 0.5  # a frequency can be tuned to the rows


def undominated(sizes: Indexes, losses: Floats) -> Indexes:
    """The positions of the formulas that beat all smaller ones, smallest first."""
    kept, best = [], math.inf
    for index in np.lexsort((losses, sizes)).tolist():
        if losses[index] < best * (1 - _REAL_GAIN):
            kept.append(index)
            best = losses[index]
    return np.array(kept, np.int64)


class Contender(NamedTuple):
    formula: Programs
    price: int
    loss: float  # in the target's units
    risk: float  # a factor on the loss, above one for a formula that may have a pole


@dataclass(frozen=True)
class Criteria:
    """What makes one formula preferable to another."""

    rules: Rules
    opcodes: Collection[int]  # that a formula may have
    tolerance: float | None
    resolution: float  # losses below this are rounding errors, and count as equal
    row_count: int
    input_count: int

    def admits(self, formula: Programs) -> bool:
        is_small = printed_size(formula) <= self.rules.max_size
        return (
            is_small
            and set(formula.code["op"].tolist()) <= set(self.opcodes)
            and bool(self.rules.nest_well(formula)[0])
        )

    def front(self, contenders: Sequence[Contender]) -> list[Contender]:
        """Cheapest first. The chosen one is among them, and so none that fits better at no higher price."""
        chosen = self.choose(contenders)
        contenders = [
            chosen,
            *(each for each in contenders if each.price > chosen.price or each.loss > chosen.loss),
        ]
        prices, losses = (
            [each.price for each in contenders],
            list(map(self._feared_loss, contenders)),
        )
        front = [contenders[index] for index in undominated(np.array(prices), np.array(losses))]
        front = [
            each
            for place, each in enumerate(front)
            if all(each.loss > later.loss for later in front[place + 1 :])
        ]
        cheaper = [each for each in front if each.price < chosen.price]
        return [
            *cheaper,
            chosen,
            *(each for each in front if each.price > chosen.price and each.loss < chosen.loss),
        ]

    def choose(self, contenders: Sequence[Contender]) -> Contender:
        """The first of them is the baseline."""
        return min(contenders, key=lambda each: self.rank(each, contenders[0].loss))

    def price(self, formula: Programs) -> int:
        return printed_size(formula) + int(self.rules.surcharges(formula)[0])

    def rank(self, contender: Contender, baseline: float) -> tuple[float, ...]:
        """Lowest for the cheapest formula within the tolerance, or the closest; without one, the likeliest.

        `baseline` is the loss of the smallest formula.
        """
        formula, loss = contender.formula, self._feared_loss(contender)
        if self.tolerance is not None:
            return max(loss, self.tolerance), contender.risk, contender.price
        # A constant explains one row for free.
        freedom = max(self.row_count - len(constant_positions(formula)) - 1, 0)
        return (
            freedom * math.log(loss / max(baseline, self.resolution)) + self._description_length(formula),
        )

    def _feared_loss(self, contender: Contender) -> float:
        feared = max(contender.loss * contender.risk, self.resolution)
        return min(feared, self.tolerance) if self.tolerance and contender.loss <= self.tolerance else feared

    def _description_length(self, formula: Programs) -> float:
        """In nats. A symbol costs what the search could have gained by choosing it to suit the noise."""
        code, log_rows = formula.code, math.log(self.row_count)
        nats = np.full(len(code), _NATS_PER_OPERATION + _FEW_ROWS / self.row_count)
        is_constant = code["op"] == CONSTANT
        scales = np.isin(code["op"], (MUL, NEG)) & (is_constant[code["left"]] | is_constant[code["right"]])
        nats[np.isin(code["op"], (ADD, SUB)) | scales] = _NATS_PER_LINEAR_STEP
        nats[np.isin(code["op"], _WAVES)] += _WAVE_SHARE * log_rows
        nats[code["op"] == INPUT] = _INPUT_SHARE * math.log(self.input_count)
        nats[is_constant] = max(log_rows - _FREE_NATS, 1.0)
        totals = np.zeros(len(code))
        for value, step in enumerate(instructions(formula)):  # a shared value counts at each use
            totals[value] = nats[value] + sum(totals[operand] for operand in step.operands)
        return float(totals[formula.outputs[0]] + _NATS_PER_OPERATION * self.rules.surcharges(formula)[0])
