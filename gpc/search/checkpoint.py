"""The checkpoint file: versioned JSON in a gzip file, whose checksum shows any damage."""

import base64
import gzip
import json
import time
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from compression.zstd import ZstdError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.data.arrays import TrainingData
from gpc.files import FilePath, check_writable, explaining_failure, write_atomically
from gpc.search.journal import BUDGET, Memory, differences
from gpc.search.settings import Settings
from gpc.search.state import State

FORMAT = "gpc-checkpoint"
VERSION = 1
MOST_BYTES = 1 << 28  # once it is unpacked

_LEAST_SECONDS, _SHARE_OF_TIME = 2.0, 0.01  # between saves, and for them
_BYTES = "base64"
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, ZstdError)


def open_checkpoint(path: FilePath | None, resume: bool) -> Checkpoint | None:
    if resume and path is None:
        raise InputError("to resume, name the checkpoint too")
    return None if path is None else Checkpoint(path, resume)


class Checkpoint(Memory):
    def __init__(self, path: FilePath, resume: bool) -> None:
        super().__init__()
        self.path, self._due = Path(path), 0.0
        if self.path.exists() and not resume:
            raise InputError(
                printable(f"the checkpoint {path} exists; resume from it, or choose another name")
            )
        if self.path.exists():
            self._read()
        check_writable(path)

    def begin(self, tables: Sequence[TrainingData], settings: Settings) -> Settings:
        if settings.classic:
            raise InputError("a classic run has no checkpoint; its seed repeats it")
        old, settings = self.subject, super().begin(tables, settings)
        for name in differences(old, self.subject) if old else ():
            cause = (
                "other data" if name == "data" else f"{name}={old.get(name)!r}, not {self.subject[name]!r}"
            )
            raise self._refusal(f"it was made for {cause}")
        if any(old.get(name) != self.subject[name] for name in BUDGET):
            self.slots = [slot | {"is_over": False} for slot in self.slots]
        return settings

    def keep(self, slot: int, state: Callable[[], State], is_last: bool, is_stopped: bool) -> None:
        """A signal comes in mid-epoch, and to go on from there would lead to another model."""
        if is_stopped or not (is_last or time.monotonic() >= self._due):
            return
        start = time.monotonic()
        self.slots[slot : slot + 1] = [state()]
        self._write()
        self._due = start + max((time.monotonic() - start) / _SHARE_OF_TIME, _LEAST_SECONDS)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            raise self._refusal(f"it is damaged ({error!r:.200})") from None

    def _write(self) -> None:
        document = {"format": FORMAT, "version": VERSION, "subject": self.subject, "searches": self.slots}
        text = json.dumps(document, default=lambda content: {_BYTES: base64.b64encode(content).decode()})
        try:
            write_atomically(self.path, gzip.compress(text.encode(), compresslevel=0))
        except InputError as error:
            warnings.warn(f"{error}. The search goes on, and the last checkpoint stays.", stacklevel=1)

    def _read(self) -> None:
        document = self._document()
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise self._refusal("it is not a gpc checkpoint")
        if (version := document.get("version")) != VERSION:
            raise self._refusal(f"its format is version {version!r:.20}, and this gpc reads {VERSION}")
        with self.restoring():
            self.subject, self.slots = (
                dict(document["subject"]),
                [dict(each) for each in document["searches"]],
            )
            Settings(random_state=self.subject["random_state"]).check()

    def _document(self) -> Any:
        with explaining_failure("read", self.path), gzip.open(self.path) as file:
            try:
                content = file.read(MOST_BYTES + 1)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise self._refusal(f"it is damaged or is not a gpc checkpoint ({error})") from None
        if len(content) > MOST_BYTES:
            raise self._refusal(f"it unpacks to more than {MOST_BYTES >> 20} MiB")
        with self.restoring():
            return json.loads(content, object_hook=_decoded)

    def _refusal(self, cause: str) -> InputError:
        return InputError(printable(f"cannot resume from {self.path}: {cause}"))


def _decoded(entries: State) -> State | bytes:
    return base64.b64decode(entries[_BYTES]) if entries.keys() == {_BYTES} else entries
