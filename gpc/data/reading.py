"""What a user may say about a data file, where the file itself leaves a doubt."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """None leaves the matter to the file."""

    separator: str | None = None
    decimal: str | None = None
    header: int | None = None  # a row counted from 1, or 0 for no header
    sheet: str | None = None
    skip_missing: bool = False
    note: Callable[[str], None] = warnings.warn  # hears of whatever was left out or assumed


UNAIDED = Reading()
