"""What an engineer would write instead of a formula of one input, at the same accuracy."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from gpc.codegen.routines.curves import POLYNOMIAL, TABLE, Shape
from gpc.codegen.routines.steps import OutOfReach
from gpc.firmware.attempts import Attempts
from gpc.firmware.code import Code
from gpc.firmware.domain import Domain
from gpc.firmware.planning import models_error, room_for

_SHAPES = {"polynomial": POLYNOMIAL, "uniform table": TABLE, "non-uniform table": Shape("unequal", 1)}


def baselines(code: Code) -> Iterator[tuple[str, Code | None]]:
    """None for one that cannot come close enough. A polynomial may fall back on floats."""
    if not (
        code.domain and code.proof and code.proof.is_proved and len(code.domain.used) == 1 < code.model.size
    ):
        return
    options = replace(code.options, libm=False)
    attempts = Attempts(code.domain, options)
    room = max(
        room_for(attempts), code.worst_deviation, 0.0 if options.tolerance else models_error(code.model)
    )
    for name, shape in _SHAPES.items():
        found = _within(attempts, room, shape)
        if found is None and shape == POLYNOMIAL and code.form is None:
            found = _within(
                Attempts(Domain(code.model, is_fixed=False), replace(options, dtype="float32")), room, shape
            )
        yield name, found


def _within(attempts: Attempts, room: float, shape: Shape) -> Code | None:
    with suppress(OutOfReach):
        if room > 0 and (code := attempts.within(room, shape)).worst_deviation <= room:
            return code
    return None
