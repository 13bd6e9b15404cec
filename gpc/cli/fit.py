"""`gpc fit`."""

from __future__ import annotations

from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gpc.cli.arguments import (
    AsJson,
    Backend,
    DataFile,
    DecimalMark,
    Excluded,
    HeaderRow,
    HuberDelta,
    Inputs,
    Jobs,
    ModelOutput,
    Separator,
    SheetName,
    SkipMissing,
    Weights,
    file_to_write,
    reading_from,
)
from gpc.cli.code_options import CHIP_NAMES
from gpc.cli.output import note, write, write_json, write_lines
from gpc.cli.saving import check_destination, save
from gpc.cli.summary import describe, note_doubts, write_front, write_model
from gpc.codegen.errors import InputError, check_choice
from gpc.firmware.options import DTYPES
from gpc.search.settings import DEFAULT_REPRESENTATION, REPRESENTATIONS, Settings

if TYPE_CHECKING:
    from gpc.search.result import Result

_BY_A_SIGNAL = 128  # plus its number, as shells report it
_TASKS = ("regress", "classify")


def _option(metavar: str, purpose: str, *flags: str, unset: str | None = None) -> Any:
    return typer.Option(*flags, metavar=metavar, help=f"{purpose}  [default: {unset}]" if unset else purpose)


def fit(
    context: typer.Context,
    data_file: DataFile,
    targets: Annotated[
        list[str] | None,
        _option("COLUMN", "The column to predict; may be repeated.", "--target", unset="the last"),
    ] = None,
    task: Annotated[
        str, _option("|".join(_TASKS), "Whether the target is a measurement or the label of a class.")
    ] = _TASKS[0],
    inputs: Inputs = None,
    excluded: Excluded = None,
    output: ModelOutput = None,
    weights: Weights = None,
    representation: Annotated[
        str, _option("|".join(REPRESENTATIONS), "How formulas are encoded and varied.")
    ] = DEFAULT_REPRESENTATION,
    classic: Annotated[
        bool,
        typer.Option("--classic", help="Run the representation's published algorithm, with no additions."),
    ] = Settings.classic,
    parameters: Annotated[
        str | None, _option("LIST", "The representation's own parameters, such as head=7,genes=3.")
    ] = None,
    operators: Annotated[
        str | None, _option("LIST", "Operators separated by commas, such as add,mul,div,sqrt.")
    ] = None,
    define: Annotated[
        list[str] | None,
        _option("DEFINITION", "A further operator, such as 'inv(a) = 1/a'; may be repeated."),
    ] = None,
    loss: Annotated[
        str,
        _option("NAME|FORMULA", "What to minimise: mse, mae, huber, max, relative, or such as 'error**4'."),
    ] = Settings.loss,
    huber_delta: HuberDelta = None,
    max_size: Annotated[int, _option("N", "The most nodes in a formula.")] = Settings.max_size,
    costs: Annotated[
        str | None, _option("LIST", "What operators count for, in nodes, such as div=2,sin=5.")
    ] = None,
    nesting: Annotated[
        str | None, _option("LIST", "How many may lie inside one another, such as 'sin cos=1,exp=2'.")
    ] = None,
    start: Annotated[
        list[str] | None, _option("FORMULA", "A formula to begin from; may be repeated.")
    ] = None,
    tolerance: Annotated[
        float | None, _option("LOSS", "Stop at this loss (RMSE for mse); deliver the smallest such formula.")
    ] = Settings.tolerance,
    mcu: Annotated[
        str | None, _option(CHIP_NAMES, "Deliver the model whose code costs least on this chip.")
    ] = Settings.mcu,
    dtype: Annotated[
        str | None, _option("|".join(DTYPES), "The number format in which the tolerance must be met.")
    ] = Settings.dtype,
    max_evaluations: Annotated[
        int | None, _option("N", "How many formulas to try.", unset="about ten seconds' worth")
    ] = Settings.max_evaluations,
    time_limit: Annotated[
        float | None, _option("SECONDS", "Search for this long. The result then varies from run to run.")
    ] = Settings.time_limit,
    fit_iterations: Annotated[
        int, _option("N", "Steps of constant fitting for a promising formula; 0 for none.")
    ] = Settings.fit_iterations,
    backend: Backend = Settings.backend,
    n_jobs: Jobs = Settings.n_jobs,
    random_state: Annotated[
        int | None, _option("N", "One seed gives one model.", "--seed", unset="random")
    ] = Settings.random_state,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", parser=file_to_write, help="Save the search there every few seconds."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint, if it exists.")
    ] = False,
    scheduler: Annotated[str | None, _option("ADDRESS", "Run islands on this Dask cluster.")] = None,
    separator: Separator = None,
    decimal: DecimalMark = None,
    header: HeaderRow = None,
    sheet: SheetName = None,
    skip_missing: SkipMissing = False,
    as_json: AsJson = False,
) -> None:
    """Search for a formula that predicts one column from the others.

    Without -o the model is saved as model.json, or model-2.json and so on.
    """
    from gpc.data.table import read_data_by_target

    options = {field.name: context.params[field.name] for field in fields(Settings)}
    settings = replace(Settings(**options), start=start or None)
    settings.check()
    check_destination(output, data_file)
    check_choice("task", task, _TASKS)
    if checkpoint and output and checkpoint.resolve() == output.resolve():
        raise InputError("the checkpoint and the model need a file each")
    if task == "classify" and len(targets or ()) > 1:
        raise InputError("classification takes one target")
    columns = targets or (), weights, reading_from(context), inputs or (), excluded or ()
    tables = read_data_by_target(data_file, *columns, as_labels=task == "classify")

    from gpc.cli.searching import search  # only now: a mistake is reported without waiting for Numba
    from gpc.joint import joined
    from gpc.search.checkpoint import open_checkpoint

    journal = open_checkpoint(checkpoint, resume)
    if journal and resume:
        note(
            f"Resuming from {checkpoint}"
            if journal.slots
            else f"There is no {checkpoint} yet, so the search starts."
        )
    results = search(tables, settings, journal, scheduler)
    try:
        path = save(joined([result.model for result in results]), output)
    except InputError:
        for result in results:  # or the search would be lost
            _write_result(result, is_first=result is results[0])
        raise
    if as_json:
        documents = [_document(result) for result in results]
        write_json({"file": str(path), **(documents[0] if len(results) == 1 else {"members": documents})})
    for result in results:
        if not as_json:
            _write_result(result, is_first=result is results[0])
        _note_outcome(result, path)
    if stop := results[0].stopped_by:
        note(f"{stop.name} ended the search early; the model is the best so far.")
        raise typer.Exit(_BY_A_SIGNAL + stop)


