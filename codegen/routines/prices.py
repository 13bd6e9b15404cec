"""What a routine costs on a chip, from the measured cost of each kind of step."""

import functools
import json
import math
from collections import Counter
from collections.abc import Mapping
from importlib import resources
from typing import Any, NamedTuple

from gpc.codegen.routines.steps import Kind, Routine, Step

BYTES_PER_INSTRUCTION = 2  # how much flash is worth giving to save one executed instruction
_HELPERS = ("sqrt", "mul_high", "divide")  # that are not inlined away
_SMALL = 256  # a constant that fits in an instruction
_ALIKE = {
    **dict.fromkeys(("sub", "add"), "add"),
    **dict.fromkeys(("square", "mul"), "mul"),
    **dict.fromkeys(("shr", "shl", "and", "xor", "neg", "not", "both", "either"), "logic"),
    **dict.fromkeys(("less", "at_most"), "compare"),
    **dict.fromkeys(("min", "max", "abs"), "limit"),
    **dict.fromkeys(("to_bits", "from_bits"), "move"),
    **dict.fromkeys(("truncate", "as_float"), "convert"),
}
# The functions of the compiler's library that floats need where there is no FPU.
_LINKED = {
    **{op: op for op in ("add", "sub", "mul", "div", "truncate")},
    **dict.fromkeys(("less", "at_most", "min", "max", "abs", "bisect"), "compare"),
    "square": "mul",
}


class Cost(NamedTuple):
    flash: float  # bytes
    instructions: float  # executed in a typical call

    @property
    def total(self) -> float:
        return self.flash + BYTES_PER_INSTRUCTION * self.instructions


class Prices(NamedTuple):
    flash: Mapping[str, float]
    instructions: Mapping[str, float]

    def cost(self, routine: Routine) -> Cost:
        tables = sum(each.table_bytes for each in (routine, *routine.callees()))
        return Cost(
            tables + _weighed(written(routine), self.flash), _weighed(executed(routine), self.instructions)
        )


def prices_for(chip: str) -> Prices:
    return Prices(_measured()[chip]["flash"], _measured()[chip]["instructions"])


def operator_costs(chip: str, dtype: str) -> dict[str, int]:
    """What each operator counts for in a search, where a node of plain arithmetic counts for one."""
    return dict(_measured()[chip]["operators"][dtype])


@functools.cache
def _measured() -> Any:
    """As `benchmarks/embedded/calibrate.py` wrote it."""
    return json.loads(resources.files(__package__).joinpath("prices.json").read_text())


def written(routine: Routine) -> Counter[str]:
    """The steps in flash by their kind, and once each the helpers and library functions that they need."""
    pairs = [(step, each) for each in (routine, *routine.callees()) for step in each.steps]
    counts = Counter(_kind(step, each) for step, each in pairs)
    counts.update({f"first {shared}" for step, each in pairs if (shared := _shared(step, each))})
    return counts + Counter(["function"])


def executed(routine: Routine) -> Counter[str]:
    counts = Counter(["function"])
    for step in routine.steps:
        counts[_kind(step, routine)] += 1
        if step.op == "call":
            counts += executed(step.detail) - Counter(["function"])
        elif turns := _turns(step, routine):
            counts[f"turn of {_kind(step, routine)}"] += turns
    return counts


def _weighed(counts: Counter[str], prices: Mapping[str, float]) -> float:
    return sum(count * prices.get(kind, 0.0) for kind, count in counts.items())


def _kind(step: Step, routine: Routine) -> str:
    if step.op == "constant" and step.kind is not Kind.FLOAT:
        return "small constant" if abs(step.detail.number) < _SMALL else "constant"
    kinds = {step.kind, *(routine.steps[at].kind for at in step.operands)}
    name = _ALIKE.get(step.op, step.op)
    return f"{routine.form.name} {name}" if routine.form and Kind.FLOAT in kinds else name


def _shared(step: Step, routine: Routine) -> str | None:
    """The helper or library function that the step calls. Compilers subtract where a constant is negative."""
    kind = _kind(step, routine)
    if step.op in _HELPERS:
        return kind
    if not (routine.form and kind.startswith(routine.form.name) and step.op in _LINKED):
        return None
    operands = [routine.steps[at] for at in step.operands]
    subtracts = step.op == "add" and any(
        each.op == "constant" and each.detail.is_negative for each in operands
    )
    return f"{routine.form.name} {'sub' if subtracts else _LINKED[step.op]}"


def _turns(step: Step, routine: Routine) -> int:
    match step.op:
        case "scan":
            return routine.row_count // 2
        case "bisect":
            return math.ceil(math.log2(routine.row_count))
        case "divide":
            return int(routine.steps[step.operands[-1]].detail.number)
    return 0
