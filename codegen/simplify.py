"""Choosing the smallest equivalent formula that still gives the original's values."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.algebra import collect
from gpc.codegen.builder import Builder
from gpc.codegen.emit.formula import printed_size
from gpc.codegen.emit.readable import part_of
from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.ir import Floats, Instruction, Programs, constant_positions, instructions, used_columns
from gpc.codegen.macros import Macros
from gpc.codegen.operators import ADD, CONSTANT, CUBE, DIV, INPUT, MUL, OPCODES, POW, SQUARE, SUB
from gpc.codegen.passes.dead_code import eliminate_dead_code
from gpc.codegen.passes.folding import Evaluate, fold_constants
from gpc.codegen.passes.sizes import formula_sizes

_LARGEST_COLLECTED_SIZE = 2000
_FEW_NUMBERS = 4
_CENTRING = 1e-3  # a sum this much smaller than its constant takes an offset away
_SPREAD_TOLERANCE = 1e-11
_ROUNDING_TOLERANCE = 64 * FLOAT64.epsilon
_PROBE_ROW_COUNT = 256
_DEFAULT_REACH = 10.0


def simplify(program: Programs, evaluate: Evaluate, probe_rows: NDArray[Any]) -> Programs:
    """A one-output program that prints no larger, and agrees with this one on the rows to within rounding.

    On a tie the collected form wins: its numbers come first and it has no needless brackets.
    """
    return [program, *ever_smaller(program, rewritings(program, evaluate, probe_rows), evaluate, probe_rows)][
        -1
    ]


def simplify_around(macros: Macros, program: Programs, evaluate: Evaluate, rows: NDArray[Any]) -> Programs:
    """Calls stay whole: their operands are simplified, and what reads them takes them for further inputs."""
    if not macros:
        return simplify(program, evaluate, rows)
    called, builder = macros.with_calls(program), Builder()
    if len(called.code) > _LARGEST_COLLECTED_SIZE:  # each call adds a column to the rows
        return program
    code, leaves = instructions(called), [builder.input(column) for column in range(rows.shape[1])]
    columns, known = dict[int, int](), dict[object, int]()
    for value, step in enumerate(code):
        if step.op not in macros.names:
            continue
        parts = [simplify(part_of(code, at, columns), evaluate, rows) for at in step.operands]
        template = macros.templates[macros.names[step.op]]
        leaves.append(builder.inline(template, [builder.inline(part, leaves) for part in parts]))
        rows = np.column_stack([rows, evaluate(builder.finish(leaves[-1]), rows)[0]])
        if any(len(used_columns(part)) for part in parts):
            call = step.op, *(tuple(instructions(part)) for part in parts)
            columns[value] = known.setdefault(call, len(leaves) - 1)
        else:
            code[value] = Instruction(CONSTANT, value, value, constant=float(rows[0, -1]))
    whole = simplify(part_of(code, int(called.outputs[0]), columns), evaluate, rows)
    simplified = eliminate_dead_code(builder.finish(builder.inline(whole, leaves)))
    return min(simplified, program, key=lambda each: printed_size(each, macros))


def ever_smaller(
    program: Programs, candidates: Iterable[Programs], evaluate: Evaluate, probe_rows: NDArray[Any]
) -> Iterator[Programs]:
    """Those candidates that agree with the program, and print no larger than any before them."""
    expected, smallest = evaluate(program, probe_rows)[0], printed_size(program)
    for candidate in candidates:
        size = printed_size(candidate)
        is_fit = size <= smallest and _is_as_portable(candidate, program)
        if is_fit and _agrees(evaluate(candidate, probe_rows)[0], expected):
            smallest = size
            yield candidate


def make_probe_rows(
    program: Programs, input_count: int, ranges: Sequence[tuple[float, float]] | None
) -> Floats:
    """Fixed rows within the ranges. Without ranges they lie near zero, or near an offset in the formula."""
    low, high = np.reshape(_guess_ranges(program, input_count) if ranges is None else ranges, (-1, 2)).T
    shares = np.random.default_rng(0).random((_PROBE_ROW_COUNT, input_count))
    with np.errstate(invalid="ignore"):
        rows: Floats = low * (1 - shares) + high * shares
    return rows


def _guess_ranges(program: Programs, input_count: int) -> list[tuple[float, float]]:
    centres = [0.0] * input_count
    code = instructions(program)
    for step in (step for step in code if step.op in (ADD, SUB)):
        leaves = {code[operand].op: code[operand] for operand in step.operands}
        if leaves.keys() == {INPUT, CONSTANT} and abs(leaves[CONSTANT].constant) * _CENTRING > _DEFAULT_REACH:
            centres[leaves[INPUT].column] = leaves[CONSTANT].constant * (1 if step.op == SUB else -1)
    return [(centre - _DEFAULT_REACH, centre + _DEFAULT_REACH) for centre in centres]


def rewritings(program: Programs, evaluate: Evaluate, rows: NDArray[Any]) -> Iterator[Programs]:
    """They are equal in algebra. Whether they are in floats is for the rows to show."""
    folded = fold_constants(program, evaluate)
    yield folded
    can_be_checked = np.isfinite(evaluate(program, rows)[0]).any()
    if not can_be_checked or formula_sizes(folded)[0] > _LARGEST_COLLECTED_SIZE:
        return
    yield _without_identities(folded, evaluate)
    centring, scaled = (
        _with_later_shifts(_centring_sums(folded, evaluate, rows), folded),
        _scaled_sums(folded),
    )
    for kept_sums in dict.fromkeys(
        map(frozenset, (centring, centring | scaled, centring | _raised_products(folded)))
    ):
        yield from (collected := collect(folded, kept_sums))
        for name in ("sin", "cos") if any(map(_may_hide_a_square, collected)) else ():
            yield from collect(folded, kept_sums, name)


def _without_identities(program: Programs, evaluate: Evaluate) -> Programs:
    """Such as `1*x` and `x + 0*y`. Unlike collecting, this cannot cost digits."""
    code, standing = program.code.copy(), list(range(len(program.code)))
    for value, step in enumerate(instructions(program)):
        left, right = code["left"][value], code["right"][value] = standing[step.left], standing[step.right]
        one, other = (code["constant"][at] if code["op"][at] == CONSTANT else None for at in (left, right))
        if (step.op, other) in ((ADD, 0), (SUB, 0), (MUL, 1), (DIV, 1)) or (step.op, one) in (
            (MUL, 0),
            (DIV, 0),
        ):
            standing[value] = left
        elif (step.op, one) in ((ADD, 0), (MUL, 1)) or (step.op, other) == (MUL, 0):
            standing[value] = right
    return fold_constants(program._replace(code=code, outputs=np.take(standing, program.outputs)), evaluate)


def _may_hide_a_square(program: Programs) -> bool:
    """As `0.5 - 0.5*cos(2*x)` does."""
    return bool(
        OPCODES["cos"] in program.code["op"]
        and len(set(np.abs(program.code["constant"]).tolist())) <= _FEW_NUMBERS
    )


def _centring_sums(program: Programs, evaluate: Evaluate, rows: NDArray[Any]) -> set[int]:
    """Sums such as `t - 1.7e9`, which are exact as they stand and lose digits when multiplied out."""
    code = program.code
    offsets = np.where(code["op"] == CONSTANT, np.abs(code["constant"]), 0)
    offsets = np.maximum(offsets[code["left"]], offsets[code["right"]])
    sums = np.flatnonzero(((code["op"] == ADD) | (code["op"] == SUB)) & (offsets > 0))
    values = evaluate(program._replace(outputs=sums, output_starts=np.array([0, len(sums)])), rows)
    return set(sums[np.fmax.reduce(np.abs(values), axis=1) < _CENTRING * offsets[sums]].tolist())


def _with_later_shifts(sums: set[int], program: Programs) -> set[int]:
    """In `t - 1000000005 + 5` the whole is kept, so that its two constants merge."""
    code, kept = instructions(program), set(sums)
    for value, step in enumerate(code):
        is_shift = step.op in (ADD, SUB) and code[step.right].op == CONSTANT
        if is_shift and step.left in kept and sum(step.left in other.operands for other in code) == 1:
            kept = kept - {step.left} | {value}
    return kept


def _raised_products(program: Programs) -> set[int]:
    """As in `(v/c)**2`, where each input would otherwise get an exponent of its own."""
    code, is_bare = instructions(program), list[bool]()
    for step in code:
        is_bare.append(
            step.op == INPUT or (step.op in (MUL, DIV) and is_bare[step.left] and is_bare[step.right])
        )
    bases = (step.left for step in code if step.op in (SQUARE, CUBE))
    return {base for base in bases if is_bare[base] and code[base].op != INPUT}


def _is_scale(step: Instruction) -> bool:
    """A sum gains nothing by being kept apart from a mere sign."""
    return step.op == CONSTANT and abs(step.constant) != 1


def _scaled_sums(program: Programs) -> set[int]:
    code = instructions(program)
    products = (step.operands for step in code if step.op in (MUL, DIV))
    scaled = (operands for operands in products if any(_is_scale(code[operand]) for operand in operands))
    return {operand for operands in scaled for operand in operands if code[operand].op in (ADD, SUB)}


def _is_as_portable(candidate: Programs, original: Programs) -> bool:
    """It brings in no call to pow, and no constant that would stop an export that works now."""
    return all(had or not has for has, had in zip(_burdens(candidate), _burdens(original), strict=True))


def _burdens(program: Programs) -> tuple[bool, bool, bool]:
    constants = program.code["constant"][constant_positions(program)]
    return (
        POW in program.code["op"],
        not np.isfinite(constants).all(),
        not all(map(FLOAT32.holds, constants.tolist())),
    )


def _agrees(actual: Floats, expected: Floats) -> bool:
    finite = np.isfinite(expected)
    if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
        return False
    actual, expected = actual[finite], expected[finite]
    if len(expected) == 0:
        return True
    # Measured against the variation and not the level, so that a large offset hides nothing.
    with np.errstate(all="ignore"):
        distances = np.abs(expected - np.median(expected))
        allowed = _SPREAD_TOLERANCE * (distances + np.median(distances)) + _ROUNDING_TOLERANCE * np.abs(
            expected
        )
        return bool((np.abs(actual - expected) <= allowed).all())
