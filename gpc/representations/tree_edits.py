"""Growing and varying prefix trees. Every edit replaces one subtree of the mother.

Functions that write take the position `here` in the draft, and return the next free one.
"""

from typing import NamedTuple

import numpy as np

from gpc.codegen.kernels import helper, item, kernel, subroutine
from gpc.codegen.operators import ADD, ARITY, CONSTANT, INPUT, MUL, SIZE
from gpc.representations.primitives import (
    Primitives,
    draw_leaf,
    has_arity,
    near_neutral,
    nudged,
    random_of_arity,
    random_operator,
    set_symbol,
)
from gpc.representations.protocol import Genomes, Parents
from gpc.representations.randomness import Stream, Streams, below, chance, weighted

NODE = np.dtype([("op", "i4"), ("column", "i4"), ("constant", "f8")], align=True)

_CROSS, _REGROW, _POINT, _ENCLOSE, _HOIST, _ADD_TERM, _ADD_CONSTANT = range(7)
_SHARES = {_CROSS: 20, _REGROW: 10, _POINT: 15, _ENCLOSE: 15, _HOIST: 12, _ADD_TERM: 20, _ADD_CONSTANT: 8}
_CUMULATIVE_SHARES = np.cumsum(list(_SHARES.values())) / sum(_SHARES.values())

_FIRST_OPERATORS, _BRANCH_OPERATORS = 6, 3  # a new tree, or a new branch, has fewer operators than this
_ATTEMPTS = 8  # at a tree that is within the size limit


class _Family(NamedTuple):
    mother: Genomes
    father: Genomes
    primitives: Primitives
    stream: Stream


def draft_length(max_size: int) -> int:
    return 2 * (max_size + _FIRST_OPERATORS + _BRANCH_OPERATORS)


@kernel
def grow_each(primitives: Primitives, streams: Streams, draft: Genomes, trees: Genomes) -> None:
    for index in range(len(trees)):
        length = _grow(draft, 0, _FIRST_OPERATORS, primitives, streams[index])
        _keep_if_small(draft[:length], primitives, streams[index], trees[index], True)


@kernel
def vary_each(
    parents: Parents, primitives: Primitives, streams: Streams, draft: Genomes, children: Genomes
) -> None:
    for index in range(len(children)):
        mother, father = parents.genomes[parents.mothers[index]], parents.genomes[parents.fathers[index]]
        family = _Family(
            mother[: subtree_end(mother, 0)], father[: subtree_end(father, 0)], primitives, streams[index]
        )
        for attempt in range(1, _ATTEMPTS + 1):
            child = draft[: _edit(family, draft)]
            if _keep_if_small(child, primitives, streams[index], children[index], attempt == _ATTEMPTS):
                break


@helper
def subtree_end(tree: Genomes, position: int) -> int:
    missing = 1
    while missing:
        missing += item(ARITY, item(tree, position).op) - 1
        position += 1
    return position


@helper
def size_of(tree: Genomes) -> int:
    size = 0
    for position in range(len(tree)):
        size += item(SIZE, tree[position].op)
    return size


@helper
def _keep_if_small(
    draft: Genomes, primitives: Primitives, stream: Stream, tree: Genomes, is_last: bool
) -> bool:
    size = size_of(draft)
    if size <= primitives.max_size:
        append(draft, tree, 0)
    elif is_last:
        set_symbol(tree[0], INPUT, below(stream, primitives.input_count), 0.0)
    return size <= primitives.max_size


@helper
def _edit(family: _Family, draft: Genomes) -> int:
    mother, stream = family.mother, family.stream
    kind = weighted(stream, _CUMULATIVE_SHARES)
    start = 0 if kind == _ADD_TERM and chance(stream, 0.5) else below(stream, len(mother))
    stop = subtree_end(mother, start)
    here = _replace(kind, mother[start:stop], family, draft, append(mother[:start], draft, 0))
    return append(mother[stop:], draft, here)


