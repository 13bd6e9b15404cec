import numpy as np
import pytest
from programs import AWKWARD_NAMES, SPECIAL_VALUES, random_programs

from gpc.codegen.builder import Builder
from gpc.codegen.emit.ir_text import format_ir, parse_ir
from gpc.codegen.errors import InputError
from gpc.codegen.ir import instructions, verify, with_own_code
from gpc.codegen.parser import parse


def test_text_form():
    text = '%0 = input "a"\n%1 = const 2.5\n%2 = mul %0, %1\n%3 = input "b"\n%4 = sin %3\nreturn %2, %4'
    assert format_ir(parse(["a*2.5", "sin(b)"], ["a", "b"]), ["a", "b"]) == text
    assert parse_ir(text, ["a", "b"]).outputs.tolist() == [2, 4]


def test_random_programs_round_trip_with_awkward_names():
    for program in random_programs(1, 200, input_count=len(AWKWARD_NAMES)):
        parsed = parse_ir(format_ir(program, AWKWARD_NAMES), AWKWARD_NAMES)
        assert instructions(parsed) == instructions(program)
        assert parsed.outputs.tolist() == program.outputs.tolist()


def test_constants_round_trip_to_the_bit():
    numbers = np.array([*SPECIAL_VALUES, -np.nan, 0.1 + 0.2, np.finfo(float).max])
    builder = Builder()
    text = format_ir(builder.finish(*map(builder.constant, numbers)), [])
    assert parse_ir(text, []).code["constant"].tobytes() == numbers.tobytes()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%1 = erf %0", "unknown operator 'erf'"),
        ("%1 = add %0", "add takes 2"),
        ("%1 = neg %1", "'%1' is not a value defined on an earlier line"),
        ("%0 = neg %0", "%0 is defined twice"),
        ('%1 = input "b"', "'b' is not one of the inputs"),
        ("%1 = input 0", "expected a name"),
        ("%1 = const two", "'two' is not a float64"),
        ("%1 = const 1e999", "'1e999' is not a float64"),
        ("%1 = const 1", "the program ends without 'return'"),
        ("return", "'' is not a value"),
        ("nonsense", "expected '%N"),
    ],
)
def test_bad_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"^invalid IR, line 2: {cause}"):
        parse_ir(f'%0 = input "a"\n{line}', ["a"])


def test_nothing_follows_the_return():
    with pytest.raises(InputError, match="line 3: nothing may follow"):
        parse_ir("%0 = const 1\nreturn %0\nreturn %0", [])


@pytest.mark.parametrize(
    ("field", "position", "value"),
    [("op", 2, 99), ("op", 2, -1), ("left", 2, 2), ("right", 2, -1), ("left", 0, 1), ("column", 0, 1)],
)
def test_verify_refuses_unsafe_code(field, position, value):
    program = with_own_code(parse("a + 1", ["a"]))
    program.code[field][position] = value
    with pytest.raises(InputError, match=f"%{position}"):
        verify(program, 1)
