"""Random numbers for kernels. Each individual has its own stream, so threads cannot change a result."""

import math

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.passes.hashing import mix
from gpc.codegen.passes.writing import Record

STREAM = np.dtype([("state", "u8")])
Streams = NDArray[np.void]
Stream = Record

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64's increment
_SPARE_BITS = np.uint64(11)
_NEVER = 1 << 40


def new_streams(generator: np.random.Generator, count: int) -> Streams:
    return generator.bit_generator.random_raw(count).view(STREAM)


def uniforms(streams: Streams, *shape: int) -> Floats:
    """For NumPy code: numbers in [0, 1), with a first axis for the streams."""
    numbers = np.empty((len(streams), math.prod(shape)))
    _fill(streams, numbers)
    return numbers.reshape(len(streams), *shape)


@kernel
def _fill(streams: Streams, numbers: Floats) -> None:
    for index in range(len(streams)):
        for place in range(numbers.shape[1]):
            numbers[index, place] = uniform(streams[index])


@helper
def uniform(stream: Stream) -> float:
    stream.state += _GOLDEN_GAMMA
    return float(np.int64(mix(stream.state) >> _SPARE_BITS)) * 2.0**-53


@helper
def below(stream: Stream, limit: int) -> int:
    return int(uniform(stream) * limit)


@helper
def chance(stream: Stream, probability: float) -> bool:
    return uniform(stream) < probability


@helper
def between(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * uniform(stream)


@helper
def failures(stream: Stream, probability: float) -> int:
    """How many trials pass before one succeeds. One draw then replaces a draw for each trial."""
    if probability == 0:
        return _NEVER
    return int(min(math.log(1 - uniform(stream)) / math.log1p(-probability), _NEVER))


@helper
def logistic(stream: Stream) -> float:
    """Bell-shaped around zero, with tails that now and then give a large value."""
    share = 1 - uniform(stream)
    return math.log(share / (1 + 2.0**-52 - share))


@helper
def weighted(stream: Stream, cumulative_shares: Floats) -> int:
    point, index = uniform(stream), 0
    for share in cumulative_shares[:-1]:
        index += point >= share
    return index
