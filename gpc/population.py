"""Many formulas over the same inputs, packed for evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs, concatenate, program_count, section, verify
from gpc.codegen.names import check_names
from gpc.codegen.parser import parse

if TYPE_CHECKING:
    from gpc.model import Model


class Population:
    """A sequence of models that `Evaluator` scores in one call.

    >>> population = Population.from_formulas(["a + b", "2*a"], inputs=["a", "b"])
    >>> len(population), str(population[1])
    (2, '2*a')
    """

    def __init__(self, programs: Programs, inputs: Sequence[str]) -> None:
        self.inputs = check_names(inputs)
        verify(programs, len(self.inputs))
        self.programs = programs

    @classmethod
    def from_formulas(cls, texts: Iterable[str], inputs: Sequence[str]) -> Population:
        if isinstance(texts, str):
            raise InputError("a population needs a list of formulas, not one string")
        names = check_names(inputs)
        return cls(concatenate([parse(text, names) for text in texts]), names)

    def __len__(self) -> int:
        return program_count(self.programs)

    def __getitem__(self, index: int) -> Model:
        from gpc.model import Model

        position = range(len(self))[index]
        return Model(section(self.programs, position, position + 1), self.inputs)

    def __iter__(self) -> Iterator[Model]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Population of {len(self)} formulas over {len(self.inputs)} inputs>"
