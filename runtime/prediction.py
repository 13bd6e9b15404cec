"""Running one program on a user's array."""

from typing import Any

from numpy.typing import NDArray

from gpc.codegen.errors import check_choice
from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Programs
from gpc.runtime import interpreter
from gpc.runtime.choice import BACKENDS


def predict(program: Programs, rows: NDArray[Any], form: FloatFormat, backend: str) -> NDArray[Any]:
    """A line for each output. The rows are float32 or float64, in any memory order."""
    check_choice("backend", backend, BACKENDS)
    return interpreter.evaluate(program, rows, form)
