"""Compiled code on disk. Whatever is wrong with a file or a folder costs only a compilation.

An entry is one file, named by its key and sealed with a digest of that key and its content. With no index,
processes that write at once have nothing to disagree about.
"""

import hashlib
import inspect
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, config

_TOOLS = (numba.__version__, llvmlite.__version__, np.__version__)
_SEAL_BYTES = hashlib.sha256().digest_size
_MOST_ENTRIES = 512  # of one module; each loss that a user writes adds machines
_DRAFT_SECONDS = 3600  # an older draft was left by a process that was killed
_TRIAL_BYTES = 1 << 16


class Store:
    """The entries of the module that defines `owner`. The stamp stands for all source that they depend on."""

    def __init__(self, owner: Callable[..., Any], stamp: str) -> None:
        self._owner, self._stamp = owner, stamp
        self._family = f"{Path(inspect.getfile(owner)).stem}.{sys.implementation.cache_tag}"

    def load(self, key: object) -> bytes | None:
        """The key's `repr` must tell entries apart. A folder that is read-only is still read."""
        name = self._name(key)
        for folder in self._folders():
            with suppress(OSError):
                sealed = (folder / name).read_bytes()
                if sealed[:_SEAL_BYTES] == _seal(name, content := sealed[_SEAL_BYTES:]):
                    return content
        return None

    def save(self, key: object, content: bytes) -> None:
        name = self._name(key)
        for folder in self._folders():
            self._tidy(folder)  # first, since it may make the room
            with suppress(OSError), _draft(folder, _seal(name, content) + content) as draft:
                draft.replace(folder / name)
                return

    def is_writable(self) -> bool:
        for folder in self._folders():
            with suppress(OSError), _draft(folder, bytes(_TRIAL_BYTES)):
                return True
        return False

    def _folders(self) -> Iterator[Path]:
        """Where Numba would look: in `NUMBA_CACHE_DIR`, or else beside the source and in the user's cache."""
        usual = (caching.InTreeCacheLocator, caching.UserWideCacheLocator)
        for locator in (caching.UserProvidedCacheLocator,) if config.CACHE_DIR else usual:
            yield Path(locator(self._owner, inspect.getfile(self._owner)).get_cache_path())

    def _version(self) -> str:
        return f"{self._family}.{_digest((self._stamp, _TOOLS))}"

    def _name(self, key: object) -> str:
        return f"{self._version()}.{_digest(key)}.gpc"

    def _tidy(self, folder: Path) -> None:
        """Remove entries of other versions, the oldest if there are too many, and abandoned drafts."""
        entries, version = _ages(folder, f"{self._family}.*.gpc"), self._version()
        current = sorted((path for path in entries if path.name.startswith(version)), key=entries.__getitem__)
        abandoned = {path for path, age in _ages(folder, "*.gpc-draft").items() if age > _DRAFT_SECONDS}
        for path in abandoned | entries.keys() - current[: _MOST_ENTRIES - 1]:
            with suppress(OSError):
                path.unlink()


@contextmanager
def _draft(folder: Path, content: bytes) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{secrets.token_hex(8)}.gpc-draft"  # not `tempfile`, whose files others cannot read
    try:
        draft.write_bytes(content)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _ages(folder: Path, pattern: str) -> dict[Path, float]:
    ages, now = {}, time.time()
    for path in folder.glob(pattern):
        with suppress(OSError):  # another process may be tidying too
            ages[path] = now - path.stat().st_mtime
    return ages


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


def _seal(name: str, content: bytes) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(content)
    return digest.digest()
