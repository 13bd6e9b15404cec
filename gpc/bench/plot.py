"""A benchmark as a picture. This is the only module that needs matplotlib."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from gpc.bench.measure import Benchmark
from gpc.codegen.errors import check_choice
from gpc.files import write_atomically

_FORMATS = ("png", "svg", "pdf")


def image_format(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    check_choice("extension for a plot", extension, _FORMATS)
    return extension


def save_plot(benchmark: Benchmark, title: str, path: Path) -> None:
    image = io.BytesIO()
    _figure(benchmark, title).savefig(image, format=image_format(path), dpi=130)
    write_atomically(path, image.getvalue())


def _figure(benchmark: Benchmark, title: str) -> Figure:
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
