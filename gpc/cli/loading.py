"""Which formula of a model file a command works on."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gpc
from gpc.codegen.errors import InputError

if TYPE_CHECKING:
    from gpc import JointModel, Model

Pick = Annotated[
    int | None, typer.Option(metavar="SIZE", help="Take the member of the front that has this size.")
]
Only = Annotated[
    str | None, typer.Option(metavar="TARGET", help="Of a model with several targets, take this one.")
]


def load_chosen(path: Path, only: str | None, pick: int | None = None) -> Model | JointModel:
    return chosen(gpc.load(path), only, pick)


def chosen(model: Model | JointModel, only: str | None, pick: int | None = None) -> Model | JointModel:
    if only is not None and isinstance(model, gpc.JointModel):
        model = model[only]
    elif only is not None and only != getattr(model, "target", None):
        raise InputError(f"the model has one target, and that is not {only!r}")
    return model if pick is None else single(model).pick(pick)


def targets_of(model: Model | JointModel) -> tuple[str, ...]:
    """A data file without a header may end in these columns."""
    return model.targets if isinstance(model, gpc.JointModel) else ()


def single(model: Model | JointModel) -> Model:
    if isinstance(model, gpc.JointModel):
        raise InputError(
            f"this is for one target at a time; add --only and one of {', '.join(map(repr, model.targets))}"
        )
    return model
