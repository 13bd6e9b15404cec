"""The floating-point formats that programs run in."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpc.codegen.errors import check_choice


@dataclass(frozen=True)
class FloatFormat:
    name: str
    bits: int
    fraction_bits: int
    exponent_bias: int

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.name)

    @property
    def bytes(self) -> int:
        return self.bits // 8

    @property
    def epsilon(self) -> float:
        return math.ldexp(1.0, -self.fraction_bits)

    def holds(self, number: float) -> bool:
        """Whether the number keeps its full precision. In float64 it is what it is."""
        limits = np.finfo(self.dtype)
        is_normal = float(limits.smallest_normal) <= abs(number) <= float(limits.max)
        return is_normal or number == 0 or (self is FLOAT64 and math.isfinite(number))


FLOAT32 = FloatFormat("float32", 32, 23, 127)
FLOAT64 = FloatFormat("float64", 64, 52, 1023)
_BY_NAME = {form.name: form for form in (FLOAT32, FLOAT64)}


def name_of_type(dtype: object) -> object:
    return np.dtype(dtype).name if isinstance(dtype, np.dtype | type) else dtype


def float_format(dtype: object) -> FloatFormat:
    """The format for a name such as "float32", or for a NumPy type."""
    name = name_of_type(dtype)
    check_choice("dtype", name, _BY_NAME)
    return _BY_NAME[str(name)]