@helper
def _replace(kind: int, subtree: Genomes, family: _Family, draft: Genomes, here: int) -> int:
    if kind == _CROSS:
        return _append_part(family.father, 0, family.stream, draft, here)
    if kind == _REGROW:
        return _grow(draft, here, _BRANCH_OPERATORS, family.primitives, family.stream)
    if kind == _HOIST and len(subtree) > 1:
        return _append_part(subtree, 1, family.stream, draft, here)
    if kind in (_POINT, _HOIST):
        return _change_root(subtree, family, draft, here)
    if kind == _ENCLOSE or not family.primitives.has_weighted_sums:
        return _enclose(subtree, family, draft, here)
    if kind == _ADD_TERM:
        return _add_term(subtree, family, draft, here)
    return _add_constant(subtree, family, draft, here)


@helper
def _change_root(subtree: Genomes, family: _Family, draft: Genomes, here: int) -> int:
    stop, root = append(subtree, draft, here), draft[here]
    if ARITY[root.op] > 0:
        if has_arity(
            family.primitives, ARITY[root.op]
        ):  # an adopted formula can bring others, such as squares
            root.op = random_of_arity(family.primitives, ARITY[root.op], family.stream)
    elif root.op == CONSTANT and chance(family.stream, 0.5):
        root.constant = nudged(root.constant, family.stream)
    else:
        draw_leaf(root, family.primitives, family.stream)
    return stop


@helper
def _enclose(subtree: Genomes, family: _Family, draft: Genomes, here: int) -> int:
    op = random_operator(family.primitives, family.stream)
    here = put(draft, here, op, 0.0)
    if ARITY[op] == 1:
        return append(subtree, draft, here)
    if chance(family.stream, 0.5):
        return append(subtree, draft, _branch(family, draft, here))
    return _branch(family, draft, append(subtree, draft, here))


@helper
def _add_term(subtree: Genomes, family: _Family, draft: Genomes, here: int) -> int:
    here = append(subtree, draft, put(draft, here, ADD, 0.0))
    return _branch(family, draft, _put_neutral(draft, put(draft, here, MUL, 0.0), 0.0, family))


@helper
def _add_constant(subtree: Genomes, family: _Family, draft: Genomes, here: int) -> int:
    op, neutral = (MUL, 1.0) if chance(family.stream, 0.5) else (ADD, 0.0)
    return append(subtree, draft, _put_neutral(draft, put(draft, here, op, 0.0), neutral, family))


@helper
def _put_neutral(draft: Genomes, here: int, neutral: float, family: _Family) -> int:
    return put(draft, here, CONSTANT, near_neutral(neutral, family.primitives, family.stream))


@subroutine
def _branch(family: _Family, draft: Genomes, here: int) -> int:
    if chance(family.stream, 0.3):
        return _append_part(family.father, 0, family.stream, draft, here)
    return _grow(draft, here, _BRANCH_OPERATORS, family.primitives, family.stream)


@subroutine
def _grow(draft: Genomes, here: int, limit: int, primitives: Primitives, stream: Stream) -> int:
    operators, missing = below(stream, limit), 1
    while missing:
        if operators > 0 and below(stream, missing) == 0:
            set_symbol(draft[here], random_operator(primitives, stream), 0, 0.0)
            operators -= 1
        else:
            draw_leaf(draft[here], primitives, stream)
        missing += ARITY[draft[here].op] - 1
        here += 1
    return here


@helper
def _append_part(tree: Genomes, first: int, stream: Stream, draft: Genomes, here: int) -> int:
    """A random subtree that starts at `first` or later."""
    start = first + below(stream, len(tree) - first)
    return append(tree[start : subtree_end(tree, start)], draft, here)


@subroutine
def append(nodes: Genomes, draft: Genomes, here: int) -> int:
    for position in range(len(nodes)):
        draft[np.uintp(here + position)] = nodes[position]
    return here + len(nodes)


@helper
def put(draft: Genomes, here: int, op: int, constant: float) -> int:
    set_symbol(draft[here], op, 0, constant)
    return here + 1
