"""What sympy has beyond gpc's operators: cases, conditions and further functions."""

from collections.abc import Sequence
from functools import partial, reduce

import sympy

from gpc.codegen.emit.symbolic import Expr
from gpc.codegen.errors import InputError
from gpc.codegen.from_sympy import Lowering
from gpc.codegen.operators import MUL
from gpc.importing.branches import MAX, BranchingBuilder
from gpc.importing.definitions import COMMON, write_call

DEFINITIONS = {
    "sec": "1/cos(a)",
    "csc": "1/sin(a)",
    "cot": "cos(a)/sin(a)",
    "sech": "1/cosh(a)",
    "csch": "1/sinh(a)",
    "coth": "1/tanh(a)",
    "Heaviside": "b if a == 0 else a > 0",
    "Not": "not a",
    "ITE": "b if a else c",
}
_JOINED_BY = {"And": MUL, "Or": MAX}


class CaseLowering(Lowering):
    builder: BranchingBuilder

    def __init__(self, inputs: Sequence[str]) -> None:
        super().__init__(inputs, BranchingBuilder())

    def value(self, expression: Expr) -> int:
        if expression is sympy.true or expression is sympy.false:
            return self.builder.constant(bool(expression))
        return super().value(expression)

    def call(self, expression: Expr) -> int:
        name, operands = type(expression).__name__, map(self.value, expression.args)
        if name == "Piecewise":
            return self._cases(expression.args)
        if expression.is_Relational:
            return self.builder.compare(next(operands), expression.rel_op, next(operands))
        if name in _JOINED_BY:
            return reduce(partial(self.builder.apply, _JOINED_BY[name]), operands)
        if name in DEFINITIONS or name in COMMON:
            return write_call(self.builder, name, list(operands), DEFINITIONS)
        return super().call(expression)

    def _cases(self, cases: Sequence[Expr]) -> int:
        if not cases:
            raise InputError("a Piecewise must end with a case whose condition is True")
        (value, condition), *rest = cases
        if condition is sympy.true:
            return self.value(value)
        return self.builder.choose(
            self.value(condition), partial(self._branch, [(value, sympy.true)]), partial(self._branch, rest)
        )

    def _branch(self, cases: Sequence[Expr]) -> int:
        """What is computed in a branch is right only there, and what was computed before may fail there."""
        outside, self.known = self.known, {}
        result = self._cases(cases)
        self.known = outside
        return result
