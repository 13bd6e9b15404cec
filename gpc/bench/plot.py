"""A benchmark as a picture."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from gpc.bench.measure import Benchmark


def figure_of(benchmark: Benchmark, title: str) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    figure.suptitle(title, parse_math=False)
    warm, cold = figure.subplots(1, 2, sharey=True)
    for (backend, timing), marker in zip(benchmark.timings.items(), "os^", strict=True):
        seconds = np.array(timing.run_seconds)
        warm.loglog(benchmark.row_counts, seconds, marker=marker, label=backend)
        cold.loglog(benchmark.row_counts, seconds + timing.compile_seconds, marker=marker)
    for axes, heading in ((warm, "Once compiled"), (cold, "With compilation")):
        axes.set(title=heading, xlabel="rows")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(EngFormatter("s"))
        axes.grid(alpha=0.3)
    warm.set_ylabel("time for one call (lower is better)")
    warm.legend()
    return figure
