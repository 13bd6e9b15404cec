"""The units that the search works in, which keep float32 safe whatever the user's units are.

Ordinary inputs are left alone, since a law is simplest in the units that it came in.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Indexes, Programs, concatenate, on_own_columns
from gpc.codegen.operators import ADD, MUL, SUB
from gpc.codegen.parser import parse
from gpc.codegen.passes.templates import substitute
from gpc.data.arrays import TrainingData
from gpc.runtime.dataset import mean_and_deviation, power_of_two_near
from gpc.runtime.losses import Loss

_ORDINARY_MAGNITUDES = (2.0**-10, 2.0**16)
_LARGE_OFFSET = 256  # times the width of a column's range


@dataclass(frozen=True)
class Units:
    """The search sees `(X[:, columns] - centres)/scales` and `(y - target_centre)/target_scale`."""

    columns: Indexes  # those that vary
    centres: Floats
    scales: Floats
    target_centre: float
    target_scale: float

    @classmethod
    def of(cls, data: TrainingData, loss: Loss, large_offset: float = _LARGE_OFFSET) -> Units:
        low, high = data.X.min(axis=0), data.X.max(axis=0)
        columns = np.flatnonzero(low < high)
        low, high = low[columns], high[columns]
        centres = np.array(
            [centre_of(*ends, large_offset) for ends in zip(low.tolist(), high.tolist(), strict=True)]
        )
        scales = np.array([_scale(reach) for reach in np.maximum(abs(low - centres), abs(high - centres))])
        mean, deviation = mean_and_deviation(data.y, 1 / len(data.y))
        if loss.typical:  # its formula is written for the user's units
            return cls(columns, centres, scales, 0.0, 1.0)
        if loss.is_relative:
            return cls(columns, centres, scales, 0.0, power_of_two_near(float(abs(data.y).max())))
        return cls(columns, centres, scales, mean, power_of_two_near(deviation))

    def only(self, columns: Indexes) -> Units:
        kept = np.isin(self.columns, columns)
        return replace(self, columns=self.columns[kept], centres=self.centres[kept], scales=self.scales[kept])

    def for_search(self, data: TrainingData) -> TrainingData:
        X = (data.X[:, self.columns] - self.centres) / self.scales
        return replace(data, X=X, y=(data.y - self.target_centre) / self.target_scale)

    def on_user_inputs(self, programs: Programs) -> Programs:
        return substitute(programs, self._definitions)

    def on_search_inputs(self, programs: Programs, row: Floats) -> Programs:
        """Columns that the search does not see become their number in the row."""
        programs, read = on_own_columns(programs)
        places = {column: own for own, column in enumerate(self.columns.tolist())}
        definitions = [
            _line(
                places[column], (MUL, self.scales[places[column]], 1), (ADD, self.centres[places[column]], 0)
            )
            if column in places
            else parse(repr(float(row[column])), ())
            for column in read.tolist()
        ]
        return substitute(programs, concatenate(definitions))

    @cached_property
    def _definitions(self) -> Programs:
        parts = zip(self.columns.tolist(), self.centres, self.scales, strict=True)
        return concatenate(
            [_line(column, (SUB, centre, 0), (MUL, 1 / scale, 1)) for column, centre, scale in parts]
        )


def _line(column: int, *steps: tuple[int, float, float]) -> Programs:
    """An input after some steps: each an operator, its number, and the number that would change nothing."""
    builder = Builder()
    value = builder.input(column)
    for op, number, neutral in steps:
        value = value if number == neutral else builder.apply(op, value, builder.constant(number))
    return builder.finish(value)


def centre_of(low: float, high: float, large_offset: float = _LARGE_OFFSET) -> float:
    """For a column far from zero, such as Unix times: a round number at its lower end."""
    if low == high or abs(high) <= large_offset * (high - low):
        return 0.0
    decimals = -math.floor(math.log10(high - low))
    nearest = round(low, decimals)
    return nearest if nearest <= low else round(nearest - 10.0**-decimals, decimals)


def _scale(reach: float) -> float:
    least, most = _ORDINARY_MAGNITUDES
    return 1.0 if least <= reach <= most else power_of_two_near(reach)
