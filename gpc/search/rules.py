"""What a formula may look like, what it costs, and the box on which it must be finite."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Flags, Indexes, Programs
from gpc.codegen.macros import Macros
from gpc.codegen.operators import CONSTANT, INPUT, OPCODES, SIZE
from gpc.codegen.passes.sizes import formula_sizes, nesting_depths
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Columns
from gpc.runtime.poles import are_finite
from gpc.search.settings import Settings

FORBIDDEN = 1 << 40  # in place of a price

_ALWAYS_ALLOWED = ("add", "sub", "mul", "neg", "square", "cube")  # as scaling and simplifying bring them in


@dataclass(frozen=True)
class Rules:
    """A formula's price is its size, with each operator counted at its cost.

    A call to a user's operator is one node. `sizes`, `prices` and `nest_well` are for lowered genomes,
    which have their calls; the other methods are for formulas that have them written out.
    """

    max_size: int
    opcodes: Flags  # those that a formula may have
    costs: Mapping[str, int]
    nesting: Mapping[tuple[str, ...], int]  # how many of these operators may lie inside one another
    box: Columns
    backend: Backend
    macros: Macros

    @classmethod
    def of(cls, settings: Settings, box: Columns, backend: Backend) -> Rules:
        names = {*_ALWAYS_ALLOWED, *settings.operator_names(), *["pow"] * (settings.operators is None)}
        macros = settings.macros()
        opcodes = _flagged(
            OPCODES if callable(settings.representation) else [*names, *macros.opcodes], macros
        )
        opcodes[[INPUT, CONSTANT]] = True
        return cls(
            int(settings.max_size),
            opcodes,
            settings.operator_costs(),
            settings.nesting_limits(),
            box,
            backend,
            macros,
        )

    @property
    def most_price(self) -> int:
        return self.max_size * max([1, *self.costs.values()])

    def sizes(self, programs: Programs) -> Indexes:
        return formula_sizes(programs)

    def prices(self, programs: Programs) -> Indexes:
        sizes = formula_sizes(programs)
        return np.where(
            (sizes <= self.max_size) & self.nest_well(programs), sizes + self._surcharges(programs), FORBIDDEN
        )

    def surcharges(self, programs: Programs) -> Indexes:
        return self._surcharges(self.macros.with_calls(programs) if self.costs else programs)

    def _surcharges(self, programs: Programs) -> Indexes:
        if not self.costs:
            return np.zeros(len(programs.outputs), np.int64)
        extra = np.zeros_like(SIZE)
        extra[_opcodes(self.costs, self.macros)] = [cost - 1 for cost in self.costs.values()]
        return formula_sizes(programs, extra)

    def nest_well(self, programs: Programs) -> Flags:
        verdicts = np.ones(len(programs.outputs), np.bool_)
        for names, most in self.nesting.items():
            verdicts &= nesting_depths(programs, _flagged(names, self.macros)) <= most
        return verdicts

    def are_allowed(self, programs: Programs) -> Flags:
        """The rules on operators and their nesting."""
        programs = self.macros.with_calls(programs)
        others = formula_sizes(programs, (~self.opcodes).astype(np.int64))
        return np.asarray((others == 0) & self.nest_well(programs))

    def are_safe(self, programs: Programs) -> Flags:
        return are_finite(programs, self.box, self.backend)


def _opcodes(names: Iterable[str], macros: Macros) -> list[int]:
    return [macros.opcodes.get(name) or OPCODES[name] for name in names]


def _flagged(names: Iterable[str], macros: Macros) -> Flags:
    return np.isin(range(len(SIZE)), _opcodes(names, macros))
