"""A model and its front, for people and for scripts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from gpc.cli.output import note, write_line, write_table
from gpc.codegen.names import is_formula
from gpc.firmware.options import Options
from gpc.labels import CODE_LABELS, ERROR_LABELS, is_priced, loss_label, written_score

if TYPE_CHECKING:
    from gpc.model import Model

_SCORE_LABELS = {**ERROR_LABELS, "r2": "R2", "fitness": "fitness"}  # a terminal may have only ASCII


def _formula(model: Model) -> str:
    """A classic run can deliver a formula that shares so many values that it cannot be written out."""
    from gpc.codegen.emit.formula import LARGEST_PRINTED_SIZE

    return str(model) if model.size <= LARGEST_PRINTED_SIZE else "(too long to print; see gpc show --ir)"


def write_model(model: Model) -> None:
    write_line(_formula(model) if model.target is None else f"{model.target} = {_formula(model)}")
    write_definitions([model])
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


def write_definitions(models: Iterable[Model]) -> None:
    for text in dict.fromkeys(text for model in models for text in model.definitions):
        write_line(f"where {text}")


def note_doubts(model: Model) -> None:
    if model.scores.get("proved_finite") == 0:
        note("The formula is finite on every row, but may have a pole elsewhere in the ranges of its inputs.")
    if model.settings.get("mcu") or model.settings.get("dtype"):
        from gpc.firmware.evidence import sparseness

        for sentence in sparseness(model):
            note(sentence)


def write_front(model: Model, spell: Callable[[Model], str] = str) -> None:
    """The chosen model is marked with a star."""
    labels = {name: label for name, label in _labels(model).items() if name in ("loss", "rmse", "r2")}
    labels = CODE_LABELS if is_priced([model]) else labels
    rows = [
        [
            "*" * is_chosen(member, model),
            str(member.size),
            *(written_score(member.scores, name) for name in labels),
            spell(member),
        ]
        for member in front_of(model)
    ]
    write_table(["", "size", *labels.values(), "formula"], rows, last_is_text=True)


def describe(model: Model) -> dict[str, Any]:
    return {
        **_describe_formula(model),
        "target": model.target,
        "inputs": model.inputs,
        "ranges": model.ranges,
        "settings": dict(model.settings),
        "front": [
            {**_describe_formula(member), "chosen": is_chosen(member, model)} for member in front_of(model)
        ],
    }


def front_of(model: Model) -> list[Model]:
    """The front, with the chosen model in its place even if the file lists it apart."""
    if any(is_chosen(member, model) for member in model.front):
        return list(model.front)
    return sorted([*model.front, model], key=lambda member: member.size)


def is_chosen(member: Model, model: Model) -> bool:
    return member.to_ir() == model.to_ir()


def _describe_formula(model: Model) -> dict[str, Any]:
    return {
        "formula": _formula(model),
        "size": model.size,
        "used_inputs": model.used_inputs,
        "scores": dict(model.scores),
    }


def _labels(model: Model) -> dict[str, str]:
    loss = model.settings.get("loss", "mse")
    labels = _SCORE_LABELS if loss == "mse" else {"loss": loss_label(loss), **_SCORE_LABELS}
    return {name: label for name, label in labels.items() if name in model.scores}
