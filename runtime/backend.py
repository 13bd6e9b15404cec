"""What every back end can do with many programs."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Flags, Floats, Programs, section
from gpc.runtime.dataset import Columns, Dataset
from gpc.runtime.losses import Reduction

TILE_ROWS = 8192  # one program runs this far before the next: dispatch is learnt, and the data stay in cache


class Backend(ABC):
    """Results depend on nothing but the program and the data, and any thread may call at any time."""

    @abstractmethod
    def values(self, programs: Programs, data: Columns) -> NDArray[Any]:
        """A line for each output, at least as long as the data."""

    @abstractmethod
    def fold(self, programs: Programs, data: Dataset, reduction: Reduction) -> Floats:
        """A line for each output, with the total of each term."""

    def products(self, programs: Programs, data: Columns, wanted: Flags) -> Floats:
        """A line for each output, with its dot products with its program's outputs up to itself.

        In all but a program's first output, what is not finite counts as zero.
        """
        products = zero_products(programs)
        for index in np.flatnonzero(wanted).tolist():
            lines = self.values(section(programs, index, index + 1), data)[:, : data.row_count]
            lines[1:] = np.nan_to_num(lines[1:], posinf=0, neginf=0)
            with np.errstate(all="ignore"):
                products[programs.output_starts[index] :][: len(lines), : len(lines)] = np.tril(
                    lines @ lines.T
                )
        return products

    def losses(self, programs: Programs, data: Dataset) -> Floats:
        """The loss of each output in units of `data.unit`, or infinity if it is not finite on some row."""
        totals = self.fold(programs, data, data.loss.reduction)[:, 0]
        return np.fmin(totals, np.inf)


def most_outputs(programs: Programs) -> int:
    return int((programs.output_starts[1:] - programs.output_starts[:-1]).max(initial=0))


def zero_products(programs: Programs) -> Floats:
    return np.zeros((len(programs.outputs), most_outputs(programs)))


def zero_totals(programs: Programs, reduction: Reduction) -> Floats:
    return np.zeros((len(programs.outputs), len(reduction.terms.outputs)))
