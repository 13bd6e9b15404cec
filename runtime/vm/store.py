"""Compiled machines on disk, beside the kernels. Generating one takes a few tenths of a second."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from gpc import codegen, runtime
from gpc.codegen.kernels import brief_compilation
from gpc.codegen.store import Store


def stored_code(description: object, compile_code: Callable[[], bytes]) -> bytes:
    """The description's `repr` must tell machines apart."""
    if (code := _STORE.load(description)) is None:
        with brief_compilation():
            code = compile_code()
        _STORE.save(description, code)
    return code


def _generator_stamp() -> str:
    sources = sorted(
        path for package in (codegen, runtime) for path in Path(package.__path__[0]).rglob("*.py")
    )
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()


# Stamped now: after an upgrade, a process that is still running must not pass its machines off as new ones.
_STORE = Store(stored_code, _generator_stamp())
