"""Writing results so that a failure never costs the user an earlier file."""

import itertools
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable

FilePath = str | os.PathLike[str]


@contextmanager
def explaining_failure(action: str, path: FilePath) -> Iterator[None]:
    """Turn the system's refusal into one line, such as "cannot read a.csv: Permission denied"."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot {action} {printable(str(path))}: {error.strerror or error}") from error


def write_atomically(path: FilePath, text: str | bytes) -> None:
    """Readers see the old content or the new, never a part. Text is written as UTF-8."""
    write_together({path: text})


def write_together[Key: FilePath](files: Mapping[Key, str | bytes]) -> None:
    """No file is replaced until all are on the disk, so a full one leaves no new file beside an old one."""
    moves = []
    with ExitStack() as drafts:
        for path, text in files.items():
            content = text.encode() if isinstance(text, str) else text
            with explaining_failure("write", path):
                if _is_stream(Path(path)):
                    Path(path).write_bytes(content)
                else:
                    draft = drafts.enter_context(_draft_beside(destination := _destination(path)))
                    _fill(draft, destination, content)
                    moves.append((path, draft, destination))
        for path, draft, destination in moves:
            with explaining_failure("write", path):
                draft.replace(destination)


def check_writable(path: FilePath) -> None:
    """Fail now, as `write_atomically` would after the work is done. Nothing is left behind."""
    with explaining_failure("write", path):
        if not _is_stream(Path(path)):
            with _draft_beside(_destination(path)) as draft:
                draft.touch(exist_ok=False)


@contextmanager
def fresh_path(wanted: Path) -> Iterator[Path]:
    """Claim `a.json`, or else `a-2.json` and so on. The claim is given up if the block fails."""
    with explaining_failure("write", wanted):
        claimed = _claim(wanted)
    try:
        yield claimed
    except BaseException:
        claimed.unlink(missing_ok=True)
        raise


def _claim(wanted: Path) -> Path:
    candidate, copies = wanted, itertools.count(2)
    while True:
        with suppress(FileExistsError):
            candidate.touch(exist_ok=False)
            return candidate
        candidate = wanted.with_stem(f"{wanted.stem}-{next(copies)}")


def _is_stream(path: Path) -> bool:
    """A pipe, or a device such as /dev/stdout, which must be written to and not replaced."""
    return path.is_char_device() or path.is_fifo()


def _destination(path: FilePath) -> Path:
    destination = Path(os.path.realpath(path))
    if destination.is_dir():
        raise OSError("it is a folder")
    if not destination.parent.is_dir():
        raise OSError("its folder does not exist")
    if destination.exists() and not os.access(destination, os.W_OK):
        raise OSError("it is read-only")
    return destination


def _fill(draft: Path, destination: Path, content: bytes) -> None:
    with draft.open("xb") as file:
        if destination.exists():
            shutil.copymode(destination, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _draft_beside(destination: Path) -> Iterator[Path]:
    # Not `tempfile`, whose files only their owner may read.
    draft = destination.with_name(f".gpc-{secrets.token_hex(8)}.tmp")
    try:
        yield draft
    finally:
        with suppress(OSError):  # on a read-only disk this fails too, even though there is no draft
            draft.unlink()
