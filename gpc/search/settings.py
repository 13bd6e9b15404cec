"""What a user can set about a search. The estimator and `gpc fit` both take their options from here."""

import math
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from gpc.codegen.errors import InputError, check_choice
from gpc.codegen.names import is_formula
from gpc.firmware.options import Options, check_loss_of_code, dtype_name
from gpc.representations.parameters import PARAMETERS, Common
from gpc.runtime.choice import BACKENDS

if TYPE_CHECKING:
    from gpc.codegen.macros import Macros

REPRESENTATIONS = tuple(PARAMETERS)
DEFAULT_REPRESENTATION = "tree"
LARGEST_MAX_SIZE = 500

_SEED_BITS = 31
_HIGHEST_COST = 100
_WITH_DEFINITIONS = ("tree", "mep", "gep", "pipe")
_ADDITIONS = (
    "loss",
    "max_size",
    "costs",
    "nesting",
    "start",
    "tolerance",
    "mcu",
    "dtype",
    "fit_iterations",
)  # which no published algorithm has


@dataclass(frozen=True)
class Settings:
    representation: str | Callable[..., Any] = (
        DEFAULT_REPRESENTATION  # or a user's, which is made from the `Primitives`
    )
    classic: bool = False
    parameters: Mapping[str, Any] | str | None = None  # of the representation; as text, "head=7,genes=3"
    operators: Sequence[str] | None = None  # None: the table's defaults, or the published ones
    define: Sequence[str] | str | None = None  # further operators, such as "inv(a) = 1/a"
    loss: str = "mse"
    huber_delta: float | None = (
        None  # where that loss turns from square to linear; None: from the target's spread
    )
    max_size: int = 58  # nodes of the printed formula
    costs: Mapping[str, int] | str | None = (
        None  # what an operator counts for, in nodes; as text, "div=2,sin=5"
    )
    nesting: Mapping[str, int] | str | None = (
        None  # how many of some operators may lie inside one another: "sin cos=1"
    )
    start: Sequence[str] | str | None = None  # formulas to begin from
    tolerance: float | None = None  # stop once the loss is within this, and deliver the smallest such model
    mcu: str | None = None  # the chip on which the model's code should cost least
    dtype: str | None = None  # in which the model is to be delivered
    max_evaluations: int | None = None  # None: about ten seconds' worth, unless there is a time limit
    time_limit: float | None = None  # seconds
    fit_iterations: int = 8  # Levenberg-Marquardt steps for a promising formula; 0 turns fitting off
    backend: str = "auto"
    n_jobs: int | None = None  # None or -1: every core
    random_state: int | None = None

    def check(self) -> None:
        from gpc.runtime.losses import LOSSES  # these load NumPy, which `gpc --help` does without
        from gpc.runtime.workers import thread_count

        if not callable(self.representation):
            check_choice("representation", self.representation, REPRESENTATIONS)
        if is_formula(self.loss):
            from gpc.runtime.formula_loss import parsed_loss

            parsed_loss(self.loss)
        else:
            check_choice("loss", self.loss, [*LOSSES, "or a formula such as 'abs(error)**3'"])
        check_choice("backend", self.backend, BACKENDS)
        self._check_combinations()
        Options.of({"mcu": self.mcu, "dtype": self.dtype})
        self.operator_names()
        thread_count(self.n_jobs)
        _check_whole("max_size", self.max_size, 1, LARGEST_MAX_SIZE)
        _check_whole("fit_iterations", self.fit_iterations, 0)
        if self.max_evaluations is not None:
            _check_whole("max_evaluations", self.max_evaluations, 1)
        if self.random_state is not None:
            _check_whole("the seed", self.random_state, 0)
        self.operator_costs()
        self.nesting_limits()
        self.starting_formulas()
        for name in ("tolerance", "time_limit", "huber_delta"):
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, Real) and 0 < float(value) < math.inf
            ):
                raise InputError(f"{name} must be a positive number, not {value!r}")
        self.resolved_parameters()

    def seeded(self) -> Settings:
        """A missing seed is drawn here, so that the model can record it."""
        return replace(self, random_state=secrets.randbits(_SEED_BITS)) if self.random_state is None else self

    def given_parameters(self) -> dict[str, Any]:
        return _pairs("parameters", self.parameters)

    def operator_costs(self) -> dict[str, int]:
        pairs = _pairs("costs", self.costs).items()
        return {
            self._searched(name, "costs"): _whole(f"the cost of {name}", cost, 1, _HIGHEST_COST)
            for name, cost in pairs
        }

    def nesting_limits(self) -> dict[tuple[str, ...], int]:
        return {
            tuple(
                self._searched(name, "nesting") for name in str(names).replace(",", " ").split() or [""]
            ): _whole(f"the nesting of {names}", most, 1)
            for names, most in _pairs("nesting", self.nesting).items()
        }

    def starting_formulas(self) -> list[str]:
        formulas = [self.start] if isinstance(self.start, str) else self.start or []
        if not isinstance(formulas, Sequence) or not all(isinstance(each, str) for each in formulas):
            raise InputError(f"start must be a formula as text or a list of them, not {self.start!r}")
        return list(formulas)

    def macros(self) -> Macros:
        """The definitions in `define`, and then those among the operators."""
        from gpc.defining import macros_of

        listed = [text for text in self._listed_operators() if _is_definition(text)]
        return macros_of([*macros_of(self.define).texts, *listed])

    def _listed_operators(self) -> list[str]:
        if isinstance(self.operators, str):
            return _split_outside_brackets(self.operators)
        return [] if self.operators is None else [str(each) for each in self.operators]

    def _searched(self, text: object, option: str) -> str:
        name = _operator_named(text, defined := self.macros().opcodes)
        if name not in (*self.operator_names(), *defined) and not (name == "pow" and self.operators is None):
            raise InputError(f"{option} names {name}, which is not among the operators")
        return name

    def resolved_parameters(self) -> Common:
        kind = PARAMETERS[self.representation] if isinstance(self.representation, str) else Common
        return kind.resolve(self.given_parameters(), self.classic, int(self.max_size))

    def recorded(self) -> dict[str, Any]:
        """All that it takes to repeat the search, as plain values. The number of threads plays no part."""
        options = {name: _plain(value) for name, value in vars(self).items() if name != "n_jobs"}
        parameters, representation = self.resolved_parameters(), self.representation
        return options | {
            "representation": representation if isinstance(representation, str) else _name_of(representation),
            "classic": bool(self.classic),
            "dtype": self.dtype and dtype_name(self.dtype),
            "parameters": {name: getattr(parameters, name) for name in self.given_parameters()} or None,
            "costs": self.operator_costs() or None,
            "nesting": {" ".join(names): most for names, most in self.nesting_limits().items()} or None,
            "start": self.starting_formulas() or None,
            "operators": None if self.operators is None else self.operator_names(),
            "define": self.macros().texts or None,
        }

    def _check_combinations(self) -> None:
        if self.huber_delta is not None and self.loss != "huber":
            raise InputError(f"huber_delta belongs to the loss huber, not to {self.loss}")
        if self.tolerance and (self.mcu or self.dtype):
            check_loss_of_code(self.loss)
        if self.classic not in (True, False):
            raise InputError(f"classic must be True or False, not {self.classic!r}")
        if callable(self.representation) and (self.classic or self.parameters):
            raise InputError("classic and parameters are for the built-in representations")
        if self.representation == "stroganoff" and self.operators is not None:
            raise InputError(
                "stroganoff takes no operators; choose among its functions by the parameter polynomials"
            )
        if self.macros() and (self.classic or self.representation not in _WITH_DEFINITIONS):
            raise InputError(
                f"operators can be defined for {', '.join(_WITH_DEFINITIONS)}, and not in a classic run"
            )
        for name in _ADDITIONS if self.classic else ():
            if getattr(self, name) not in (getattr(Settings, name), 0):
                raise InputError(f"{name} does not apply to a classic run, which only parameters can change")

    def operator_names(self) -> list[str]:
        """The built-in ones, in the table's order: that in which they were given must not matter."""
        from gpc.codegen.operators import BY_NAME

        if self.operators is None and self.classic:
            return list(PARAMETERS[str(self.representation)].operators)
        if self.operators is None:
            return [name for name, operator in BY_NAME.items() if operator.default]
        defined = self.macros().opcodes
        names = [
            _operator_named(text, defined) for text in self._listed_operators() if not _is_definition(text)
        ]
        if not names and not defined:
            raise InputError("the search needs at least one operator")
        return [name for name in BY_NAME if name in names]


