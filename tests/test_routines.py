"""Fixed-point and libm-free C of random formulas, compiled for real and held against `predict`."""

import functools
import re
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from compilers import SANITISED, STRICT, installed, run_together, write_files, write_together
from programs import SPECIAL_VALUES, assert_same_bits
from sensors import dew_point, finite_models, ranged, rows_within, thermistor

from gpc import InputError
from gpc.firmware.options import DTYPES
from gpc.firmware.rig import on_chip
from gpc.runtime.chips.toolchain import CHIPS

COUNT = 30
INT32 = np.iinfo(np.int32)


@functools.cache
def exportable(dtype):
    """A few are refused: a jump or a steep slope can put the tolerance beyond 32 bits."""
    models = []
    for model in finite_models(3, COUNT if dtype != "float64" else COUNT // 2):
        with suppress(InputError):
            model.code(dtype)
            models.append(model)
    assert len(models) >= 0.85 * (COUNT if dtype != "float64" else COUNT // 2)
    return models


def passed(model, dtype, rows):
    """By the header's macros alone, as a caller would."""
    if dtype != "fixed":
        return rows.astype(dtype)
    shifts = re.findall(r"#define F_INPUT_\w+_SHIFT \(?(-?\d+)", model.to_c("f", dtype).header)
    return np.round(rows * 2.0 ** np.array(shifts, int)).astype(np.int32)


def real(model, dtype, results):
    shift = re.search(r"F_OUTPUT_SHIFT \(?(-?\d+)", model.to_c("f", dtype).header)
    return results / 2.0 ** int(shift[1]) if dtype == "fixed" else results


def wild_rows(dtype, count):
    rng = np.random.default_rng(1)
    if dtype == "fixed":
        edges = rng.choice([INT32.min, INT32.min + 1, -1, 0, 1, INT32.max], (count, 3))
        return np.where(
            rng.random((count, 3)) < 0.5, edges, rng.integers(INT32.min, INT32.max, (count, 3))
        ).astype(np.int32)
    with np.errstate(over="ignore"):
        return rng.choice(SPECIAL_VALUES, (count, 3)).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_no_input_is_undefined_and_predict_has_the_same_bits(tmp_path, dtype):
    models, count = exportable(dtype), 3000
    rows = [rows_within(model, count) for model in models]
    inputs = [
        np.vstack([passed(model, dtype, own), wild_rows(dtype, 500)])
        for model, own in zip(models, rows, strict=True)
    ]
    command = [installed("gcc"), "-std=gnu99", "-O2", "-march=native", *SANITISED]
    for model, own, given, results in zip(
        models, rows, inputs, run_together(tmp_path, command, models, dtype, inputs), strict=True
    ):
        assert_same_bits(results, model.code(dtype).returned(given).astype(results.dtype), str(model))
        if dtype != "float64":
            assert_same_bits(real(model, dtype, results[:count]), model.predict(own, dtype), str(model))


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_code_keeps_its_tolerance_on_other_rows(dtype):
    for model in exportable(dtype):
        rows, code = rows_within(model, 20_000, seed=5), model.code(dtype)
        expected = model.predict(rows)
        tolerance = model.settings.get("tolerance") or 0
        allowed = tolerance if code.worst_deviation <= tolerance else 1.3 * code.worst_deviation + 1e-14
        assert code.worst_deviation <= 0.01 * np.ptp(expected), model
        assert np.abs(code.predict(rows) - expected).max() <= allowed, model


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "command",
    [
        ["clang", "-std=c99"],
        ["clang", "-x", "c++", "-std=c++11"],
        ["g++", "-x", "c++", "-std=c++17"],
        ["arm-none-eabi-gcc", "-std=c99", "-mcpu=cortex-m7", "-mfloat-abi=hard", "-mfpu=fpv5-d16"],
    ],
    ids=lambda command: f"{command[0]} {command[-1]}",
)
def test_other_compilers_give_no_warning(tmp_path, command, dtype):
    write_together(tmp_path, exportable(dtype), dtype)
    subprocess.run(
        [installed(command[0]), *command[1:], *STRICT, "-Os", "-c", "all.c"], cwd=tmp_path, check=True
    )


@pytest.mark.parametrize("dtype", ["float32", "fixed"])
def test_nothing_is_linked_and_nothing_is_mutable(tmp_path, dtype):
    write_together(tmp_path, exportable(dtype), dtype)
    chip = (
        ["-mcpu=cortex-m0plus"]
        if dtype == "fixed"
        else ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
    )
    subprocess.run([installed("arm-none-eabi-gcc"), *chip, "-Os", "-c", "all.c"], cwd=tmp_path, check=True)
    symbols = subprocess.check_output(["arm-none-eabi-nm", "all.o"], cwd=tmp_path, text=True)
    assert {line.split()[-2] for line in symbols.splitlines()} - {"t", "r"} == {"T"}


@pytest.mark.parametrize("mcu", CHIPS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_an_emulated_chip_has_the_same_bits(mcu, dtype):
    installed("arm-none-eabi-gcc")
    for model in exportable(dtype)[[*CHIPS].index(mcu) :: 4]:
        code = model.code(dtype)
        given = np.vstack([passed(model, dtype, rows_within(model, 300)), wild_rows(dtype, 100)])
        assert_same_bits(on_chip(code, mcu).run(given), code.returned(given).astype(given.dtype), str(model))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_square_root_is_rounded_correctly(tmp_path, dtype):
    model = ranged("sqrt(a)", a=(0, 1e30)).with_options(libm=False)
    patterns = np.random.default_rng(0).bytes(400_000)
    with np.errstate(all="ignore"):
        small = np.arange(2000) * np.finfo(dtype).smallest_subnormal
        given = np.concatenate(
            [np.frombuffer(patterns, dtype), SPECIAL_VALUES.astype(dtype), small.astype(dtype)]
        )
        expected = np.sqrt(given)
    (results,) = run_together(
        tmp_path, [installed("gcc"), "-O1", *SANITISED], [model], dtype, [given[:, None]]
    )
    assert_same_bits(results, expected)


_AVR_MAIN = """
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include "all.c"

static void put(char letter)
{{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)letter;
}}

static void show({number} result)
{{
    const union {{ {number} number; uint32_t bits; }} both = {{result}};
    put('<');
    for (int place = 28; place >= 0; place -= 4) put("0123456789abcdef"[both.bits >> place & 15]);
    put('\\n');
}}

int main(void)
{{
    static const union {{ uint32_t bits[3]; {number} numbers[3]; }} rows[] = {{{rows}}};
    UCSR0B = 1 << TXEN0;
    for (int row = 0; row < {count}; ++row) {{ {calls} }}
    cli();
    sleep_mode();
}}
"""


@pytest.mark.parametrize("dtype", ["fixed", "float32"])
def test_an_atmega328p_has_the_same_bits(tmp_path, dtype):
    """Its int has 16 bits."""
    sensors = [thermistor(tolerance=0.05, libm=False), dew_point(tolerance=0.05, libm=False)]
    small = [
        model
        for model in exportable(dtype)
        if sum(each.table_bytes for each in model.code(dtype).routine.callees()) < 200
    ]
    models, count = [*sensors, *small[:6]], 8
    names = write_together(tmp_path, models, dtype)
    given = [passed(model, dtype, rows_within(model, count)) for model in models]
    if dtype == "fixed":
        given = [np.vstack([rows[:-2], wild_rows(dtype, 2)[:, : rows.shape[1]]]) for rows in given]
    main = _AVR_MAIN.format(
        number="int32_t" if dtype == "fixed" else "float",
        rows=", ".join(
            "{{" + ", ".join(map(hex, row)) + "}}" for rows in given for row in rows.view(np.uint32)
        ),
        count=count,
        calls=" ".join(
            f"show({name}(rows[{index * count} + row].numbers));" for index, name in enumerate(names)
        ),
    )
    write_files(tmp_path, {"main.c": main})
    compiler = [installed("avr-gcc"), "-mmcu=atmega328p", "-std=gnu99", "-Os"]
    subprocess.run([*compiler, *STRICT, "-c", "all.c"], cwd=tmp_path, check=True)
    subprocess.run([*compiler, "main.c", "-o", "main.elf"], cwd=tmp_path, check=True)
    command = [installed("simavr"), "-m", "atmega328p", "-f", "16000000", "main.elf"]
    output = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=60, text=True
    ).stdout
    results = np.array([int(word, 16) for word in re.findall(r"<([0-9a-f]{8})", output)], np.uint32)
    expected = [
        model.code(dtype).returned(rows).astype(rows.dtype) for model, rows in zip(models, given, strict=True)
    ]
    assert results.tolist() == np.transpose(expected).ravel().view(np.uint32).tolist()
