"""A function that checks the compiled model, on the chip, against results that gpc computed."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from gpc.codegen.c.interface import Interface
from gpc.codegen.c.syntax import Function, comment

PURPOSE = comment("Runs the test vectors, and returns how many fail.")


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
    slack = spell(vectors.slack)
    is_near = f"result - vectors[i].result <= {slack} && vectors[i].result - result <= {slack}"
    lines = [
        f"static const struct {{ {number} inputs[{interface.count_macro if interface.macros else 1}], result; }} vectors[] = {{",
        *rows,
        "};",
        "int failures = 0;",
        f"for (int i = 0; i < {len(rows)}; ++i) {{",
        f"    const {number} result = {interface.name}(vectors[i].inputs);",
        f"    failures += {f'!({is_near})' if interface.form else 'result != vectors[i].result'};",
        "}",
        "return failures;",
    ]
    return Function(f"{storage}int {interface.name}_self_test(void)", lines)
