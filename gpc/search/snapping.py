"""Turning constants into whole numbers and simple fractions, where the others can make up for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import (
    Flags,
    Instruction,
    Programs,
    concatenate,
    constant_positions,
    instructions,
    section,
    with_own_code,
)
from gpc.codegen.operators import ADD, CONSTANT, INPUT, OPCODES, SUB
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants

_REFIT = Effort(10, 1e-5, first_damping=1e-9)
_LARGEST = {1: 100, 2: 10, 3: 3, 4: 3}  # by denominator: beyond this, a fraction is not simple
_EXACT_DIGITS = 6
_WAVES = (OPCODES["sin"], OPCODES["cos"])
_QUARTER_TURN = math.pi / 2
_NEARLY_EXACT = 1e-3  # of the variance; such a formula may deserve a long way back from a distant offer

# By how many variances of one row's noise the squared error may rise.
_LEAST_ALLOWANCE, _ALLOWANCE_TO_SHRINK, _MOST_ALLOWANCE = 0.5, 3.0, 16.0


class Snapped(NamedTuple):
    program: Programs
    free: Flags  # the constants that were not snapped


class _Offer(NamedTuple):
    """A number in place of a value."""

    plainness: int  # lower is tried first
    position: int
    number: float
    spacing: float  # to other numbers that are as simple
    stays_free: bool = False


@dataclass(frozen=True)
class Snapper:
    """By least squares. Errors below `precision`, in the target's units, count as none."""

    data: Dataset
    backend: Backend
    precision: float

    def snap(self, program: Programs, free: Flags) -> Snapped:
        floor, refused = (self.precision / (self.data.deviation or 1.0)) ** 2, set[_Offer]()
        program, (cost,) = fit_constants(program, self.data, self.backend, _REFIT, free=free)
        best = Snapped(program, free)
        while cost < math.inf and (offers := sorted(set(self._offers(best, cost <= floor)) - refused)):
            cost = max(cost, floor)
            noise, trials = (
                cost / max(self.data.row_count - best.free.sum(), 1),
                [_with(offer, best) for offer in offers],
            )
            goal = math.inf if cost < _NEARLY_EXACT else cost + 2 * _MOST_ALLOWANCE * noise
            programs, frees = zip(*trials, strict=True)
            fitted, costs = fit_constants(
                concatenate(programs), self.data, self.backend, _REFIT, goal, np.concatenate(frees)
            )
            rises = ((np.minimum(costs, 1 + cost) - cost) / noise).tolist()
            fits = [
                place
                for place, offer in enumerate(offers)
                if rises[place] <= _allowance(offer, best.program, rises[place])
            ]
            refused.update(offer for place, offer in enumerate(offers) if place not in fits)
            if fits:
                each = {place: section(fitted, place, place + 1) for place in fits}
                place = min(
                    fits, key=lambda at: (offers[at].plainness, -_unit_count(each[at]), max(rises[at], 0))
                )
                best, cost = Snapped(each[place], frees[place]), costs[place]
                refused.add(offers[place])
        return best

    def _offers(self, snapped: Snapped, is_exact: bool) -> Iterator[_Offer]:
        code = instructions(snapped.program)
        angles = (code[step.left] for step in code if step.op in _WAVES)
        phases = {operand for angle in angles if angle.op in (ADD, SUB) for operand in angle.operands}
        for position in np.flatnonzero(snapped.free).tolist():
            yield from _simple_numbers(position, code[position].constant, position in phases, is_exact)
        if is_exact:  # an input that a constant can replace does nothing
            row = self.data.rows[0]
            for position in np.flatnonzero(snapped.program.code["op"] == INPUT).tolist():
                yield _Offer(0, position, float(row[code[position].column]), 0.0, stays_free=True)


def _simple_numbers(position: int, constant: float, is_phase: bool, is_exact: bool) -> Iterator[_Offer]:
    yield _Offer(0, position, 0.0, math.inf)
    yield _Offer(1, position, math.copysign(1.0, constant), 1.0)
    if is_phase:
        yield _Offer(0, position, round(constant / _QUARTER_TURN) * _QUARTER_TURN, _QUARTER_TURN)
    for denominator, largest in _LARGEST.items():
        nearest, spacing = round(constant * denominator) if abs(constant) < largest else 0, 1 / denominator**2
        is_new = math.gcd(nearest, denominator) == 1 and abs(nearest) not in (0, denominator)
        is_new &= is_exact or denominator != 3  # thirds print long, so only a law earns them
        if is_new and abs(nearest / denominator - constant) < spacing / 4:
            yield _Offer(1 + denominator, position, nearest / denominator, spacing)
    if is_exact and math.isclose(short := float(f"{constant:.{_EXACT_DIGITS}g}"), constant, rel_tol=1e-8):
        yield _Offer(2 + len(_LARGEST), position, short, 0.0)
    elif (
        is_exact
        and constant
        and math.isclose(short := float(f"{1 / constant:.{_EXACT_DIGITS}g}"), 1 / constant, rel_tol=1e-10)
    ):
        yield _Offer(2 + len(_LARGEST), position, 1 / short, 0.0)


def _with(offer: _Offer, snapped: Snapped) -> Snapped:
    program, free, position = with_own_code(snapped.program), snapped.free.copy(), offer.position
    program.code[position] = Instruction(CONSTANT, position, position, constant=offer.number)
    free[position] = offer.stays_free
    return Snapped(program, free)


def _allowance(offer: _Offer, program: Programs, rise: float) -> float:
    """The more closely the data fix a constant, the less likely it is near a simple number by chance."""
    least = _ALLOWANCE_TO_SHRINK if offer.plainness <= 1 else _LEAST_ALLOWANCE
    distance = abs(offer.number - program.code["constant"][offer.position])
    if not (0 < rise < math.inf and 0 < offer.spacing < math.inf and distance):
        return least
    odds = offer.spacing * math.sqrt(rise) / distance / 2
    return min(max(2 * math.log(max(odds, 1)), least), _MOST_ALLOWANCE)


def _unit_count(program: Programs) -> int:
    """Where constants can trade with each other, the choice that makes most of them 1 is the simplest."""
    return int((np.abs(np.abs(program.code["constant"][constant_positions(program)]) - 1) < 0.01).sum())
