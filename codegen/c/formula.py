"""A program as C that calls libm."""

from collections.abc import Sequence

from gpc.codegen.c.syntax import Body, NumberType
from gpc.codegen.emit.statements import Dialect, HelperFunction, statements
from gpc.codegen.ir import Programs
from gpc.codegen.operators import Helper, Spelling, Symbol
from gpc.codegen.passes.expansion import expand_operators


def formula_body(
    program: Programs,
    name: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    number_type: NumberType,
    storage: str,
) -> Body:
    dialect = Dialect(
        inputs=inputs,
        spell_magnitude=number_type.magnitude,
        spell_operator=lambda operator, _: _with_suffix(operator.c, number_type.suffix),
        helper_prefix=f"{name}_",
        temporary_prefix="t",
    )
    body = statements(expand_operators(program), dialect)
    lines = [
        f"const {number_type.name} {temporary} = {text};" for temporary, text in body.temporaries.items()
    ]
    helpers = [f"{storage} {_helper(helper, number_type.name)}" for helper in body.helpers]
    openings = [f"{output} =" for output in outputs] or ["return"]
    lines += [f"{opening} {result};" for opening, result in zip(openings, body.results, strict=True)]
    return Body(helpers, lines, body.columns)


def _with_suffix(spelling: Spelling, suffix: str) -> Spelling:
    if isinstance(spelling, Helper):
        return Helper(spelling.body.format(f=suffix))
    return spelling if isinstance(spelling, Symbol) else spelling.format(f=suffix)


def _helper(helper: HelperFunction, type_name: str) -> str:
    parameters = ", ".join(f"{type_name} {parameter}" for parameter in helper.parameters)
    return f"{type_name} {helper.name}({parameters}) {{ {helper.body} }}"
