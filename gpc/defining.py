"""Reading the operators that users define, such as `hypot(a, b) = sqrt(a**2 + b**2)`."""

from collections.abc import Sequence
from functools import lru_cache

from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs, count_uses
from gpc.codegen.macros import Macro, Macros
from gpc.codegen.names import NAMED_NUMBERS
from gpc.codegen.operators import BY_NAME, MOST_DEFINED, call_opcode
from gpc.importing.branches import BranchingBuilder
from gpc.importing.definitions import COMMON, Definition, Scope

_LONGEST = 200  # instructions; definitions that call each other could otherwise double at every step


def macros_of(definitions: object) -> Macros:
    """From a definition as text, a list of them, or None."""
    texts = [definitions] if isinstance(definitions, str) else [] if definitions is None else definitions
    if not isinstance(texts, Sequence) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"define must be a text such as 'inv(a) = 1/a' or a list of them, not {texts!r}")
    return _macros(tuple(texts))


@lru_cache(maxsize=64)
def _macros(texts: tuple[str, ...]) -> Macros:
    if len(texts) > MOST_DEFINED:
        raise InputError(f"at most {MOST_DEFINED} operators can be defined, not {len(texts)}")
    macros = Macros()
    for definition in map(Definition.of, texts):
        try:
            _check(definition, macros)
            template = _template(definition, macros)
        except (InputError, RecursionError) as error:
            fault = error if isinstance(error, InputError) else "it is nested too deeply"
            raise InputError(f"cannot define {definition.name}: {fault}") from None
        opcode = call_opcode(len(macros.members), len(definition.operands))
        macro = Macro(definition.name, definition.text, opcode, template, frozenset(definition.calls))
        macros = Macros((*macros.members, macro))
    return macros


def _check(definition: Definition, earlier: Macros) -> None:
    name, operands = definition.name, definition.operands
    if name in BY_NAME or name in NAMED_NUMBERS:
        raise InputError("that name is built in; choose another")
    if name in earlier.opcodes:
        raise InputError("it is defined twice")
    if len(operands) > 2:
        raise InputError(f"an operator takes one or two operands, not {len(operands)}")
    if name in definition.calls:
        raise InputError("it calls itself")
    if unknown := sorted(definition.calls - {*BY_NAME, *COMMON, *earlier.opcodes}):
        raise InputError(f"{unknown[0]!r} is neither built in nor defined before it")


def _template(definition: Definition, earlier: Macros) -> Programs:
    draft = BranchingBuilder()
    operands = {name: draft.input(column) for column, name in enumerate(definition.operands)}
    result = Scope(draft, operands, {}, earlier.templates).write(definition.body)
    needed = count_uses(draft.code, result)
    if unused := [name for name, value in operands.items() if value not in needed]:
        raise InputError(f"it does not use its operand {unused[0]!r}")
    if result in operands.values():
        raise InputError("it does nothing to its operand")
    if len(needed) > _LONGEST:
        raise InputError(f"written out, it has more than {_LONGEST} steps")
    builder = Builder()
    return builder.finish(builder.include(draft.code, result))
