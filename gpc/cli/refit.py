"""`gpc refit`."""

import math
from typing import Annotated

import typer

import gpc
from gpc.cli.arguments import (
    AsJson,
    DataFile,
    DecimalMark,
    HeaderRow,
    HuberDelta,
    ModelFile,
    ModelOutput,
    Separator,
    SheetName,
    SkipMissing,
    Weights,
    check_output,
)
from gpc.cli.loading import Only, chosen, of_numbers, read_for
from gpc.cli.output import note, write_json
from gpc.cli.saving import check_destination, save
from gpc.cli.summary import describe, note_doubts, write_model


def refit(
    context: typer.Context,
    model_file: ModelFile,
    data_file: DataFile,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column to predict.  [default: the model's own]")
    ] = None,
    output: ModelOutput = None,
    weights: Weights = None,
    loss: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to minimise.  [default: the model's own]")
    ] = None,
    huber_delta: HuberDelta = None,
    hold: Annotated[
        list[float] | None,
        typer.Option(metavar="NUMBER", help="A constant to leave as it is; may be repeated."),
    ] = None,
    only: Only = None,
    separator: Separator = None,
    decimal: DecimalMark = None,
    header: HeaderRow = None,
    sheet: SheetName = None,
    skip_missing: SkipMissing = False,
    as_json: AsJson = False,
) -> None:
    """Keep a model's structure and fit its constants to new data.

    Without -o the result is saved as model.json, or model-2.json and so on.
    """
    from dataclasses import replace

    from gpc.cli.searching import noting_compilation

    whole = gpc.load(model_file)
    model = of_numbers(chosen(whole, only), "refit")
    check_destination(output, data_file)
    if output and isinstance(whole, gpc.JointModel):  # its other targets would be lost
        check_output(output, model_file)
    data = read_for(whole, model.used_inputs, target or model.target, context)
    with noting_compilation():
        model = model.refit(data.X, data.y, data.weights, loss=loss, huber_delta=huber_delta, hold=hold or ())
    path = save(model := replace(model, target=data.target), output)
    if as_json:
        write_json({"file": str(path), **describe(model)})
    else:
        write_model(model)
    note(f"Saved the model as {path}")
    note_doubts(model)
    if model.scores["loss"] > (tolerance := model.settings.get("tolerance", math.inf)):
        note(f"The model no longer meets its tolerance of {tolerance:g}.")
