"""The operator table. Every back end, pass and emitter derives from these records."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np

from gpc.codegen import bounds as rules
from gpc.codegen.elementary import exponential, inverse_trigonometric, power, trigonometric

if TYPE_CHECKING:
    from gpc.codegen.emit.lanes import Lanes


class Binding(IntEnum):
    """How tightly an expression holds together, as in Python and C."""

    LOOSE = 0  # C's shifts, comparisons and choices
    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    ATOM = 5


@dataclass(frozen=True)
class Symbol:
    """Spelled as a sign before the one operand, or between the two."""

    sign: str
    binding: Binding


@dataclass(frozen=True)
class Helper:
    """Spelled as a call to a small function of `a` and `b`, which is emitted when it is needed."""

    body: str


Spelling = Symbol | Helper | str  # a plain string names a library function


@dataclass(frozen=True, eq=False)
class Operator:
    """One operator.

    `derivatives` holds a formula for each operand: its share of the gradient `g` of the result `y`.
    In C spellings `{f}` is the suffix of the number type, and `sympy` receives the sympy module.
    """

    name: str
    arity: int
    reference: Callable[..., Any]
    lanes: Callable[..., Lanes]
    derivatives: tuple[str, ...]
    bounds: rules.Bounds
    c: Spelling
    python: Spelling
    sympy: Callable[..., Any]
    numpy: str | None = None  # where the reference is not one of NumPy's own functions
    symbol: Symbol | None = None  # in formulas; without one the operator prints as a call
    cost: int = 1  # roughly, vector instructions
    size: int = 1  # nodes that it adds to a printed formula
    commutative: bool = False
    exact: bool = True  # the same bits in every back end and export; otherwise within a few ULP
    default: bool = False  # searched unless the user names the operators
    expansion: str | None = None  # in simpler operators, for fixed point
    period: float | None = None
    has_jump: bool = False
    is_partial: bool = False  # undefined for some values of its first operand


GUARD = 0.001  # protected operators step in at or below this magnitude

_PLUS = Symbol(" + ", Binding.SUM)
_MINUS = Symbol(" - ", Binding.SUM)
_TIMES = Symbol("*", Binding.PRODUCT)
_OVER = Symbol("/", Binding.PRODUCT)
_NEGATIVE = Symbol("-", Binding.SIGN)

_PYTHON_POW = """try:
    return math.pow(a, b)
