"""Rows laid out for vector code: a padded, aligned line for each column."""

import copy
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Floats
from gpc.runtime.losses import EXTRA_COLUMNS, Loss

BLOCK_ROWS = 128  # a multiple of every kernel's width
_LEAST_ROWS = 16  # a multiple of every register's width
_ALIGNMENT = 64
_ROWS_IN_CACHE = 4096  # while they are transposed


def aligned(count: int, dtype: DTypeLike) -> NDArray[Any]:
    size = np.dtype(dtype).itemsize
    space = np.empty(count + _ALIGNMENT // size, dtype)
    first = -space.ctypes.data % _ALIGNMENT // size
    return space[first : first + count]


def padded(row_count: int) -> int:
    return -(-row_count // BLOCK_ROWS) * BLOCK_ROWS


def empty_lines(count: int, row_count: int, form: FloatFormat) -> NDArray[Any]:
    # An odd number of blocks keeps the lines from competing for the same cache sets.
    length = (padded(row_count) // BLOCK_ROWS | 1) * BLOCK_ROWS
    return aligned(count * length, form.dtype).reshape(count, length)


class Table(NamedTuple):
    """Where native code finds the columns. Strides are in bytes."""

    address: int
    row_stride: int
    column_stride: int
    input_count: int
    row_count: int
    padded_count: int
    equal_weights_until: int  # a row that starts a block which weighs the same as every block before it


class Columns:
    """Inputs as lines. The padding repeats the last row, so it cannot add a fault."""

    def __init__(self, rows: NDArray[Any], form: FloatFormat, spare_lines: int = 0) -> None:
        self.form = form
        self.row_count, self.input_count = rows.shape
        self.padded_count, self._equal_weights_until = padded(self.row_count), 0
        if self.row_count < BLOCK_ROWS:  # a narrower machine does less idle work
            self.padded_count = max(1 << (self.row_count - 1).bit_length(), _LEAST_ROWS)
        self.lines = empty_lines(self.input_count + spare_lines, self.row_count, form)
        with np.errstate(over="ignore"):
            for first in range(0, self.row_count, _ROWS_IN_CACHE):
                part = rows[first : first + _ROWS_IN_CACHE]
                self.lines[: self.input_count, first : first + len(part)] = part.T
            self.lines[: self.input_count, self.row_count :] = rows[-1:].T

    @property
    def table(self) -> Table:
        counts = self.input_count, self.row_count, self.padded_count, self._equal_weights_until
        return Table(self.lines.ctypes.data, self.lines.itemsize, self.lines.strides[0], *counts)

    @property
    def rows(self) -> NDArray[Any]:
        return self.lines[:, : self.row_count].T


class Dataset(Columns):
    """Inputs, followed by the columns that reductions read. All but `target` are zero in the padding.

    `factor` turns an error into its share of the loss, in units of `unit`, which keeps float32 in range.
    The rest serve least squares: `weight` sums to one, `centred` is the standardised target, and `root` turns
    an error into a residual whose squares sum to the fraction of variance that is unexplained.
    """

    def __init__(self, X: Floats, y: Floats, weights: Floats | None, loss: Loss, form: FloatFormat) -> None:
        if weights is not None and not weights.all():  # a fault in such a row must not count either
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        super().__init__(X, form, len(EXTRA_COLUMNS))
        self.loss = loss
        self.extra_columns = np.arange(self.input_count, len(self.lines))
        self.unit = 1.0 if loss.is_relative or loss.is_summed else power_of_two_near(float(np.abs(y).max()))
        self.unit = loss.threshold or loss.typical or self.unit
        # Single numbers stand for columns that do not vary, which saves time and memory on long tables.
        shares = np.float64(1) if weights is None else weights / weights.max()
        sizes = _magnitudes(y, loss) if loss.is_relative else np.float64(self.unit)
        weight = _normalised(shares * (sizes.min() / sizes) ** 2, len(y))
        self.mean, self.deviation = mean_and_deviation(y, weight)
        spread = self.deviation or abs(self.mean) or 1.0
        if weights is None and not loss.is_relative:
            self._equal_weights_until = max(self.row_count // BLOCK_ROWS - 1, 0) * BLOCK_ROWS
        if loss.threshold:  # it reads `weight`
            shares = np.float64(1)
        elif loss.reduction.combine == "add" and not loss.is_summed:
            shares = _normalised(shares, len(y)) ** (1 / loss.power)
        self._fill(
            target=y,
            factor=shares / sizes,
            root=np.sqrt(weight) / spread,
            weight=weight,
            centred=(y - self.mean) / spread,
        )

    def extra(self, name: str) -> NDArray[Any]:
        return self.lines[self.input_count + EXTRA_COLUMNS.index(name), : self.row_count]

    def with_roots(self, roots: Floats) -> Dataset:
        """A copy in which least squares weighs the rows otherwise."""
        other = copy.copy(self)
        other.lines, other._equal_weights_until = aligned(self.lines.size, self.lines.dtype), 0
        other.lines = other.lines.reshape(self.lines.shape)
        other.lines[:] = self.lines
        other.extra("root")[:] = roots
        return other

    def in_target_units(self, losses: Floats) -> Floats:
        """For `mse` this is the root of the mean square."""
        return losses ** (1 / self.loss.power) * self.unit

    def _fill(self, **columns: Any) -> None:
        for line, name in zip(self.lines[self.input_count :], EXTRA_COLUMNS, strict=True):
            with np.errstate(over="ignore"):
                line[: self.row_count] = columns[name]
            line[self.row_count :] = line[self.row_count - 1] if name == "target" else 0
        if not all(
            np.isfinite(part).all() for part in np.array_split(self.lines, 1 + (self.lines.size >> 22))
        ):
            raise InputError(f"the data are beyond the range of {self.form.name}")


def _normalised(shares: Any, row_count: int) -> Any:
    return shares / (shares.sum() if shares.ndim else shares * row_count)


def power_of_two_near(magnitude: float) -> float:
    """Dividing by it is exact, and brings the magnitude between one and two."""
    return math.ldexp(1.0, math.frexp(magnitude)[1] - 1) if magnitude else 1.0


def mean_and_deviation(values: Floats, weight: Floats | float) -> tuple[float, float]:
    """For weights that sum to one. Nothing overflows, and equal values have no deviation at all."""
    unit = power_of_two_near(float(max(values.max(), -values.min())))
    shifted = values / unit
    shifted -= shifted[0]
    shifted -= (mean := weighted_sum(shifted, weight))
    return float(values[0]) + mean * unit, math.sqrt(
        weighted_sum(np.square(shifted, out=shifted), weight)
    ) * unit


def weighted_sum(values: Floats, weight: Floats | float) -> float:
    return float((weight * values).sum() if np.ndim(weight) else weight * values.sum())


def _magnitudes(y: Floats, loss: Loss) -> Floats:
    if loss.is_summed and y.any():  # GEP's sunspots have a zero, which counts as the least other target
        return np.where(y == 0, np.abs(y[y != 0]).min(), np.abs(y))
    if not y.all():
        raise InputError(f"the relative loss divides by the target, which is 0 in {np.sum(y == 0)} row(s)")
    return np.abs(y)
