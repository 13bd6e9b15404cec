"""Compiled machines on disk, beside Numba's cache. Generating one takes a few tenths of a second."""

import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import llvmlite

from gpc import codegen, runtime
from gpc.codegen.kernels import cache_folder, first_run_compilation

_DIGEST_BYTES = hashlib.sha256().digest_size


def stored_code(description: object, compile_code: Callable[[], bytes]) -> bytes:
    """The description's `repr` must tell machines apart. A damaged or unwritable file is no error."""
    name = hashlib.sha256(repr(description).encode()).hexdigest()[:32]
    path = cache_folder(stored_code) / f"machine-{name}.bin"
    with suppress(OSError):
        content = path.read_bytes()
        if content[:_DIGEST_BYTES] == _seal(name, code := content[_DIGEST_BYTES:]):
            return code
    with first_run_compilation():
        code = compile_code()
    with suppress(OSError):
        handle, draft = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(handle, "wb") as file:
            file.write(_seal(name, code) + code)
        os.replace(draft, path)
    return code


def _seal(name: str, code: bytes) -> bytes:
    return hashlib.sha256(_generator_digest() + name.encode() + code).digest()


@functools.cache
def _generator_digest() -> bytes:
    sources = sorted(
        path for package in (codegen, runtime) for path in Path(package.__path__[0]).rglob("*.py")
    )
    return hashlib.sha256(llvmlite.__version__.encode() + b"".join(map(Path.read_bytes, sources))).digest()
