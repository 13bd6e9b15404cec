import numpy as np
import pytest
from programs import ALL_OPERATORS, assert_same_bits, awkward_rows, random_programs, well_conditioned

from gpc.codegen.emit.formula import format_formula, printed_size
from gpc.codegen.ir import concatenate, constant_positions, instructions, section, verify, with_own_code
from gpc.codegen.operators import BY_NAME, CONSTANT
from gpc.codegen.parser import parse
from gpc.codegen.passes.common_subexpressions import eliminate_common_subexpressions
from gpc.codegen.passes.dead_code import DEAD, eliminate_dead_code, extract
from gpc.codegen.passes.derivatives import differentiate
from gpc.codegen.passes.folding import fold_constants
from gpc.codegen.passes.hashing import canonical_hashes
from gpc.codegen.passes.sizes import formula_sizes
from gpc.codegen.passes.templates import wrap
from gpc.runtime.interpreter import evaluate

INPUTS = ("a", "b", "c")
ROWS = awkward_rows(0, 50)
PROGRAMS = random_programs(1, 200)


def fold(programs):
    return fold_constants(programs, evaluate)


def parse_each(*formulas):
    return concatenate([parse(formula, INPUTS) for formula in formulas])


def with_random_outputs(program, rng):
    """Two outputs anywhere in the code, which leaves some of it dead."""
    return program._replace(outputs=rng.integers(len(program.code), size=2), output_starts=np.array([0, 2]))


@pytest.mark.parametrize("run", [fold, eliminate_common_subexpressions, eliminate_dead_code])
def test_pass_keeps_the_meaning_and_finishes_in_one_run(run):
    rng = np.random.default_rng(2)
    programs = concatenate(PROGRAMS + [with_random_outputs(program, rng) for program in PROGRAMS])
    result = run(programs)
    verify(result, len(INPUTS))
    assert_same_bits(evaluate(result, ROWS), evaluate(programs, ROWS))
    assert len(run(result).code) == len(result.code) < len(programs.code)


def test_folding_leaves_no_operation_on_constants():
    folded = fold(concatenate(PROGRAMS))
    for index in range(len(PROGRAMS)):
        code = instructions(folded, index)
        assert not any({code[operand].op for operand in step.operands} == {CONSTANT} for step in code)
    assert format_formula(fold(parse("a*(2 + sqrt(9)) + 0", INPUTS)), INPUTS) == "a*5 + 0"


@pytest.mark.parametrize(
    ("formula", "length"),
    [("sin(a + b)*sin(b + a)", 5), ("(a - b)*(b - a)", 5), ("a*0 + a*-0", 6), ("min(a, b) + min(b, a)", 5)],
)
def test_only_equal_values_are_shared(formula, length):
    assert len(eliminate_common_subexpressions(parse(formula, INPUTS)).code) == length


def test_extract_cuts_out_one_value():
    programs = parse_each("c", "sin(a) + b*2")
    extracted, numbers = extract(programs, np.array([1, 0]), np.array([4, 0]))
    assert [format_formula(section(extracted, at, at + 1), INPUTS) for at in (0, 1)] == ["b*2", "c"]
    assert numbers[0].tolist() == [DEAD, DEAD, 0, 1, 2, DEAD]


def test_hash_ignores_order_and_sharing():
    programs = concatenate(PROGRAMS)
    shared = eliminate_common_subexpressions(programs)
    np.testing.assert_array_equal(canonical_hashes(shared), canonical_hashes(programs))
    assert len(set(canonical_hashes(parse_each("a*2 + b", "b + 2*a")))) == 1


def test_hash_tells_formulas_apart():
    programs = parse_each("a - b", "b - a", "a + b", "a + a", "b + b", "a*2", "a*3")
    assert len(set(canonical_hashes(programs))) == 7
    assert len(set(canonical_hashes(programs, with_constants=False))) == 6


def test_size_bounds_the_printed_size():
    assert (formula_sizes(concatenate(PROGRAMS)) >= [printed_size(program) for program in PROGRAMS]).all()
    assert formula_sizes(parse_each("a", "a**2", "sin(a)*2 + b")).tolist() == [1, 3, 6]


def test_wrap_feeds_each_output_to_the_template():
    programs = concatenate(PROGRAMS)
    wrapped = wrap(programs, parse("2*output - target", ["output", "target"]), np.array([2]))
    verify(wrapped, len(INPUTS))
    with np.errstate(all="ignore"):
        assert_same_bits(evaluate(wrapped, ROWS), 2 * evaluate(programs, ROWS) - ROWS[:, 2])


def central_difference(program, position, rows, step):
    up, down = with_own_code(program), with_own_code(program)
    up.code["constant"][position] += step
    down.code["constant"][position] -= step
    return (evaluate(up, rows)[0] - evaluate(down, rows)[0]) / (2 * step)


def compare_derivatives(program, rows):
    """Checks the rows on which the program is smooth, and returns how many comparisons that made."""
    rows = rows[well_conditioned(program, rows)]
    extended = differentiate(program, program.code["op"] == CONSTANT)
    verify(extended, len(INPUTS))
    value, *derivatives = evaluate(extended, rows)
    assert_same_bits(value, evaluate(program, rows)[0])
    compared = 0
    for position, derivative in zip(constant_positions(program), derivatives, strict=True):
        with np.errstate(all="ignore"):
            coarse, fine = (central_difference(program, position, rows, step) for step in (1e-5, 1e-6))
            smooth = np.isclose(coarse, fine, 1e-5, 1e-7) & np.isfinite(derivative)
        message = format_formula(program, INPUTS)
        np.testing.assert_allclose(derivative[smooth], fine[smooth], 1e-4, 1e-5, err_msg=message)
        compared += smooth.sum()
    return compared


@pytest.mark.parametrize("name", ALL_OPERATORS)
def test_derivative_rule_matches_finite_differences(name):
    arity = BY_NAME[name].arity
    program = parse(f"{name}({', '.join(['a*0.9', 'b*1.1'][:arity])})", INPUTS)
    rows = np.random.default_rng(3).uniform(-1, 1, (100, 3))
    rows[:10] *= 0.0008  # where the protected operators step in
    assert compare_derivatives(program, rows) >= 35 * arity


def test_derivatives_of_random_programs_match_finite_differences():
    rng = np.random.default_rng(4)
    rows, compared = rng.uniform(0.1, 1, (10, 3)), 0
    for program in map(with_own_code, random_programs(5, 150, largest=20)):
        constants = constant_positions(program)
        program.code["constant"][constants] += rng.normal(0, 0.1, len(constants))  # away from ties and kinks
        compared += compare_derivatives(program, rows)
    assert compared > 500


def test_only_free_constants_get_a_derivative():
    programs = parse_each("2*a + 3*b", "c + 3")
    extended = differentiate(programs, programs.code["constant"] == 3)
    assert evaluate(extended, np.array([[5.0, 7.0, 1.0]])).ravel().tolist() == [31, 7, 4, 1]
