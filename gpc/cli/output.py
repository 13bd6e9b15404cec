"""Results on standard output and notes on standard error. Users' names stay plain text in both."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from gpc.codegen.names import printable
from gpc.files import explaining_failure

if TYPE_CHECKING:
    from rich.console import Console

_ENDLESS_WIDTH = 1 << 24


def write(text: str = "") -> None:
    # Flushed here, where a closed pipe is still handled quietly, and not at exit.
    with explaining_failure("write", "standard output"):
        print(text, flush=True)


def write_line(text: str) -> None:
    write(printable(text))


def write_lines(text: str) -> None:
    for line in text.split("\n"):
        write_line(line)


def write_json(document: object) -> None:
    """As in the model file, NaN and the infinities become strings, since JSON has no such numbers."""
    write(json.dumps(json.loads(json.dumps(document), parse_constant=str), indent=2))


def write_table(headings: Sequence[str], rows: Iterable[Sequence[str]], last_is_text: bool = False) -> None:
    """Figures are aligned right. A last column of text folds in a terminal, and stays whole in a pipe."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings[: len(headings) - last_is_text]:
        table.add_column(heading, justify="right", no_wrap=True)
    if last_is_text:
        table.add_column(headings[-1], overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console = plain_console(stderr=False)
    with console.capture() as capture:
        console.print(table)
    write("\n".join(line.rstrip() for line in capture.get().splitlines()))


def note(text: str) -> None:
    """A log on a full disk is no reason to give up the work."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except BrokenPipeError:
        raise
    except OSError:
        drop_unwritten(sys.stderr)


def drop_unwritten(stream: TextIO) -> None:
    """Python would try again at exit, and complain."""
    try:
        stream.flush()
    except OSError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def plain_console(stderr: bool) -> Console:
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _ENDLESS_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)
