"""What a further term would gain, for many terms at once and without running the changed programs.

A socket is a constant in a program. If `c*term` is added to it, the derivative by `c` is the term times the
derivative by the socket. So a few dot products give the gain of the Gauss-Newton step that fits `c` along
with all other constants.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes, Programs, program_count, section
from gpc.codegen.kernels import helper, kernel, summing_helper
from gpc.codegen.operators import CONSTANT
from gpc.runtime.backend import Backend, most_outputs
from gpc.runtime.dataset import Dataset, empty_lines
from gpc.runtime.fitting import linearise
from gpc.runtime.linear import cholesky, substitute_forwards
from gpc.runtime.products import BLOCK_LINES, add_products, dot_blocks, whole_blocks, zero_faults

Lines = NDArray[Any]

_NUMBERS_AT_ONCE = 200_000  # a batch's derivatives stay in the second-level cache
_DAMPING_EPSILONS, _DOUBT_EPSILONS = 32, 128


class Sockets(NamedTuple):
    programs: Programs
    values: Indexes  # each program's socket, which is not itself fitted
    first_terms: Indexes  # where each program's window of terms starts


class _Scratch(NamedTuple):
    lines: Lines  # the residual and the derivatives by the other constants
    socket: Lines  # the derivative by the socket
    products: Floats
    factor: Floats
    shares: Floats
    overlaps: Floats  # by line and term
    novelties: Floats  # by term: its sum of squares, less what the other constants can mimic
    epsilon: float


def term_gains(sockets: Sockets, terms: Lines, window: int, data: Dataset, backend: Backend) -> Floats:
    """By program and term of its window: the fall in unexplained variance. `terms` are padded with zeros."""
    programs = sockets.programs
    is_constant = programs.code["op"] == CONSTANT
    ranks = np.concatenate([[0], np.cumsum(is_constant)])
    socket_lines = ranks[programs.starts[:-1] + sockets.values + 1] - ranks[programs.starts[:-1]]
    linear, gains = (
        linearise(programs, is_constant, data, data.loss.squares),
        np.zeros((program_count(programs), window)),
    )
    width = max(most_outputs(linear), 1)
    scratch, batch = _scratch(width, window, data), max(1, _NUMBERS_AT_ONCE // (width * data.row_count))
    for first in range(0, len(gains), batch):
        part, some = slice(first, first + batch), section(linear, first, min(first + batch, len(gains)))
        lines = backend.values(some, data)
        _measure_each(
            lines,
            some.output_starts,
            socket_lines[part],
            sockets.first_terms[part],
            terms,
            scratch,
            gains[part],
        )
    return gains


def _scratch(width: int, window: int, data: Dataset) -> _Scratch:
    lines = empty_lines(whole_blocks(width) + 1, data.row_count, data.form)
    lines[:] = 0
    square = np.empty((width, width))
    return _Scratch(
        lines[1:],
        lines[0, : data.row_count],
        square,
        square.copy(),
        np.empty(width),
        np.empty((len(lines), window)),
        np.empty(window),
        data.form.epsilon,
    )


@kernel
def _measure_each(
    lines: Lines,
    starts: Indexes,
    socket_lines: Indexes,
    first_terms: Indexes,
    terms: Lines,
    scratch: _Scratch,
    gains: Floats,
) -> None:
    padded_count = -(-len(scratch.socket) // 16) * 16
    for index in range(len(gains)):
        count = _set_socket_apart(lines[starts[index] : starts[index + 1]], socket_lines[index], scratch)
        products = scratch.products[:count]
        products[:] = 0
        add_products(scratch.lines, padded_count, products)
        if np.isfinite(products[0, 0]):
            for line in range(count):
                scratch.shares[line] = _DAMPING_EPSILONS * scratch.epsilon * products[line, line]
            cholesky(products, scratch.shares, scratch.factor)
            substitute_forwards(products, scratch.factor, scratch.shares)
            _measure_overlaps(terms[first_terms[index] :], count, padded_count, scratch)
            _remove_what_constants_mimic(count, scratch)
            for term in range(gains.shape[1]):
                gain = scratch.overlaps[0, term] ** 2 / scratch.novelties[term]
                gains[index, term] = min(gain, products[0, 0]) if gain > 0 else 0.0


@helper
def _set_socket_apart(lines: Lines, socket_line: int, scratch: _Scratch) -> int:
    for line in range(len(lines)):
        source = lines[line]
        copy = (
            scratch.socket
            if line == socket_line
            else scratch.lines[line - (line > socket_line), : len(scratch.socket)]
        )
        for row in range(len(copy)):
            copy[row] = source[row]
    zero_faults(scratch.socket)
    return len(lines) - 1


@helper
def _measure_overlaps(terms: Lines, count: int, padded_count: int, scratch: _Scratch) -> None:
    for line in range(count):
        _multiply(scratch.lines[line], scratch.socket)
    for term in range(0, len(scratch.novelties), BLOCK_LINES):
        for line in range(0, count, BLOCK_LINES):
            sums = dot_blocks(scratch.lines[line:], terms[term:], padded_count)
            for down in range(BLOCK_LINES):
                for across in range(BLOCK_LINES):
                    scratch.overlaps[line + down, term + across] = sums[down][across]
        for across in range(term, term + BLOCK_LINES):
            scratch.novelties[across] = _squared_product(terms[across], scratch.socket) * (
                1 + _DOUBT_EPSILONS * scratch.epsilon
            )


@helper
def _remove_what_constants_mimic(count: int, scratch: _Scratch) -> None:
    """Forward substitution, for all terms side by side."""
    for line in range(1, count):
        own, scale = scratch.overlaps[line], scratch.factor[line, line]
        for earlier in range(1, line):
            _subtract(own, scratch.factor[line, earlier], scratch.overlaps[earlier])
        for term in range(len(own)):
            own[term] *= scale
            scratch.novelties[term] -= own[term] ** 2
        _subtract(scratch.overlaps[0], scratch.shares[line], own)


@helper
def _multiply(line: Lines, other: Lines) -> None:
    for row in range(len(other)):
        line[row] *= other[row]


@helper
def _subtract(line: Floats, multiple: float, other: Floats) -> None:
    for place in range(len(line)):
        line[place] -= multiple * other[place]


@summing_helper
def _squared_product(one: Lines, other: Lines) -> float:
    total = one.dtype.type(0)
    for row in range(len(other)):
        total += (one[row] * other[row]) ** 2
    return float(total)
