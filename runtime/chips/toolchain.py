"""The compilers, and the flags with which exported C is measured."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gpc.codegen.errors import InputError

FUNCTION, DRIVER = "model", "run_rows"

_CROSS_COMPILER = "arm-none-eabi-gcc"
_HOW_TO_INSTALL = (
    "install gcc-arm-none-eabi and libnewlib-arm-none-eabi (Debian, Ubuntu), or the Arm GNU Toolchain"
)
_FIRMWARE = (
    "-std=c99 -Os -ffunction-sections -fdata-sections --specs=nano.specs -nostartfiles -Wl,--gc-sections"
)

_DRIVER = f"""\
#include "{FUNCTION}.h"

void {DRIVER}(const NUMBER *inputs, NUMBER *results, int count)
{{
    for (int row = 0; row < count; ++row)
#ifdef {FUNCTION.upper()}_OUTPUT_COUNT
        {FUNCTION}(inputs + row*{FUNCTION.upper()}_INPUT_COUNT,
              results + row*{FUNCTION.upper()}_OUTPUT_COUNT);
#else
        results[row] = {FUNCTION}(inputs + row*{FUNCTION.upper()}_INPUT_COUNT);
#endif
}}
"""


class Chip(NamedTuple):
    flags: str
    emulated_as: str  # Unicorn's name


CHIPS = {
    "cortex-m0plus": Chip("-mcpu=cortex-m0plus -mthumb", "UC_CPU_ARM_CORTEX_M0"),
    "cortex-m4f": Chip("-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16", "UC_CPU_ARM_CORTEX_M4"),
}


class Sources(NamedTuple):
    """Of a function named `FUNCTION`."""

    files: dict[str, str]
    number_type: str
    result_shape: tuple[int, ...] = ()  # for one row


def cross_compiler() -> list[str]:
    if not shutil.which(_CROSS_COMPILER):
        raise InputError(f"{_CROSS_COMPILER} was not found; {_HOW_TO_INSTALL}")
    return [_CROSS_COMPILER]


def host_compiler() -> list[str]:
    command = shlex.split(os.environ.get("CC", "")) or ["cc"]
    if not shutil.which(command[0]):
        raise InputError(f"the C compiler {command[0]} was not found; install gcc or clang, or set CC")
    return command


def build_library(sources: Sources, folder: Path) -> Path:
    return _build([*host_compiler(), "-std=c99", "-O2", "-shared", "-fPIC"], sources, folder / "model.so")


def build_firmware(sources: Sources, chip: Chip, entry: str, folder: Path) -> Path:
    """It holds only what the entry needs."""
    command = [*cross_compiler(), *chip.flags.split(), *_FIRMWARE.split(), f"-Wl,-e,{entry}"]
    return _build(command, sources, folder / f"{entry}.elf", f"; if newlib is missing, {_HOW_TO_INSTALL}")


def _build(command: Sequence[str], sources: Sources, output: Path, advice: str = "") -> Path:
    files = {**sources.files, "driver.c": _DRIVER.replace("NUMBER", sources.number_type)}
    for name, text in files.items():
        (output.parent / name).write_text(text)
    arguments = [*command, *(name for name in files if name.endswith(".c")), "-o", output.name, "-lm"]
    outcome = subprocess.run(arguments, cwd=output.parent, capture_output=True, text=True, check=False)
    if outcome.returncode:
        complaints = [line for line in outcome.stderr.splitlines() if "error" in line or "cannot" in line]
        raise InputError(
            f"{command[0]} failed: {next(iter(complaints), f'status {outcome.returncode}')}{advice}"
        )
    return output
