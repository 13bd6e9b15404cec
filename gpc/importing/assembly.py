"""The steps that every importer shares, from a tool's nodes to a model with its front."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.names import check_names
from gpc.model import Model


def write_tree(
    nodes: Iterable[Any], arity: Callable[[Any], int], write: Callable[[Any, list[int]], int]
) -> int:
    """Each node comes after its operands, and they come last first: prefix order, reversed."""
    values: list[int] = []
    for node in nodes:
        if (count := arity(node)) > len(values):
            raise InputError("the tree is incomplete: an operator lacks an operand")
        values.append(write(node, [values.pop() for _ in range(count)]))
    if len(values) != 1:
        raise InputError(f"the nodes form {len(values)} trees, not one")
    return values[0]


def model_of(builder: Builder, result: int, inputs: Sequence[str]) -> Model:
    """Without the values that the result does not need, since a refit would count their constants."""
    tidy = Builder()
    return Model(tidy.finish(tidy.include(builder.code, result)), tuple(inputs))


def with_front(chosen: Model, members: Iterable[Model]) -> Model:
    return replace(chosen, front=tuple(sorted(members, key=lambda member: member.size)))


def renamed(own: Iterable[object], inputs: Sequence[str] | None) -> tuple[str, ...]:
    """The names of a tool's columns, unless the user gives others."""
    names = [str(name) for name in own]
    if inputs is not None and len(check_names(inputs)) != len(names):
        raise InputError(f"the model has {len(names)} inputs, but {len(inputs)} names were given")
    return check_names(names if inputs is None else inputs)
