"""What it takes to write a representation of your own in NumPy. See docs/representations.md."""

import numpy as np
from numpy.typing import ArrayLike

from gpc.codegen.ir import INSTRUCTION, Programs
from gpc.codegen.operators import ARITY, CONSTANT, INPUT
from gpc.representations.primitives import Primitives
from gpc.representations.protocol import Parents, Representation
from gpc.representations.randomness import uniforms

__all__ = ["CONSTANT", "INPUT", "Parents", "Primitives", "Representation", "encode", "uniforms"]


def encode(
    op: ArrayLike,
    left: ArrayLike,
    right: ArrayLike,
    column: ArrayLike,
    constant: ArrayLike,
    outputs: ArrayLike,
) -> Programs:
    """Programs of equal length, from arrays that are indexed by individual and value.

    A field that an instruction does not use is ignored. `outputs` has the values that each individual offers.
    """
    code = np.empty(np.shape(op), INSTRUCTION)
    code["op"], count, length = op, len(code), np.size(code, 1)
    arity = np.take(ARITY, code["op"], mode="clip")
    code["left"] = np.where(arity > 0, left, np.arange(length))
    code["right"] = np.where(arity > 1, right, code["left"])
    code["column"] = np.where(code["op"] == INPUT, column, 0)
    code["constant"] = np.where(code["op"] == CONSTANT, constant, 0)
    offered = np.broadcast_to(outputs, (count, np.shape(outputs)[-1]))
    steps = np.arange(count + 1)
    return Programs(code.ravel(), steps * length, offered.ravel(), steps * offered.shape[1])
