"""DEAP's trees: lists in prefix order of nodes, whose names a primitive set binds to Python objects."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.operators import BY_NAME
from gpc.importing.assembly import model_of, renamed, with_front, write_tree
from gpc.importing.branches import BranchingBuilder
from gpc.importing.definitions import COMMON, Definitions, with_users, write_call
from gpc.importing.probing import check_definition
from gpc.model import Model

_STANDARD_MODULES = ("builtins", "_operator", "math", "numpy")

# Each formula, and the names that those modules have for it where gpc has another or none.
_SPELLINGS = {
    "a": "pos positive",
    "-a": "negative",
    "a - b": "subtract",
    "a*b": "multiply",
    "a/b": "truediv divide",
    "1/a": "reciprocal",
    "a**b": "pow power float_power",
    "abs(a)": "fabs absolute",
    "min(a, b)": "minimum fmin",
    "max(a, b)": "maximum fmax",
    "sqrt(a**2 + b**2)": "hypot",
    "2**a": "exp2",
    "exp(a) - 1": "expm1",
    **{f"a{name}(a)": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "a < b": "lt",
    "a <= b": "le less_equal",
    "a > b": "gt greater",
    "a >= b": "ge greater_equal",
    "a == b": "eq equal",
    "a != b": "ne not_equal xor",
    "a and b": "and_ logical_and",
    "a or b": "or_ logical_or",
    "not a": "not_ logical_not",
    "b if a else c": "where",
}
DEFINITIONS = {
    **COMMON,
    **{name: f"{name}({', '.join('ab'[: operator.arity])})" for name, operator in BY_NAME.items()},
    **{name: formula for formula, names in _SPELLINGS.items() for name in names.split()},
}


def from_deap(
    individual: Any, pset: Any, inputs: Sequence[str] | None = None, *, operators: Definitions | None = None
) -> Model:
    """A `PrimitiveTree`, or several, such as a `HallOfFame`, which become a front with the first chosen.

    `inputs` renames the arguments. `operators` has a formula for each primitive that is not from `operator`,
    `math` or NumPy, such as {"protectedDiv": "a/b if b != 0 else 1"}. Each is checked against its function.
    """
    if not hasattr(pset, "context"):
        raise InputError(f"expected a DEAP primitive set, not {type(pset).__name__}")
    names, given = renamed(pset.arguments, inputs), with_users({}, operators)
    if _is_tree(individual):
        return _model(individual, pset, names, given)
    trees = list(individual) if isinstance(individual, Iterable) else []
    if not trees or not all(map(_is_tree, trees)):
        raise InputError(f"expected a DEAP PrimitiveTree or a list of them, not {type(individual).__name__}")
    members = [_model(tree, pset, names, given) for tree in trees]
    return with_front(members[0], members)


def _is_tree(source: Any) -> bool:
    return isinstance(source, list) and bool(source) and all(hasattr(node, "arity") for node in source)


def _model(tree: Any, pset: Any, names: Sequence[str], given: Definitions) -> Model:
    builder = BranchingBuilder()

    def write(node: Any, operands: list[int]) -> int:
        if operands:
            return write_call(builder, node.name, operands, _checked_definition(node, pset, given))
        if isinstance(node.value, str) and node.value in pset.arguments:
            return builder.input(pset.arguments.index(node.value))
        return builder.constant(_number(node.value, pset))

    return model_of(builder, write_tree(reversed(tree), lambda node: node.arity, write), names)


def _number(terminal: object, pset: Any) -> float:
    value = pset.context.get(terminal) if isinstance(terminal, str) else terminal
    if not isinstance(value, Real | np.bool_):
        raise InputError(f"the terminal {terminal!r} is neither a number nor an argument of the set")
    return float(value)


def _checked_definition(primitive: Any, pset: Any, given: Definitions) -> Definitions:
    name, function = primitive.name, pset.context.get(primitive.name)
    if not callable(function):
        raise InputError(f"the primitive set has no function {name!r}; an ADF cannot be imported")
    is_standard = getattr(function, "__module__", None) in _STANDARD_MODULES
    formula = given.get(name, DEFINITIONS.get(getattr(function, "__name__", "")) if is_standard else None)
    if formula is None:
        raise InputError(
            f"unknown primitive {name!r}; give its formula, in the manner of "
            f"operators={{{name!r}: 'a/b if b != 0 else 1'}}"
        )
    check_definition(name, {name: formula}, function, primitive.args)
    return {name: formula}
