"""The time that a fit has, and the signals that cut it short."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

_SECONDS_AFTER_A_STOP = 0.2  # for finishing
_USUAL_HANDLERS: dict[signal.Signals, Any] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
}


@dataclass
class Timeline:
    """What all clocks of one fit share. First-run compilation does not count."""

    compile_seconds: Callable[[], float] = lambda: 0.0
    earlier_seconds: float = 0.0  # of the run that this one resumes
    has_results: bool = False
    stopped_by: signal.Signals | None = None
    end: float = math.inf

    @property
    def now(self) -> float:
        return time.monotonic() - self.compile_seconds() + self.earlier_seconds

    def stop(self) -> None:
        self.end = self.now + _SECONDS_AFTER_A_STOP

    @contextmanager
    def stopping_at_signals(self) -> Iterator[None]:
        """A program's own handlers stay. A second signal, or one with nothing to keep, acts as usual."""
        is_main = threading.current_thread() is threading.main_thread()
        taken = [
            each for each, usual in _USUAL_HANDLERS.items() if is_main and signal.getsignal(each) is usual
        ]

        def stop(number: int, _frame: object) -> None:
            if self.stopped_by or not self.has_results:
                signal.signal(number, _USUAL_HANDLERS[signal.Signals(number)])
                signal.raise_signal(number)
            self.stopped_by = signal.Signals(number)
            self.stop()

        for each in taken:
            signal.signal(each, stop)
        try:
            yield
        finally:
            for each in taken:
                signal.signal(each, _USUAL_HANDLERS[each])


class Clock:
    def __init__(self, timeline: Timeline, limit: float | None = None) -> None:
        self.timeline, self._start = timeline, timeline.now
        self._limit = math.inf if limit is None else limit

    @property
    def limit(self) -> float:
        return min(self._limit, self.timeline.end - self._start)

    @property
    def elapsed(self) -> float:
        return self.timeline.now - self._start

    @property
    def has_run_out(self) -> bool:
        return self.elapsed >= self.limit

    @property
    def is_stopped(self) -> bool:
        return self.timeline.end < math.inf
