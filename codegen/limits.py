"""How large a formula, a model and its file may be. docs/limits.md has them in a table."""

from typing import NamedTuple

from gpc.codegen.errors import InputError

SIZE_CEILING = 1 << 60  # where counting stops: sharing can double the size with each instruction
_MOST_SAMPLED_CELLS, _FEWEST_SAMPLES = 1 << 24, 256


class Limit(NamedTuple):
    most: int
    fault: str  # with a place for the number

    def check(self, count: int) -> None:
        if count > self.most:
            raise InputError(self.fault.format(f"{self.most:,}"))


CHARACTERS = Limit(2_000_000, "the text is over the limit of {} characters")
INSTRUCTIONS = Limit(100_000, "the formula is over the limit of {} instructions")
MEMBERS = Limit(1000, "the model is over the limit of {} members")
FILE_BYTES = Limit(64_000_000, "the file is over the limit of {} bytes")
FILE_NESTING = Limit(32, "the file's lists and objects are nested too deeply, over the limit of {} levels")
DEFINITION_NESTING = Limit(200, "it is nested too deeply, over the limit of {} levels")
PRINTED_NODES = Limit(
    1_000_000,
    "the formula has over {} nodes once its shared values are written out; show it as IR, C or Python",
)
SYMPY_NODES = Limit(100_000, "the formula is too large for sympy, over the limit of {} nodes")
SYMPY_NESTING = Limit(100, "the formula is nested too deeply for sympy, over the limit of {} levels")
JIT_INSTRUCTIONS = Limit(10_000, "the formula is too long for jit, over the limit of {} instructions")
ROUTINE_INSTRUCTIONS = Limit(
    10_000, "the formula is over the limit of {} instructions for C without libm; export floats with libm"
)
FITTED_CONSTANTS = Limit(2500, "the formula is over the limit of {} constants to fit; hold some")
RANKED_INPUTS = Limit(2000, "the formula reads over {} inputs, too many to rank their effects")


def sample_count(wanted: int, input_count: int) -> int:
    """Fewer rows where they are very wide."""
    return min(wanted, max(_MOST_SAMPLED_CELLS // max(input_count, 1), _FEWEST_SAMPLES))
