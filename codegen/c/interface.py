"""What callers see of an exported function: its macros, its prototype and its range check."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from gpc.codegen.c.syntax import NUMBER_TYPES, Function, NumberType, comment, comment_text
from gpc.codegen.emit.description import Description
from gpc.codegen.floats import FloatFormat
from gpc.codegen.names import identifiers

_PROPERTIES = ("_MIN", "_MAX", "_SHIFT")


@dataclass(frozen=True)
class Interface:
    """Without a float format, each number is an integer that stands for itself divided by 2 to its shift."""

    name: str
    description: Description
    form: FloatFormat | None
    input_shifts: Sequence[int]
    output_shift: int

    @property
    def number_type(self) -> NumberType:
        return NUMBER_TYPES[self.form]

    @cached_property
    def macros(self) -> list[str]:
        """For each input's place. None may look like another's limit or shift."""
        inputs = self.description.inputs
        plain = identifiers(inputs, lambda stem: False, str.upper)
        taken = {"COUNT", *(stem + ending for stem in plain for ending in _PROPERTIES)}
        return [
            f"{self.name.upper()}_INPUT_{stem}" for stem in identifiers(inputs, taken.__contains__, str.upper)
        ]

    @cached_property
    def output_macros(self) -> list[str]:
        """For each output's place, if there are several."""
        targets = [str(own.target) for _, own in self.description.outputs]
        return [
            f"{self.name.upper()}_OUTPUT_{stem}" for stem in identifiers(targets, "COUNT".__eq__, str.upper)
        ]

    @property
    def count_macro(self) -> str:
        return f"{self.name.upper()}_INPUT_COUNT"

    @property
    def parameter(self) -> str:
        array = f"inputs[{self.count_macro}]" if self.macros else "*inputs"  # C has no arrays of length zero
        return f"const {self.number_type.name} {array}"

    @property
    def prototype(self) -> str:
        if self.output_macros:
            outputs = f"{self.number_type.name} outputs[{self.name.upper()}_OUTPUT_COUNT]"
            return f"void {self.name}({self.parameter}, {outputs})"
        return f"{self.number_type.name} {self.name}({self.parameter})"

    def definitions(self, used: Collection[int]) -> str:
        parts = [
            f"#define {self.count_macro} {len(self.macros)}",
            self._places(used),
            self._outputs(),
            self._shifts(),
            self._limits(),
        ]
        return "\n\n".join(filter(None, parts))

    def range_check(self, used: Collection[int]) -> str:
        if self.description.ranges is None:
            return ""
        macros = [self.macros[column] for column in used]
        tests = "\n    && ".join(
            f"inputs[{each}] >= {each}_MIN && inputs[{each}] <= {each}_MAX" for each in macros
        )
        lines = f"return {tests};".split("\n") if tests else ["(void)inputs;", "return 1;"]
        function = Function(f"static inline int {self.name}_in_range({self.parameter})", lines)
        return f"{comment('Whether every input that is used lies within its valid range.')}\n{function}"

    def _places(self, used: Collection[int]) -> str:
        definitions = [f"#define {macro} {column}" for column, macro in enumerate(self.macros)]
        width = max(map(len, definitions), default=0)
        lines = [
            f"{definition:{width}} /* {comment_text(self.description.input_note(column, column in used))} */"
            for column, definition in enumerate(definitions)
        ]
        return "\n".join([comment("Where each input goes in the array."), *lines]) if lines else ""

    def _outputs(self) -> str:
        if not self.output_macros:
            return ""
        places = [
            *enumerate(self.output_macros),
            (len(self.output_macros), f"{self.name.upper()}_OUTPUT_COUNT"),
        ]
        heading = comment(
            "Where each result goes, in the order of the formulas above. The arrays must not overlap."
        )
        return "\n".join([heading, *(f"#define {macro} {place}" for place, macro in places)])

    def _shifts(self) -> str:
        if self.form:
            return ""
        names = [*self.macros, f"{self.name.upper()}_OUTPUT"]
        pairs = zip(names, [*self.input_shifts, self.output_shift], strict=True)
        heading = comment("Pass each input times 2^SHIFT, rounded. The result is times 2^SHIFT too.")
        return "\n".join([heading, *(_define(f"{name}_SHIFT", str(shift)) for name, shift in pairs)])

    def _limits(self) -> str:
        if self.description.ranges is None or not self.macros:
            return ""
        lines = [
            comment("The valid ranges" + ("." if self.form else ", as passed. An input beyond is clamped."))
        ]
        for macro, ends, shift in zip(self.macros, self.description.ranges, self.input_shifts, strict=True):
            passed = ends if self.form else [round(math.ldexp(end, shift)) for end in ends]
            lines += map(
                _define, (f"{macro}_MIN", f"{macro}_MAX"), map(self.number_type.rounded, passed), strict=True
            )
        return "\n".join(lines)


def _define(macro: str, literal: str) -> str:
    return f"#define {macro} ({literal})" if literal.startswith("-") else f"#define {macro} {literal}"
