"""A gauge that remembers: children repeat most of their parents' formulas, and those are not run again."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Code, Floats, Indexes
from gpc.codegen.kernels import helper, subroutine
from gpc.codegen.passes.dead_code import DEAD, LIVE, copy_live, mark_live
from gpc.codegen.passes.hashing import Hashes, hash_values
from gpc.runtime.gauge import Gauge, measure, measure_last

_PLACES = 1 << 13  # a newcomer takes the place that its hash names
_LEAST_ROWS = 256  # on fewer, running a formula is quicker than looking it up


class Memo(NamedTuple):
    """A kernel writes a program into `code`, calls `recall`, and reads `totals`."""

    code: Code
    totals: Floats  # by output and term of the loss
    gauge: Gauge
    remembers: bool
    known: Hashes  # by place
    known_totals: Floats
    hashes: Hashes  # by value
    numbers: Indexes
    unknown: Indexes  # outputs

    @classmethod
    def of(cls, gauge: Gauge) -> Memo:
        longest, (output_count, term_count) = len(gauge.code), gauge.totals.shape
        remembers = gauge.table.row_count >= _LEAST_ROWS
        own = (gauge.code.copy(), gauge.totals.copy()) if remembers else (gauge.code, gauge.totals)
        known = np.arange(1, _PLACES * remembers + 1, dtype=np.uint64)  # none of these belongs in its place
        hashes, scratch = (
            np.empty(longest, np.uint64),
            [np.empty(count, np.int64) for count in (longest, output_count)],
        )
        return cls(*own, gauge, remembers, known, np.empty((len(known), term_count)), hashes, *scratch)


@helper
def recall(memo: Memo, length: int) -> None:
    """The outputs are the program's last values."""
    if memo.remembers:
        _look_up(memo, length)
    else:
        measure_last(memo.gauge, length)


@subroutine
def _look_up(memo: Memo, length: int) -> None:
    first, count = length - len(memo.totals), 0
    hash_values(memo.code[:length], True, memo.hashes)
    for output in range(len(memo.totals)):
        place = _place_of(memo.hashes[first + output])
        _copy_totals(memo.known_totals[place], memo.totals[output])
        memo.unknown[count] = output
        count += memo.known[place] != memo.hashes[first + output]
    if count:
        _measure_unknown(memo, length, count)


@helper
def _measure_unknown(memo: Memo, length: int, count: int) -> None:
    code, first, gauge = memo.code[:length], length - len(memo.totals), memo.gauge
    memo.numbers[:length] = DEAD
    for output in memo.unknown[:count]:
        memo.numbers[first + output] = LIVE
    mark_live(code, first + memo.unknown[count - 1], memo.numbers)
    needed = copy_live(code, memo.numbers, gauge.code)
    for index in range(count):
        gauge.outputs[index] = memo.numbers[first + memo.unknown[index]]
    measure(gauge, needed, count)
    for index in range(count):
        output = memo.unknown[index]
        place = _place_of(memo.hashes[first + output])
        memo.known[place] = memo.hashes[first + output]
        _copy_totals(gauge.totals[index], memo.known_totals[place])
        _copy_totals(gauge.totals[index], memo.totals[output])


@helper
def _place_of(hashed: np.uint64) -> int:
    return int(np.int64(hashed)) & (_PLACES - 1)


@helper
def _copy_totals(source: Floats, target: Floats) -> None:
    for term in range(len(source)):
        target[term] = source[term]
