"""`gpc show`."""

from __future__ import annotations

from typing import Annotated, Any

import typer

import gpc
from gpc.cli.arguments import AsJson, ModelFile
from gpc.cli.output import write, write_json, write_line, write_lines
from gpc.cli.summary import describe, front_of, is_chosen, write_front, write_model
from gpc.codegen.errors import InputError


def show(
    model_file: ModelFile,
    front: Annotated[bool, typer.Option("--front", help="List the best formula of each size.")] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    ir: Annotated[bool, typer.Option("--ir", help="Print the instructions that the back ends run.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a model's formula and its errors."""
    if latex and ir and not as_json:
        raise InputError("choose --latex or --ir, or add --json to get both")
    model = gpc.load(model_file)
    if not model.scores and not ir:
        model = model.simplify()  # a fitted model was simplified before it was scored
    if as_json:
        write_json(_document(model, latex, ir))
    elif ir and front:
        _write_front_ir(model)
    elif ir:
        write_lines(model.to_ir())
    elif front:
        write_front(model, gpc.Model.to_latex if latex else str)
    elif latex:
        write_line(model.to_latex())
    else:
        write_model(model)


def _document(model: gpc.Model, latex: bool, ir: bool) -> dict[str, Any]:
    document = describe(model)
    for entry, member in zip([document, *document["front"]], [model, *front_of(model)], strict=True):
        if latex:
            entry["latex"] = member.to_latex()
        if ir:
            entry["ir"] = member.to_ir()
    return document


def _write_front_ir(model: gpc.Model) -> None:
    for member in front_of(model):
        write(f"size {member.size}{' (chosen)' * is_chosen(member, model)}:")
        write_lines(member.to_ir())
        write()
