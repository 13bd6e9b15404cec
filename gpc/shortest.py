"""The shortest form of a formula that can be found in a given time."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import sympy

from gpc.codegen.errors import InputError
from gpc.codegen.from_sympy import from_sympy
from gpc.codegen.ir import Floats, Programs
from gpc.codegen.simplify import ever_smaller, make_probe_rows, rewritings
from gpc.model import Model
from gpc.runtime.interpreter import evaluate

_METHODS = (
    sympy.factor,
    sympy.cancel,
    sympy.trigsimp,
    sympy.logcombine,
    sympy.simplify,
)  # the quickest first
_NO_RESULT = (InputError, RecursionError, NotImplementedError, sympy.PolynomialError)


def shortest(model: Model, seconds: float) -> Model:
    """sympy cannot be interrupted, so its thread is left behind. That suits a command that then ends."""
    if model.definitions:  # which sympy would take apart
        return model.simplify()
    rows, forms = make_probe_rows(model.program, len(model.inputs), model.ranges), [model.program]
    own = rewritings(model.program, evaluate, rows)
    forms += ever_smaller(model.program, [next(own)], evaluate, rows)  # here, since it may have to compile

    def work() -> None:
        with suppress(*_NO_RESULT):
            candidates = chain(own, _by_sympy(model, forms, rows))
            for form in ever_smaller(model.program, chain(forms[-1:], candidates), evaluate, rows):
                forms.append(form)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(seconds)
    return replace(model, program=forms[-1])


def _by_sympy(model: Model, forms: list[Programs], rows: Floats) -> Iterator[Programs]:
    """Each method starts from the best form so far, and counts only if it makes that smaller."""
    if not np.isfinite(evaluate(model.program, rows)).any():  # nothing would show a form to be wrong
        return
    for method in _METHODS:
        best = replace(model, program=forms[-1])
        with suppress(*_NO_RESULT):
            expression = best.to_sympy()
            exact = expression.xreplace(
                {each: sympy.Rational(repr(float(each))) for each in expression.atoms(sympy.Float)}
            )
            found = replace(model, program=from_sympy(method(exact), model.inputs))
            if found.size < best.size:
                yield found.program
