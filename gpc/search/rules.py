"""What a formula may look like, what it costs, and where it must be finite."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Flags, Floats, Indexes, Programs
from gpc.codegen.operators import OPCODE_COUNT, OPCODES, SIZE
from gpc.codegen.passes.sizes import formula_sizes, nesting_depths
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Columns
from gpc.runtime.poles import Boxes, are_finite, box_of
from gpc.search.settings import Settings

FORBIDDEN = 1 << 40  # in place of a price

_LEAST_MARGIN, _MARGIN_ROWS, _MOST_MARGIN = 0.03, 15.0, 0.5


@dataclass(frozen=True)
class Rules:
    """A formula's price is its size, with each operator counted at its cost."""

    max_size: int
    costs: Mapping[str, int]
    nesting: Mapping[tuple[str, ...], int]  # how many of these operators may lie inside one another
    box: Columns
    backend: Backend

    @classmethod
    def of(cls, settings: Settings, box: Columns, backend: Backend) -> Rules:
        return cls(int(settings.max_size), settings.operator_costs(), settings.nesting_limits(), box, backend)

    @property
    def most_price(self) -> int:
        return self.max_size * max([1, *self.costs.values()])

    def sizes(self, programs: Programs) -> Indexes:
        return formula_sizes(programs)

    def prices(self, programs: Programs) -> Indexes:
        sizes = formula_sizes(programs)
        return np.where(
            (sizes <= self.max_size) & self.nest_well(programs), sizes + self.surcharges(programs), FORBIDDEN
        )

    def surcharges(self, programs: Programs) -> Indexes:
        if not self.costs:
            return np.zeros(len(programs.outputs), np.int64)
        extra = np.zeros_like(SIZE)
        extra[[OPCODES[name] for name in self.costs]] = [cost - 1 for cost in self.costs.values()]
        return formula_sizes(programs, extra)

    def nest_well(self, programs: Programs) -> Flags:
        verdicts = np.ones(len(programs.outputs), np.bool_)
        for names, most in self.nesting.items():
            verdicts &= (
                nesting_depths(programs, np.isin(range(OPCODE_COUNT), [OPCODES[name] for name in names]))
                <= most
            )
        return verdicts

    def are_safe(self, programs: Programs) -> Flags:
        return are_finite(programs, self.box, self.backend)


def widened_box(X: Floats) -> Boxes:
    """New rows will fall a little outside the old, the more so the fewer those are. No input crosses zero."""
    low, high = box_of(X)[0].T
    share = min(_LEAST_MARGIN + _MARGIN_ROWS / len(X), _MOST_MARGIN)
    margin, nearest = share * (high - low), min(1 - share / _MOST_MARGIN, 0.5)
    lower = np.where(low >= 0, np.maximum(low - margin, low * nearest), low - margin)
    higher = np.where(high <= 0, np.minimum(high + margin, high * nearest), high + margin)
    return np.stack([lower, higher], axis=-1)[None]
