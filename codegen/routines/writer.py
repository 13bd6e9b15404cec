"""Writing a routine, while keeping track of what each value can be in each box of inputs."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import count_uses
from gpc.codegen.routines.primitives import PRIMITIVES, Bounds
from gpc.codegen.routines.running import dtype_of, row_at
from gpc.codegen.routines.steps import LARGEST_WHOLE, Cell, Column, Constant, Kind, OutOfReach, Routine, Step

_RESULT_KINDS = {
    "less": Kind.FLAG,
    "at_most": Kind.FLAG,
    "to_bits": Kind.BITS,
    "from_bits": Kind.FLOAT,
    "truncate": Kind.WHOLE,
    "as_float": Kind.FLOAT,
}
_NEUTRAL = {
    "add": 0,
    "sub": 0,
    "mul": 1,
    "div": 1,
    "xor": 0,
    "shr": 0,
    "shl": 0,
    "both": True,
    "either": False,
}
_COMMUTATIVE = ("add", "mul", "xor", "both", "either")
_INVERSES = {"neg": "neg", "to_bits": "from_bits", "from_bits": "to_bits"}


class Writer:
    """Each method returns the number of a value. What the bounds make needless is never written.

    The bounds of whole numbers are exact or too wide, never too narrow, so they prove that none overflows.
    """

    def __init__(self, form: FloatFormat | None, table: Sequence[Column] = ()) -> None:
        self.form, self.table = form, tuple(table)
        self.number_kind = Kind.FLOAT if form else Kind.WHOLE
        self.steps: list[Step] = []
        self.bounds: list[Bounds] = []
        self._numbers: dict[Step, int] = {}

    def input(self, column: int, bounds: Bounds) -> int:
        return self._write(Step("input", self.number_kind, (), column), bounds)

    def constant(self, number: Any, kind: Kind | None = None) -> int:
        kind = kind or self.number_kind
        with np.errstate(over="ignore"):
            value = np.array([number]).astype(dtype_of(kind, self.form))
        return self._write(
            Step("constant", kind, (), Constant(value.item(), math.copysign(1, number) < 0)), (value, value)
        )

    def apply(self, op: str, *operands: int) -> int:
        if op == "mul" and operands[0] == operands[1]:
            op, operands = "square", operands[:1]
        if (same := self._equivalent(op, operands)) is not None:
            return same
        kind = _RESULT_KINDS.get(op, self.steps[operands[-1 if op == "select" else 0]].kind)
        with np.errstate(all="ignore"):
            bounds = PRIMITIVES[op].bounds(*(self.bounds[at] for at in operands))
            if all(self.steps[at].op == "constant" for at in operands):
                return self.constant(PRIMITIVES[op].run(*(self.bounds[at][0] for at in operands))[0], kind)
        return self._write_unless_known(Step(op, kind, operands), bounds)

    def call(self, routine: Routine, operands: Sequence[int], bounds: Bounds) -> int:
        if routine.steps[-1].op == "constant":
            return self.constant(routine.steps[-1].detail.number)
        return self._write(Step("call", self.number_kind, tuple(operands), routine), bounds)

    def search(self, method: str, x: int) -> int:
        """The row of the table that holds x, by "scan" or "bisect" of the first column."""
        low, high = (row_at(self.table[0], end) for end in self.bounds[x])
        return self._write(Step(method, Kind.ROW, (x,)), (low, high))

    def row(self, index: int) -> int:
        return self._write(Step("row", Kind.ROW, (index,)), self.bounds[index])

    def cell(self, row: int, name: str, ahead: int = 0) -> int:
        """Of that row, or of one so many rows ahead."""
        place = [column.name for column in self.table].index(name)
        (first, last), cells = self.bounds[row], np.array(self.table[place].cells)[ahead:]
        if first.min() < 0 or last.max() >= len(cells):
            raise OutOfReach("a row may lie outside its table")
        low, high = (np.where(first == last, cells[first], end) for end in (cells.min(), cells.max()))
        if cells.min() == cells.max():
            return self.constant(cells[0])
        return self._write(Step("cell", self.number_kind, (row,), Cell(place, ahead)), (low, high))

    def assume(self, value: int, bounds: Bounds) -> None:
        """Narrow the bounds, for a reason that the caller knows."""
        low, high = (np.asarray(end).astype(self.bounds[value][0].dtype) for end in bounds)
        self.bounds[value] = np.fmax(self.bounds[value][0], low), np.fmin(self.bounds[value][1], high)

    def hull(self, value: int) -> tuple[Any, Any]:
        low, high = self.bounds[value]
        return low.min().item(), high.max().item()

    def known(self, value: int) -> Any:
        """The number, if the value is a constant."""
        return self.steps[value].detail.number if self.steps[value].op == "constant" else None

    def finish(self, result: int, given: Collection[int] = (), **description: str) -> Routine:
        """The steps that the result needs. Those that are `given` count as inputs."""
        places = {value: place for place, value in enumerate(sorted(count_uses(self.steps, result, given)))}
        steps = [
            Step("input", step.kind, (), value)
            if value in given
            else step._replace(operands=tuple(places[at] for at in step.operands))
            for value, step in ((value, self.steps[value]) for value in places)
        ]
        return Routine(tuple(steps), self.form, self.table, **description)

    def _write_unless_known(self, step: Step, bounds: Bounds) -> int:
        low, high = bounds[0].min(), bounds[1].max()
        return self.constant(low, step.kind) if low == high else self._write(step, bounds)

    def _write(self, step: Step, bounds: Bounds) -> int:
        if step not in self._numbers:
            low, high = np.broadcast_arrays(*bounds)
            if step.kind is Kind.WHOLE and step.op != "input" and max(-low.min(), high.max()) > LARGEST_WHOLE:
                raise OutOfReach("a value needs more than 32 bits")
            dtype = dtype_of(step.kind, self.form)
            self._numbers[step] = len(self.steps)
            self.steps.append(step)
            with np.errstate(over="ignore"):
                self.bounds.append((low.astype(dtype), high.astype(dtype)))
        return self._numbers[step]

    def _equivalent(self, op: str, operands: Sequence[int]) -> int | None:
        """An earlier value that the operation would only repeat."""
        first, last = operands[0], operands[-1]
        if op in _NEUTRAL and self.known(last) == _NEUTRAL[op]:
            return first
        if op in _COMMUTATIVE and self.known(first) == _NEUTRAL[op]:
            return last
        if op == "select" and self.known(first) is not None:
            return operands[1 if self.known(first) else 2]
        if self.steps[first].op == _INVERSES.get(op):
            return self.steps[first].operands[0]
        if op == "abs" and self.hull(first)[0] >= 0:
            return first
        if op in ("min", "max", "less") and first == last:
            return self.constant(False, Kind.FLAG) if op == "less" else first
        if op in ("min", "max"):
            for lower, higher in ((first, last), (last, first)):
                if (self.bounds[lower][1] <= self.bounds[higher][0]).all():
                    return lower if op == "min" else higher
        return None
