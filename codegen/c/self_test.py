"""A function that checks the compiled model, on the chip, against results that gpc computed."""

import re
from typing import Any, NamedTuple

from numpy.typing import NDArray

from gpc.codegen.c.interface import Interface
from gpc.codegen.c.syntax import Function, comment

PURPOSE = comment("Runs the test vectors, and returns how many fail.")
_LOCALS = ("vectors", "failures", "i", "result", "error")  # which would hide a function of their name


class Vectors(NamedTuple):
    """As they are passed and returned."""

    inputs: NDArray[Any]
    results: NDArray[Any]
    slack: float  # for a libm that rounds otherwise


def self_test_function(interface: Interface, vectors: Vectors, storage: str) -> Function:
    number, spell = interface.number_type.name, interface.number_type.rounded
    rows = [
        f"    {{{{{', '.join(map(spell, inputs or [0]))}}}, {spell(result)}}},"
        for inputs, result in zip(vectors.inputs.tolist(), vectors.results.tolist(), strict=True)
    ]
    name, slack, count = (
        interface.name,
        spell(vectors.slack),
        interface.count_macro if interface.macros else 1,
    )
    is_wrong = (
        f"!(error <= {slack} && -error <= {slack})" if interface.form else "result != vectors[i].result"
    )
    lines = [
        f"static const struct {{ {number} inputs[{count}], result; }} vectors[] = {{",
        *rows,
        "};",
        "int failures = 0;",
        f"for (int i = 0; i < {len(rows)}; ++i) {{",
        f"    const {number} result = {name}(vectors[i].inputs);",
        *[f"    const {number} error = result - vectors[i].result;"] * bool(interface.form),
        f"    failures += {is_wrong};",
        "}",
        "return failures;",
    ]
    if name in _LOCALS:
        lines = [re.sub(rf"\b{name}\b(?!\()", f"{name}_", line) for line in lines]
    return Function(f"{storage}int {name}_self_test(void)", lines)
