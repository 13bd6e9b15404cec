"""What surrounds a search without changing its task: its clock, its watcher, its journal and its cluster."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from gpc.search.clock import Clock, Timeline
from gpc.search.journal import Journal
from gpc.search.progress import Progress, Watcher

_REPORT_SECONDS = 0.1


@dataclass
class Supervisor:
    clock: Clock = field(default_factory=lambda: Clock(Timeline()))
    watcher: Watcher | None = None
    journal: Journal = field(default_factory=Journal)
    client: Any = None  # Dask's
    _reported: float = -math.inf

    def report(self, progress: Callable[[], Progress]) -> None:
        """To be called whenever there is a formula worth keeping."""
        self.clock.timeline.has_results = True
        if self.watcher and self.clock.elapsed > self._reported + _REPORT_SECONDS:
            self.watcher(progress())
            self._reported = self.clock.elapsed

    def part(
        self, seconds: float | None, done: float, share: float, tried: int, loss_name: str | None = None
    ) -> Supervisor:
        """For one of several searches: it starts now, and has a share of the whole after what is done."""
        watcher = self.watcher

        def watch(progress: Progress) -> None:
            fraction, evaluations = done + share * progress.fraction, tried + progress.evaluations
            name = progress.loss_name or loss_name
            if watcher:
                watcher(progress._replace(fraction=fraction, evaluations=evaluations, loss_name=name))

        clock = Clock(self.clock.timeline, seconds)
        return replace(self, clock=clock, watcher=watcher and watch, _reported=-math.inf)
