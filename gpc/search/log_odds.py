"""Screening for formulas of log-odds. A line through the labels says little of them, so all go on."""

import numpy as np

from gpc.codegen.ir import Programs
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.search.archive import Entries, Niches
from gpc.search.scaling import scaled

_LEAST_UNEXPLAINED = 0.05  # bounds the steepness of a first guess


def without_bars(niches: Niches) -> Niches:
    return niches._replace(bars=np.ones_like(niches.bars))


def rescale(
    bare: Programs, entries: Entries, mothers: Entries | None, data: Dataset, backend: Backend
) -> None:
    """From the line through the labels to log-odds: by linear discriminant analysis, or as for the mother."""
    steepness = 1 / (data.mean * (1 - data.mean) * np.maximum(entries["unexplained"], _LEAST_UNEXPLAINED))
    entries["scale"] *= steepness
    entries["offset"] = np.log(data.mean / (1 - data.mean)) + (entries["offset"] - data.mean) * steepness
    entries["unexplained"] = backend.losses(scaled(bare, entries), data)
    if mothers is not None:
        mothers["unexplained"] = backend.losses(scaled(bare, mothers), data)
        is_better = mothers["unexplained"] < entries["unexplained"]
        for name in ("scale", "offset", "unexplained"):
            entries[name][is_better] = mothers[name][is_better]
