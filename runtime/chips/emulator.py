"""Exported C on a Cortex-M that Unicorn emulates."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.errors import InputError
from gpc.runtime.chips.toolchain import DRIVER, FUNCTION, Chip, Sources, build_firmware

try:
    import unicorn
    from elftools.elf.constants import SH_FLAGS
    from elftools.elf.elffile import ELFFile
    from unicorn import arm_const
except ImportError as error:
    raise InputError(
        f"the emulator needs {error.name}; install it with: pip install 'gpc[embedded]'"
    ) from None

_MEGABYTE = 1 << 20
_FLASH_BYTES = _AREA_BYTES = 8 * _MEGABYTE
_RETURN = _FLASH_BYTES - 16  # nothing is loaded there
_INPUTS = 0x2000_0000
_RESULTS, _STACK_TOP = _INPUTS + _AREA_BYTES, _INPUTS + 3 * _AREA_BYTES
_PAINTED_BYTES, _PAINT = 1 << 16, b"\xa5"
_THUMB = 1
_MOST_COUNTED = 250_000  # instructions, since each costs a call into Python


class Footprint(NamedTuple):
    """Of the function and all that it links, in bytes; and the instructions that one call executes."""

    flash: int
    stack: int
    mean_instructions: float
    most_instructions: int
    calls: int  # that were counted


class Emulator:
    def __init__(self, sources: Sources, chip: Chip, folder: Path) -> None:
        self._alone, self._driven = (
            _Core(build_firmware(sources, chip, entry, folder), chip) for entry in (FUNCTION, DRIVER)
        )
        self._shape = sources.result_shape

    def run(self, passed: NDArray[Any]) -> NDArray[Any]:
        machine, results = self._driven.machine, []
        width = passed.itemsize * math.prod(self._shape)
        for rows in np.array_split(passed, 1 + max(passed.nbytes, len(passed) * width) // (_AREA_BYTES // 2)):
            machine.mem_write(_INPUTS, rows.tobytes())
            self._driven.call(_INPUTS, _RESULTS, len(rows))
            results.append(np.frombuffer(machine.mem_read(_RESULTS, len(rows) * width), rows.dtype))
        return np.concatenate(results).reshape(-1, *self._shape)

    def footprint(self, passed: NDArray[Any]) -> Footprint:
        """The rows are taken in order, until enough instructions have been counted."""
        machine, counts, depths, executed = self._alone.machine, list[int](), dict[int, int](), [0]

        def on_instruction(_: Any, address: int, *__: Any) -> None:
            executed[0] += 1
            if address not in depths:
                depths[address] = _STACK_TOP - machine.reg_read(arm_const.UC_ARM_REG_SP)

        machine.mem_write(_STACK_TOP - _PAINTED_BYTES, _PAINT * _PAINTED_BYTES)
        hook = machine.hook_add(unicorn.UC_HOOK_CODE, on_instruction)
        for row in passed:
            machine.mem_write(_INPUTS, row.tobytes())
            self._alone.call(_INPUTS, _RESULTS)
            counts.append(executed[0])
            if executed[0] > _MOST_COUNTED:
                break
        machine.hook_del(hook)
        written = len(machine.mem_read(_STACK_TOP - _PAINTED_BYTES, _PAINTED_BYTES).lstrip(_PAINT))
        each = np.diff([0, *counts])
        return Footprint(
            self._alone.flash, max(written, *depths.values()), float(each.mean()), int(each.max()), len(each)
        )


class _Core:
    """Unicorn's M-class mode is left off: it would ignore the chosen chip, and let an M0+ use an FPU."""

    def __init__(self, path: Path, chip: Chip) -> None:
        self.machine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.machine.ctl_set_cpu_model(getattr(arm_const, chip.emulated_as))
        self.machine.mem_map(0, _FLASH_BYTES)
        self.machine.mem_map(_INPUTS, _STACK_TOP - _INPUTS, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        with path.open("rb") as file:
            elf = ELFFile(file)
            stored = [
                each
                for each in elf.iter_sections()
                if each["sh_flags"] & SH_FLAGS.SHF_ALLOC and each["sh_type"] != "SHT_NOBITS"
            ]
            for section in stored:
                self.machine.mem_write(section["sh_addr"], section.data())
            self.entry, self.flash = elf["e_entry"], sum(section["sh_size"] for section in stored)

    def call(self, *arguments: int) -> None:
        for register, argument in enumerate(arguments, arm_const.UC_ARM_REG_R0):
            self.machine.reg_write(register, argument)
        self.machine.reg_write(arm_const.UC_ARM_REG_SP, _STACK_TOP)
        self.machine.reg_write(arm_const.UC_ARM_REG_LR, _RETURN | _THUMB)
        self.machine.emu_start(self.entry | _THUMB, _RETURN)
