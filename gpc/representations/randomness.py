"""Random numbers for kernels. Each individual has its own stream, so threads cannot change a result."""

import math

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import helper
from gpc.codegen.passes.hashing import mix
from gpc.codegen.passes.writing import Record

STREAM = np.dtype([("state", "u8")])
Streams = NDArray[np.void]
Stream = Record

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64's increment
_SPARE_BITS = np.uint64(11)


def new_streams(generator: np.random.Generator, count: int) -> Streams:
    return generator.bit_generator.random_raw(count).view(STREAM)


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
