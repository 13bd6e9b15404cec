"""Running a search while standard error shows how it is going."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from rich import progress as rich_progress
from rich.console import Group
from rich.live import Live
from rich.text import Text

from gpc.cli.output import note, plain_console
from gpc.codegen.kernels import on_compile
from gpc.codegen.names import printable
from gpc.data.arrays import TrainingData
from gpc.labels import loss_label
from gpc.search.fit import fit
from gpc.search.journal import Journal
from gpc.search.progress import Progress, Watcher
from gpc.search.result import Result
from gpc.search.settings import Settings

_COMPILING = "Compiling the search for this machine: once only, in under a minute."
_COMPILING_UNKEPT = (
    "Compiling the search. To keep it for the next run, set NUMBA_CACHE_DIR to a writable folder."
)


def search(
    tables: Sequence[TrainingData],
    settings: Settings,
    journal: Journal | None = None,
    scheduler: str | None = None,
) -> list[Result[Any]]:
    display = _bar if sys.stderr.isatty() else _log
    with (
        display("fitness" if settings.classic else loss_label(settings.loss)) as watcher,
        noting_compilation(),
        warnings.catch_warnings(),
    ):
        warnings.showwarning = lambda message, *_: note(str(message))
        return fit(tables, settings, watcher, journal, scheduler)


def noting_compilation() -> AbstractContextManager[None]:
    return on_compile(lambda is_kept: note(_COMPILING if is_kept else _COMPILING_UNKEPT))


@contextmanager
def share_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that any thread can call with a further share of the work."""
    with _new_bar(rich_progress.TimeRemainingColumn()) as bar:
        task = bar.add_task(description, total=1.0)
        yield lambda share: bar.advance(task, share)


def _new_bar(clock: rich_progress.ProgressColumn) -> rich_progress.Progress:
    return rich_progress.Progress(
        rich_progress.BarColumn(bar_width=16),
        rich_progress.TaskProgressColumn(),
        clock,
        rich_progress.TextColumn("{task.description}", markup=False),
        console=plain_console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


@contextmanager
def _bar(label: str) -> Iterator[Watcher]:
    bar = _new_bar(rich_progress.TimeElapsedColumn())
    task = bar.add_task("starting", total=1.0)

    def watch(progress: Progress) -> None:
        bar.update(task, completed=progress.fraction, description=_status(progress, label))
        live.update(Group(bar, Text(printable(progress.formula), no_wrap=True, overflow="ellipsis")))

    with Live(bar, console=bar.console, transient=True, redirect_stdout=False) as live:
        yield watch


@contextmanager
def _log(label: str) -> Iterator[Watcher]:
    """A plain line for each tenth of the budget."""
    tenths_noted: set[int] = set()

    def watch(progress: Progress) -> None:
        tenth = int(progress.fraction * 10)
        if tenth not in tenths_noted:
            tenths_noted.add(tenth)
            note(f"{progress.fraction:4.0%}  {_status(progress, label)}  {progress.formula}")

    yield watch


def _status(progress: Progress, label: str) -> str:
    label = loss_label(progress.loss_name) if progress.loss_name else label
    return f"{progress.evaluations:,} formulas tried, best {label} {progress.loss:.5g}"
