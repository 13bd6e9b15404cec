"""Common subexpression elimination by value numbering."""

import numpy as np

from gpc.codegen.ir import (
    Code,
    Indexes,
    Programs,
    allocate,
    code_of,
    longest,
    outputs_of,
    program_count,
    trimmed,
)
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import COMMUTATIVE, CONSTANT, INPUT
from gpc.codegen.passes.hashing import Hashes, constant_bits, hash_values
from gpc.codegen.passes.writing import Record, close, room_for, write_output, write_renumbered

_EMPTY = -1
_BUCKETS_PER_VALUE = 2


def eliminate_common_subexpressions(programs: Programs) -> Programs:
    """Compute each distinct value once. Results do not change by a bit."""
    result = allocate(program_count(programs), len(programs.code), len(programs.outputs))
    most = longest(programs)
    buckets = np.empty(_BUCKETS_PER_VALUE * most, np.int64)
    _share(programs, np.empty(most, np.uint64), np.empty(most, np.int64), buckets, result)
    return trimmed(result)


@kernel
def _share(programs: Programs, hashes: Hashes, numbers: Indexes, buckets: Indexes, result: Programs) -> None:
    for index in range(program_count(programs)):
        source, outputs = code_of(programs, index), outputs_of(programs, index)
        hash_values(source, True, hashes)
        table = buckets[: _BUCKETS_PER_VALUE * len(source)]
        length = _copy_distinct(source, hashes, numbers, table, room_for(result, index))
        for place in range(len(outputs)):
            write_output(result, index, place, numbers[outputs[place]])
        close(result, index, length, len(outputs))


@helper
def _copy_distinct(source: Code, hashes: Hashes, numbers: Indexes, table: Indexes, code: Code) -> int:
    table[:] = _EMPTY
    here = 0
    for value in range(len(source)):
        numbers[value] = here
        write_renumbered(code, here, source[value], numbers)
        bucket = int(hashes[value] >> np.uint64(1)) % len(table)
        while table[bucket] != _EMPTY and not _same(code[table[bucket]], code[here]):
            bucket = (bucket + 1) % len(table)
        if table[bucket] == _EMPTY:
            table[bucket] = here
            here += 1
        numbers[value] = table[bucket]
    return here


@helper
def _same(one: Record, other: Record) -> bool:
    if one.op != other.op:
        return False
    if one.op == INPUT:
        return bool(one.column == other.column)
    if one.op == CONSTANT:
        return bool(constant_bits(one) == constant_bits(other))
    swapped = COMMUTATIVE[one.op] and one.left == other.right and one.right == other.left
    return bool(swapped or (one.left == other.left and one.right == other.right))
