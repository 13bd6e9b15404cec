"""Which formula of a model file a command works on."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gpc
from gpc.cli.arguments import reading_from
from gpc.codegen.errors import InputError

if TYPE_CHECKING:
    from gpc import Classifier, JointModel, Model
    from gpc.data.arrays import TrainingData

type AnyModel = Model | JointModel | Classifier

Pick = Annotated[
    int | None, typer.Option(metavar="SIZE", help="Take the member of the front that has this size.")
]
Only = Annotated[
    str | None, typer.Option(metavar="TARGET", help="Of a model with several targets, take this one.")
]


def load_chosen(path: Path, only: str | None, pick: int | None = None) -> AnyModel:
    return chosen(gpc.load(path), only, pick)


def chosen(model: AnyModel, only: str | None, pick: int | None = None) -> AnyModel:
    if only is not None and isinstance(model, gpc.JointModel):
        model = model[only]
    elif only is not None and only != getattr(model, "target", None):
        raise InputError(f"the model has one target, and that is not {only!r}")
    return model if pick is None else single(model).pick(pick)


def single(model: AnyModel) -> Model | Classifier:
    if isinstance(model, gpc.JointModel):
        raise InputError(
            f"this is for one target at a time; add --only and one of {', '.join(map(repr, model.targets))}"
        )
    return model


def of_numbers(model: AnyModel, command: str) -> Model:
    if isinstance(one := single(model), gpc.Classifier):
        raise InputError(f"gpc {command} is for a formula that predicts numbers, and this is a classifier")
    return one


def targets_of(model: AnyModel) -> tuple[str, ...]:
    """A data file without a header may end in these columns."""
    return model.targets if isinstance(model, gpc.JointModel) else ()


def read_for(
    loaded: AnyModel, used_inputs: Collection[str], target: str | None, context: typer.Context
) -> TrainingData:
    """The command's data file, for a model of the file that it loaded."""
    from gpc.data.table import read_data_for

    return read_data_for(
        context.params["data_file"],
        loaded.inputs,
        used_inputs,
        target,
        context.params.get("weights"),
        reading_from(context),
        classes=loaded.classes if isinstance(loaded, gpc.Classifier) else (),
        targets=targets_of(loaded),
    )