except (OverflowError, ValueError):
    if a < 0 and b % 1:
        return math.nan
    return math.copysign(math.inf, a) if b % 2 == 1 else math.inf"""


def _reference_pow(a: Any, b: Any) -> Any:
    # Given a lone exponent of 0.5 NumPy takes a square root, which differs from pow at -inf and -0.
    a, b = np.broadcast_arrays(a, b)
    return np.power(a, b.copy())


def _library(
    name: str,
    reference: Callable[..., Any],
    lanes: Callable[..., Lanes],
    derivative: str,
    cost: int,
    python: str | None = None,
    exact: bool = False,
    bounds: rules.Bounds | None = None,
    **traits: Any,
) -> Operator:
    """A function of one operand that C, Python and sympy all know by the same name. By default it rises."""
    return Operator(
        name,
        1,
        reference,
        lanes,
        (derivative,),
        bounds or rules.rising(name),
        c=name + "{f}",
        python=Helper(python) if python else f"math.{name}",
        sympy=lambda sympy, a: getattr(sympy, name)(a, evaluate=False),
        cost=cost,
        exact=exact,
        **traits,
    )


# fmt: off
_TABLE = (
    Operator(
        "add", 2, np.add, lambda a, b: a + b, ("g", "g"), ("a0 + b0", "a1 + b1"),
        c=_PLUS, python=_PLUS, symbol=_PLUS, sympy=lambda _, a, b: a + b, commutative=True, default=True,
    ),
    Operator(
        "sub", 2, np.subtract, lambda a, b: a - b, ("g", "-g"), ("a0 - b1", "a1 - b0"),
        c=_MINUS, python=_MINUS, symbol=_MINUS, sympy=lambda _, a, b: a - b, default=True,
    ),
    Operator(
        "mul", 2, np.multiply, lambda a, b: a * b, ("g*b", "g*a"), rules.corners("{}*{}"),
        c=_TIMES, python=_TIMES, symbol=_TIMES, sympy=lambda _, a, b: a * b, commutative=True, default=True,
    ),
    Operator(
        "div", 2, np.divide, lambda a, b: a / b, ("g/b", "-(g*y/b)"), rules.QUOTIENT,
        c=_OVER, python=Helper("return a / b if b else a * math.copysign(math.inf, b)"), symbol=_OVER,
        sympy=lambda _, a, b: a / b, cost=4, default=True,
    ),
    Operator(
        "neg", 1, np.negative, lambda a: -a, ("-g",), ("-a1", "-a0"),
        c=_NEGATIVE, python=_NEGATIVE, symbol=_NEGATIVE, sympy=lambda _, a: -a,
    ),
    Operator(
        "abs", 1, np.abs, abs, ("g*(less(0, a) - less(a, 0))",),
        (rules.LEAST_MAGNITUDE, rules.GREATEST_MAGNITUDE),
        c="fabs{f}", python="math.fabs", sympy=lambda sympy, a: sympy.Abs(a, evaluate=False),
    ),
    Operator(
        "square", 1, lambda a: a * a, lambda a: a * a, ("g*(a + a)",),
        (f"{rules.LEAST_MAGNITUDE}**2", f"{rules.GREATEST_MAGNITUDE}**2"),
        c=Helper("return a * a;"), python=Helper("return a * a"), numpy="a * a",
        sympy=lambda _, a: a**2,
        size=2, default=True,
    ),
    Operator(
        "cube", 1, lambda a: a * a * a, lambda a: a * a * a, ("g*(a**2*3)",), rules.rising("cube"),
        c=Helper("return a * a * a;"), python=Helper("return a * a * a"), numpy="a * a * a",
        sympy=lambda _, a: a**3,
        cost=2, size=2, expansion="a**2*a",
    ),
    _library(
        "sqrt", np.sqrt, lambda a: a.sqrt(), "g/(y + y)", cost=6, default=True, exact=True, is_partial=True,
        python="return math.sqrt(a) if a >= 0 else math.nan",
    ),
    _library(
        "exp", np.exp, exponential.exp, "g*y", cost=20, default=True,
        python="return math.inf if a > 709.782712893384 else math.exp(a)",
    ),
    _library(
        "log", np.log, exponential.log, "g/a", cost=30, default=True, is_partial=True,
        python="return math.log(a) if a > 0 else -math.inf if a == 0 else math.nan",
    ),
    Operator(
        "pow", 2, _reference_pow, power.power, ("g*b*pow(a, b - 1)", "g*y*log(a)"), rules.POWER,
        c="pow{f}", python=Helper(_PYTHON_POW), numpy="np.power(a, b * np.ones_like(a))",
        symbol=Symbol("**", Binding.POWER),
        sympy=lambda _, a, b: a**b, cost=150, exact=False, is_partial=True,
        expansion="exp(b*log(max(a, 1e-300)))",
    ),
    _library(
        "sin", np.sin, trigonometric.sin, "g*cos(a)", cost=20, default=True, period=math.tau,
        bounds=rules.wave("sin", "cos({})"),
        python="return math.sin(a) if math.isfinite(a) else math.nan",
    ),
    _library(
        "cos", np.cos, trigonometric.cos, "-(g*sin(a))", cost=20, default=True, period=math.tau,
        bounds=rules.wave("cos", "-sin({})"),
        python="return math.cos(a) if math.isfinite(a) else math.nan",
    ),
    _library(
        "tan", np.tan, trigonometric.tan, "g*(y**2 + 1)", cost=28, bounds=rules.TANGENT, is_partial=True,
        python="return math.tan(a) if math.isfinite(a) else math.nan",
    ),
    _library("tanh", np.tanh, exponential.tanh, "g*(1 - y**2)", cost=25, default=True),
    _library(
        "asin", np.arcsin, inverse_trigonometric.asin, "g/sqrt(1 - a**2)", cost=25, is_partial=True,
        python="return math.asin(a) if -1 <= a <= 1 else math.nan",
    ),
    _library(
        "acos", np.arccos, inverse_trigonometric.acos, "-(g/sqrt(1 - a**2))", cost=25, is_partial=True,
        bounds=("acos(a1)", "acos(a0)"),
        python="return math.acos(a) if -1 <= a <= 1 else math.nan",
    ),
    _library("atan", np.arctan, inverse_trigonometric.atan, "g/(a**2 + 1)", cost=25),
    Operator(
        "min", 2,
        lambda a, b: np.where((a < b) | np.isnan(a), a, b),
        lambda a, b: ((a < b) | a.is_nan()).choose(a, b),
        ("g*less(a, b)", "g - g*less(a, b)"), ("min(a0, b0)", "min(a1, b1)"),
        c=Helper("return a < b || isnan(a) ? a : b;"),
        python=Helper("return a if a < b or math.isnan(a) else b"),
        numpy="np.where((a < b) | np.isnan(a), a, b)",
        sympy=lambda sympy, a, b: sympy.Min(a, b, evaluate=False), cost=3,
    ),
    Operator(
        "max", 2,
        lambda a, b: np.where((a > b) | np.isnan(a), a, b),
        lambda a, b: ((a > b) | a.is_nan()).choose(a, b),
        ("g*less(b, a)", "g - g*less(b, a)"), ("max(a0, b0)", "max(a1, b1)"),
        c=Helper("return a > b || isnan(a) ? a : b;"),
        python=Helper("return a if a > b or math.isnan(a) else b"),
        numpy="np.where((a > b) | np.isnan(a), a, b)",
        sympy=lambda sympy, a, b: sympy.Max(a, b, evaluate=False), cost=3,
    ),
    Operator(
        "less", 2,
        lambda a, b: np.less(a, b).astype(a.dtype),
        lambda a, b: (a < b).choose(a.like(1.0), 0.0),
        ("0", "0"), ("less(a1, b0)", "less(a0, b1)"),
        c=Helper("return a < b ? 1.0{f} : 0.0{f};"), python=Helper("return 1.0 if a < b else 0.0"),
        numpy="np.where(a < b, 1.0, 0.0)",
        sympy=lambda sympy, a, b: sympy.Piecewise(
            (1, sympy.Lt(a, b, evaluate=False)), (0, True), evaluate=False
        ),
        cost=2, has_jump=True,
    ),
    Operator(
        "pdiv", 2,
        lambda a, b: np.where(np.abs(b) <= GUARD, a, a / b),
        lambda a, b: (abs(b) <= GUARD).choose(a, a / b),
        ("pdiv(g, b)", f"-(pdiv(g*y, b)*less({GUARD}, abs(b)))"), rules.guarded_quotient(GUARD),
        c=Helper(f"return fabs{{f}}(b) <= {GUARD}{{f}} ? a : a / b;"),
        python=Helper(f"return a if math.fabs(b) <= {GUARD} else a / b"),
        numpy=f"np.where(np.abs(b) <= {GUARD}, a, np.divide(a, b))",
        sympy=lambda sympy, a, b: sympy.Piecewise(
            (a, sympy.Le(sympy.Abs(b, evaluate=False), GUARD, evaluate=False)), (a / b, True), evaluate=False
        ),
        cost=6, has_jump=True,
        expansion=f"a*(1 - 2*less(b, -{GUARD}))/max(max(abs(b), {GUARD}), 1 - less({GUARD}, abs(b)))",
    ),
    Operator(  # strict: no later operation can turn a division by zero back into a number
        "sdiv", 2,
        lambda a, b: np.where(b == 0, np.nan, a / b),
        lambda a, b: (abs(b) <= 0.0).choose(a.like(np.nan), a / b),
        ("g/b", "-(g*y/b)"), rules.QUOTIENT,
        c=Helper("return fabs{f}(b) > 0.0{f} ? a / b : b / b;"),
        python=Helper("return a / b if b else math.nan"), numpy="np.where(b == 0, np.nan, np.divide(a, b))",
        sympy=lambda _, a, b: a / b, cost=6, expansion="a/b",
    ),
    Operator(
        "plog", 1,
        lambda a: np.where(np.abs(a) <= GUARD, 0, np.log(np.abs(a))),
        lambda a: (abs(a) <= GUARD).choose(0.0, exponential.log(abs(a))),
        (f"pdiv(g, a)*less({GUARD}, abs(a))",), rules.guarded_log(GUARD),
        c=Helper(f"return fabs{{f}}(a) <= {GUARD}{{f}} ? 0.0{{f}} : log{{f}}(fabs{{f}}(a));"),
        python=Helper(f"return 0.0 if math.fabs(a) <= {GUARD} else math.log(math.fabs(a))"),
        numpy=f"np.where(np.abs(a) <= {GUARD}, 0.0, np.log(np.abs(a)))",
        sympy=lambda sympy, a: sympy.Piecewise(
            (0, sympy.Le(sympy.Abs(a, evaluate=False), GUARD, evaluate=False)),
            (sympy.log(sympy.Abs(a, evaluate=False), evaluate=False), True),
            evaluate=False,
        ),
        cost=32, exact=False, has_jump=True, expansion=f"log(max(abs(a), {GUARD}))*less({GUARD}, abs(a))",
    ),
)
# fmt: on

# Opcodes exist only in memory: files name their operators, so the table may be reordered.
INPUT, CONSTANT, FIRST_OPERATOR = range(3)
OPCODE_COUNT = FIRST_OPERATOR + len(_TABLE)

BY_OPCODE = dict(enumerate(_TABLE, FIRST_OPERATOR))
BY_NAME = {operator.name: operator for operator in _TABLE}
OPCODES = {operator.name: opcode for opcode, operator in BY_OPCODE.items()}

ADD, SUB, MUL, DIV, NEG = (OPCODES[name] for name in ("add", "sub", "mul", "div", "neg"))
SQUARE, CUBE, POW = (OPCODES[name] for name in ("square", "cube", "pow"))

MOST_DEFINED = 16  # by a user. Each has two opcodes after the table's, and takes the one for its arity.
_CALLS = 2 * MOST_DEFINED

# Columns of the table, indexed by opcode, for kernels.
ARITY = np.array([0] * FIRST_OPERATOR + [operator.arity for operator in _TABLE] + [1, 2] * MOST_DEFINED)
SIZE = np.array([1] * FIRST_OPERATOR + [operator.size for operator in _TABLE] + [1] * _CALLS)
COST = np.array([0] * FIRST_OPERATOR + [operator.cost for operator in _TABLE])
COMMUTATIVE = np.array(
    [False] * FIRST_OPERATOR + [operator.commutative for operator in _TABLE] + [False] * _CALLS
)


def call_opcode(index: int, arity: int) -> int:
    return OPCODE_COUNT + 2 * index + arity - 1
