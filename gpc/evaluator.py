"""Scoring a population on a table."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.floats import float_format
from gpc.codegen.ir import Floats, Programs, section, used_columns, with_own_code
from gpc.codegen.operators import INPUT
from gpc.data.arrays import check_present, training_data
from gpc.population import Population
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import loss_for
from gpc.runtime.workers import shares, thread_count


class Evaluator:
    """Holds a table in the layout that vector code wants, and gives the loss of many formulas on it.

    A data frame's columns are matched to the population's inputs by name, and an array's by position.

    >>> population = Population.from_formulas(["2*a", "a", "1/(a - 1)"], inputs=["a"])
    >>> Evaluator([[1.0], [3.0]], [2.0, 6.0], loss="mae").losses(population)
    array([ 0.,  2., inf])
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        loss: str = "mse",
        dtype: object = "float32",
        backend: str = "auto",
        n_jobs: int | None = 1,
        sample_weight: Any = None,
        huber_delta: float | None = None,
    ) -> None:
        data = training_data(X, y, sample_weight)
        self._names = data.inputs if data.inputs[0] in list(getattr(X, "columns", [])) else None
        self._data = Dataset(
            data.X, data.y, data.weights, loss_for(loss, data.y, huber_delta), float_format(dtype)
        )
        self._backend = open_backend(for_population(backend))
        self._threads = thread_count(n_jobs)

    def losses(self, population: Population) -> Floats:
        """The loss of each formula; infinity for one that is not finite on every row."""
        programs = self._on_own_columns(population)
        if self._threads == 1:
            return self._losses(programs)
        parts = [section(programs, part.start, part.stop) for part in shares(len(population), self._threads)]
        with ThreadPoolExecutor(self._threads) as pool:
            return np.concatenate(list(pool.map(self._losses, parts)))

    def _losses(self, programs: Programs) -> Floats:
        losses = self._backend.losses(programs, self._data)
        with np.errstate(over="ignore"):
            for _ in range(self._data.loss.power):
                losses *= self._data.unit
        return losses

    def _on_own_columns(self, population: Population) -> Programs:
        inputs, programs = population.inputs, population.programs
        if self._names is None and len(inputs) != self._data.input_count:
            raise InputError(
                f"the population has {len(inputs)} inputs, but X has {self._data.input_count} columns"
            )
        if self._names is None or self._names == inputs:
            return programs
        columns = np.zeros(len(inputs), np.int64)
        used = used_columns(programs)
        check_present((inputs[column] for column in used), self._names, "X")
        columns[used] = [self._names.index(inputs[column]) for column in used]
        programs = with_own_code(programs)
        reads = programs.code["op"] == INPUT
        programs.code["column"][reads] = columns[programs.code["column"][reads]]
        return programs
