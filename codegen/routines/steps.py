"""What a routine is made of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from gpc.codegen.floats import FloatFormat

LARGEST_WHOLE = 2**31 - 1


class Kind(Enum):
    WHOLE = "whole"  # an int32_t that is proved never to overflow
    FLOAT = "float"
    BITS = "bits"  # a float's pattern, which wraps around
    FLAG = "flag"
    ROW = "row"  # of the routine's table


class Step(NamedTuple):
    """Its value is named by its position. `detail` holds what is not computed, such as a constant."""

    op: str
    kind: Kind
    operands: tuple[int, ...] = ()
    detail: Any = None


class Constant(NamedTuple):
    number: Any
    is_negative: bool  # tells the two zeros apart


class Cell(NamedTuple):
    column: int
    rows_ahead: int


class Column(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    cells: tuple[float, ...]

    @classmethod
    def of_wholes(cls, name: str, cells: Any) -> Column:
        """In the narrowest type that holds them."""
        low, high = int(min(cells)), int(max(cells))
        types = (np.iinfo(each) for each in ("uint8", "int8", "uint16", "int16", "int32"))
        narrowest = next((each for each in types if each.min <= low and high <= each.max), None)
        if narrowest is None:
            raise OutOfReach("a coefficient needs more than 32 bits")
        return cls(name, narrowest.dtype, tuple(map(int, cells)))


@dataclass(frozen=True)
class Routine:
    """One C function, whose last step is its result. Without a float format it is all integers."""

    steps: tuple[Step, ...]
    form: FloatFormat | None
    table: tuple[Column, ...] = ()
    name: str = ""
    label: str = field(default="", compare=False)  # what it computes
    method: str = field(default="", compare=False)  # how, if it is a curve

    @property
    def row_count(self) -> int:
        return len(self.table[0].cells) if self.table else 0

    @property
    def table_bytes(self) -> int:
        sizes = [column.dtype.itemsize for column in self.table]
        alignment = max(sizes, default=1)
        return self.row_count * -(-sum(sizes) // alignment) * alignment

    def callees(self) -> Iterator[Routine]:
        """Each once. They call none themselves."""
        return iter(dict.fromkeys(step.detail for step in self.steps if step.op == "call"))


class OutOfReach(ArithmeticError):
    """The number format cannot do what was asked. The message says why."""
