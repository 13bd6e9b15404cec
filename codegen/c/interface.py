"""What callers see of an exported function: its macros, its prototype and its range check."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from gpc.codegen.c.syntax import NUMBER_TYPES, Function, NumberType, comment, comment_text
from gpc.codegen.emit.description import Description
from gpc.codegen.floats import FloatFormat
from gpc.codegen.names import identifiers, printable

_PROPERTIES = ("_MIN", "_MAX", "_SHIFT")


@dataclass(frozen=True)
class Interface:
    """Without a float format, each number is an integer that stands for itself divided by 2 to its shift."""

    name: str
    description: Description
    form: FloatFormat | None
    input_shifts: Sequence[int]
    output_shifts: Sequence[int]  # a classifier's are all the same

    @property
    def number_type(self) -> NumberType:
        return NUMBER_TYPES[self.form]

    @cached_property
    def macros(self) -> list[str]:
        """For each input's place."""
        return self._macros("INPUT", self.description.inputs)

    @cached_property
    def place_macros(self) -> list[str]:
        """For each class, or for each output's place if there are several."""
        if self.description.classes:
            return self._macros("CLASS", [*map(_in_words, self.description.classes)])
        return self._macros("OUTPUT", [str(own.target) for _, own in self.description.outputs])

    def _macros(self, kind: str, names: Sequence[str]) -> list[str]:
        """None may look like another's limit or shift."""
        plain = identifiers(names, lambda stem: False, str.upper)
        taken = {"COUNT", *(stem + ending for stem in plain for ending in _PROPERTIES)}
        return [
            f"{self.name.upper()}_{kind}_{stem}" for stem in identifiers(names, taken.__contains__, str.upper)
        ]

    @property
    def result_count(self) -> int:
        """Of the outputs or the scores. It is zero if the one result is returned."""
        return len(self.description.outputs)

    @property
    def result_count_macro(self) -> str:
        return f"{self.name.upper()}_{'SCORE' if self.description.classes else 'OUTPUT'}_COUNT"

    @property
    def class_count_macro(self) -> str:
        return f"{self.name.upper()}_CLASS_COUNT"

    @property
    def results(self) -> list[str]:
        """Where they are stored, unless the one result is returned."""
        if self.description.classes:
            return [f"scores[{place}]" for place in range(self.result_count)]
        return [f"outputs[{macro}]" for macro in self.place_macros]

    @property
    def shift_macros(self) -> list[str]:
        """Of the results."""
        if self.description.classes:
            return [f"{self.name.upper()}_SCORE_SHIFT"]
        return [f"{macro}_SHIFT" for macro in self.place_macros or [f"{self.name.upper()}_OUTPUT"]]

    @property
    def computing_name(self) -> str:
        """Of the function that holds the formulas."""
        return f"{self.name}_scores" if self.description.classes else self.name

    @property
    def count_macro(self) -> str:
        return f"{self.name.upper()}_INPUT_COUNT"

    @property
    def parameter(self) -> str:
        array = f"inputs[{self.count_macro}]" if self.macros else "*inputs"  # C has no arrays of length zero
        return f"const {self.number_type.name} {array}"

    @property
    def prototype(self) -> str:
        if self.result_count:
            array = f"{'scores' if self.description.classes else 'outputs'}[{self.result_count_macro}]"
            return f"void {self.computing_name}({self.parameter}, {self.number_type.name} {array})"
        return f"{self.number_type.name} {self.name}({self.parameter})"

    @property
    def class_prototype(self) -> str:
        return f"int {self.name}({self.parameter})"

    def definitions(self, used: Collection[int]) -> str:
        parts = [
            f"#define {self.count_macro} {len(self.macros)}",
            self._places(set(used)),
            self._classes() if self.description.classes else self._outputs(),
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
        notes = [self.description.input_note(column, column in used) for column in range(len(self.macros))]
        lines = _numbered(self.macros, notes)
        return "\n".join([comment("Where each input goes in the array."), *lines]) if lines else ""

    def _outputs(self) -> str:
        if not self.result_count:
            return ""
        heading = comment(
            "Where each result goes, in the order of the formulas above. The arrays must not overlap."
        )
        places = enumerate([*self.place_macros, self.result_count_macro])
        return "\n".join([heading, *(f"#define {macro} {place}" for place, macro in places)])

    def _classes(self) -> str:
        lines = [
            comment(f"The classes that {self.name} returns, and how many formulas decide between them."),
            *_numbered(self.place_macros, [printable(repr(label)) for label in self.description.classes]),
            f"#define {self.class_count_macro} {len(self.place_macros)}",
            f"#define {self.result_count_macro} {self.result_count}",
        ]
        return "\n".join(lines)

    def _shifts(self) -> str:
        if self.form:
            return ""
        names = [*(f"{macro}_SHIFT" for macro in self.macros), *self.shift_macros]
        pairs = zip(names, [*self.input_shifts, *self.output_shifts], strict=False)
        result = (
            "Each score" if self.description.classes else "Each result" if self.result_count else "The result"
        )
        heading = comment(f"Pass each input times 2^SHIFT, rounded. {result} is times 2^SHIFT too.")
        return "\n".join([heading, *(_define(name, str(shift)) for name, shift in pairs)])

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


def _in_words(label: object) -> str:
    """Or the classes -1 and 1 would be told apart only by a suffix."""
    return f"minus {label}" if isinstance(label, int | float) and label < 0 else str(label)


def _numbered(macros: Sequence[str], notes: Sequence[str]) -> list[str]:
    definitions = [f"#define {macro} {place}" for place, macro in enumerate(macros)]
    width = max(map(len, definitions), default=0)
    return [
        f"{line:{width}} /* {comment_text(note)} */" for line, note in zip(definitions, notes, strict=True)
    ]


def _define(macro: str, literal: str) -> str:
    return f"#define {macro} ({literal})" if literal.startswith("-") else f"#define {macro} {literal}"
