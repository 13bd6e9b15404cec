"""Linear scaling from one pass over the rows, and the choice of the formulas that deserve more work."""

import math
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Floats, Indexes, Programs, outputs_of, program_count
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.macros import Macros
from gpc.codegen.passes.hashing import Hashes, canonical_hashes
from gpc.codegen.passes.inlining import inline
from gpc.codegen.passes.writing import Record
from gpc.representations.randomness import Streams, chance
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import MOMENTS
from gpc.search.archive import ENTRY, Entries, Niches

_MEAN, _MEAN_SQUARE, _COVARIANCE = range(3)  # the terms of MOMENTS
_ROUNDING_EPSILONS = 8  # the error of a moment
_MOST_DOUBT = 0.01  # beyond this much rounding error, an output is as good as constant
_NEAR_MISS = 1.2  # fitting may yet save a formula that is within this factor of its mother or of the bar
_LONG_SHOTS = 0.03  # the share of the others that is fitted all the same
_NEW_GROUND = 0.99  # a shape that the archive holds must come below this fraction of its result there


class Origins(NamedTuple):
    islands: Indexes
    unexplained: Floats  # by the mother
    streams: Streams


class _Outputs(NamedTuple):
    moments: Floats
    sizes: Indexes
    shapes: Hashes
    rounding: float


def screen(
    programs: Programs,
    prices: Indexes,
    origins: Origins,
    niches: Niches,
    data: Dataset,
    backend: Backend,
    will_fit: bool,
    macros: Macros,
) -> tuple[Indexes, Entries]:
    """The programs that offer a promising formula, and an entry for each that lacks only its loss."""
    outputs = _Outputs(
        backend.fold(inline(programs, macros).programs, data, MOMENTS),
        prices,
        canonical_hashes(programs, with_constants=False),
        _ROUNDING_EPSILONS * data.form.epsilon,
    )
    chosen, entries = np.empty(program_count(programs), np.int64), np.empty(program_count(programs), ENTRY)
    count = _choose(programs, outputs, origins, niches, will_fit, chosen, entries)
    entries = entries[:count]
    entries["scale"] *= data.deviation
    entries["offset"] = data.mean + data.deviation * entries["offset"]
    return chosen[:count], entries


@kernel
def _choose(
    programs: Programs,
    outputs: _Outputs,
    origins: Origins,
    niches: Niches,
    will_fit: bool,
    chosen: Indexes,
    entries: Entries,
) -> int:
    count = 0
    for index in range(program_count(programs)):
        entry, values = entries[count], outputs_of(programs, index)
        entry.island, best_ratio = origins.islands[index], math.inf
        for place in range(len(values)):
            output = programs.output_starts[index] + place
            ratio = _ratio_to_bar(outputs, output, niches, entry.island)
            if ratio < best_ratio:
                best_ratio, entry.value = ratio, values[place]
                _describe(outputs, output, entry)
        if best_ratio < 1 or (
            will_fit and best_ratio < math.inf and _may_be_saved(entry, best_ratio, origins, index)
        ):
            chosen[count] = index
            count += 1
    return count


@helper
def _may_be_saved(entry: Record, ratio: float, origins: Origins, index: int) -> bool:
    is_near = ratio < _NEAR_MISS or entry.unexplained < _NEAR_MISS * origins.unexplained[index]
    return bool(is_near or chance(origins.streams[index], _LONG_SHOTS))


@helper
def _ratio_to_bar(outputs: _Outputs, output: int, niches: Niches, island: int) -> float:
    """Infinite for an output that is too large, faulty, constant or known."""
    unexplained = _least_unexplained(outputs, output)
    if outputs.sizes[output] >= len(niches.of_size) or unexplained == math.inf:
        return math.inf
    niche = niches.of_size[outputs.sizes[output]]
    for member in niches.entries[island, niche]:
        if member.shape == outputs.shapes[output] and unexplained >= _NEW_GROUND * member.unexplained:
            return math.inf
    return float(unexplained / max(niches.bars[island, niche], outputs.rounding**2))


@helper
def _least_unexplained(outputs: _Outputs, output: int) -> float:
    """By the best line through the output, with the benefit of the doubt that rounding leaves."""
    moments = outputs.moments[output]
    variance = _variance(moments)
    doubt = outputs.rounding * moments[_MEAN_SQUARE] / variance
    if not 0 < doubt < _MOST_DOUBT:
        return math.inf
    return float(max(1 - moments[_COVARIANCE] ** 2 / variance - doubt, 0.0))


@helper
def _describe(outputs: _Outputs, output: int, entry: Record) -> None:
    moments = outputs.moments[output]
    entry.size, entry.shape = outputs.sizes[output], outputs.shapes[output]
    entry.unexplained = _least_unexplained(outputs, output)
    entry.scale = moments[_COVARIANCE] / _variance(moments)
    entry.offset = -entry.scale * moments[_MEAN]


@helper
def _variance(moments: Floats) -> float:
    return float(moments[_MEAN_SQUARE] - moments[_MEAN] ** 2)
