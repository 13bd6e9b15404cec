"""What exported code says about its model. The text is plain; each emitter escapes it for its language."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from gpc.codegen.emit.formula import format_formula, format_number, printed_size
from gpc.codegen.ir import Programs
from gpc.codegen.names import printable, quote

_LINE_WIDTH = 96
_LARGEST_STATED_SIZE = 1000
_ERRORS = {"rmse": "RMSE", "mae": "mean absolute", "max_error": "worst"}
_OF_CLASSES = {"log_loss": "log loss", "accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}


@dataclass(frozen=True)
class Description:
    inputs: Sequence[str]
    target: str | None = None
    ranges: Sequence[tuple[float, float]] | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    whole_inputs: Collection[str] = ()  # that are passed unscaled
    evidence: Sequence[str] = ()  # sentences about the code
    outputs: Sequence[tuple[Programs, Description]] = ()  # if there are several
    classes: tuple[object, ...] = ()  # with them, the outputs are a classifier's scores

    def summary(self, program: Programs) -> list[str]:
        """Lines that state the formula and its error."""
        if self.outputs:
            parts = [self._decision()] if self.classes else []
            parts += [own._summary(formula, not self.classes) for formula, own in self.outputs]
            return [line for part in parts for line in ("", *part)][1:]
        return self._summary(program, states_error=True)

    def _summary(self, program: Programs, states_error: bool) -> list[str]:
        sentences = [*[self._error()] * states_error, *self.evidence]
        notes = [line for text in sentences for line in _wrapped(text)]
        return [*_wrapped(self._equation(program)), *[""] * bool(notes), *notes]

    def _decision(self) -> list[str]:
        labels = ", ".join(f"{place} for {label!r}" for place, label in enumerate(self.classes))
        rule = (
            "The first of the highest scores wins, and NaN loses to every number."
            if len(self.classes) > 2
            else "It is 1 if the log-odds are above zero."
        )
        subject = "The class" if self.target is None else f"The class of {quote(self.target)}"
        return [*_wrapped(f"{subject}: {labels}. {rule}"), *_wrapped(self._error())]

    def input_note(self, column: int, is_used: bool) -> str:
        note = quote(self.inputs[column])
        if self.inputs[column] in self.whole_inputs:
            note += ", a whole number"
        if self.ranges is not None:
            low, high = self.ranges[column]
            note += f", valid from {format_number(low)} to {format_number(high)}"
        return printable(note if is_used else f"{note} (not used)")

    def _equation(self, program: Programs) -> str:
        if printed_size(program) > _LARGEST_STATED_SIZE:
            formula = f"a formula of over {_LARGEST_STATED_SIZE:,} nodes"
        else:
            formula = format_formula(program, self.inputs)
        return formula if self.target is None else f"{quote(self.target)} = {formula}"

    def _error(self) -> str:
        heading, labels = ("Scores", _OF_CLASSES) if self.classes else ("Error", _ERRORS)
        errors = [f"{label} {self.scores[name]:.4g}" for name, label in labels.items() if name in self.scores]
        if not errors:
            return "Its error has not been measured."
        rows = f"{self.scores['rows']:,.0f} training rows" if "rows" in self.scores else "training rows"
        return f"{heading} on the {rows}, in float64: {', '.join(errors)}."


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
