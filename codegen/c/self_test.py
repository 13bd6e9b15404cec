"""A function that checks the compiled model, on the chip, against results that gpc computed."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from gpc.codegen.c.interface import Interface
from gpc.codegen.c.syntax import Function, comment

PURPOSE = comment("Runs the test vectors, and returns how many fail.")
_LOCALS = (
    "vectors",
    "failures",
    "i",
    "j",
    "results",
    "error",
    "slacks",
    "is_wrong",
)  # which would hide a function of their name
_EXACT_COMPARISON = "is_wrong |= results[j] != vectors[i].results[j];"


class Vectors(NamedTuple):
    """As they are passed and returned."""

    inputs: NDArray[Any]
    results: NDArray[Any]  # a column for each
    slacks: Sequence[float]  # of each result, for a libm that rounds otherwise
    places: NDArray[Any] | None = None  # of a classifier's classes


def self_test_function(interface: Interface, vectors: Vectors, storage: str) -> Function:
    name, number = interface.name, interface.number_type.name
    lines = [
        *_table(interface, vectors),
        "int failures = 0;",
        f"for (int i = 0; i < {len(vectors.inputs)}; ++i) {{",
        f"    {number} results[{len(vectors.slacks)}];",
        *(f"    {line}" for line in _trial(interface, len(vectors.slacks))),
        "    failures += is_wrong;",
        "}",
        "return failures;",
    ]
    if name in _LOCALS:
        lines = [re.sub(rf"\b{name}\b(?!\()", f"{name}_", line) for line in lines]
    return Function(f"{storage}int {name}_self_test(void)", lines)


def _table(interface: Interface, vectors: Vectors) -> list[str]:
    def braced(numbers: Sequence[float]) -> str:
        return "{" + ", ".join(map(interface.number_type.rounded, numbers or [0])) + "}"

    number, count = interface.number_type.name, interface.count_macro if interface.macros else 1
    fields = f"{number} inputs[{count}], results[{len(vectors.slacks)}];"
    columns = [map(braced, vectors.inputs.tolist()), map(braced, vectors.results.tolist())]
    if vectors.places is not None:
        fields += " int place;"
        columns.append(map(str, vectors.places.tolist()))
    return [
        f"static const struct {{ {fields} }} vectors[] = {{",
        *(f"    {{{', '.join(cells)}}}," for cells in zip(*columns, strict=True)),
        "};",
        *[f"static const {number} slacks[] = {braced(vectors.slacks)};"] * bool(interface.form),
    ]


def _trial(interface: Interface, count: int) -> list[str]:
    call = f"{interface.name}(vectors[i].inputs)"
    comparison = [
        f"const {interface.number_type.name} error = results[j] - vectors[i].results[j];",
        "is_wrong |= !(error <= slacks[j] && -error <= slacks[j]);",
    ]
    return [
        f"{interface.computing_name}(vectors[i].inputs, results);"
        if interface.results
        else f"results[0] = {call};",
        f"int is_wrong = {f'{call} != vectors[i].place' if interface.description.classes else 0};",
        f"for (int j = 0; j < {count}; ++j) {{",
        *(f"    {line}" for line in (comparison if interface.form else [_EXACT_COMPARISON])),
        "}",
    ]
