"""A model's results as CSV, a batch of rows at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from gpc import decisions
from gpc.classifier import Classifier
from gpc.cli.loading import AnyModel
from gpc.cli.output import write
from gpc.codegen.ir import Flags, Floats
from gpc.codegen.names import printable
from gpc.joint import members_of

_FORMULA_SIGNS = ("=", "+", "-", "@")


@dataclass
class Tally:
    """Of the rows that deserve a remark."""

    model: AnyModel
    rows: int = 0
    incomplete: int = 0
    undefined: int = 0
    outside: int = 0
    outside_by_column: Counter[int] = field(default_factory=Counter)

    def add(self, rows: Floats, is_complete: Flags, values: Floats) -> None:
        self.rows += len(rows)
        self.incomplete += int((~is_complete).sum())
        self.undefined += int((is_complete & ~np.isfinite(values).all(axis=1)).sum())
        is_outside, used = np.zeros(len(rows), np.bool_), set(self.model.used_inputs)
        for column, (low, high) in enumerate(self.model.ranges or ()):
            if self.model.inputs[column] in used:
                is_outside |= (beyond := (rows[:, column] < low) | (rows[:, column] > high))
                self.outside_by_column[column] += int(beyond.sum())
        self.outside += int(is_outside.sum())

    def remarks(self, kind_of_ranges: str) -> Iterator[str]:
        total, model = f"of {self.rows:,} rows", self.model
        if self.incomplete:
            outcome = "have no class" if isinstance(model, Classifier) else "read nan"
            yield f"An input is missing on {self.incomplete:,} {total}, which {outcome}."
        if self.undefined:
            yield f"The formula has no finite value on {self.undefined:,} {total}."
        if self.outside:
            causes = (
                f"{model.inputs[column]!r} is not within {low:g} to {high:g} on {count:,}"
                for column, (low, high) in enumerate(model.ranges or ())
                if (count := self.outside_by_column[column])
            )
            yield f"Outside the {kind_of_ranges} ranges: {self.outside:,} {total} ({'; '.join(causes)})."


def write_predictions(
    model: AnyModel, batches: Iterable[Floats], dtype: str, backend: str, with_probabilities: bool
) -> Tally:
    tally, width = Tally(model), len(members_of(model))
    evaluate = model.decision_function if isinstance(model, Classifier) else model.predict
    for rows in batches:
        is_complete, values = ~np.isnan(rows).any(axis=1), np.full((len(rows), width), np.nan)
        complete = rows if is_complete.all() else rows[is_complete]
        values[is_complete] = evaluate(complete, dtype, backend).reshape(len(complete), width)
        if not tally.rows:
            write(",".join(map(_cell, _headings(model, with_probabilities))))
        write(
            "\n".join(
                map(",".join, zip(*_columns(model, values, is_complete, with_probabilities), strict=True))
            )
        )
        tally.add(rows, is_complete, values)
    return tally


def _headings(model: AnyModel, with_probabilities: bool) -> list[str]:
    if isinstance(model, Classifier):
        return [model.target or "class", *(f"p({label})" for label in model.classes if with_probabilities)]
    return [member.target or "prediction" for member in members_of(model)]


def _columns(
    model: AnyModel, values: Floats, is_complete: Flags, with_probabilities: bool
) -> list[Iterable[str]]:
    if not isinstance(model, Classifier):
        return _as_text(values)
    # An empty cell is quoted, or a reader would take it for a blank line and pass over the row.
    cells = [*(_cell(label) if isinstance(label, str) else str(label) for label in model.classes), '""']
    places = np.where(is_complete, decisions.winners(values), len(model.classes)).tolist()
    chances = _as_text(decisions.probabilities(values)) if with_probabilities else []
    return [map(cells.__getitem__, places), *chances]


def _as_text(values: Floats) -> list[Iterable[str]]:
    return [map(repr, column) for column in values.T.tolist()]


def _cell(text: str) -> str:
    """A spreadsheet would run it as a formula, even between quotes. Semicolons may separate there too."""
    text = printable(text)
    text = "'" * text.lstrip().startswith(_FORMULA_SIGNS) + text
    return '"' + text.replace('"', '""') + '"' if not text or set(text) & set(',;"') else text
