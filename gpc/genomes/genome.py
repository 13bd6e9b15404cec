"""What every written genome can do."""

from abc import ABC, abstractmethod

from gpc.codegen.ir import Programs
from gpc.model import Model


class Genome(ABC):
    inputs: tuple[str, ...]

    @abstractmethod
    def lower(self) -> Programs:
        """The expressed formula, by the lowering that the search uses."""

    @abstractmethod
    def __str__(self) -> str:
        """Text that `parse` reads back, given the same inputs."""

    def to_model(self) -> Model:
        return Model(self.lower(), self.inputs)
