"""Real numbers in a routine: what floats and fixed point have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Floats
from gpc.codegen.operators import BY_NAME
from gpc.codegen.routines.writer import Writer


class Value(NamedTuple):
    """The real number is the step's value divided by 2**shift."""

    step: int
    shift: int = 0


Operand = Value | float
Reach = tuple[Floats, Floats]  # the lowest and the highest real value in each box of inputs


class Arithmetic(ABC):
    """An `allowance` is the absolute error that one operation may add if that makes it cheaper."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer

    @abstractmethod
    def has(self, name: str) -> bool:
        """Whether `apply` takes this operator. Any other needs a curve."""

    def apply(self, name: str, operands: Sequence[Operand], allowance: float) -> Operand:
        if all(isinstance(each, float) for each in operands):
            return float(BY_NAME[name].reference(*np.array(operands)[:, None])[0])
        return self._apply(name, operands, allowance)

    @abstractmethod
    def _apply(self, name: str, operands: Sequence[Operand], allowance: float) -> Operand: ...

    @abstractmethod
    def clamp(self, x: Value, low: float, high: float) -> Operand: ...

    @abstractmethod
    def result(self, x: Operand, allowance: float) -> Value:
        """In the form in which a routine returns it."""

    def horner(self, x: Operand, coefficients: Sequence[Operand], allowance: float) -> Operand:
        """The lowest power comes first."""
        *rest, total = coefficients
        for coefficient in reversed(rest):
            total = self.apply("add", (self.apply("mul", (total, x), allowance), coefficient), allowance)
        return total

    def reach(self, x: Operand) -> Reach:
        if isinstance(x, float):
            return np.array([x]), np.array([x])
        low, high = (np.ldexp(end.astype(float), -x.shift) for end in self.writer.bounds[x.step])
        return low, high

    def span(self, x: Operand) -> tuple[float, float]:
        low, high = self.reach(x)
        return float(low.min()), float(high.max())

    def magnitude(self, x: Operand) -> float:
        return float(np.abs(self.span(x)).max())

    def operand(self, step: int, shift: int = 0) -> Operand:
        known = self.writer.known(step)
        return Value(step, shift) if known is None else float(np.ldexp(float(known), -shift))
