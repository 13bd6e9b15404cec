"""What a running search tells whoever is watching."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gpc.codegen.emit.formula import format_formula
from gpc.codegen.ir import Programs, with_own_code


class Progress(NamedTuple):
    fraction: float  # of the budget that is spent
    evaluations: int
    loss: float  # of the best formula so far, in the target's units; its fitness in a classic run
    formula: str
    loss_name: str | None = None  # if it is not the loss that the user chose


Watcher = Callable[[Progress], None]


def rough_formula(program: Programs, inputs: Sequence[str]) -> str:
    """With few digits, so that more of it fits on a line."""
    rough = with_own_code(program)
    rough.code["constant"] = [float(f"{constant:.3g}") for constant in rough.code["constant"].tolist()]
    return format_formula(rough, inputs)
