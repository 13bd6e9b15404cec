"""How a run went, generation by generation."""

import numpy as np
from numpy.typing import NDArray

GENERATION = np.dtype(
    [
        ("evaluations", "i8"),  # so far
        ("best_fitness", "f8"),
        ("mean_fitness", "f8"),  # of the individuals whose fitness is finite
        ("best_size", "i8"),
        ("mean_size", "f8"),
        ("diversity", "f8"),  # the share of the population that is distinct
    ]
)
History = NDArray[np.void]
