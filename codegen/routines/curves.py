"""A function of one value as the cheapest polynomial, quotient, pieces or table that is close enough."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gpc.codegen.approximation.pieces import Fit, Function, Pieces, equal_pieces, fit, widest_pieces
from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.routines.arithmetic import Arithmetic, Operand, Value
from gpc.codegen.routines.prices import Prices
from gpc.codegen.routines.steps import OutOfReach, Routine
from gpc.codegen.routines.writer import Writer

_FOR_APPROXIMATION = 0.86  # of the allowance; the rest is for rounding
_HIGHEST_DEGREE = 24
_MOST_PIECES, _MOST_ENTRIES = 400, 1 << 14
_MOST_SCANNED = 12  # more rows are bisected
_BARE_COST = 60  # of code that reads a table


class Curve(NamedTuple):
    function: Function
    allowance: float
    label: str  # says what it computes
    landmarks: Floats  # arguments at which it must be checked
    floor: float = math.inf  # beyond this magnitude of the result, the allowance grows in proportion


class Shape(NamedTuple):
    kind: str  # "polynomial", "rational", "equal", "unequal" or "table"
    degree: int = 1


POLYNOMIAL, TABLE = Shape("polynomial"), Shape("table")
SHAPES = (
    POLYNOMIAL,
    Shape("rational"),
    *(Shape(kind, degree) for degree in (3, 4, 2, 5, 1) for kind in ("equal", "unequal")),
    TABLE,
)


class Candidate(NamedTuple):
    routine: Routine
    shift: int = 0
    # In fixed point: the first argument of each of many small cells, and the bounds of the result in it.
    cells: tuple[Indexes, Indexes, Indexes] | None = None


class Approximator(ABC):
    """Pieces are laid out on whole numbers from 0 to `last`, which `real` turns into arguments."""

    gap: int  # between one piece and the next
    coefficient_bytes: int  # as a rule
    last: int

    def __init__(self, curve: Curve, arithmetic: Arithmetic, x: Value) -> None:
        self.curve, self.caller, self.x = curve, arithmetic, x
        self.error = _FOR_APPROXIMATION * curve.allowance

    def cheapest(self, shapes: Iterable[Shape], prices: Prices, ceiling: float = math.inf) -> Operand | None:
        """Write a call to the cheapest shape, if any costs less than the ceiling."""
        best = None
        for shape in shapes:
            rows = (ceiling - _BARE_COST) / (self.coefficient_bytes * (shape.degree + (shape != TABLE)))
            with suppress(OutOfReach), np.errstate(all="ignore"):
                found = next(filter(self._is_close, self._candidates(shape, rows)), None)
                if found and (cost := prices.cost(found.routine).total) < ceiling:
                    best, ceiling = found, cost
        return None if best is None else self._call(best)

    @abstractmethod
    def real(self, numbers: Floats) -> Floats: ...

    @abstractmethod
    def _polynomial(self, series: Floats) -> Iterator[Candidate]: ...

    @abstractmethod
    def _unequal(self, pieces: Pieces, series: Floats) -> Iterator[Candidate]: ...

    @abstractmethod
    def _table(self, pieces: Pieces, bits: int, values: Floats) -> Iterator[Candidate]: ...

    def _equal(self, pieces: Pieces, bits: int, series: Floats) -> Iterator[Candidate]:
        return iter(())

    def _rational(self) -> Iterator[Candidate]:
        return iter(())

    @abstractmethod
    def _is_close(self, candidate: Candidate) -> bool: ...

    @abstractmethod
    def _call(self, candidate: Candidate) -> Operand: ...

    def _routine(self, writer: Writer, result: Value, method: str) -> Routine:
        return writer.finish(result.step, name="curve", label=self.curve.label, method=method)

    def _fit(self, pieces: Pieces, degree: int) -> Fit:
        return fit(lambda numbers: self.curve.function(self.real(numbers)), pieces, degree, self.curve.floor)

    def _are_within(self, values: Floats, expected: Floats) -> bool:
        allowed = self.curve.allowance * np.maximum(np.abs(expected) / self.curve.floor, 1)
        return bool((np.abs(values - expected) <= allowed).all())

    def _candidates(self, shape: Shape, most_rows: float) -> Iterator[Candidate]:
        whole, most = Pieces(np.array([0]), np.array([self.last])), int(min(most_rows, _MOST_PIECES))
        if shape == POLYNOMIAL:
            fits = (self._fit(whole, degree) for degree in range(_HIGHEST_DEGREE + 1))
            if found := next((each for each in fits if each.errors[0] <= self.error), None):
                yield from self._polynomial(found.series[0])
        elif shape.kind == "rational":
            yield from self._rational()
        elif shape.kind == "unequal":
            pieces = widest_pieces(
                lambda each: self._fit(each, shape.degree).errors <= self.error, whole, self.gap, most
            )
            if pieces and len(pieces.firsts) > 1:
                yield from self._unequal(pieces, self._fit(pieces, shape.degree).series)
        elif shape == TABLE:
            for pieces, bits, lines in self._even_enough(whole, 1, min(most_rows, _MOST_ENTRIES), gap=0):
                yield from self._table(pieces, bits, _entries(pieces, bits, lines.series))
        else:
            for pieces, bits, found in self._even_enough(whole, shape.degree, most, self.gap):
                yield from self._equal(pieces, bits, found.series)

    def _even_enough(
        self, whole: Pieces, degree: int, most: float, gap: int
    ) -> Iterator[tuple[Pieces, int, Fit]]:
        for bits in reversed(range(self.last.bit_length())):
            if self.last >> bits >= most:
                return
            pieces = equal_pieces(whole, bits, gap)
            if (found := self._fit(pieces, degree)).errors.max() <= self.error:
                yield pieces, bits, found


def search_method(pieces: Pieces) -> str:
    return "scan" if len(pieces.firsts) <= _MOST_SCANNED else "bisect"


def described(series: Floats) -> str:
    count, terms = series.shape
    return f"{count} pieces of degree {terms - 1}"


def _entries(pieces: Pieces, bits: int, lines: Floats) -> Floats:
    """Where two of the best lines meet, the entry lies between them. The last line is extended."""
    middles, rises = lines.T
    starts = middles - rises
    ends = starts + 2 * rises * (1 << bits) / np.maximum(pieces.widths, 1)
    return np.concatenate([starts[:1], (starts[1:] + ends[:-1]) / 2, ends[-1:]])
