"""A model and its front, for people and for scripts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import gpc
from gpc.cli.output import note, write_line, write_table
from gpc.codegen import limits
from gpc.codegen.names import is_formula
from gpc.firmware.options import Options
from gpc.labels import (
    CODE_LABELS,
    ERROR_LABELS,
    Fitted,
    class_labels,
    decision_rule,
    is_priced,
    loss_label,
    written_score,
)

if TYPE_CHECKING:
    from gpc.model import Model

_SCORE_LABELS = {**ERROR_LABELS, "r2": "R2", "fitness": "fitness"}  # a terminal may have only ASCII
_ON_THE_FRONT = ("loss", "rmse", "r2", "log_loss", "accuracy")


def formula_of(model: Model) -> str:
    """A classic run can deliver a formula that shares so many values that it cannot be written out."""
    return str(model) if model.size <= limits.PRINTED_NODES.most else "(too long to print; see gpc show --ir)"


def _on_a_line(model: Fitted, spell: Callable[[Model], str] = str) -> str:
    """Where there is one for each class, each follows its label."""
    if not isinstance(model, gpc.Classifier):
        return spell(model)
    if len(model.members) == 1:
        return spell(model.members[0])
    return "; ".join(
        f"{label}: {spell(each)}" for label, each in zip(model.classes, model.members, strict=True)
    )


def write_model(model: Fitted) -> None:
    from gpc.joint import members_of

    for each in members_of(model):
        write_line(formula_of(each) if each.target is None else f"{each.target} = {formula_of(each)}")
    write_definitions([model])
    if isinstance(model, gpc.Classifier):
        write_line(decision_rule(model))
    scores = [f"{label} {written_score(model.scores, name)}" for name, label in _labels(model).items()]
    rows = f" on {model.scores['rows']:,.0f} rows" if "rows" in model.scores else ""
    write_line(", ".join([f"size {model.size}", *scores]) + rows)
    if is_formula(loss := model.settings.get("loss")):
        write_line(f"the loss is the mean of {loss}")
    if is_priced([model]):
        options, (flash, instructions, loss) = (
            Options.of(model.settings),
            (written_score(model.scores, name) for name in CODE_LABELS),
        )
        write_line(
            f"as {options.dtype} C on a {options.priced_chip}: {options.measure} {loss}, "
            f"about {flash} bytes and {instructions} instructions"
        )


def write_definitions(models: Iterable[Fitted]) -> None:
    from gpc.joint import members_of

    for text in dict.fromkeys(
        text for model in models for each in members_of(model) for text in each.definitions
    ):
        write_line(f"where {text}")


def note_doubts(model: Fitted) -> None:
    if model.scores.get("proved_finite") == 0:
        note("The formula is finite on every row, but may have a pole elsewhere in the ranges of its inputs.")
    if isinstance(model, gpc.Model) and (model.settings.get("mcu") or model.settings.get("dtype")):
        from gpc.firmware.evidence import sparseness

        for sentence in sparseness(model):
            note(sentence)


def write_front(model: Fitted, spell: Callable[[Model], str] = formula_of) -> None:
    """The chosen model is marked with a star."""
    labels = {name: label for name, label in _labels(model).items() if name in _ON_THE_FRONT}
    labels = CODE_LABELS if is_priced([model]) else labels
    rows = [
        [
            "*" * is_chosen(member, model),
            str(member.size),
            *(written_score(member.scores, name) for name in labels),
            _on_a_line(member, spell),
        ]
        for member in front_of(model)
    ]
    write_table(["", "size", *labels.values(), "formula"], rows, last_is_text=True)


def describe(model: Fitted) -> dict[str, Any]:
    return {
        **_describe_formula(model),
        "target": model.target,
        **({"classes": model.classes} if isinstance(model, gpc.Classifier) else {}),
        "inputs": model.inputs,
        "ranges": model.ranges,
        "settings": dict(model.settings),
        "front": [
            {**_describe_formula(member), "chosen": is_chosen(member, model)} for member in front_of(model)
        ],
    }


def front_of(model: Fitted) -> list[Fitted]:
    """The front, with the chosen model in its place even if the file lists it apart."""
    front: list[Fitted] = [*model.front]
    if any(is_chosen(member, model) for member in front):
        return front
    return sorted([*front, model], key=lambda member: member.size)


def is_chosen(member: Fitted, model: Fitted) -> bool:
    from gpc.joint import members_of

    pairs = zip(members_of(member), members_of(model), strict=True)
    return member.size == model.size and all(one.to_ir() == other.to_ir() for one, other in pairs)


def spelled(model: Fitted, spell: Callable[[Model], str]) -> str | list[str]:
    """A classifier has a list."""
    return [*map(spell, model.members)] if isinstance(model, gpc.Classifier) else spell(model)


def _describe_formula(model: Fitted) -> dict[str, Any]:
    return {
        "formulas" if isinstance(model, gpc.Classifier) else "formula": spelled(model, formula_of),
        "size": model.size,
        "used_inputs": model.used_inputs,
        "scores": dict(model.scores),
    }


def _labels(model: Fitted) -> dict[str, str]:
    if isinstance(model, gpc.Classifier):
        return class_labels(model)
    loss = model.settings.get("loss", "mse")
    labels = _SCORE_LABELS if loss == "mse" else {"loss": loss_label(loss), **_SCORE_LABELS}
    return {name: label for name, label in labels.items() if name in model.scores}
