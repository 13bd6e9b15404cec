"""Edits that add `c*term` to a subtree, in two steps: a socket is opened, and later filled."""

import numpy as np

from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import ADD, ARITY, CONSTANT, DIV, MUL
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, Streams, below, chance
from gpc.representations.tree_edits import append, put, size_of, subtree_end

SOCKET = np.dtype([("position", "i8"), ("length", "i8"), ("room", "i8")])  # `room` is for the term's size
MOST_NEW_NODES = 4

_AT_THE_ROOT, _AS_A_FACTOR, _AFTER_A_CUT = 0.2, 0.1, 0.3
_USUAL_TERM_SIZE, _TRIES_FOR_A_SUM = 6, 8


@kernel
def open_sockets(
    mothers: Genomes, max_size: int, streams: Streams, spare: Genomes, drafts: Genomes, sockets: Genomes
) -> None:
    """A subtree `s` becomes `s + 0` or `s*(1 + 0)`, where the zero is the socket."""
    for index in range(len(mothers)):
        stream, draft, socket = streams[index], drafts[index], sockets[index]
        tree = mothers[index, : subtree_end(mothers[index], 0)]
        start = 0 if chance(stream, _AT_THE_ROOT) else below(stream, len(tree))
        if len(tree) > 1 and (size_of(tree) + _USUAL_TERM_SIZE > max_size or chance(stream, _AFTER_A_CUT)):
            cut, length = _cut(tree, stream, spare)
            tree = spare[:length]
            start = cut if chance(stream, 0.5) else min(start, length - 1)
        stop, here = subtree_end(tree, start), append(tree[:start], draft, 0)
        if chance(stream, _AS_A_FACTOR):
            here = put(
                draft,
                put(draft, append(tree[start:stop], draft, put(draft, here, MUL, 0.0)), ADD, 0.0),
                CONSTANT,
                1.0,
            )
        else:
            here = append(tree[start:stop], draft, put(draft, here, ADD, 0.0))
        socket.position, socket.length = here, append(tree[stop:], draft, put(draft, here, CONSTANT, 0.0))
        socket.room = max_size - size_of(draft[: socket.length]) - 1


@helper
def _cut(tree: Genomes, stream: Stream, result: Genomes) -> tuple[int, int]:
    """An operation gives way to an operand, mostly a sum to the larger. Returns where, and the length."""
    start = 0
    for _ in range(_TRIES_FOR_A_SUM):
        position = below(stream, len(tree))
        start = position if ARITY[tree[position].op] > 0 else start
        if tree[position].op == ADD:
            break
    first, stop = start + 1, subtree_end(tree, start)
    last = subtree_end(tree, first)
    if last < stop and below(stream, stop - first) >= last - first:
        first, last = last, stop
    return start, append(
        tree[stop:], result, append(tree[first:last], result, append(tree[:start], result, 0))
    )


@kernel
def fill_sockets(
    drafts: Genomes, sockets: Genomes, terms: Genomes, chosen: Indexes, children: Genomes
) -> None:
    """With a coefficient of zero, for fitting to start from. A child stays as it is for term -1."""
    for index in range(len(children)):
        if chosen[index] >= 0:
            draft, child, position = drafts[index], children[index], sockets[index].position
            term = terms[chosen[index], : subtree_end(terms[chosen[index]], 0)]
            is_reciprocal = term[0].op == DIV and term[1].op == CONSTANT
            here = put(child, append(draft[:position], child, 0), DIV if is_reciprocal else MUL, 0.0)
            here = append(term[2 * is_reciprocal :], child, put(child, here, CONSTANT, 0.0))
            append(draft[position + 1 : sockets[index].length], child, here)
