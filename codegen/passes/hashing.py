"""Canonical hashes: the same for the same formula, however it is numbered, shared or commuted."""

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Programs, code_of, longest, outputs_of, program_count
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import COMMUTATIVE, CONSTANT, INPUT
from gpc.codegen.passes.writing import Record

Hashes = NDArray[np.uint64]


def canonical_hashes(programs: Programs, with_constants: bool = True) -> Hashes:
    """A hash for each output. Without constants, formulas of one shape hash alike."""
    hashes = np.empty(len(programs.outputs), np.uint64)
    _hash_outputs(programs, with_constants, np.empty(longest(programs), np.uint64), hashes)
    return hashes


@kernel
def _hash_outputs(programs: Programs, with_constants: bool, scratch: Hashes, hashes: Hashes) -> None:
    for index in range(program_count(programs)):
        hash_values(code_of(programs, index), with_constants, scratch)
        outputs = outputs_of(programs, index)
        for place in range(len(outputs)):
            hashes[programs.output_starts[index] + place] = scratch[outputs[place]]


@helper
def hash_values(code: Code, with_constants: bool, hashes: Hashes) -> None:
    for value in range(len(code)):
        instruction = code[value]
        first = second = np.uint64(0)
        if instruction.op == INPUT:
            first = np.uint64(instruction.column)
        elif instruction.op != CONSTANT:
            first, second = hashes[instruction.left], hashes[instruction.right]
        elif with_constants:
            first = constant_bits(instruction)
        if COMMUTATIVE[instruction.op]:
            first, second = min(first, second), max(first, second)
        hashes[value] = mix(mix(mix(np.uint64(instruction.op + 1)) ^ first) ^ second)


@helper
def constant_bits(instruction: Record) -> np.uint64:
    return np.float64(instruction.constant).view(np.uint64)


@helper
def mix(bits: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser: a bijection in which each input bit affects every output bit."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
