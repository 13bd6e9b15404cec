"""`gpc reproduce`."""

from __future__ import annotations

import importlib
import math
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gpc.cli.arguments import AsJson, Jobs
from gpc.cli.output import note, write, write_json, write_table
from gpc.cli.plots import PlotFile, check_plot, save_plot
from gpc.codegen.errors import check_choice

if TYPE_CHECKING:
    from gpc.reproduce.study import Chart, Estimate, Study, Table

_EXPERIMENTS = ("founder", "stroganoff", "mep", "pipe", "tinygp")


def reproduce(
    experiment: Annotated[str, typer.Argument(metavar="|".join(_EXPERIMENTS))],
    runs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=100_000, help="Runs of each setting.  [default: 100; 4 for tinygp]"
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="One seed gives one result.")] = 0,
    n_jobs: Jobs = None,
    plot: PlotFile = None,
    as_json: AsJson = False,
) -> None:
    """Run a published experiment, and print its results beside the published ones."""
    from gpc.runtime.workers import thread_count

    check_choice("experiment", experiment, _EXPERIMENTS)
    threads = thread_count(n_jobs)
    if plot is not None:
        check_plot(plot)

    from gpc.cli.searching import noting_compilation, share_bar
    from gpc.reproduce.running import run_study

    study: Study = importlib.import_module(f"gpc.reproduce.{experiment}").STUDY
    runs, start = runs or study.runs, time.monotonic()
    with share_bar(f"{len(study.trials) * runs:,} runs") as advance, noting_compilation():
        tables, charts = study.findings(run_study(study, runs, seed, threads, advance))
    about = {"experiment": experiment, "runs": runs, "seed": seed, "seconds": time.monotonic() - start}
    if as_json:
        write_json(
            {
                **about,
                "tables": list(map(_table_document, tables)),
                "charts": list(map(_chart_document, charts)),
            }
        )
    else:
        write(f"{runs:,} run(s) of each setting. In brackets: 95% confidence intervals.")
        for table in tables:
            _write_table(table)
    if plot is not None:
        from gpc.reproduce.plot import figure_of

        save_plot(figure_of(charts), plot)
    note(f"Done in {about['seconds']:.1f} s.")


def _write_table(table: Table) -> None:
    has_published = any(row.published for row in table.rows)
    write(f"\n{table.title}")
    write_table(
        ["", *table.columns] + ["published"] * has_published,
        ([row.label, *map(_spelled, row.estimates)] + [row.published] * has_published for row in table.rows),
        last_is_text=has_published,
    )
    if table.published:
        write(f"Published: {table.published}.")


def _spelled(estimate: Estimate) -> str:
    value, low, high = (
        f"{number:,.0f}" if 1000 <= abs(number) < 1e9 else f"{number:.3g}" for number in estimate
    )
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def _table_document(table: Table) -> dict[str, Any]:
    rows = [
        {
            "label": row.label,
            "measured": dict(zip(table.columns, map(_estimate_document, row.estimates), strict=True)),
            "published": row.published or None,
        }
        for row in table.rows
    ]
    return {"title": table.title, "published": table.published or None, "rows": rows}


def _chart_document(chart: Chart) -> dict[str, Any]:
    lines = {name: list(map(_estimate_document, line)) for name, line in chart.lines.items()}
    return {
        "title": chart.title,
        "x_label": chart.x_label,
        "y_label": chart.y_label,
        "x": list(chart.x),
        "lines": lines,
    }


def _estimate_document(estimate: Estimate) -> dict[str, float | None]:
    return {name: None if math.isnan(number) else number for name, number in estimate._asdict().items()}
