"""A formula with its names, ranges and scores: what a search delivers, and what is exported."""

from __future__ import annotations

import math
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from gpc import model_file
from gpc.codegen import limits
from gpc.codegen.emit import readable
from gpc.codegen.emit.description import Description
from gpc.codegen.emit.formula import format_formula, printed_size
from gpc.codegen.emit.ir_text import format_ir
from gpc.codegen.emit.python import emit_python
from gpc.codegen.errors import InputError, check_choice
from gpc.codegen.floats import float_format
from gpc.codegen.ir import Indexes, Programs, concatenate, used_columns, verify
from gpc.codegen.macros import NO_MACROS, Macros
from gpc.codegen.names import check_names, printable
from gpc.codegen.parser import names_in, parse
from gpc.data.arrays import check_present, measurements, rows_for
from gpc.files import FilePath
from gpc.firmware.options import Options, own_tolerance
from gpc.notebook import Front, model_html
from gpc.runtime import interpreter, prediction
from gpc.runtime.choice import BACKENDS

if TYPE_CHECKING:
    from gpc.classifier import Classifier
    from gpc.codegen.c.files import CSource
    from gpc.firmware.code import Code
    from gpc.firmware.verification import Verification

HISTORY = ("evaluations", "best_loss", "best_size")
_LARGEST_SIZE_IN_REPR = 200


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """One formula over named inputs. It is an immutable value.

    `ranges` holds the lowest and highest training value of each input, `scores` the errors on the training
    rows, `settings` the options of the search, and `front` its best model of each size, smallest first.
    `whole_inputs` held only whole numbers, and are passed to fixed-point code as they are. `history`
    follows the search's `best_loss` and `best_size` over its `evaluations`.

    >>> model = Model.from_formula("a*exp(-b/2.5)", inputs=["a", "b"])
    >>> model.size
    7
    >>> model.predict([[3.0, 0.0]])
    array([3.])
    """

    program: Programs
    inputs: tuple[str, ...]
    target: str | None = None
    ranges: tuple[tuple[float, float], ...] | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    front: tuple[Model, ...] = ()
    whole_inputs: tuple[str, ...] = ()
    history: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        inputs = check_names(self.inputs)
        # Private copies, so that what was verified is what native code later runs.
        vars(self).update(
            program=_checked_program(self.program, inputs),
            inputs=inputs,
            ranges=None if self.ranges is None else _checked_ranges(self.ranges, inputs),
            scores=MappingProxyType({name: float(score) for name, score in self.scores.items()}),
            settings=MappingProxyType(dict(self.settings)),
            front=_checked_front(self.front, inputs),
            history=_checked_history(self.history),
        )
        vars(self).update(
            whole_inputs=_checked_whole_inputs(self),
            _codes={},
            _macros=_macros_of(self.settings.get("define")),
        )

    @classmethod
    def from_formula(
        cls, formula: str, inputs: Sequence[str] | None = None, define: Sequence[str] | str | None = None
    ) -> Model:
        """Parse a formula in Python's syntax. The inputs default to its names, in order of appearance.

        It may call the operators in `define`, such as "inv(a) = 1/a".
        """
        macros = _macros_of(define)
        names = check_names(names_in(formula) if inputs is None else inputs)
        return cls(parse(formula, names, macros), names, settings={"define": macros.texts} if macros else {})

    @property
    def macros(self) -> Macros:
        """The operators that the user defined. The program has them written out."""
        macros: Macros = vars(self)["_macros"]
        return macros

    @property
    def definitions(self) -> tuple[str, ...]:
        """Of the user's operators that the printed formula needs."""
        return self.macros.definitions_for(self.macros.with_calls(self.program))

    @cached_property
    def size(self) -> int:
        """The nodes of the printed formula."""
        return printed_size(self.program, self.macros)

    @cached_property
    def used_inputs(self) -> tuple[str, ...]:
        """The inputs that the formula reads, in training order."""
        return tuple(self.inputs[column] for column in self._used_columns)

    @property
    def has_finite_ranges(self) -> bool:
        return self.ranges is not None and all(math.isfinite(end) for ends in self.ranges for end in ends)

    @cached_property
    def _used_columns(self) -> Indexes:
        return used_columns(self.program)

    def predict(self, X: Any, dtype: object = "float64", backend: str = "auto") -> NDArray[Any]:
        """A value for each row. A data frame's columns are matched by name, an array's by position.

        In "fixed", and in "float32" without libm, the values are those of the exported C, to the bit.
        """
        rows, options = rows_for(X, self.inputs, self._used_columns), Options.of(self.settings, dtype)
        if not options.libm and options.dtype != "float64":
            check_choice("backend", backend, BACKENDS)
            return self.code(dtype).predict(rows)
        values: NDArray[Any] = prediction.predict(self.program, rows, float_format(dtype), backend)[0]
        return values

    def pick(self, size: int) -> Model:
        """The member of the front with this size. On a chip's front, it keeps the code that was priced."""
        member = of_size((*self.front, self), size)
        looser = own_tolerance(member.scores, self.settings.get("tolerance"))
        if member is self or "flash" not in member.scores or looser is None:
            return member
        return replace(member, settings={**member.settings, "tolerance": looser})

    def rounded(self, digits: int) -> Model:
        """With each constant rounded to so many significant digits, and so without scores."""
        from gpc.rounding import rounded

        return rounded(self, digits)

    def simplify(self) -> Model:
        """A model that prints no larger and agrees to within rounding over the ranges. Scores carry over."""
        from gpc.codegen.simplify import make_probe_rows, simplify_around

        rows = make_probe_rows(self.program, len(self.inputs), self.ranges)
        return replace(self, program=simplify_around(self.macros, self.program, interpreter.evaluate, rows))

    def refit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        loss: str | None = None,
        huber_delta: float | None = None,
        hold: Collection[float] | float = (),
        unknowns: Mapping[str, float] | None = None,
    ) -> Model:
        """A model of the same structure whose constants fit these rows, by default under this model's loss.

        All constants are fitted but whole exponents, thresholds and those in `hold`. Alternatively,
        `unknowns` gives a start for some of the formula's names, and only those are fitted.

        >>> law = Model.from_formula("gain*(1 - exp(-t/4))")
        >>> print(f"{law.refit([[4.0]], [6.3212], unknowns={'gain': 1}).settings['unknowns']['gain']:.2f}")
        10.00
        """
        from gpc.refitting import refit

        return refit(self, X, y, sample_weight, loss, huber_delta, hold, unknowns)

    def to_sympy(self) -> Any:
        """A sympy expression over plain symbols that bear the inputs' names."""
        from gpc.codegen.emit.symbolic import to_sympy

        return to_sympy(self.program, self.inputs)

    def to_latex(self) -> str:
        from gpc.codegen.emit.latex import format_latex

        return format_latex(self.program, self.inputs)

    def to_unicode(self) -> str:
        return readable.in_unicode(str(self))

    def to_named(self) -> str:
        """With a line and a name for each part that is shared or long."""
        return readable.format_named(self.program, self.inputs, self._result_name)

    def to_graph(self) -> str:
        """A drawing in text."""
        return readable.format_graph(self.program, self.inputs, self._result_name)

    @property
    def _result_name(self) -> str:
        return self.target or ("y" if "y" not in self.inputs else "result")

    def to_python(self, name: str = "f", arrays: bool = False) -> str:
        """Source text that defines `name(*inputs)`, for single numbers or, with NumPy, for arrays."""
        return emit_python(
            self.program, Description(self.inputs, self.target, self.ranges, self.scores), name, arrays
        )

    def to_c(
        self, name: str = "f", dtype: object = None, *, layout: str = "files", self_test: bool = False
    ) -> CSource:
        """Standalone C99: `.source` is `name.c`, `.header` is `name.h`, and `.files` has every file.

        `dtype` is "float32", "float64" or "fixed"; by default the model's own, or else "float32".
        `layout` may be "header", for a single header, or "arduino", for a library folder.
        """
        from gpc.firmware.evidence import tolerance_doubt
        from gpc.firmware.exporting import c_files

        for doubt in tolerance_doubt(code := self.code(dtype)):
            warnings.warn(doubt, stacklevel=2)
        return c_files(code, name, layout, self_test)

    def code(self, dtype: object = None) -> Code:
        """What `to_c` writes out, with its proof and its measured deviation from the formula."""
        from gpc.firmware.planning import plan

        codes: dict[str, Code] = vars(self)["_codes"]
        if (name := Options.of(self.settings, dtype).dtype) not in codes:
            codes[name] = plan(self, name)
        return codes[name]

    def verify(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        mcu: str | None = None,
        dtype: object = None,
    ) -> Verification:
        """Compile the C and run it, on this machine or an emulated chip, also on any rows that are given."""
        from gpc.firmware.verification import verify

        if (X is None) != (y is None):
            raise InputError("give both X and y, or neither")
        data = None if X is None else measurements(X, y, sample_weight, self.inputs, self._used_columns)
        return verify(self.code(dtype), mcu, data)

    def with_options(
        self,
        *,
        ranges: Mapping[str, tuple[float, float]] | None = None,
        whole: Collection[str] | None = None,
        dtype: object = None,
        tolerance: float | None = None,
        libm: bool | None = None,
        mcu: str | None = None,
    ) -> Model:
        """The same formula, to be exported otherwise. What is not given stays as it is.

        `ranges` replaces the valid ranges of the inputs that it names, and `whole` names all the inputs
        that are whole numbers. The code may use up what the formula leaves of the `tolerance`.

        >>> law = Model.from_formula("1/x").with_options(ranges={"x": (1, 100)}, whole=["x"], tolerance=0.001)
        >>> print(f"{law.predict([[4], [-7]], dtype='fixed').round(2)}")
        [0.25 1.  ]
        """
        from gpc.firmware.configuring import configured

        return configured(self, ranges, whole, dtype=dtype, tolerance=tolerance, libm=libm, mcu=mcu)

    def to_ir(self) -> str:
        return format_ir(self.program, self.inputs)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON. An existing file is replaced whole or not at all."""
        model_file.write(path, self)

    def __str__(self) -> str:
        return format_formula(self.program, self.inputs, self.macros)

    def __repr__(self) -> str:
        formula = str(self) if self.size <= _LARGEST_SIZE_IN_REPR else "..."
        return printable(
            f"<Model {formula}>" if self.target is None else f"<Model {self.target} = {formula}>"
        )

    def _repr_html_(self) -> str:
        return model_html(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        return model_file.to_document(self) == model_file.to_document(other)

    def __hash__(self) -> int:
        return hash((self.to_ir(), self.inputs))

    def __reduce__(self) -> tuple[type[Model], tuple[Any, ...]]:
        parts = (getattr(self, part.name) for part in fields(self))
        return type(self), tuple(dict(part) if isinstance(part, Mapping) else part for part in parts)


def of_size[Member: Model | Classifier](front: Sequence[Member], size: int) -> Member:
    members = {member.size: member for member in front}
    if size not in members:
        sizes = ", ".join(map(str, sorted(members)))
        raise InputError(f"the front has no formula of size {size!r}; its sizes are {sizes}")
    return members[size]


def _macros_of(definitions: object) -> Macros:
    if definitions is None:
        return NO_MACROS
    from gpc.defining import macros_of  # the importers, whose reader it shares, import this module

    return macros_of(definitions)


def _checked_program(program: Programs, inputs: Sequence[str]) -> Programs:
    limits.INSTRUCTIONS.check(len(program.code))
    verify(program, len(inputs))
    if len(program.outputs) != 1:
        raise InputError(f"a model has one output, not {len(program.outputs)}")
    return concatenate([program])


def _checked_ranges(
    ranges: Sequence[tuple[float, float]], inputs: Sequence[str]
) -> tuple[tuple[float, float], ...]:
    if len(ranges) != len(inputs):
        raise InputError(f"there are {len(inputs)} inputs but {len(ranges)} ranges")
    for name, (low, high) in zip(inputs, ranges, strict=True):
        if not low <= high:
            raise InputError(f"the range of {name!r}, from {low} to {high}, is empty")
    return tuple((float(low), float(high)) for low, high in ranges)


def _checked_whole_inputs(model: Model) -> tuple[str, ...]:
    check_present(model.whole_inputs, model.inputs, "the model")
    whole = set(model.whole_inputs)
    for name, ends in zip(model.inputs, model.ranges or (), strict=False):
        if name in whole and not all(end.is_integer() for end in ends):
            raise InputError(
                f"{name!r} is a whole number, so its range cannot run from {ends[0]} to {ends[1]}"
            )
    return tuple(name for name in model.inputs if name in whole)


def _checked_history(history: Mapping[str, Sequence[float]]) -> Mapping[str, tuple[float, ...]]:
    if history and (set(history) != set(HISTORY) or len({len(line) for line in history.values()}) > 1):
        raise InputError(f"a history has lists of one length for {', '.join(HISTORY)}")
    return MappingProxyType({name: tuple(map(float, line)) for name, line in history.items()})


def _checked_front(front: Sequence[Model], inputs: Sequence[str]) -> tuple[Model, ...]:
    limits.MEMBERS.check(len(front))
    if any(member.inputs != inputs or member.front for member in front):
        raise InputError("each member of a front has the model's inputs and no front of its own")
    return Front(front)
