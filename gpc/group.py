"""What a joint model and a classifier have in common: several formulas that are computed together."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpc import model_file
from gpc.codegen.builder import Builder
from gpc.codegen.emit.description import Description
from gpc.codegen.emit.python import emit_python
from gpc.codegen.errors import InputError, check_choice
from gpc.codegen.ir import Programs, instructions, used_columns
from gpc.codegen.names import quote
from gpc.data.arrays import Label, rows_for
from gpc.files import FilePath
from gpc.firmware.options import FIXED, Options, dtype_name
from gpc.model import Model
from gpc.runtime.choice import BACKENDS

if TYPE_CHECKING:
    from gpc.codegen.c.files import CSource
    from gpc.firmware.group_code import GroupCode


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    """With classes, its members' values are scores that decide between them."""

    members: tuple[Model, ...]
    classes: tuple[Label, ...] = field(default=(), init=False)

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
        used = {name for member in self.members for name in member.used_inputs}
        return tuple(name for name in self.inputs if name in used)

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
        if Options.of(self.members[0].settings, dtype).dtype != FIXED:
            return np.column_stack([member.predict(X, dtype, backend) for member in self.members])
        check_choice("backend", backend, BACKENDS)
        return self.code(FIXED).predict(rows_for(X, self.inputs, used_columns(self.program)))

    def code(self, dtype: object = None) -> GroupCode:
        """What `to_c` writes out."""
        from gpc.firmware.group_code import plan_group

        codes: dict[str | None, GroupCode] = vars(self).setdefault("_codes", {})
        if (name := None if dtype is None else dtype_name(dtype)) not in codes:
            codes[name] = plan_group(self, name)
        return codes[name]

    def to_c(
        self, name: str = "f", dtype: object = None, *, layout: str = "files", self_test: bool = False
    ) -> CSource:
        """As `Model.to_c`. Several targets go to an array of outputs, and a classifier returns an index."""
        from gpc.firmware.evidence import tolerance_doubt
        from gpc.firmware.exporting import c_files, doubts_of

        for doubt in doubts_of(code := self.code(dtype), tolerance_doubt):
            warnings.warn(doubt, stacklevel=2)
        return c_files(code, name, layout, self_test)

    def to_python(self, name: str = "f", arrays: bool = False) -> str:
        """As `Model.to_python`. Several targets give a tuple, and a classifier gives an index."""
        own = [Description(self.inputs, each.target, scores=each.scores) for each in self.members]
        return emit_python(self.program, self.description(own), name, arrays)

    def description(self, of_members: Sequence[Description]) -> Description:
        outputs = [(member.program, own) for member, own in zip(self.members, of_members, strict=True)]
        return Description(self.inputs, ranges=self.ranges, outputs=outputs)

    def save(self, path: FilePath) -> None:
        model_file.write(path, self.to_document())

    def to_document(self) -> model_file.Document:
        return model_file.joint_document(self.members)

    def __str__(self) -> str:
        return "\n".join(f"{quote(str(member.target))} = {member}" for member in self.members)

    def _repr_html_(self) -> str:
        return "".join(member._repr_html_() for member in self.members)
