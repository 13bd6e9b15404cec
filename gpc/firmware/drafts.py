"""Formulas of one input that need no search: partial fractions, and splines."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.polynomial import Polynomial

from gpc.codegen.approximation.rational import Rational, rationals
from gpc.codegen.ir import Floats
from gpc.codegen.names import quote

MOST_KNOTS, _MOST_INTERPOLATED = 32, 64
_MOST_POINTS = 1024
_MOST_CONSTANTS, _ROWS_PER_CONSTANT = 18, 2.5
_SPLINE_DEGREES = (3, 1)
_INDEPENDENT = 1e-20  # of its own square, for what the columns so far leave of another


def partial_fractions(name: str, x: Floats, y: Floats) -> Iterator[str]:
    """With ever more terms."""
    x, y = in_order(x, y, _MOST_POINTS)
    for rational in rationals(x, y, min(int(len(x) / _ROWS_PER_CONSTANT), _MOST_CONSTANTS)):
        with np.errstate(all="ignore"):
            yield " + ".join(_fractions(quote(name), rational))


def splines(name: str, x: Floats, y: Floats) -> Iterator[str]:
    """With ever more knots, as sums of truncated powers."""
    x, y = in_order(x, y, 2 * _MOST_POINTS)
    width = np.ptp(x)
    share = (x[:, None] - x[0]) / width
    for degree in (degree for degree in _SPLINE_DEGREES if len(x) > degree + 1):
        powers, places = np.arange(degree + 1), np.arange(1, len(x) - 1, -(-len(x) // _MOST_POINTS))
        polynomial, bends = share**powers, np.maximum(share - share[places].T, 0) ** degree
        for chosen in _forward_selection(polynomial, bends, y):
            first, jumps = np.split(
                np.linalg.lstsq(np.hstack([polynomial, bends[:, chosen]]), y)[0], [degree + 1]
            )
            pairs = zip(jumps / width**degree, x[places[chosen]], strict=True)
            terms = [f"{jump}*max({quote(name)} - {knot}, 0)**{degree}" for jump, knot in pairs]
            yield " + ".join([horner(f"({quote(name)} - {x[0]})", first / width**powers), *terms])


def monotone_cubic(name: str, x: Floats, y: Floats) -> Iterator[str]:
    """Through every row, if they are few, and rising or falling wherever they do."""
    from scipy.interpolate import PchipInterpolator

    if not 2 < len(np.unique(x)) <= _MOST_INTERPOLATED:
        return
    x, y = in_order(x, y, _MOST_INTERPOLATED)
    pieces, widths = PchipInterpolator(x, y).c[::-1].T, np.diff(x)
    terms = [horner(f"({quote(name)} - {x[0]})", pieces[0])]
    for knot, width, before, after in zip(x[1:-1], widths, pieces, pieces[1:], strict=False):
        (*_, old_square, old_cube), (*_, new_square, new_cube) = before, after
        square, cube = new_square - old_square - 3 * old_cube * width, new_cube - old_cube
        terms.append(f"max({quote(name)} - {knot}, 0)**2*({cube}*({quote(name)} - {knot}) + {square})")
    yield " + ".join(terms)


def _forward_selection(given: Floats, offered: Floats, y: Floats) -> Iterator[list[int]]:
    """Each further column is the one that lowers the squared error most, as in Friedman's MARS."""
    basis, chosen = np.linalg.qr(given)[0], list[int]()
    floor = _INDEPENDENT * np.square(offered).sum(axis=0)
    for _ in range(min(MOST_KNOTS, len(y) - given.shape[1])):
        offered, y = offered - basis @ (basis.T @ offered), y - basis @ (basis.T @ y)
        squares = np.einsum("ij,ij->j", offered, offered)
        gains = np.divide(np.square(y @ offered), squares, out=np.zeros_like(squares), where=squares > floor)
        if not gains.any():
            return
        chosen.append(int(gains.argmax()))
        basis = offered[:, chosen[-1:]] / np.sqrt(squares[chosen[-1]])
        yield sorted(chosen)


def in_order(x: Floats, y: Floats, most: int) -> tuple[Floats, Floats]:
    """In order, with each x once."""
    distinct, places = np.unique(x, return_inverse=True)
    means = np.bincount(places, y) / np.bincount(places)
    kept = np.unique(np.linspace(0, len(distinct) - 1, most).round().astype(int))
    return distinct[kept], means[kept]


def _fractions(x: str, rational: Rational) -> Iterator[str]:
    """A pair of complex poles makes one real term."""
    numerator, denominator, _ = rational
    yield horner(x, (numerator // denominator).convert(kind=Polynomial).coef)
    for pole in denominator.roots().astype(complex):
        residue = numerator(pole) / denominator.deriv()(pole)
        if pole.imag == 0:
            yield f"{residue.real}/({x} - {pole.real})"
        elif pole.imag > 0:
            above = horner(x, 2 * np.array([-(residue * pole.conjugate()).real, residue.real]))
            yield f"({above})/(({x} - {pole.real})**2 + {pole.imag**2})"


def horner(x: str, coefficients: Iterable[object]) -> str:
    """The lowest power comes first."""
    *rest, text = map(str, coefficients)
    for coefficient in reversed(rest):
        text = f"{x} + ({coefficient})" if text == "1.0" else f"({text})*{x} + ({coefficient})"
    return text
