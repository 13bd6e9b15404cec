"""A model's code as C files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gpc.codegen.c.files import CSource, emit_c
from gpc.codegen.c.interface import Interface
from gpc.codegen.c.self_test import Vectors
from gpc.codegen.emit.description import Description
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Programs
from gpc.codegen.routines.steps import LARGEST_WHOLE
from gpc.firmware.code import Code
from gpc.firmware.domain import Domain
from gpc.firmware.evidence import closeness, finiteness, guarantees, on_the_data
from gpc.runtime import interpreter

_VECTORS = 12  # and the ends of the ranges
_LIBM_EPSILONS, _LIBM_DEVIATIONS = 64, 8


def c_files(code: Code, name: str, layout: str = "files", self_test: bool = False) -> CSource:
    interface = _interface(code, name)
    return emit_c(code.model.program, code.routine, interface, layout, _vectors(code) if self_test else None)


def joint_c_files(program: Programs, codes: Sequence[Code], name: str, layout: str) -> CSource:
    """`program` has the formula of each code for an output."""
    if any(code.routine for code in codes) or layout == "arduino":
        raise InputError(
            "several targets are exported together only as floats with libm, and not for Arduino; "
            "give --libm and a float --dtype, or take one target with --only"
        )
    first, *_ = interfaces = [_interface(code, name) for code in codes]
    outputs = [(code.model.program, each.description) for code, each in zip(codes, interfaces, strict=True)]
    return emit_c(
        program, None, replace(first, description=replace(first.description, outputs=outputs)), layout
    )


def _interface(code: Code, name: str) -> Interface:
    model, shifts = code.model, code.domain.shifts if code.domain else [0] * len(code.model.inputs)
    ranges = model.ranges if code.domain else None
    whole = list(compress(model.inputs, code.domain.is_whole)) if code.domain and code.form is None else []
    description = Description(model.inputs, model.target, ranges, model.scores, whole, evidence(code))
    return Interface(name, description, code.form, shifts, code.output_shift)


def evidence(code: Code) -> list[str]:
    if not (code.domain and code.deviation and code.proof):
        return []
    says_nothing = code.proof.is_fault or (code.routine is None and code.form is FLOAT64)
    near = () if says_nothing else closeness(code, code.deviation)
    return list(
        filter(None, (finiteness(code.proof, code.domain), *near, guarantees(code), *on_the_data(code)))
    )


def _vectors(code: Code) -> Vectors:
    """In fixed point they include inputs that must be clamped."""
    domain = code.domain or Domain(code.model, is_fixed=False)
    passed = code.passed(rows := domain.typical_rows(_VECTORS))
    if code.form is None:
        passed = np.concatenate(
            [passed, np.outer([-1, 1], [LARGEST_WHOLE] * rows.shape[1]).astype(passed.dtype)]
        )
    results = code.returned(passed)
    is_finite = np.isfinite(results)
    if code.routine or code.form is None:
        return Vectors(passed[is_finite], results[is_finite], 0.0)
    rounding = np.abs(results - interpreter.evaluate(code.model.program, rows)[0])[is_finite].max(initial=0)
    slack = _LIBM_DEVIATIONS * rounding + _LIBM_EPSILONS * code.form.epsilon * np.abs(results[is_finite]).max(
        initial=0
    )
    return Vectors(passed[is_finite], results[is_finite], float(f"{slack:.1e}"))
