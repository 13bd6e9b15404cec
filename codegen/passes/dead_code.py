"""Dead code elimination, also used to cut one output's program out of a larger one."""

import numpy as np

from gpc.codegen.ir import (
    Code,
    Indexes,
    Programs,
    allocate,
    code_of,
    longest,
    program_count,
    trimmed,
)
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.passes.writing import close, room_for, write_output, write_renumbered

DEAD = -1
LIVE = 0


def eliminate_dead_code(programs: Programs) -> Programs:
    """Keep only what the outputs need."""
    sources = np.arange(program_count(programs))
    return _run(programs, sources, programs.outputs, programs.output_starts)[0]


def extract(programs: Programs, sources: Indexes, values: Indexes) -> tuple[Programs, Indexes]:
    """For each `i`, the program that computes only value `values[i]` of program `sources[i]`.

    Also returns, for each `i` and each value of the source, its new number or `DEAD`.
    """
    return _run(programs, sources, values, np.arange(len(sources) + 1))


def select(programs: Programs, indexes: Indexes) -> Programs:
    """Some of the one-output programs."""
    return extract(programs, indexes, programs.outputs[indexes])[0]


def _run(
    programs: Programs, sources: Indexes, wanted: Indexes, wanted_starts: Indexes
) -> tuple[Programs, Indexes]:
    room = int((programs.starts[sources + 1] - programs.starts[sources]).sum())
    result = allocate(len(sources), room, len(wanted))
    numbers = np.full((len(sources), longest(programs)), DEAD)
    _keep_needed(programs, sources, wanted, wanted_starts, numbers, result)
    return trimmed(result), numbers


@kernel
def _keep_needed(
    programs: Programs,
    sources: Indexes,
    wanted: Indexes,
    wanted_starts: Indexes,
    numbers: Indexes,
    result: Programs,
) -> None:
    for index in range(len(sources)):
        source = code_of(programs, sources[index])
        outputs = wanted[wanted_starts[index] : wanted_starts[index + 1]]
        for output in outputs:
            mark_live(source, output, numbers[index])
        length = copy_live(source, numbers[index], room_for(result, index))
        for place in range(len(outputs)):
            write_output(result, index, place, numbers[index, outputs[place]])
        close(result, index, length, len(outputs))


@helper
def mark_live(code: Code, output: int, numbers: Indexes) -> None:
    """Whatever the output needs is no longer `DEAD` in `numbers`."""
    numbers[output] = LIVE
    for value in range(output, -1, -1):
        if numbers[value] == LIVE:
            numbers[code[value].left] = LIVE
            numbers[code[value].right] = LIVE


@helper
def copy_live(source: Code, numbers: Indexes, code: Code) -> int:
    here = 0
    for value in range(len(source)):
        if numbers[value] != DEAD:
            numbers[value] = here
            here = write_renumbered(code, here, source[value], numbers)
    return here
