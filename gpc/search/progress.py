"""What a running search tells whoever is watching."""

from typing import NamedTuple


class Progress(NamedTuple):
    fraction: float  # of the budget that is spent
    evaluations: int
    loss: float  # of the best formula so far, in the target's units
    formula: str
