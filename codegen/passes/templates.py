"""Expanding a template: a small program whose inputs stand for values of the program that receives it."""

import numpy as np

from gpc.codegen.ir import Code, Indexes, Programs, allocate, code_of, longest, program_count, trimmed
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import INPUT
from gpc.codegen.passes.writing import close, copy, room_for, write_input, write_output, write_renumbered


def wrap(programs: Programs, template: Programs, columns: Indexes | None = None) -> Programs:
    """Feed each program's one output to the template's first input, and `columns` to its other inputs.

    Existing values keep their numbers, and the template's instructions end each program.
    """
    columns = np.empty(0, np.int64) if columns is None else columns
    count = program_count(programs)
    result = allocate(count, len(programs.code) + count * (len(template.code) + len(columns)), count)
    arguments, numbers = np.empty(len(columns) + 1, np.int64), np.empty(len(template.code), np.int64)
    _wrap_each(programs, template, columns, arguments, numbers, result)
    return trimmed(result)


def substitute(programs: Programs, definitions: Programs) -> Programs:
    """In one-output programs, put definition `c` in the place of each read of column `c`."""
    reads = programs.code["column"][programs.code["op"] == INPUT]
    count, room = program_count(programs), len(programs.code) + int(np.diff(definitions.starts)[reads].sum())
    result = allocate(count, room, count)
    numbers, inner = (np.empty(longest(each), np.int64) for each in (programs, definitions))
    _substitute_each(programs, definitions, numbers, inner, result)
    return trimmed(result)


@kernel
def _substitute_each(
    programs: Programs, definitions: Programs, numbers: Indexes, inner: Indexes, result: Programs
) -> None:
    for index in range(program_count(programs)):
        source, code, here = code_of(programs, index), room_for(result, index), 0
        for value in range(len(source)):
            numbers[value] = here
            if source[value].op != INPUT:
                here = write_renumbered(code, here, source[value], numbers)
                continue
            definition = code_of(definitions, source[value].column)
            for step in range(len(definition)):
                inner[step] = here
                here = write_renumbered(code, here, definition[step], inner)
            numbers[value] = inner[definitions.outputs[source[value].column]]
        write_output(result, index, 0, numbers[programs.outputs[index]])
        close(result, index, here, 1)


@kernel
def _wrap_each(
    programs: Programs,
    template: Programs,
    columns: Indexes,
    arguments: Indexes,
    numbers: Indexes,
    result: Programs,
) -> None:
    for index in range(program_count(programs)):
        code = room_for(result, index)
        here = copy(code_of(programs, index), code)
        arguments[0] = programs.outputs[index]
        for place in range(len(columns)):
            arguments[place + 1] = here
            here = write_input(code, here, columns[place])
        here, value = expand(template, 0, arguments, numbers, code, here)
        write_output(result, index, 0, value)
        close(result, index, here, 1)


@helper
def expand(
    templates: Programs, which: int, arguments: Indexes, numbers: Indexes, code: Code, here: int
) -> tuple[int, int]:
    """Append template `which` at `here`. Returns the next free position and the template's value."""
    template = code_of(templates, which)
    for value in range(len(template)):
        if template[value].op == INPUT:
            numbers[value] = arguments[template[value].column]
        else:
            numbers[value] = here
            here = write_renumbered(code, here, template[value], numbers)
    return here, numbers[templates.outputs[templates.output_starts[which]]]
