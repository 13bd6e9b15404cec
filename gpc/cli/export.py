"""`gpc export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import gpc
from gpc.cli.arguments import ModelFile, check_output
from gpc.cli.output import write_line
from gpc.codegen.errors import InputError, check_choice
from gpc.files import explaining_failure, write_atomically


def export(
    model_file: ModelFile,
    language: Annotated[str, typer.Option("--to", metavar="c|python", help="The language.")],
    name: Annotated[str, typer.Option(metavar="NAME", help="The name of the function and its files.")] = "f",
    dtype: Annotated[
        str | None, typer.Option(metavar="float32|float64", help="The C's number format.  [default: float32]")
    ] = None,
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(),
) -> None:
    """Write a model as standalone C or Python."""
    check_choice("language", language, ("c", "python"))
    if language == "python" and dtype not in (None, "float64"):
        raise InputError(f"Python computes in float64; --dtype {dtype} applies only to C")
    sources = _sources(gpc.load(model_file), language, name, dtype or "float32")
    with explaining_failure("create the folder", folder):
        folder.mkdir(parents=True, exist_ok=True)
    for file_name in sources:  # all of them first, or a new source could end up beside an old header
        check_output(folder / file_name, model_file)
    for file_name, text in sources.items():
        write_atomically(folder / file_name, text)
    for file_name in sources:
        write_line(str(folder / file_name))


def _sources(model: gpc.Model, language: str, name: str, dtype: str) -> dict[str, str]:
    if language == "python":
        return {f"{name}.py": model.to_python(name)}
    code = model.to_c(name, dtype)
    return {f"{name}.c": code.source, f"{name}.h": code.header}
