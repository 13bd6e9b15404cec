"""The machine and the compiled functions, against the interpreter and against NumPy formulas."""

import numpy as np
import pytest
from cpus import CPUS
from llvmlite import binding
from programs import (
    ALL_OPERATORS,
    ELEMENTARY_OPERATORS,
    EXACT_OPERATORS,
    assert_same_bits,
    awkward_rows,
    random_programs,
)

from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.ir import concatenate, program_count
from gpc.codegen.operators import BY_OPCODE
from gpc.codegen.parser import parse
from gpc.runtime.dataset import Columns, Dataset
from gpc.runtime.interpreter import Interpreter, evaluate
from gpc.runtime.jit import Jit, Layout, function_text
from gpc.runtime.losses import LOSSES, MOMENTS
from gpc.runtime.native import Cpu, object_code
from gpc.runtime.prediction import predict
from gpc.runtime.vm.generator import machine_text
from gpc.runtime.vm.machine import Machine

FORMS = pytest.mark.parametrize("form", [FLOAT32, FLOAT64], ids=lambda form: form.name)
BACKENDS = pytest.mark.parametrize("backend", [Interpreter, Machine, Jit])
INPUTS = ["a", "b", "c"]


def with_every_value_as_output(programs):
    numbers = np.concatenate([np.arange(length) for length in np.diff(programs.starts)])
    return programs._replace(outputs=numbers, output_starts=programs.starts)


@pytest.mark.parametrize("cpu", CPUS)
@FORMS
@pytest.mark.parametrize(("backend", "count"), [(Machine, 400), (Jit, 25)])
def test_arithmetic_agrees_to_the_bit(backend, count, form, cpu):
    plain = concatenate(random_programs(1, count, EXACT_OPERATORS, largest=60))
    programs = concatenate(
        [plain, with_every_value_as_output(concatenate(random_programs(2, 5, EXACT_OPERATORS)))]
    )
    rows = awkward_rows(3, 300)
    results = backend(CPUS[cpu]).values(programs, Columns(rows, form))
    assert_same_bits(results[:, : len(rows)], evaluate(programs, rows, form))


@pytest.mark.parametrize("cpu", CPUS)
@FORMS
def test_the_machine_has_the_same_elementary_functions_as_compiled_code(form, cpu):
    formulas = [f"{name}(a, b)" if name == "pow" else f"{name}(a)" for name in ELEMENTARY_OPERATORS]
    programs, data = parse(formulas, INPUTS), Columns(awkward_rows(4, 1024), form)
    expected = Jit(CPUS[cpu]).values(programs, data)
    assert_same_bits(Machine(CPUS[cpu]).values(programs, data)[:, :1024], expected[:, :1024])


@FORMS
@pytest.mark.parametrize(("backend", "count"), [(Machine, 400), (Jit, 25)])
def test_whole_programs_agree_on_well_conditioned_rows(backend, count, form):
    programs = with_every_value_as_output(concatenate(random_programs(5, count, ALL_OPERATORS, largest=15)))
    rows = np.random.default_rng(6).uniform(-2, 2, (128, 3)).astype(np.float32)
    rough, expected = evaluate(programs, rows, FLOAT32), evaluate(programs, rows, FLOAT64)
    steady = np.isclose(rough, expected, rtol=1e-6, atol=0)
    for first, stop in zip(programs.starts[:-1], programs.starts[1:], strict=True):
        steady[first:stop] = steady[first:stop].all(axis=0)
    results = backend().values(programs, Columns(rows, form))[:, :128]
    assert steady.mean() > 0.4
    np.testing.assert_allclose(results[steady], expected[steady], rtol=2000 * form.epsilon)


@BACKENDS
@FORMS
@pytest.mark.parametrize("row_count", [1, 130, 20_000])
def test_moments_and_products_match_numpy(backend, form, row_count):
    rng = np.random.default_rng(7)
    X, y = rng.uniform(1, 2, (row_count, 3)), rng.normal(5, 2, row_count)
    a, b, c = X.T
    data = Dataset(X, y, None, LOSSES["mse"], form)
    programs = concatenate([parse(["a*b", "c", "2"], INPUTS), parse("a/c", INPUTS)])
    lines = np.array([a * b, c, np.full(row_count, 2.0), a / c])
    centred = (y - y.mean()) / (y.std() or 1)
    moments = np.column_stack([lines.mean(axis=1), (lines**2).mean(axis=1), (lines * centred).mean(axis=1)])
    tolerance = 100 * form.epsilon
    np.testing.assert_allclose(
        backend().fold(programs, data, MOMENTS), moments, rtol=tolerance, atol=tolerance
    )
    products = backend().products(programs, data, np.array([True, False]))
    np.testing.assert_allclose(products[:3], np.tril(lines[:3] @ lines[:3].T), rtol=tolerance)
    assert not products[3].any()


def test_a_very_deep_program_runs_on_the_machine():
    programs = parse("(a + b)*(" * 5000 + "c" + ")" * 5000, INPUTS)
    rows = np.random.default_rng(8).uniform(0.4999, 0.5001, (10, 3))
    assert program_count(programs) == 1
    assert_same_bits(Machine().values(programs, Columns(rows, FLOAT64))[:, :10], evaluate(programs, rows))


@FORMS
@pytest.mark.parametrize("backend", ["vm", "jit", "auto"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_prediction_reads_any_memory_layout(backend, form, dtype):
    program = parse(["a*b - c/3", "sqrt(c)"], INPUTS)
    whole = np.random.default_rng(9).normal(size=(9000, 6)).astype(dtype)
    rows = whole[:, :3].copy()
    views = [rows, np.asfortranarray(rows), whole[::-2, ::2], np.broadcast_to(rows[0], (200, 3))]
    for view in [*views, *(rows[:count] for count in (0, 1, 127, 128, 129))]:
        assert_same_bits(predict(program, view, form, backend), evaluate(program, view, form))


def test_vector_width_follows_the_features():
    widths = [
        Cpu("", "", features).vector_unit.register_bytes
        for features in ("+avx2,+avx512f", "+avx2,-avx512f", "+neon")
    ]
    assert widths == [64, 32, 16]


@FORMS
def test_everything_compiles_for_aarch64(form):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    cpu, elf_machine = Cpu("aarch64-unknown-linux-gnu", "generic", "+neon"), slice(18, 20)
    reduction, unit = LOSSES["mse"].reduction, cpu.vector_unit
    machine = machine_text(BY_OPCODE, reduction, form, unit)
    function = function_text(parse("sin(a)*b**c", INPUTS), None, form, Layout(FLOAT64, is_strided=True), unit)
    for text in (machine, function):
        assert int.from_bytes(object_code(text, cpu)[elf_machine], "little") == 183  # EM_AARCH64
