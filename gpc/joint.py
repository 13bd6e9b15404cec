"""Formulas for several targets over the same inputs, as one model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.data.arrays import listed
from gpc.group import Group
from gpc.model import Model


@dataclass(frozen=True, repr=False)
class JointModel(Group):
    """Each member is a `Model` with its own front and scores. Exported together, they share what they can.

    >>> from dataclasses import replace
    >>> parts = {"x": "r*cos(a)", "y": "r*sin(a)"}
    >>> model = JointModel([replace(Model.from_formula(f, ["r", "a"]), target=t) for t, f in parts.items()])
    >>> model.predict([[2.0, 0.0]]), str(model["y"])
    (array([[2., 0.]]), 'r*sin(a)')
    """

    def __post_init__(self) -> None:
        vars(self).update(members=tuple(self.members))
        if len(self.members) < 2:
            raise InputError("a joint model is made of two or more models")
        self._check_members("a joint model")
        if len({member.target for member in self.members} - {None}) < len(self.members):
            raise InputError("each member of a joint model needs a target with a name of its own")

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(str(member.target) for member in self.members)

    def predict(self, X: Any, dtype: object = "float64", backend: str = "auto") -> NDArray[Any]:
        """A column for each target."""
        return self._values(X, dtype, backend)

    def with_options(self, **options: Any) -> JointModel:
        """See `Model.with_options`."""
        return JointModel(tuple(member.with_options(**options) for member in self.members))

    def __getitem__(self, target: str) -> Model:
        if target not in self.targets:
            raise InputError(f"the model has no target {target!r}; its targets are {listed(self.targets)}")
        return self.members[self.targets.index(target)]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(f"a joint model has no {name!r}; take one target's model as model[target]")

    def __reduce__(self) -> tuple[type[JointModel], tuple[Any, ...]]:
        return type(self), (self.members,)

    def __iter__(self) -> Iterator[Model]:
        return iter(self.members)

    def __repr__(self) -> str:
        return printable(f"<JointModel of {listed(self.targets)}>")


def joined(members: list[Model]) -> Model | JointModel:
    return members[0] if len(members) == 1 else JointModel(tuple(members))


def members_of(model: Model | Group) -> tuple[Model, ...]:
    return model.members if isinstance(model, Group) else (model,)
