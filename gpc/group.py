"""What a joint model and a classifier have in common: several formulas that are computed together."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc import model_file
from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs, instructions
from gpc.codegen.names import quote
from gpc.files import FilePath
from gpc.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    members: tuple[Model, ...]

    def _check_members(self, whole: str) -> None:
        if not all(isinstance(member, Model) for member in self.members):
            raise InputError(f"the members of {whole} must be models")
        if len({(member.inputs, member.ranges) for member in self.members}) > 1:
            raise InputError(f"the members of {whole} must have the same inputs and ranges")

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.members[0].inputs

    @property
    def ranges(self) -> tuple[tuple[float, float], ...] | None:
        return self.members[0].ranges

    @property
    def used_inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.inputs if any(name in each.used_inputs for each in self.members))

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members)

    @cached_property
    def program(self) -> Programs:
        """With an output for each member."""
        builder = Builder()
        parts = ((instructions(member.program), int(member.program.outputs[0])) for member in self.members)
        return builder.finish(*(builder.include(code, result) for code, result in parts))

    def _values(self, X: Any, dtype: object, backend: str) -> NDArray[Any]:
        return np.column_stack([member.predict(X, dtype, backend) for member in self.members])

    def save(self, path: FilePath) -> None:
        model_file.write(path, self.to_document())

    def to_document(self) -> model_file.Document:
        return model_file.joint_document(self.members)

    def __str__(self) -> str:
        return "\n".join(f"{quote(str(member.target))} = {member}" for member in self.members)

    def _repr_html_(self) -> str:
        return "".join(member._repr_html_() for member in self.members)
