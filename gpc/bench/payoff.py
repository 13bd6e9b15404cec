"""From how many rows one back end is quicker than another."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    compile_seconds: float
    run_seconds: tuple[float, ...]  # one call, at each row count


@dataclass(frozen=True)
class Payoff:
    """The rows in one call from which `backend` stays ahead of `rival`, or None if it never does."""

    backend: str
    rival: str
    once_compiled: int | None
    with_compilation: int | None


def payoff(backend: str, rival: str, row_counts: Sequence[int], timings: dict[str, Timing]) -> Payoff:
    ours, theirs = timings[backend], timings[rival]
    savings = [slow - fast for slow, fast in zip(theirs.run_seconds, ours.run_seconds, strict=True)]
    outlay = ours.compile_seconds - theirs.compile_seconds
    return Payoff(
        backend, rival, _rows_to_save(0, row_counts, savings), _rows_to_save(outlay, row_counts, savings)
    )


def _rows_to_save(seconds: float, row_counts: Sequence[int], savings: Sequence[float]) -> int | None:
    """Savings are linear between the measured row counts, and proportional to the rows beyond them."""
    if savings[-1] <= 0:
        return None
    if savings[-1] <= seconds:
        return round(row_counts[-1] * seconds / savings[-1])
    short = max((at for at, saving in enumerate(savings) if saving <= seconds), default=None)
    if short is None:
        return row_counts[0]
    share = (seconds - savings[short]) / (savings[short + 1] - savings[short])
    return round(row_counts[short] + share * (row_counts[short + 1] - row_counts[short]))
