"""Turning constants into whole numbers and simple fractions, where the others can make up for it."""

import math
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Flags, Programs, concatenate, section, with_own_code
from gpc.codegen.operators import CONSTANT
from gpc.knobs import K
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants

_REFIT = Effort(8, 1e-5, first_damping=1e-9)
_LARGEST_WHOLE, _LARGEST_WITH_HALVES, _LARGEST_WITH_QUARTERS = 100, 10, 3
_EXACT_DIGITS = 6
# By how many variances of one row's noise the squared error may rise.
_LEAST_ALLOWANCE, _ALLOWANCE_TO_VANISH, _MOST_ALLOWANCE = 0.5, K("vanish", 4.0), 16.0


class Snapped(NamedTuple):
    program: Programs
    free: Flags  # the constants that were not snapped


class _Offer(NamedTuple):
    position: int
    number: float


def snap_constants(program: Programs, data: Dataset, backend: Backend, precision: float) -> Snapped:
    """By least squares. Errors below `precision`, in the target's units, count as none."""
    free, refused = program.code["op"] == CONSTANT, set[_Offer]()
    floor = (precision / (data.deviation or 1.0)) ** 2
    program, (cost,) = fit_constants(program, data, backend, _REFIT)
    while cost < math.inf and (
        offers := [each for each in _offers(program, free, cost <= floor) if each not in refused]
    ):
        noise = max(cost, floor) / max(data.row_count - free.sum(), 1)
        trials, frees = zip(*(_with(offer, program, free) for offer in offers), strict=True)
        goal = max(cost, floor) + _MOST_ALLOWANCE * noise
        fitted, costs = fit_constants(
            concatenate(trials),
            data,
            backend,
            _REFIT,
            _NONLINEARITY * goal + _reach(cost, floor),
            np.concatenate(frees),
        )
        rises = (costs - max(cost, floor)) / noise
        fits = [
            rise <= _allowance(offer, program, rise)
            for offer, rise in zip(offers, rises.tolist(), strict=True)
        ]
        refused.update(offer for offer, is_fit in zip(offers, fits, strict=True) if not is_fit)
        if any(fits):
            best = min(
                np.flatnonzero(fits).tolist(),
                key=lambda index: (_plainness(offers[index].number), max(rises[index], 0)),
            )
            program, free, cost = section(fitted, best, best + 1), frees[best], costs[best]
    return Snapped(program, free)


_NONLINEARITY = 2


def _reach(cost: float, floor: float) -> float:
    """A snapped constant may be far from where it was, if another has the same effect."""
    return 0.1 if cost < 0.01 else 0.0


def _offers(program: Programs, free: Flags, is_exact: bool) -> list[_Offer]:
    offers = []
    for position in np.flatnonzero(free).tolist():
        constant = float(program.code["constant"][position])
        numbers = [0.0, math.copysign(1.0, constant)]
        for denominator, largest in (
            (1, _LARGEST_WHOLE),
            (2, _LARGEST_WITH_HALVES),
            (3, _LARGEST_WITH_QUARTERS),
            (4, _LARGEST_WITH_QUARTERS),
        ):
            nearest = round(constant * denominator) / denominator if abs(constant) < largest else 0.0
            numbers += [nearest] * (abs(nearest - constant) < 0.25 / denominator**2)
        if is_exact and math.isclose(short := float(f"{constant:.{_EXACT_DIGITS}g}"), constant, rel_tol=1e-8):
            numbers.append(short)
        offers += [_Offer(position, number) for number in dict.fromkeys(numbers)]
    return offers


def _with(offer: _Offer, program: Programs, free: Flags) -> Snapped:
    program, free = with_own_code(program), free.copy()
    program.code["constant"][offer.position], free[offer.position] = offer.number, False
    return Snapped(program, free)


def _allowance(offer: _Offer, program: Programs, rise: float) -> float:
    """The more closely the data fix a constant, the less likely that it lies near a simple number by chance."""
    if offer.number == 0:
        return _ALLOWANCE_TO_VANISH
    distance = abs(offer.number - program.code["constant"][offer.position])
    if not 0 < rise < math.inf or distance == 0:
        return _LEAST_ALLOWANCE
    spacing = 1 / next((each**2 for each in (1, 2, 3, 4) if (offer.number * each).is_integer()), math.inf)
    odds = spacing * math.sqrt(rise) / distance
    least = _ALLOWANCE_TO_VANISH / 2 if abs(offer.number) == 1 else _LEAST_ALLOWANCE
    return min(max(2 * math.log(max(odds, 1)), least), _MOST_ALLOWANCE)


def _plainness(number: float) -> int:
    return 0 if number == 0 else 1 if abs(number) == 1 else 2 if number.is_integer() else 3
