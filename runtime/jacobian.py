"""One formula's residuals and their derivatives as arrays, for solvers that are written in Python."""

import numpy as np

from gpc.codegen.ir import Flags, Floats, Programs, with_own_code
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import linearise
from gpc.runtime.losses import SQUARES, Objective


class Residuals:
    """As a function of the free constants."""

    def __init__(
        self, program: Programs, free: Flags, data: Dataset, backend: Backend, objective: Objective = SQUARES
    ) -> None:
        self._program, self._data, self._backend = program, data, backend
        self._linearised, self._positions = linearise(program, free, data, objective), np.flatnonzero(free)
        self.start: Floats = program.code["constant"][self._positions]

    def lines(self, constants: Floats) -> Floats:
        """The residuals, and then their derivative by each constant, with zero for what is not finite."""
        self._linearised.code["constant"][self._positions] = constants
        lines = self._backend.values(self._linearised, self._data)[:, : self._data.row_count]
        lines[1:] = np.nan_to_num(lines[1:], posinf=0, neginf=0)
        return lines

    def program(self, constants: Floats) -> Programs:
        program = with_own_code(self._program)
        program.code["constant"][self._positions] = constants
        return program


def normalised(lines: Floats) -> tuple[Floats, Floats]:
    """Each line with a largest magnitude of one, and what it was divided by."""
    scales = np.abs(lines).max(axis=1, initial=np.finfo(float).tiny)
    return lines / scales[:, None], scales
