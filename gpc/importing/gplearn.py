"""gplearn's programs: lists in prefix order of functions, column numbers and constants."""

from collections.abc import Sequence
from typing import Any

from gpc.codegen.errors import InputError
from gpc.codegen.operators import DIV, GUARD
from gpc.importing.assembly import model_of, renamed, write_tree
from gpc.importing.branches import BranchingBuilder
from gpc.importing.definitions import Definitions, with_users, write_call
from gpc.importing.probing import check_definition
from gpc.model import Model

# gplearn's guards step in where gpc's do, so `pdiv` keeps the quotient that is not used finite.
DEFINITIONS = {
    "div": f"pdiv(a, b)*(abs(b) > {GUARD}) + (abs(b) <= {GUARD})",
    "inv": f"pdiv(abs(a) > {GUARD}, a)",
    "log": "plog(a)",
    "sqrt": "sqrt(abs(a))",
    "sig": "1/(1 + exp(-a))",
}


def from_gplearn(
    source: Any, inputs: Sequence[str] | None = None, *, operators: Definitions | None = None
) -> Model:
    """A fitted regressor or classifier, or one program, such as `regressor._program` or `transformer[0]`.

    A classifier gives the probability of its second class. `inputs` renames the columns, and `operators`
    has a formula for each function from `make_function`.
    """
    program, definitions = _program(source), with_users(DEFINITIONS, operators)
    nodes, builder = list(program.program), BranchingBuilder()
    if program is not source and program.transformer is not None:
        nodes.insert(0, program.transformer)

    def write(node: Any, operands: list[int]) -> int:
        if not operands:
            return builder.constant(node) if isinstance(node, float) else builder.input(node)
        check_definition(node.name, definitions, node.function, [float] * node.arity)
        if definitions.get(node.name) == DEFINITIONS["div"] and abs(builder.number(operands[1]) or 0) > GUARD:
            return builder.apply(DIV, *operands)
        return write_call(builder, node.name, operands, definitions)

    result = write_tree(reversed(nodes), lambda node: getattr(node, "arity", 0), write)
    return model_of(builder, result, renamed(_names(source, program), inputs))


def _program(source: Any) -> Any:
    if hasattr(source, "_best_programs"):
        raise InputError("a transformer holds several programs; import one, such as transformer[0]")
    program = getattr(source, "_program", source)
    if not hasattr(program, "program"):
        raise InputError(f"expected a fitted gplearn estimator or a program, not {type(source).__name__}")
    return program


def _names(source: Any, program: Any) -> Any:
    if program.feature_names is not None:
        return program.feature_names
    return getattr(source, "feature_names_in_", [f"X{column}" for column in range(program.n_features)])
