"""Between an entry's genome and its whole formula, `scale*value + offset`."""

import numpy as np

from gpc.codegen.ir import Floats, Indexes, Programs, concatenate
from gpc.codegen.parser import parse
from gpc.codegen.passes.dead_code import DEAD, extract
from gpc.codegen.passes.templates import wrap
from gpc.representations.protocol import Representation
from gpc.search.archive import Candidates, Entries

_VALUE = ["value"]
_TIMES, _PLUS = parse("1*value", _VALUE), parse("value + 0", _VALUE)
# Each template adds a constant and then an operation to the end of a program.
_OFFSET_FROM_END, _SCALE_FROM_END = 2, 4


def scaled(bare: Programs, entries: Entries) -> Programs:
    return _with_constant(_with_constant(bare, _TIMES, entries["scale"]), _PLUS, entries["offset"])


def shifted(programs: Programs, offsets: Floats) -> Programs:
    return _with_constant(programs, _PLUS, offsets)


def scaled_in_every_way(bare: Programs, entries: Entries) -> Programs:
    """Also without the scale, the offset or both, which save two nodes each."""
    partly = _with_constant(bare, _TIMES, entries["scale"]), _with_constant(bare, _PLUS, entries["offset"])
    return concatenate([bare, *partly, scaled(bare, entries)])


def read_scaling(programs: Programs, entries: Entries) -> None:
    constants, ends = programs.code["constant"], programs.starts[1:]
    entries["scale"], entries["offset"] = (
        constants[ends - _SCALE_FROM_END],
        constants[ends - _OFFSET_FROM_END],
    )


def _with_constant(programs: Programs, template: Programs, constants: Floats) -> Programs:
    wrapped = wrap(programs, template)
    wrapped.code["constant"][wrapped.starts[1:] - _OFFSET_FROM_END] = constants
    return wrapped


def constants_by_source(programs: Programs, numbers: Indexes) -> Floats:
    """Laid out like the programs that these were extracted from, with NaN for what was left behind."""
    return np.where(numbers == DEAD, np.nan, programs.code["constant"][programs.starts[:-1, None] + numbers])


def bare_formulas(candidates: Candidates, representation: Representation) -> Programs:
    genomes, entries = candidates
    return extract(representation.lower(genomes), np.arange(len(entries)), entries["value"].copy())[0]