def _is_definition(text: str) -> bool:
    return "=" in text or "(" in text


def _split_outside_brackets(text: str) -> list[str]:
    parts: list[str] = []
    for piece in text.split(","):
        is_inside = parts and parts[-1].count("(") > parts[-1].count(")")
        parts.append(f"{parts.pop()},{piece}" if is_inside else piece)
    return parts


def _operator_named(text: object, defined: Iterable[str]) -> str:
    from gpc.codegen.operators import BY_NAME

    signs = {op.symbol.sign.strip(): name for name, op in BY_NAME.items() if op.symbol and op.arity == 2}
    name = signs.get(str(text).strip(), str(text).strip())
    check_choice("operator", name, [*BY_NAME, *defined])
    return name


def _pairs(option: str, given: object) -> dict[str, Any]:
    if isinstance(given, str):
        pairs = [entry.partition("=") for entry in given.split(",") if entry.strip()]
        if not all(sign for _, sign, _ in pairs):
            raise InputError(f"write {option} as name=value with commas between, not {given!r}")
        return {name.strip(): value.strip() for name, _, value in pairs}
    if not isinstance(given, Mapping | None):
        raise InputError(f"{option} must be a dict of names and values, not {given!r}")
    return dict(given or {})


def _whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    value = int(value) if isinstance(value, str) and value.isdecimal() else value
    _check_whole(name, value, least, most)
    return int(value)


def _plain(value: object) -> object:
    return int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else value


def _name_of(maker: object) -> str:
    return getattr(maker, "__name__", type(maker).__name__)


def _check_whole(name: str, value: object, least: int, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}")
