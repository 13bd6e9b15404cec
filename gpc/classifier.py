"""Formulas whose values decide between classes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpc import decisions, model_file
from gpc.codegen import limits
from gpc.codegen.emit.description import Description
from gpc.codegen.errors import InputError
from gpc.codegen.ir import used_columns
from gpc.codegen.names import printable
from gpc.data.arrays import Label, TrainingData, listed, measurements
from gpc.group import Group
from gpc.model import Model, of_size
from gpc.notebook import Front

if TYPE_CHECKING:
    from gpc.firmware.class_verification import ClassVerification

# The settings that decide a member's code. A search's own tolerance would be one of the log loss.
_FOR_MEMBERS = {name: name for name in ("define", "dtype", "mcu", "libm", "is_widened")} | {
    "score_tolerance": "tolerance"
}


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Group):
    """For two classes one member, the log-odds of the second. For more, a score for each, under softmax.

    The first of the highest scores wins. A NaN score loses, and makes the probabilities NaN.

    >>> model = Classifier([Model.from_formula("t - 38")], ["well", "fever"])
    >>> print(model)
    `log-odds of fever` = t - 38
    >>> model.predict([[36.6], [39.5]]).tolist(), model.predict_proba([[38.0]])
    (['well', 'fever'], array([[0.5, 0.5]]))
    """

    classes: tuple[Label, ...] = field()
    target: str | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    front: tuple[Classifier, ...] = ()

    def __post_init__(self) -> None:
        vars(self).update(members=tuple(self.members), classes=_checked_classes(self.classes))
        limits.MEMBERS.check(max(len(self.members), len(self.front)))
        self._check_members("a classifier")
        vars(self).update(
            members=self._named_members(),
            scores=MappingProxyType({name: float(score) for name, score in self.scores.items()}),
            settings=MappingProxyType(dict(self.settings)),
            front=Front(self.front),
        )
        if any(
            (each.inputs, each.classes, each.front) != (self.inputs, self.classes, ()) for each in self.front
        ):
            raise InputError("each member of a front has the model's inputs and classes, and no front")

    def _named_members(self) -> tuple[Model, ...]:
        names = [f"score of {label}" for label in self.classes]
        names = names if len(names) > 2 else [f"log-odds of {self.classes[1]}"]
        if len(self.members) != len(names):
            wanted = "one formula" if len(names) == 1 else "a formula each"
            raise InputError(f"{len(self.classes)} classes take {wanted}, not {len(self.members)}")
        settings = {own: self.settings[name] for name, own in _FOR_MEMBERS.items() if name in self.settings}
        return tuple(
            Model(
                each.program, each.inputs, name, each.ranges, {}, settings, (), self.members[0].whole_inputs
            )
            for each, name in zip(self.members, names, strict=True)
        )

    def decision_function(self, X: Any, dtype: object = "float64", backend: str = "auto") -> NDArray[Any]:
        """The log-odds of each row for two classes. For more, a column for each class."""
        scores = self._values(X, dtype, backend)
        return scores if self.members[1:] else scores[:, 0]

    def predict_proba(self, X: Any, dtype: object = "float64", backend: str = "auto") -> NDArray[Any]:
        """A column for each class."""
        return decisions.probabilities(self._values(X, dtype, backend))

    def predict(self, X: Any, dtype: object = "float64", backend: str = "auto") -> NDArray[Any]:
        """A label for each row. In "fixed", and in "float32" without libm, it is that of the exported C."""
        labels = np.array(self.classes, object if len(set(map(type, self.classes))) > 1 else None)
        return labels[decisions.winners(self._values(X, dtype, backend))]

    def scored(self, X: Any, places: Any, weights: Any = None) -> Classifier:
        """A copy with its scores measured on these rows. `places` are their classes, counted from 0."""
        data = self._measurements(X, places, weights)
        scores = decisions.measured(self._values(data.X, "float64", "auto"), data.y.astype(int), data.weights)
        return replace(self, scores={**self.scores, **scores})

    def pick(self, size: int) -> Classifier:
        """The member of the front with this size."""
        return of_size((*self.front, self), size)

    def with_options(self, **options: Any) -> Classifier:
        """See `Model.with_options`. Here `tolerance` is how far a score of the C may be from its formula."""
        first, *_ = members = [
            replace(each, scores=self.scores).with_options(**options) for each in self.members
        ]
        changes = {name: first.settings[own] for name, own in _FOR_MEMBERS.items() if own in first.settings}
        front = tuple(each.with_options(**options) for each in self.front)
        return Classifier(
            tuple(members), self.classes, self.target, first.scores, {**self.settings, **changes}, front
        )

    def rounded(self, digits: int) -> Classifier:
        """See `Model.rounded`."""
        members = tuple(member.rounded(digits) for member in self.members)
        return replace(self, members=members, scores={}, front=())

    def verify(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        mcu: str | None = None,
        dtype: object = None,
    ) -> ClassVerification:
        """Compile the C and run it, as `Model.verify` does. `y` holds labels."""
        from gpc.firmware.class_verification import verify_classes

        if (X is None) != (y is None):
            raise InputError("give both X and y, or neither")
        data = None if X is None else self._measurements(X, self._places(y), sample_weight)
        return verify_classes(self.code(dtype), mcu, data)

    def _places(self, y: Any) -> list[int]:
        places = {label: place for place, label in enumerate(self.classes)}
        try:
            return [places[label] for label in np.asarray(y, object).ravel()]
        except KeyError as error:
            raise InputError(printable(f"the model has no class {error}")) from None

    def _measurements(self, X: Any, places: Any, weights: Any) -> TrainingData:
        data = measurements(X, places, weights, self.inputs, used_columns(self.program))
        if not np.isin(data.y, range(len(self.classes))).all():
            raise InputError(f"the places of the classes are whole numbers from 0 to {len(self.classes) - 1}")
        return data

    def description(self, of_members: Sequence[Description]) -> Description:
        return replace(
            super().description(of_members), target=self.target, scores=self.scores, classes=self.classes
        )

    def to_document(self) -> model_file.Document:
        return model_file.classifier_document(self)

    def __repr__(self) -> str:
        of = "" if self.target is None else f" of {self.target}"
        return printable(f"<Classifier{of} into {listed(list(map(str, self.classes)))}, size {self.size}>")

    def __eq__(self, other: object) -> bool:
        return self.to_document() == other.to_document() if isinstance(other, Classifier) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.members, self.classes))

    def __reduce__(self) -> tuple[type[Classifier], tuple[Any, ...]]:
        parts = self.members, self.classes, self.target, dict(self.scores), dict(self.settings), self.front
        return type(self), parts


def _checked_classes(classes: Sequence[Any]) -> tuple[Label, ...]:
    labels = tuple(each.item() if isinstance(each, np.generic) else each for each in classes)
    for label in labels:
        if not (math.isfinite(label) if isinstance(label, float) else isinstance(label, str | int)):
            raise InputError(printable(f"a class is a text, a finite number or a truth value, not {label!r}"))
    if min(len(set(labels)), len(set(map(str, labels)))) < max(len(labels), 2):
        raise InputError("a classifier needs two or more classes, each with a label of its own")
    return labels
