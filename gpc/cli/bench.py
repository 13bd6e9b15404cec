"""`gpc bench`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gpc
from gpc.cli.arguments import (
    AsJson,
    DecimalMark,
    Dtype,
    Excluded,
    HeaderRow,
    Inputs,
    Separator,
    SheetName,
    SkipMissing,
    Target,
    reading_from,
    refuse_data_flags,
)
from gpc.cli.loading import Only, load_chosen, of_numbers
from gpc.cli.output import note, write, write_json, write_line, write_table
from gpc.cli.plots import PlotFile, check_plot, save_plot
from gpc.cli.summary import formula_of
from gpc.codegen import limits
from gpc.search.settings import Settings

if TYPE_CHECKING:
    from gpc.bench.agreement import Agreement
    from gpc.bench.measure import Benchmark
    from gpc.codegen.ir import Floats
    from gpc.data.arrays import TrainingData

_EXAMPLE = "2.5*a*exp(-b/3.1) + sin(1.7*c)/(1 + a*a) - 0.4*sqrt(b*c)"
_MOST_WORK = 1 << 29  # rows times instructions
_BRIEF_SEARCH = Settings(max_evaluations=30_000, random_state=0)


def bench(
    context: typer.Context,
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[MODEL | DATA]", help="A .json model, or a table to fit briefly."),
    ] = None,
    target: Target = None,
    inputs: Inputs = None,
    excluded: Excluded = None,
    dtype: Dtype = "float64",
    max_rows: Annotated[int, typer.Option(metavar="N", min=1, help="The most rows to time.")] = 1_000_000,
    plot: PlotFile = None,
    only: Only = None,
    separator: Separator = None,
    decimal: DecimalMark = None,
    header: HeaderRow = None,
    sheet: SheetName = None,
    skip_missing: SkipMissing = False,
    as_json: AsJson = False,
) -> None:
    """Time the back ends on a model, and check that they agree.

    Without a file, an example formula is timed. The exit status is 1 if the results disagree.
    """
    from gpc.bench.measure import measure
    from gpc.codegen.floats import float_format
    from gpc.data.table import read_training_data

    form = float_format(dtype)
    if plot is not None:
        check_plot(plot, source)
    if source is None or source.suffix.lower() == ".json":
        refuse_data_flags(context)
        model, rows = _loaded(source, only, max_rows)
    else:
        reading = reading_from(context)
        data = read_training_data(source, target, None, reading, inputs=inputs or (), excluded=excluded or ())
        model, rows = _briefly_fitted(data, max_rows)
    note(f"Timing each back end on up to {len(rows):,} rows.")
    benchmark = measure(model.program, rows, form)
    if plot is not None:
        from gpc.bench.plot import figure_of

        save_plot(figure_of(benchmark, f"Predicting with a formula of size {model.size} in {dtype}"), plot)
    if as_json:
        write_json({"formula": formula_of(model), "agree": benchmark.agreement.holds, **asdict(benchmark)})
    else:
        _write_benchmark(model, benchmark)
    if not benchmark.agreement.holds:
        raise typer.Exit(1)


def _loaded(source: Path | None, only: str | None, row_count: int) -> tuple[gpc.Model, Floats]:
    from gpc.bench.rows import drawn

    model = (
        gpc.Model.from_formula(_EXAMPLE) if source is None else of_numbers(load_chosen(source, only), "bench")
    )
    limits.JIT_INSTRUCTIONS.check(length := len(model.program.code))
    return model, drawn(model.ranges, len(model.inputs), min(row_count, _MOST_WORK // length))


def _briefly_fitted(data: TrainingData, row_count: int) -> tuple[gpc.Model, Floats]:
    from gpc.bench.rows import resampled
    from gpc.cli.searching import search

    return search([data], _BRIEF_SEARCH)[0].model, resampled(data.X, row_count)


def _write_benchmark(model: gpc.Model, benchmark: Benchmark) -> None:
    write_line(formula_of(model))
    write(f"\nTime for one call in {benchmark.dtype}:")
    _write_timings(benchmark)
    write("\nRows from which a back end pays (~ is extrapolated):")
    _write_payoffs(benchmark)
    write(f"\n{_verdict(benchmark.agreement)}")


def _write_timings(benchmark: Benchmark) -> None:
    timings = benchmark.timings
    rows = [["compiling", *(_duration(timing.compile_seconds) for timing in timings.values()), ""]]
    for at, count in enumerate(benchmark.row_counts):
        seconds = {backend: timing.run_seconds[at] for backend, timing in timings.items()}
        rows.append([f"{count:,}", *map(_duration, seconds.values()), min(seconds, key=seconds.__getitem__)])
    write_table(["rows", *timings, "fastest"], rows, last_is_text=True)


def _write_payoffs(benchmark: Benchmark) -> None:
    most = benchmark.row_counts[-1]
    rows = [
        [
            f"{each.backend} over {each.rival}",
            _rows(each.once_compiled, most),
            _rows(each.with_compilation, most),
        ]
        for each in benchmark.payoffs
    ]
    write_table(["", "once compiled", "with compilation"], rows)


def _verdict(agreement: Agreement) -> str:
    closeness = "to the bit" if agreement.bitwise else "within rounding error"
    compared = f"{agreement.rows_compared:,} rows"
    if agreement.rows_ill_conditioned:
        compared += f" (on {agreement.rows_ill_conditioned:,} more the formula is too sensitive to compare)"
    if agreement.holds:
        return f"The results agree {closeness} on {compared}."
    faults = " and ".join(f"{name} on {count:,}" for name, count in agreement.rows_differing.items() if count)
    return (
        f"The results DISAGREE with the interpreter's: {faults} of {compared}. They should agree {closeness}."
    )


def _duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("us", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def _rows(count: int | None, most_measured: int) -> str:
    if count is None:
        return f"not up to {most_measured:,}"
    return f"{'~' * (count > most_measured)}{float(f'{count:.2g}'):,.0f}"
