"""A search's state as plain values, which a checkpoint can hold and a worker can be sent."""

from collections.abc import Sequence
from compression import zstd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.emit.ir_text import format_ir, parse_ir
from gpc.codegen.ir import Programs, concatenate, program_count, section

State = dict[str, Any]  # of JSON's types, and bytes

_MOST_BYTES = 1 << 28  # of one array


def new_seed(generator: np.random.Generator) -> int:
    """For draws that must be made again when the state is restored."""
    return int(generator.integers(1 << 62))


def packed(array: NDArray[Any]) -> bytes:
    return zstd.compress(array.tobytes(), level=1)


def array_like(example: NDArray[Any], content: bytes) -> NDArray[Any]:
    """What was packed, with the example's type, and its shape but for the length."""
    unpacker = zstd.ZstdDecompressor()
    content = unpacker.decompress(content, _MOST_BYTES)
    require(unpacker.eof, "an array")
    return np.frombuffer(content, example.dtype).reshape(-1, *example.shape[1:]).copy()


def as_texts(programs: Programs, inputs: Sequence[str]) -> list[str]:
    return [format_ir(section(programs, at, at + 1), inputs) for at in range(program_count(programs))]


def from_texts(texts: Sequence[str], inputs: Sequence[str]) -> Programs:
    programs = concatenate([parse_ir(text, inputs) for text in texts])
    require(len(programs.outputs) == len(texts), "a formula")
    return programs


def require(holds: object, what: str) -> None:
    """Native code trusts its arrays, so what comes from a file is checked first."""
    if not holds:
        raise ValueError(f"{what} is not valid")
