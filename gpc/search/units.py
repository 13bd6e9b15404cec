"""The units that the search works in, which keep float32 safe whatever the user's units are.

Ordinary inputs are left alone, since a law is simplest in the units that it came in.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Indexes, Programs, concatenate, instructions, program_count, with_own_code
from gpc.codegen.operators import ADD, CONSTANT, INPUT, MUL, SUB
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
    def of(cls, data: TrainingData, loss: Loss) -> "Units":
        low, high = data.X.min(axis=0), data.X.max(axis=0)
        columns = np.flatnonzero(low < high)
        low, high = low[columns], high[columns]
        centres = np.array([centre_of(*ends) for ends in zip(low.tolist(), high.tolist(), strict=True)])
        scales = np.array([_scale(reach) for reach in np.maximum(abs(low - centres), abs(high - centres))])
        mean, deviation = mean_and_deviation(data.y, np.full(len(data.y), 1 / len(data.y)))
        if loss.is_relative:
            return cls(columns, centres, scales, 0.0, power_of_two_near(float(abs(data.y).max())))
        return cls(columns, centres, scales, mean, power_of_two_near(deviation))

    def for_search(self, data: TrainingData) -> TrainingData:
        X = (data.X[:, self.columns] - self.centres) / self.scales
        return replace(data, X=X, y=(data.y - self.target_centre) / self.target_scale)

    def on_user_inputs(self, programs: Programs) -> Programs:
        if self.centres.any() or (self.scales != 1).any():
            return _with_inputs(programs, self._read_for_search)
        programs = with_own_code(programs)
        reads = programs.code["op"] == INPUT
        programs.code["column"][reads] = self.columns[programs.code["column"][reads]]
        return programs

    def on_search_inputs(self, programs: Programs, row: Floats) -> Programs:
        """Columns that do not vary become their number in the row."""

        def read(builder: Builder, column: int) -> int:
            if column not in self.columns:
                return builder.constant(row[column])
            own = int(np.searchsorted(self.columns, column))
            return _plus(builder, _times(builder, builder.input(own), self.scales[own]), self.centres[own])

        return _with_inputs(programs, read)

    def _read_for_search(self, builder: Builder, column: int) -> int:
        centred = _plus(builder, builder.input(int(self.columns[column])), -self.centres[column])
        return _times(builder, centred, 1 / self.scales[column])


def _with_inputs(programs: Programs, read: Callable[[Builder, int], int]) -> Programs:
    results = []
    for index in range(program_count(programs)):
        builder, values = Builder(), list[int]()
        for instruction in instructions(programs, index):
            if instruction.op == INPUT:
                values.append(read(builder, instruction.column))
            elif instruction.op == CONSTANT:
                values.append(builder.constant(instruction.constant))
            else:
                values.append(builder.apply(instruction.op, *(values[at] for at in instruction.operands)))
        results.append(builder.finish(values[programs.outputs[index]]))
    return concatenate(results)


def _plus(builder: Builder, value: int, number: float) -> int:
    return (
        builder.apply(ADD if number > 0 else SUB, value, builder.constant(abs(number))) if number else value
    )


def _times(builder: Builder, value: int, number: float) -> int:
    return value if number == 1 else builder.apply(MUL, builder.constant(number), value)


def centre_of(low: float, high: float) -> float:
    """A round number within a column that lies far from zero, such as Unix times."""
    if abs(high) <= _LARGE_OFFSET * (high - low):
        return 0.0
    return round(low / 2 + high / 2, -math.floor(math.log10(high - low)))


def _scale(reach: float) -> float:
    least, most = _ORDINARY_MAGNITUDES
    return 1.0 if least <= reach <= most else power_of_two_near(reach)
