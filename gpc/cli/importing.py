"""`gpc import`."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated

import typer

import gpc
from gpc.cli.arguments import AsJson, ModelOutput
from gpc.cli.code_options import Ranges, parsed_ranges
from gpc.cli.output import note, write_json
from gpc.cli.saving import check_destination, save
from gpc.cli.summary import describe, write_model
from gpc.codegen.errors import InputError

# No formula ends like this, so a mistyped path is reported as a missing file.
_FILE_ENDING = re.compile(r"\.(csv|bak|bkup|pkl|json|txt)$", re.IGNORECASE)


class ImportCommand(typer.core.TyperCommand):
    """Takes `-x*rho` for a formula, where the usual parser would find the options -h and -o in it."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        options = [option for option in self.get_params(ctx) if option.param_type_name == "option"]
        names = {name for option in options for name in option.opts}
        with_value = {name for option in options if not getattr(option, "is_flag", 0) for name in option.opts}
        for place, word in enumerate([] if "--" in args else args):
            is_value = place > 0 and args[place - 1] in with_value
            is_option = word in names or word.startswith("--") or _FILE_ENDING.search(word)
            if word.startswith("-") and not is_option and not is_value:
                args = [*args[:place], f" {word}", *args[place + 1 :]]
        return super().parse_args(ctx, args)


def import_model(
    source: Annotated[
        str, typer.Argument(metavar="FORMULA|FILE", help="A formula, or PySR's hall_of_fame.csv.")
    ],
    output: ModelOutput = None,
    inputs: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="The inputs, in the order that the code takes them."),
    ] = None,
    target: Annotated[str | None, typer.Option(metavar="NAME", help="What the formula predicts.")] = None,
    ranges: Ranges = None,
    define: Annotated[
        list[str] | None,
        typer.Option(metavar="DEFINITION", help="An operator, such as 'inv(a) = 1/a'; may be repeated."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a model of a formula, or of the equations that PySR found.

    Without -o the result is saved as model.json, or model-2.json and so on.
    """
    from dataclasses import replace

    is_file = os.path.isfile(source) or _FILE_ENDING.search(source) is not None
    check_destination(output, Path(source if is_file else os.devnull))
    names = None if inputs is None else _names(inputs)
    model = (
        _read(source, names, define or [])
        if is_file
        else gpc.Model.from_formula(source.strip(), names, define or None)
    )
    model = model.with_options(ranges=parsed_ranges(ranges))
    front = tuple(replace(member, target=target) for member in model.front)
    path = save(model := replace(model, target=target, front=front), output)
    if as_json:
        write_json({"file": str(path), **describe(model)})
    else:
        write_model(model)
    note(f"Saved the model as {path}; its inputs are {', '.join(model.inputs) or 'none'}")


def _names(text: str) -> list[str]:
    import csv

    names = [name.strip() for name in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))]
    if not names or not all(names):
        raise InputError(f"write the inputs as names between commas, such as a,b, not {text!r}")
    return names


def _read(path: str, inputs: list[str] | None, definitions: list[str]) -> gpc.Model:
    from gpc.importing import from_pysr
    from gpc.importing.definitions import Definition

    operators = {each.name: each.in_letters() for each in map(Definition.of, definitions)}
    return from_pysr(path, inputs, operators=operators)
