"""A loss that the user writes as a formula. Its mean over the rows is minimised."""

import functools
from dataclasses import replace

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats, Programs, concatenate, used_columns
from gpc.codegen.parser import parse
from gpc.codegen.passes.templates import substitute
from gpc.runtime.interpreter import evaluate
from gpc.runtime.losses import TEMPLATE_INPUTS, Loss, Objective, Reduction

NAMES = {"prediction": "p", "target": "target", "error": "p - target"}

_PROBED_ROWS = 4096
_SMALL_ERRORS = (0.01, 0.02)  # of the target's deviation
_ORDERS = (1.0, 4.0)


def formula_loss(formula: str, y: Floats) -> Loss:
    """It is tried on the targets, to learn how large it is and how fast it grows."""
    own, sample = parsed_loss(formula), y[:: -(-len(y) // _PROBED_ROWS)]

    def losses(predictions: Floats, targets: Floats = sample) -> Floats:
        return np.asarray(evaluate(own, np.column_stack([predictions, targets, predictions - targets]))[0])

    if not (is_sound := losses(y, y) == 0).all():
        target = y[is_sound.argmin()]
        raise InputError(
            f"a loss must be 0 where the prediction is the target, and {formula!r} is not at {target:g}"
        )
    spread = float(np.abs(sample - sample.mean()).mean()) or abs(float(y[0])) or 1.0
    near = [
        np.concatenate([losses(sample + share * spread), losses(sample - share * spread)])
        for share in _SMALL_ERRORS
    ]
    far = losses(np.full_like(sample, sample.mean()))
    if any((each < 0).any() for each in (*near, far)):
        raise InputError(f"a loss cannot be negative, and {formula!r} is")
    small, larger, typical = (float(each[np.isfinite(each)].sum()) / len(each) for each in (*near, far))
    if not (typical or larger):
        raise InputError(f"the loss {formula!r} is 0 even where the prediction is wrong")
    order = float(np.clip(np.log2(larger / small) if small and larger else 1, *_ORDERS))
    reduction, residual = _templates(formula)
    return replace(
        Loss(reduction, Objective(residual, stride=min(order / 2, 1.0))),
        typical=typical or larger,
        order=order,
    )


def parsed_loss(formula: str) -> Programs:
    try:
        program = parse(formula, list(NAMES))
    except InputError as error:
        raise InputError(f"a loss is a name, or a formula of {', '.join(NAMES)}: {error}") from None
    if set(used_columns(program).tolist()) <= {list(NAMES).index("target")}:
        raise InputError(f"the loss {formula!r} does not depend on the prediction")
    return program


@functools.lru_cache
def _templates(formula: str) -> tuple[Reduction, Programs]:
    """The same objects each time, so that their compiled code is found again."""
    meanings = concatenate([parse(text, TEMPLATE_INPUTS) for text in (*NAMES.values(), "factor")])
    term, residual = (
        substitute(parse(text, [*NAMES, "factor"]), meanings)
        for text in (f"({formula})*factor", f"sqrt(max(({formula})*factor, 0) + 1e-300)")
    )
    return Reduction(term), residual