def _course(result: Result) -> dict[str, Any]:
    tables = [{"path": path, **asdict(table)} for path, table in (result.tables or {}).items()]
    return {
        "genome": result.genome and str(result.genome),
        "tables": tables or None,
        "history": {name: result.history[name].tolist() for name in result.history.dtype.names or ()},
    }


def _document(result: Result) -> dict[str, Any]:
    effort = {"evaluations": result.evaluations, "seconds": result.seconds}
    return {
        **effort,
        "tolerance_reached": result.tolerance_reached,
        **describe(result.model),
        **_course(result),
    }


def _write_result(result: Result, is_first: bool) -> None:
    if not is_first:
        write()
    if result.genome:
        write_lines(str(result.genome))
    else:
        write_front(result.model)
    write()
    write_model(result.model)


def _note_outcome(result: Result, path: Path) -> None:
    model, reached = result.model, result.tolerance_reached
    note(f"Tried {result.evaluations:,} formulas in {result.seconds:.1f} s. Saved the model as {path}")
    note_doubts(model)
    if not model.used_inputs and len(model.front) > 1:
        note("No formula explains more than chance could on these rows; --pick takes one anyway.")
    if reached is False:
        note(result.shortfall)
    elif model.scores.get("meets_tolerance") == 0:
        note("None of the formulas has code for the chip; gpc export gives the reason.")
