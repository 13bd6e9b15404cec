"""`gpc report`."""

from pathlib import Path
from typing import Annotated

import typer

import gpc
from gpc.cli.arguments import (
    DecimalMark,
    HeaderRow,
    ModelFile,
    Separator,
    SheetName,
    SkipMissing,
    check_output,
    file_to_write,
    refuse_data_flags,
)
from gpc.cli.loading import Only, chosen, read_for, single
from gpc.cli.output import write_line
from gpc.files import write_atomically


def report(
    context: typer.Context,
    model_file: ModelFile,
    data_file: Annotated[
        Path | None, typer.Argument(metavar="DATA", help="Rows to compare the model with.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The measured column.  [default: the model's own]")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", parser=file_to_write, help="Where to write.")
    ] = "report.html",  # type: ignore[assignment]  # the parser is given the default too
    only: Only = None,
    separator: Separator = None,
    decimal: DecimalMark = None,
    header: HeaderRow = None,
    sheet: SheetName = None,
    skip_missing: SkipMissing = False,
) -> None:
    """Write one HTML page with a model's formula, front, plots and code."""
    from gpc.report.page import render_page

    if data_file is None:
        refuse_data_flags(context)
    model, data = single(chosen(loaded := gpc.load(model_file), only)), None
    sources = [model_file] if data_file is None else [model_file, data_file]
    for source in sources:
        check_output(output, source)
    if data_file is not None:
        used = {name for member in (model, *model.front) for name in member.used_inputs}
        data = read_for(loaded, sorted(used), target or model.target, context)
    write_atomically(output, render_page(model, data, [source.name for source in sources]))
    write_line(str(output))
