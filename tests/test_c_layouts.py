"""The range check, the self-test, the single header and the Arduino folder, through real compilers."""

import subprocess

import pytest
from compilers import STRICT, installed, write_files
from programs import ALL_OPERATORS, one_operator
from sensors import dew_point, ranged, thermistor

from gpc import Model

VARIANTS = {
    "libm": lambda: (dew_point(), "float32"),
    "double": lambda: (dew_point(), "float64"),
    "no libm": lambda: (dew_point(libm=False), "float32"),
    "fixed": lambda: (dew_point(tolerance=0.05), "fixed"),
}


def status(folder, compiler, main, *others):
    write_files(folder, {"main.c": main})
    language = ["-x", "c++"] if compiler == "g++" else ["-std=c99"]
    command = [installed(compiler), *language, *STRICT, "-O2", "main.c", *others, "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    return subprocess.run(folder / "a.out").returncode


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_self_test_passes_and_notices_a_changed_function(tmp_path, variant):
    model, dtype = VARIANTS[variant]()
    export = model.to_c("dew", dtype, self_test=True)
    main = '#include "dew.h"\nint main(void) { return dew_self_test(); }\n'
    write_files(tmp_path, export.files)
    assert status(tmp_path, "gcc", main, "dew.c", "dew_self_test.c") == 0
    before, _, after = export.source.rpartition("return ")
    write_files(tmp_path, {"dew.c": f"{before}return 1 + {after}"})
    assert status(tmp_path, "gcc", main, "dew.c", "dew_self_test.c") >= 14


@pytest.mark.parametrize("compiler", ["gcc", "clang", "g++"])
def test_single_headers_share_a_program(tmp_path, compiler):
    names = [f"m{index}" for index in range(len(VARIANTS))]
    for name, variant in zip(names, VARIANTS.values(), strict=True):
        model, dtype = variant()
        files = model.to_c(name, dtype, layout="header", self_test=True).files
        assert list(files) == [f"{name}.h"]
        write_files(tmp_path, files)
    includes = "".join(f'#include "{name}.h"\n' for name in names * 2)
    write_files(
        tmp_path, {"other.c": includes + "int other(void);\nint other(void) { return m3_self_test(); }\n"}
    )
    main = includes + f"int main(void) {{ return {' + '.join(f'{name}_self_test()' for name in names)}; }}\n"
    assert status(tmp_path, compiler, main, "other.c") == 0


def test_the_range_check_tells_inside_from_outside(tmp_path):
    write_files(tmp_path, ranged("t + t_min", t=(0.1, 0.7), t_min=(-3, -1)).to_c("f").files)
    write_files(tmp_path, thermistor().to_c("ntc", "fixed").files)
    main = """
        #include <math.h>
        #include "f.h"
        #include "ntc.h"
        int main(void) {
            const float rows[][2] = {{0.1f, -1.0f}, {0.7f, -3.0f}, {0.09f, -2.0f},
                                     {0.5f, -0.9f}, {NAN, -2.0f}};
            const int32_t codes[] = {135, 136};
            int verdicts = ntc_in_range(codes) + 2*ntc_in_range(codes + 1);
            for (int row = 0; row < 5; ++row) verdicts += f_in_range(rows[row]) << (row + 2);
            return verdicts;
        }
    """
    assert status(tmp_path, "gcc", main) == 0b0001110


@pytest.mark.parametrize("variant", ["libm", "no libm", "fixed"])
def test_the_arduino_example_builds_for_an_uno(tmp_path, variant):
    model, dtype = VARIANTS[variant]()
    files = model.to_c("dew", dtype, layout="arduino").files
    write_files(tmp_path, files)
    core = "#include <math.h>\nstruct { void begin(long) {} void println(double, int) {} } Serial;\n"
    sketch = '#include "dew/examples/dew_example/dew_example.ino"\nint main() { setup(); loop(); }\n'
    write_files(tmp_path, {"main.cpp": core + sketch})
    command = [installed("avr-gcc"), "-mmcu=atmega328p", "-Os", "-Idew/src", "main.cpp", "dew/src/dew.c"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "name=dew\n" in files["dew/library.properties"]


def test_every_operator_compiles_with_avr_gcc(tmp_path):
    for name in ALL_OPERATORS:
        write_files(tmp_path, Model(one_operator(name), ("a", "b")).to_c(f"op_{name}").files)
    command = [installed("avr-gcc"), "-mmcu=atmega328p", "-std=c99", "-Os", *STRICT, "-c"]
    subprocess.run([*command, *(path.name for path in tmp_path.glob("*.c"))], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", ["result", "i", "vectors", "error", "row", "x", "t1"])
def test_no_local_hides_the_function(tmp_path, name):
    model = ranged("a**b", a=(2, 2), b=(0, 3)).with_options(libm=False)
    write_files(tmp_path, model.to_c(name, layout="header", self_test=True).files)
    assert (
        status(tmp_path, "gcc", f'#include "{name}.h"\nint main(void) {{ return {name}_self_test(); }}\n')
        == 0
    )


@pytest.mark.parametrize("formula", ["exp(x)", "tan(x)"])
def test_fast_math_is_refused_where_it_would_undo_a_range_reduction(tmp_path, formula):
    write_files(tmp_path, ranged(formula, x=(2, 4)).with_options(libm=False).to_c().files)
    outcome = subprocess.run(
        [installed("gcc"), "-Ofast", "-c", "f.c"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "-fno-fast-math" in outcome.stderr


def test_float64_is_refused_where_double_is_short(tmp_path):
    write_files(tmp_path, dew_point().to_c("dew", "float64").files)
    outcome = subprocess.run(
        [installed("avr-gcc"), "-c", "dew.c"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "double has too few bits" in outcome.stderr


@pytest.mark.parametrize("formula", ["a**17", "a**-40", "pow(a, 3)", "a**0"])
def test_a_whole_exponent_never_calls_pow(formula):
    assert "pow" not in Model.from_formula(formula).to_c().source
