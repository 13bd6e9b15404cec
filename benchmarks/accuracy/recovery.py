"""SRBench's test of whether a formula is the true one."""

import signal

import numpy as np
import sympy
from problems import expression

from gpc import Model

_DIGITS, _NEGLIGIBLE = 3, 1e-4
_PROOF_SECONDS = 5
_LEAST_R2 = 0.5
_SAME = 1e-6


def is_recovered(problem, run):
    """Its difference from the true formula, or its ratio to it, simplifies to a constant."""
    if not run.error**2 < 1 - _LEAST_R2:
        return False
    X = problem.train[:, :-1]
    symbols = [
        sympy.Symbol(name, positive=True) if low > 0 else sympy.Symbol(name, real=True)
        for name, low in zip(problem.inputs, X.min(axis=0), strict=True)
    ]
    found = Model.from_formula(run.formula, problem.inputs).to_sympy()
    found = _rounded(found.xreplace({sympy.Symbol(symbol.name): symbol for symbol in symbols}))
    true = _rounded(expression(problem.formula, symbols).subs(sympy.pi, sympy.pi.evalf()))
    return found != 0 and any(_is_constant(each, symbols, X) for each in (true - found, found / true))


def _rounded(formula):
    def shortened(number):
        return sympy.Rational(f"{float(number):.{_DIGITS}g}") if abs(number) >= _NEGLIGIBLE else sympy.S.Zero

    return formula.xreplace({number: shortened(number) for number in formula.atoms(sympy.Number)})


def _is_constant(formula, symbols, X):
    with np.errstate(all="ignore"):
        values = np.atleast_1d(sympy.lambdify(symbols, formula)(*X.T))
        if not np.ptp(values) <= _SAME * max(1, np.abs(values).max()):  # spares a hopeless proof
            return False
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(_PROOF_SECONDS)
    try:
        return not sympy.simplify(formula).free_symbols
    except TimeoutError:
        return False
    finally:
        signal.alarm(0)


def _give_up(*_):
    raise TimeoutError
