"""Writing out the calls to users' operators, after which any pass or back end can take a program."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpc.codegen.ir import (
    Flags,
    Indexes,
    Programs,
    allocate,
    code_of,
    longest,
    outputs_of,
    program_count,
    trimmed,
    with_own_code,
)
from gpc.codegen.kernels import kernel
from gpc.codegen.macros import Macros
from gpc.codegen.operators import CONSTANT, OPCODE_COUNT
from gpc.codegen.passes.templates import expand
from gpc.codegen.passes.writing import close, room_for, write_output, write_renumbered


@dataclass(frozen=True)
class Inlined:
    source: Programs
    programs: Programs
    numbers: Indexes | None  # the new one of each value in the source's code; None if nothing has moved

    @cached_property
    def free(self) -> Flags:
        """The source's own constants, as opposed to those of a definition."""
        return self.moved(np.asarray(self.source.code["op"] == CONSTANT))

    def moved(self, flags: Flags) -> Flags:
        """Given a flag for each instruction of the source."""
        if self.numbers is None:
            return flags
        places = self.numbers + np.repeat(self.programs.starts[:-1], np.diff(self.source.starts))
        result = np.zeros(len(self.programs.code), np.bool_)
        result[places] = flags
        return result

    def renumbered(self, values: Indexes) -> Indexes:
        """Given a value of each program in the source."""
        return values if self.numbers is None else self.numbers[self.source.starts[:-1] + values]

    def source_with(self, fitted: Programs) -> Programs:
        """The source, with the constants of a fitted copy of the programs."""
        if self.numbers is None:
            return fitted
        source = with_own_code(self.source)
        source.code["constant"][source.code["op"] == CONSTANT] = fitted.code["constant"][self.free]
        return source


def inline(programs: Programs, macros: Macros) -> Inlined:
    if not macros:
        return Inlined(programs, programs, None)
    most, call_count = longest(macros.packed), int(np.count_nonzero(programs.code["op"] >= OPCODE_COUNT))
    result = allocate(program_count(programs), len(programs.code) + most * call_count, len(programs.outputs))
    numbers, arguments, inner = (np.empty(size, np.int64) for size in (len(programs.code), 2, most))
    _inline_each(programs, macros.packed, numbers, arguments, inner, result)
    return Inlined(programs, trimmed(result), numbers)


def reinline(programs: Programs, macros: Macros) -> Inlined:
    """For programs whose calls are written out already, to tell which constants are free."""
    return inline(macros.with_calls(programs), macros)


@kernel
def _inline_each(
    programs: Programs,
    templates: Programs,
    all_numbers: Indexes,
    arguments: Indexes,
    inner: Indexes,
    result: Programs,
) -> None:
    for index in range(program_count(programs)):
        source, outputs = code_of(programs, index), outputs_of(programs, index)
        code, numbers, here = room_for(result, index), all_numbers[programs.starts[index] :], 0
        for value in range(len(source)):
            step = source[value]
            numbers[value] = here
            if step.op < OPCODE_COUNT:
                here = write_renumbered(code, here, step, numbers)
            else:
                arguments[0], arguments[1] = numbers[step.left], numbers[step.right]
                which = (step.op - OPCODE_COUNT) // 2  # undoes `call_opcode`
                here, numbers[value] = expand(templates, which, arguments, inner, code, here)
        for place in range(len(outputs)):
            write_output(result, index, place, numbers[outputs[place]])
        close(result, index, here, len(outputs))
