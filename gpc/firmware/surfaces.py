"""Formulas of several inputs that need no search: polynomials and their quotients, in nested Horner form.

Terms are added one at a time, and only after all that divide them, so that Horner's rule has no gaps.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from gpc.codegen.approximation.rational import LEVELLING_ROUNDS, PLAIN_ROUNDS, Quotient, fit_quotient
from gpc.codegen.ir import Floats
from gpc.codegen.names import quote
from gpc.data.arrays import TrainingData
from gpc.firmware.drafts import horner
from gpc.firmware.gaps import spread_rows

MOST_INPUTS = 5
_MOST_CONSTANTS, _ROWS_PER_CONSTANT, _MOST_ROWS = 32, 4, 1024
_VALUES_PER_CONSTANT = 1.5  # of one input, for the powers of it
_BEAM = 3  # shapes that are kept at each number of constants, since the best next term is often a poor guide
_FAR_FROM_ZERO = 2  # widths; float32 loses too many digits to the powers of such an input

Term = tuple[int, ...]  # the power of each input


class _Shape(NamedTuple):
    above: frozenset[Term]
    below: frozenset[Term]

    @property
    def constants(self) -> int:
        return len(self.above) + len(self.below) - 1


def surfaces(
    data: TrainingData, columns: Sequence[int], may_divide: bool, enough: float, is_centred: bool
) -> Iterator[str]:
    """With ever more constants, until the largest error is small enough."""
    surface = _Surface(data, columns, is_centred)
    for shape in surface.shapes(may_divide):
        if found := surface.fit(shape, LEVELLING_ROUNDS):
            yield surface.formula(shape, found)
            if found.errors.max() * surface.scale <= enough:
                return


class _Surface:
    def __init__(self, data: TrainingData, columns: Sequence[int], is_centred: bool) -> None:
        X, self.names = data.X[:, columns], [quote(data.inputs[column]) for column in columns]
        self.middles, self.radii = (X.min(axis=0) + X.max(axis=0)) / 2, np.ptp(X, axis=0) / 2
        is_far = np.abs(self.middles) > 2 * _FAR_FROM_ZERO * self.radii
        digits = 1 - np.floor(np.log10(self.radii)).astype(int)
        self.origins = np.where(
            is_far | is_centred, [*map(round, self.middles.tolist(), digits.tolist(), strict=True)], 0.0
        )
        self.most_along = [len(np.unique(x)) / _VALUES_PER_CONSTANT for x in X.T]
        shares = (X - self.middles) / self.radii
        kept = spread_rows(shares, _MOST_ROWS)
        self.centre, self.scale = data.y.mean(), np.ptp(data.y) or 1.0
        self.shares, self.target = shares[kept], (data.y[kept] - self.centre) / self.scale
        self.one: Term = (0,) * len(columns)
        self._columns: dict[Term, Floats] = {}

    def shapes(self, may_divide: bool) -> Iterator[_Shape]:
        beam, most = (
            [_Shape(*[frozenset([self.one])] * 2)],
            min(_MOST_CONSTANTS, len(self.target) // _ROWS_PER_CONSTANT),
        )
        while beam and beam[0].constants < most:
            grown = dict.fromkeys(larger for shape in beam for larger in self._grown(shape, may_divide))
            errors = {shape: self._mean_square(shape) for shape in grown}
            beam = sorted((shape for shape in grown if errors[shape] < math.inf), key=errors.__getitem__)[
                :_BEAM
            ]
            yield from beam[:1]

    def fit(self, shape: _Shape, rounds: int) -> Quotient | None:
        upper, lower = (np.transpose([self._column(term) for term in sorted(terms)]) for terms in shape)
        return fit_quotient(
            upper, lower, self.target, 1 if len(shape.below) == 1 and rounds <= PLAIN_ROUNDS else rounds
        )

    def formula(self, shape: _Shape, found: Quotient) -> str:
        top, bottom = (
            dict(zip(sorted(terms), weights.tolist(), strict=True))
            for terms, weights in zip(shape, found, strict=False)
        )
        top = {term: self.scale * weight + self.centre * bottom.get(term, 0) for term, weight in top.items()}
        top, bottom = self._in_users_units(top), self._in_users_units(bottom)
        variables = [
            f"({name} - {origin})" if origin else name
            for name, origin in zip(self.names, self.origins, strict=True)
        ]
        leading = bottom[max(bottom)] or 1.0  # as one, it needs no multiplication
        above, below = (
            _horner({term: weight / leading for term, weight in each.items()}, variables)
            for each in (top, bottom)
        )
        return above if len(bottom) == 1 else f"({above})/({below})"

    def _grown(self, shape: _Shape, may_divide: bool) -> Iterator[_Shape]:
        """A term goes below the line only once it is above, so that an offset needs no further one."""
        larger = [shape._replace(above=shape.above | {term}) for term in _frontier(shape.above)]
        larger += [
            shape._replace(below=shape.below | {term})
            for term in _frontier(shape.below)
            if may_divide and term in shape.above
        ]
        return (
            each
            for each in larger
            if (np.max([*each.above], axis=0) + np.max([*each.below], axis=0) < self.most_along).all()
        )

    def _mean_square(self, shape: _Shape) -> float:
        found = self.fit(shape, PLAIN_ROUNDS // 2)
        return float(np.square(found.errors).mean()) if found else math.inf

    def _column(self, term: Term) -> Floats:
        if term not in self._columns:
            self._columns[term] = np.prod(self.shares**term, axis=1)
        return self._columns[term]

    def _in_users_units(self, weights: Mapping[Term, float]) -> dict[Term, float]:
        result = dict.fromkeys(weights, 0.0)
        shares = [
            Polynomial([origin - middle, 1]) / radius
            for origin, middle, radius in zip(self.origins, self.middles, self.radii, strict=True)
        ]
        for term, weight in weights.items():
            factors = [(share**power).coef for share, power in zip(shares, term, strict=True)]
            for lower in np.ndindex(*map(len, factors)):
                result[lower] += weight * math.prod(
                    float(each[power]) for each, power in zip(factors, lower, strict=True)
                )
        return result


def _frontier(terms: frozenset[Term]) -> list[Term]:
    def moved(term: Term, step: int) -> list[Term]:
        return [
            (*term[:place], power + step, *term[place + 1 :])
            for place, power in enumerate(term)
            if power + step >= 0
        ]

    beyond = {higher for term in terms for higher in moved(term, 1)} - terms
    return sorted(term for term in beyond if terms.issuperset(moved(term, -1)))


def _horner(weights: Mapping[Term, float], variables: Sequence[str]) -> str:
    if not variables:
        return str(weights[()])
    first, *rest = variables
    parts = [
        _horner({term[1:]: weight for term, weight in weights.items() if term[0] == power}, rest)
        for power in range(max(weights)[0] + 1)
    ]
    return horner(first, parts)
