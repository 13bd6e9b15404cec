import ctypes
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from compilers import STRICT, installed, write_files
from programs import (
    ALL_OPERATORS,
    AWKWARD_NAMES,
    EXACT_OPERATORS,
    assert_same_bits,
    awkward_rows,
    one_operator,
    random_programs,
    special_pairs,
    well_conditioned,
)

from gpc import InputError, Model
from gpc.codegen.names import quote

INPUTS = ("a", "b", "c")
# In GNU mode both compilers fuse multiply and add where the CPU can, unless the source forbids it.
EAGER_TO_FUSE = ["-std=gnu99", "-O2", "-march=native"]


@pytest.fixture(params=["gcc", "clang"])
def compiler(request):
    return installed(request.param)


@pytest.fixture(params=["float32", "float64"])
def dtype(request):
    return request.param


def write_export(folder, model, name, dtype):
    write_files(folder, model.to_c(name, dtype).files)


@pytest.fixture
def run_in_c(tmp_path, compiler, dtype):
    """Compiles the models together, and returns a line of results for each."""

    def run(models, rows, flags=("-std=c99", "-O1")):
        names = [f"model{index}" for index in range(len(models))]
        for model, name in zip(models, names, strict=True):
            write_export(tmp_path, model, name, dtype)
        (tmp_path / "all.c").write_text("".join(f'#include "{name}.c"\n' for name in names))
        command = [compiler, *flags, *STRICT, "-shared", "-fPIC", "all.c", "-o", "all.so", "-lm"]
        subprocess.run(command, cwd=tmp_path, check=True)
        library = ctypes.CDLL(str(tmp_path / "all.so"))
        with np.errstate(over="ignore"):
            addresses = [row.ctypes.data_as(ctypes.c_void_p) for row in rows.astype(dtype)]
        prototype = ctypes.CFUNCTYPE(np.ctypeslib.as_ctypes_type(dtype), ctypes.c_void_p)
        return np.array([list(map(prototype((name, library)), addresses)) for name in names], dtype)

    return run


def test_arithmetic_agrees_to_the_bit(run_in_c, dtype):
    models = [Model(program, INPUTS) for program in random_programs(1, 80, EXACT_OPERATORS)]
    models += [
        Model.from_formula(text, INPUTS) for text in ("a*b + c", "min(a, inf) - max(-inf, b)", "nan*a")
    ]
    rows = awkward_rows(2, 150)
    for model, actual in zip(models, run_in_c(models, rows, EAGER_TO_FUSE), strict=True):
        assert_same_bits(actual, model.predict(rows, dtype, "interpreter"), str(model))


def test_each_operator_agrees_on_special_and_ordinary_values(run_in_c, dtype):
    models = [Model(one_operator(name), INPUTS[:2]) for name in ALL_OPERATORS]
    rows = np.concatenate([special_pairs(), awkward_rows(3, 100, 2)])
    limits = np.finfo(dtype)
    for model, actual in zip(models, run_in_c(models, rows), strict=True):
        expected = model.predict(rows, dtype, "interpreter")
        tolerances = {"rtol": 4 * limits.eps, "atol": limits.smallest_subnormal}
        np.testing.assert_allclose(actual, expected, **tolerances, err_msg=str(model))


@pytest.mark.parametrize("dtype", ["float64"])
def test_whole_programs_agree_on_well_conditioned_rows(run_in_c):
    models = [Model(program, INPUTS) for program in random_programs(4, 60, largest=20)]
    rows = np.random.default_rng(5).uniform(0.1, 1, (40, 3))
    for model, actual in zip(models, run_in_c(models, rows), strict=True):
        good = well_conditioned(model.program, rows)
        expected = model.predict(rows, backend="interpreter")
        np.testing.assert_allclose(actual[good], expected[good], rtol=1e-9, err_msg=str(model))


def test_awkward_names_stay_text(run_in_c, dtype):
    formula = " + ".join(f"{weight}*{quote(name)}" for weight, name in enumerate(AWKWARD_NAMES))
    model = replace(Model.from_formula(formula, AWKWARD_NAMES), target="*/ ??/\n#error \\")
    rows = np.random.default_rng(6).normal(size=(5, len(AWKWARD_NAMES)))
    assert_same_bits(run_in_c([model], rows)[0], model.predict(rows, dtype, "interpreter"))


def test_constant_and_deep_models_compile(run_in_c):
    texts = [("2.5", []), ("-2.5", ["a"]), ("1 - (" * 600 + "a" + ")" * 600, ["a"])]
    models = [Model.from_formula(*text) for text in texts]
    assert run_in_c(models, np.array([[7.0]])).ravel().tolist() == [2.5, -2.5, 7.0]


def test_two_models_link_into_a_cpp_program(tmp_path):
    write_export(tmp_path, Model.from_formula("a**2 + b"), "first", "float32")
    write_export(tmp_path, Model.from_formula("a**2 - b"), "second", "float32")
    (tmp_path / "main.cpp").write_text(
        '#include "first.h"\n#include "second.h"\n'
        "int main() { float x[FIRST_INPUT_COUNT]; x[FIRST_INPUT_A] = 3; x[FIRST_INPUT_B] = 2;\n"
        "return static_cast<int>(first(x)*second(x)); }\n"
    )
    subprocess.run([installed("gcc"), "-c", "first.c", "second.c"], cwd=tmp_path, check=True)
    subprocess.run([installed("g++"), *STRICT, "main.cpp", "first.o", "second.o"], cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "a.out").returncode == 77


def test_small_formula_is_one_line_with_no_library():
    source = Model.from_formula("0.1*a + -3*b").to_c().source
    assert "{\n    return 0.1f*inputs[F_INPUT_A] - 3.0f*inputs[F_INPUT_B];\n}" in source
    assert "math.h" not in source
    assert "static" not in source


def test_repeated_value_is_computed_once():
    assert Model.from_formula("sin(a + 1)/(2 + sin(a + 1))").to_c().source.count("sinf") == 1


def test_header_states_formula_ranges_and_error():
    model = Model.from_formula("2*a", ["a", "b"])
    scores = {"rmse": 0.25, "max_error": 1.5, "rows": 1030}
    header = replace(model, target="y", ranges=[(0, 1.5), (-3, 4)], scores=scores).to_c("ntc").header
    assert "y = 2*a" in header
    assert "1,030 training rows, in float64: RMSE 0.25, worst 1.5" in header
    assert "#define NTC_INPUT_B 1 /* b, valid from -3 to 4 (not used) */" in header
    assert "float ntc(const float inputs[NTC_INPUT_COUNT]);" in header


@pytest.mark.parametrize("constant", ["1e+39", "1e-40", "1e-60"])
def test_constant_outside_float32_is_refused(constant):
    model = Model.from_formula(f"a*{constant}")
    with pytest.raises(InputError, match="outside the range of float32"):
        model.to_c()
    assert constant in model.to_c(dtype="float64").source


@pytest.mark.parametrize(
    "name", ["", "2f", "a b", "é", "f\n", "_f", "int", "class", "sinf", "y1", "main", "math"]
)
def test_bad_function_name_is_refused(name):
    with pytest.raises(InputError, match="function"):
        Model.from_formula("a").to_c(name)
