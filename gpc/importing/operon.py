"""Operon's trees: lists in postfix order, in which an operator's first operand comes last."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.operators import ADD, BY_NAME, DIV, MUL, SUB
from gpc.importing.assembly import model_of, renamed, with_front, write_tree
from gpc.importing.branches import BranchingBuilder
from gpc.importing.definitions import COMMON, write_call
from gpc.model import Model

DEFINITIONS = {
    "aq": "a/sqrt(1 + b**2)",
    "logabs": "log(abs(a))",
    "sqrtabs": "sqrt(abs(a))",
    "pow": "a**b",
    "powabs": "abs(a)**b",
    "fmin": "min(a, b)",
    "fmax": "max(a, b)",
    "reciprocal": "1/a",
}
# These take any number of operands: the operator between the first and the rest, and that within the rest.
_CHAINS = {"+": (ADD, ADD), "-": (SUB, ADD), "*": (MUL, MUL), "/": (DIV, MUL)}
_OF_ONE_OPERAND = {"-": "neg", "/": "reciprocal"}
_DEFAULT_CRITERION = "minimum_description_length"


def from_operon(source: Any, inputs: Sequence[str] | None = None, *, variables: Any = None) -> Model:
    """A fitted regressor with its front, or else its `pareto_front_`, an entry, an individual or a tree.

    Trees know their inputs only by hashes, so all but a regressor need `variables`: the regressor, or a dict
    from hash to name in the order of the columns. `inputs` renames the columns.
    """
    hashes, names = _variables(source if variables is None else variables)
    convert = partial(_model, hashes=hashes, names=renamed(names, inputs))
    if hasattr(source, "pareto_front_"):
        return with_front(convert(source.model_), map(convert, source.pareto_front_))
    if isinstance(source, list) and source and all(isinstance(entry, Mapping) for entry in source):
        chosen = min(source, key=lambda entry: entry.get(_DEFAULT_CRITERION, 0))
        return with_front(convert(chosen), map(convert, source))
    return convert(source)


def _variables(holder: Any) -> tuple[list[int], Any]:
    variables = getattr(holder, "variables_", holder)
    if not isinstance(variables, Mapping) or not all(isinstance(key, int) for key in variables):
        raise InputError(
            "expected a fitted Operon regressor; with a tree or a front, also give variables=regressor, "
            "or a dict from each input's hash to its name"
        )
    return list(variables), getattr(holder, "feature_names_in_", variables.values())


def _model(source: Any, hashes: Sequence[int], names: Sequence[str]) -> Model:
    tree = source.get("tree") if isinstance(source, Mapping) else getattr(source, "Genotype", source)
    if tree is None or not hasattr(tree, "Nodes"):
        raise InputError(f"expected an Operon tree, individual or front, not {type(source).__name__}")
    builder = BranchingBuilder()

    def write(node: Any, operands: list[int]) -> int:
        return _write_operator(builder, node, operands) if operands else _write_leaf(builder, node, hashes)

    return model_of(builder, write_tree(tree.Nodes, lambda node: node.Arity, write), names)


def _write_leaf(builder: BranchingBuilder, node: Any, hashes: Sequence[int]) -> int:
    if node.IsConstant:
        return builder.constant(_shortened(node.Value))
    if node.HashValue not in hashes:
        raise InputError(f"the tree reads a variable whose hash, {node.HashValue}, is not among those given")
    value = builder.input(hashes.index(node.HashValue))
    return value if node.Value == 1 else builder.apply(MUL, builder.constant(_shortened(node.Value)), value)


def _write_operator(builder: BranchingBuilder, node: Any, operands: list[int]) -> int:
    name = node.Name  # not its `Type`, in which pyoperon has Fmin and Fmax the wrong way round
    if node.Value != 1:  # Operon's search sets none, and its interpreter gives them no one meaning
        raise InputError(f"Operon's {name!r} has the weight {node.Value:g}; only variables may have one")
    if name in _CHAINS and len(operands) > 1:
        outer, inner = (partial(builder.apply, op) for op in _CHAINS[name])
        return outer(operands[0], reduce(inner, operands[1:]))
    if name in _CHAINS and name not in _OF_ONE_OPERAND:
        return operands[0]
    name = _OF_ONE_OPERAND.get(name, name)
    if name not in DEFINITIONS.keys() | COMMON.keys() | BY_NAME.keys():
        raise InputError(f"gpc has no operator that can stand for Operon's {name!r}")
    return write_call(builder, name, operands, DEFINITIONS)


def _shortened(number: float) -> float:
    """Operon usually holds float32, whose 0.1 would print as 0.10000000149011612."""
    with np.errstate(over="ignore"):
        single = np.float32(number)
    return float(str(single)) if float(single) == number else number
