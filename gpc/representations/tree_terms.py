"""Small random trees to graft. Their constants suit the values that they act on, whatever the units."""

import math
from typing import Any

from numpy.typing import NDArray

from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import ADD, CONSTANT, DIV, INPUT, MUL, OPCODES, SQUARE
from gpc.representations.primitives import Primitives, random_of_arity, set_symbol
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, Streams, below, chance, logistic
from gpc.representations.tree_edits import append, put, subtree_end

_LONGEST_BRANCH = 9
LONGEST_TERM = 4 * _LONGEST_BRANCH + 10  # after two rounds of combining

_INPUT_SHARE, _PAIR_SHARE, _PRODUCT_SHARE, _PLAIN_SHARE = 0.6, 0.45, 0.85, 0.25
_EXP, _LOG, _SQRT = (OPCODES[name] for name in ("exp", "log", "sqrt"))
_PROBES = 6


@kernel
def draw_branches(
    trees: Genomes, members: Indexes, primitives: Primitives, streams: Streams, terms: Genomes
) -> None:
    """Inputs, and small subtrees of the members."""
    for index in range(len(terms)):
        stream, tree = streams[index], trees[members[below(streams[index], len(members))]]
        start = below(stream, subtree_end(tree, 0))
        branch = tree[start : subtree_end(tree, start)]
        if len(branch) > _LONGEST_BRANCH or branch[0].op == CONSTANT or chance(stream, _INPUT_SHARE):
            set_symbol(terms[index, 0], INPUT, below(stream, primitives.input_count), 0.0)
        else:
            append(branch, terms[index], 0)


@kernel
def combine(
    bases: Genomes, values: NDArray[Any], primitives: Primitives, streams: Streams, terms: Genomes
) -> None:
    """Functions of one base, or operations on two. `values` has a line for each base."""
    for index in range(len(terms)):
        stream, term = streams[index], terms[index]
        one, other = below(stream, len(bases)), below(stream, 1 + below(stream, len(bases)))
        base = bases[one, : subtree_end(bases[one], 0)]
        if len(primitives.unary) == 0 or chance(stream, _PAIR_SHARE):
            here = append(base, term, put(term, 0, _pairing(primitives, stream), 0.0))
            append(bases[other, : subtree_end(bases[other], 0)], term, here)
        else:
            _enclose(base, values[one], primitives, stream, term)


@helper
def _pairing(primitives: Primitives, stream: Stream) -> int:
    if not chance(stream, _PRODUCT_SHARE):
        return random_of_arity(primitives, 2, stream)
    return DIV if chance(stream, 0.4) and DIV in primitives.binary else MUL


@helper
def _enclose(
    base: Genomes, values: NDArray[Any], primitives: Primitives, stream: Stream, term: Genomes
) -> None:
    op, (low, high) = random_of_arity(primitives, 1, stream), _rough_range(values, stream)
    if chance(stream, 0.15) and DIV in primitives.binary:
        op, here = DIV, put(term, put(term, 0, DIV, 0.0), CONSTANT, 1.0)
    else:
        here = put(term, 0, op, 0.0)
    if chance(stream, _PLAIN_SHARE) or not low < high:
        append(base, term, here)
        return
    inside, scale = values[below(stream, len(values))], 3 * math.exp(0.5 * logistic(stream)) / (high - low)
    if op == SQUARE:
        here = _with_constant(term, here, ADD, -inside)
    elif op in (DIV, _LOG, _SQRT):  # their singular point goes a little outside the range
        here = _with_constant(
            term, here, ADD, 1 / scale - low if op != DIV or chance(stream, 0.6) else -high - 1 / scale
        )
    else:
        scale = math.copysign(scale, logistic(stream))
        if op != _EXP and chance(stream, 0.5):
            here = _with_constant(term, here, ADD, -scale * inside)
        here = _with_constant(term, here, MUL, scale)
    append(base, term, here)


@helper
def _rough_range(values: NDArray[Any], stream: Stream) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for _ in range(_PROBES):
        value = float(values[below(stream, len(values))])
        low, high = min(low, value), max(high, value)
    return low, high


@helper
def _with_constant(term: Genomes, here: int, op: int, constant: float) -> int:
    return put(term, put(term, here, op, 0.0), CONSTANT, constant)
