"""A model's code as C files."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from gpc import decisions
from gpc.codegen.c.files import CSource, emit_c
from gpc.codegen.c.interface import Interface
from gpc.codegen.c.routine import Part
from gpc.codegen.c.self_test import Vectors
from gpc.codegen.emit.description import Description
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats
from gpc.codegen.routines.steps import LARGEST_WHOLE
from gpc.firmware.code import Code
from gpc.firmware.domain import Domain
from gpc.firmware.evidence import closeness, doubts, finiteness, guarantees, on_the_data, rounded_up
from gpc.firmware.group_code import GroupCode, is_coarse_score
from gpc.runtime import interpreter

_VECTORS = 12  # and the ends of the ranges
_LIBM_EPSILONS, _LIBM_DEVIATIONS = 64, 8


def c_files(code: Code | GroupCode, name: str, layout: str = "files", self_test: bool = False) -> CSource:
    if isinstance(code, Code):
        program, interface, moves = code.model.program, _interface(code, name), [0]
    else:
        program, interface, moves = code.group.program, _group_interface(code, name), [*code.moves]
    pairs = zip(codes_of(code), moves, strict=True)
    parts = [Part(each.routine, move) for each, move in pairs if each.routine]
    return emit_c(program, parts, interface, layout, _vectors(code) if self_test else None)


def codes_of(code: Code | GroupCode) -> tuple[Code, ...]:
    return (code,) if isinstance(code, Code) else code.codes


def doubts_of(code: Code | GroupCode, find: Callable[[Code], Iterable[str]] | None = None) -> list[str]:
    """By default all of them. Those about one of several formulas name it."""
    find = find or (_doubts_of_score if isinstance(code, GroupCode) and code.group.classes else doubts)
    if isinstance(code, Code):
        return list(find(code))
    return [f"{each.model.target}: {doubt}" for each in code.codes for doubt in find(each)]


def _doubts_of_score(code: Code) -> Iterable[str]:
    yield from doubts(code)
    if is_coarse_score(code):
        error = rounded_up(code.worst_deviation)
        yield f"The C is off by up to {error}; gpc verify says how often that changes the class."


def _group_interface(code: GroupCode, name: str) -> Interface:
    first, *_ = interfaces = [_interface(each, name) for each in code.codes]
    description = replace(
        code.group.description([each.description for each in interfaces]),
        ranges=first.description.ranges,
        whole_inputs=first.description.whole_inputs,
    )
    return replace(first, description=description, output_shifts=code.output_shifts)


def _interface(code: Code, name: str) -> Interface:
    model, shifts = code.model, code.domain.shifts if code.domain else [0] * len(code.model.inputs)
    ranges = model.ranges if code.domain else None
    whole = set(compress(model.inputs, code.domain.is_whole if code.domain and code.form is None else ()))
    description = Description(model.inputs, model.target, ranges, model.scores, whole, evidence(code))
    return Interface(name, description, code.form, shifts, [code.output_shift])


def evidence(code: Code) -> list[str]:
    if not (code.domain and code.deviation and code.proof):
        return []
    says_nothing = code.proof.is_fault or (code.routine is None and code.form is FLOAT64)
    near = () if says_nothing else closeness(code, code.deviation)
    return list(
        filter(None, (finiteness(code.proof, code.domain), *near, guarantees(code), *on_the_data(code)))
    )


def _vectors(code: Code | GroupCode) -> Vectors:
    """In fixed point they include inputs that must be clamped."""
    domain = code.domain or Domain(codes_of(code)[0].model, is_fixed=False)
    passed = code.passed(rows := domain.typical_rows(_VECTORS))
    if code.form is None:
        passed = np.concatenate(
            [passed, np.outer([-1, 1], [LARGEST_WHOLE] * rows.shape[1]).astype(passed.dtype)]
        )
    results = code.returned(passed)[:, None] if isinstance(code, Code) else code.results(passed)
    is_kept = np.isfinite(results).all(axis=1)
    slacks = [_slack(each, rows) for each in codes_of(code)]
    if isinstance(code, Code) or not code.group.classes:
        return Vectors(passed[is_kept], results[is_kept], slacks)
    is_kept &= decisions.margins(results) >= 2 * max(slacks)  # or another libm may decide otherwise
    if not is_kept.any():
        raise InputError("a self-test needs inputs with a clear class, and none was found")
    return Vectors(passed[is_kept], results[is_kept], slacks, decisions.winners(results[is_kept]))


def _slack(code: Code, rows: Floats) -> float:
    if code.routine or code.form is None:
        return 0.0
    is_finite = np.isfinite(results := code.returned(code.passed(rows)))
    rounding = np.abs(results - interpreter.evaluate(code.model.program, rows)[0])[is_finite].max(initial=0)
    largest = np.abs(results[is_finite]).max(initial=0)
    return float(f"{_LIBM_DEVIATIONS * rounding + _LIBM_EPSILONS * code.form.epsilon * largest:.1e}")
