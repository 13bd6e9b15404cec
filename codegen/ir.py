"""The IR: many straight-line SSA programs in four packed arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.errors import InputError
from gpc.codegen.operators import ARITY, CONSTANT, INPUT, OPCODE_COUNT

INSTRUCTION = np.dtype(
    [("op", "i4"), ("left", "i4"), ("right", "i4"), ("column", "i4"), ("constant", "f8")], align=True
)

Code = NDArray[np.void]
Indexes = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Instruction(NamedTuple):
    """One record of `INSTRUCTION`. Its value is named by its position in its program.

    Operands are earlier values. A unary operator repeats `left` in `right`, and a leaf names itself in
    both, so that passes can follow operands without branching on arity.
    """

    op: int
    left: int
    right: int
    column: int = 0
    constant: float = 0.0

    @property
    def operands(self) -> tuple[int, ...]:
        return (self.left, self.right)[: ARITY[self.op]]


class Programs(NamedTuple):
    """Program `p` is `code[starts[p]:starts[p + 1]]`, and `output_starts` divides `outputs` likewise."""

    code: Code
    starts: Indexes
    outputs: Indexes
    output_starts: Indexes


def program_count(programs: Programs) -> int:
    return len(programs.starts) - 1


def code_of(programs: Programs, index: int) -> Code:
    return programs.code[programs.starts[index] : programs.starts[index + 1]]


def outputs_of(programs: Programs, index: int) -> Indexes:
    return programs.outputs[programs.output_starts[index] : programs.output_starts[index + 1]]


def instructions(programs: Programs, index: int = 0) -> list[Instruction]:
    return [Instruction(*fields) for fields in code_of(programs, index).tolist()]


class HasOperands(Protocol):
    @property
    def operands(self) -> tuple[int, ...]: ...


def count_uses(
    code: Sequence[HasOperands], result: int | list[int], given: Collection[int] = ()
) -> Counter[int]:
    """Of each value that the result, or the results, need. What the `given` values need is left out."""
    uses = Counter(result if isinstance(result, list) else [result])
    pending = list(uses)
    while pending:
        if (value := pending.pop()) not in given:
            pending += {at for at in code[value].operands if at not in uses}
            uses.update(code[value].operands)
    return uses


def longest(programs: Programs) -> int:
    return int((programs.starts[1:] - programs.starts[:-1]).max(initial=0))


def used_columns(programs: Programs) -> Indexes:
    return np.unique(programs.code["column"][programs.code["op"] == INPUT]).astype(np.int64)


def constant_positions(programs: Programs) -> Indexes:
    return np.flatnonzero(programs.code["op"] == CONSTANT)


def constant_count(programs: Programs) -> int:
    """Of those that are not zero."""
    return int(np.count_nonzero(programs.code["constant"][constant_positions(programs)]))


def with_own_code(programs: Programs) -> Programs:
    """A copy whose constants can be changed."""
    return programs._replace(code=programs.code.copy())


def on_own_columns(programs: Programs) -> tuple[Programs, Indexes]:
    """Programs for a table of just the columns that these read, or of the first, and those columns."""
    columns, narrow = used_columns(programs), with_own_code(programs)
    narrow.code["column"] = np.searchsorted(columns, narrow.code["column"]) * (narrow.code["op"] == INPUT)
    return narrow, columns if len(columns) else np.zeros(1, np.int64)


def with_every_value(programs: Programs) -> Programs:
    """The same code, with each of its values as an output."""
    numbers = np.arange(len(programs.code)) - np.repeat(programs.starts[:-1], np.diff(programs.starts))
    return programs._replace(outputs=numbers, output_starts=programs.starts)


def starts_from(lengths: Sequence[int] | Indexes) -> Indexes:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def allocate(count: int, instruction_count: int, output_count: int) -> Programs:
    """Room for a kernel to write `count` programs; `trimmed` gives back what it did not use."""
    return Programs(
        np.empty(instruction_count, INSTRUCTION),
        np.zeros(count + 1, np.int64),
        np.empty(output_count, np.int64),
        np.zeros(count + 1, np.int64),
    )


def trimmed(programs: Programs) -> Programs:
    code, starts, outputs, output_starts = programs
    return Programs(code[: starts[-1]], starts, outputs[: output_starts[-1]], output_starts)


def section(programs: Programs, first: int, stop: int) -> Programs:
    """A view of the programs from `first` up to `stop`."""
    starts = programs.starts[first : stop + 1]
    output_starts = programs.output_starts[first : stop + 1]
    return Programs(
        programs.code[starts[0] : starts[-1]],
        starts - starts[0],
        programs.outputs[output_starts[0] : output_starts[-1]],
        output_starts - output_starts[0],
    )


def concatenate(parts: Sequence[Programs]) -> Programs:
    parts = [allocate(0, 0, 0), *parts]
    return Programs(
        np.concatenate([part.code for part in parts], dtype=INSTRUCTION),
        starts_from(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.outputs for part in parts]),
        starts_from(np.concatenate([np.diff(part.output_starts) for part in parts])),
    )


def verify(programs: Programs, input_count: int) -> None:
    """Refuse programs that native code could not run safely."""
    code, starts, outputs, output_starts = programs
    _verify_starts(starts, len(code), "instruction")
    _verify_starts(output_starts, len(outputs), "output")
    if len(starts) != len(output_starts):
        raise InputError("invalid IR: instructions and outputs are divided into different programs")
    lengths = np.diff(starts)
    position = np.arange(len(code)) - np.repeat(starts[:-1], lengths)

    def require(holds: Flags, fault: str) -> None:
        if not holds.all():
            raise InputError(f"invalid IR: %{position[np.argmin(holds)]} {fault}")

    op, left, right, column = code["op"], code["left"], code["right"], code["column"]
    require((op >= 0) & (op < OPCODE_COUNT), "has an unknown operator")
    leaf = ARITY[op] == 0
    for operand in (left, right):
        earlier = (operand >= 0) & (operand < position)
        require(np.where(leaf, operand == position, earlier), "uses a value that is not defined before it")
    require((ARITY[op] == 2) | (left == right), "has too many operands")
    require((op != INPUT) | ((column >= 0) & (column < input_count)), "reads an input that does not exist")
    if not ((outputs >= 0) & (outputs < np.repeat(lengths, np.diff(output_starts)))).all():
        raise InputError("invalid IR: an output is not a defined value")


def _verify_starts(starts: Indexes, total: int, what: str) -> None:
    if len(starts) == 0 or starts[0] != 0 or starts[-1] != total or (np.diff(starts) < 1).any():
        raise InputError(f"invalid IR: every program needs at least one {what}")
