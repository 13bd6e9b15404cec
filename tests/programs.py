"""Seeded random programs and awkward numbers for property tests."""

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.floats import FLOAT32
from gpc.codegen.operators import BY_NAME, OPCODES
from gpc.runtime.interpreter import evaluate

ALL_OPERATORS = tuple(BY_NAME)
EXACT_OPERATORS = tuple(name for name, operator in BY_NAME.items() if operator.exact)
ELEMENTARY_OPERATORS = tuple(name for name in ALL_OPERATORS if name not in EXACT_OPERATORS)

_MAGNITUDES = [
    0.0,
    5e-324,
    1e-310,
    1e-40,
    1e-20,
    0.0005,
    0.001,
    0.5,
    1.0,
    2.0,
    3.0,
    1e20,
    3e38,
    1e308,
    np.inf,
]
SPECIAL_VALUES = np.array([*_MAGNITUDES, *(-magnitude for magnitude in _MAGNITUDES), np.nan])

AWKWARD_NAMES = (
    *("Temp (°C)", "2nd", "a b", "a_b", "A_B", "lambda", "int", "E", "I", "sin", "pi", "inf", "nan", "count"),
    *("math", "float", "t1", "_t1", "*/", "/*", "??/", "ends\\", "two\nlines", "`", '"""', "\0", "", "温度"),
    *("</script>", "[red]", "=1+1", "{0}", "50% $x^2"),
)

_SIMPLE_CONSTANTS = (0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 0.5)


def random_program(rng, operators, input_count, size):
    """About `size` instructions over the named operators, with shared values and no dead code."""
    builder = Builder()
    unused = []

    def operand():
        if unused and rng.random() < 0.6:
            return unused.pop(rng.integers(len(unused)))
        if builder.code and rng.random() < 0.25:
            return int(rng.integers(len(builder.code)))
        return _random_leaf(rng, builder, input_count)

    binary = [name for name in operators if BY_NAME[name].arity == 2]
    while len(builder.code) + len(unused) < size:
        name = operators[rng.integers(len(operators))]
        operands = [operand() for _ in range(BY_NAME[name].arity)] if binary or not unused else [unused.pop()]
        unused.append(builder.apply(OPCODES[name], *operands))
    while len(unused) > 1:
        unused.append(builder.apply(OPCODES[binary[rng.integers(len(binary))]], unused.pop(), unused.pop()))
    return builder.finish(unused[0] if unused else _random_leaf(rng, builder, input_count))


def random_programs(seed, count, operators=ALL_OPERATORS, input_count=3, largest=30):
    rng = np.random.default_rng(seed)
    return [random_program(rng, operators, input_count, rng.integers(1, largest + 1)) for _ in range(count)]


def one_operator(name):
    """The operator applied to the first inputs."""
    builder = Builder()
    return builder.finish(builder.apply(OPCODES[name], *map(builder.input, range(BY_NAME[name].arity))))


def special_pairs():
    """Two columns that hold every pair of special values."""
    return np.stack(np.meshgrid(SPECIAL_VALUES, SPECIAL_VALUES), axis=-1).reshape(-1, 2)


def well_conditioned(program, rows):
    """Flags the rows on which every value is moderate and float32 agrees, so rounding cannot matter much."""
    count = len(program.code)
    every_value = program._replace(outputs=np.arange(count), output_starts=np.array([0, count]))
    values, rough = evaluate(every_value, rows), evaluate(every_value, rows, FLOAT32)
    with np.errstate(invalid="ignore"):
        return ((np.abs(values) < 1e4) & (np.abs(values - rough) <= 1e-4 * np.abs(values))).all(axis=0)


def awkward_rows(seed, count, input_count=3):
    """Ordinary numbers, with a special value in about a third of the cells."""
    rng = np.random.default_rng(seed)
    shape = (count, input_count)
    return np.where(rng.random(shape) < 0.3, rng.choice(SPECIAL_VALUES, shape), rng.normal(0, 3, shape))


def assert_same_bits(actual, expected, message=""):
    """Equal, with the same sign of zero. One NaN is as good as another."""
    np.testing.assert_array_equal(actual, expected, err_msg=message, strict=True)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]), err_msg=message)


def _random_leaf(rng, builder, input_count):
    if input_count and rng.random() < 0.65:
        return builder.input(int(rng.integers(input_count)))
    return builder.constant(rng.choice(_SIMPLE_CONSTANTS) if rng.random() < 0.3 else rng.normal(0, 2))
