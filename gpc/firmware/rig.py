"""A model's code, compiled and ready to run."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from gpc.codegen.c.syntax import NUMBER_TYPES
from gpc.codegen.errors import check_choice
from gpc.firmware.code import Code
from gpc.firmware.exporting import c_files
from gpc.firmware.group_code import GroupCode
from gpc.runtime.chips.host import Host
from gpc.runtime.chips.toolchain import CHIPS, FUNCTION, Sources

if TYPE_CHECKING:
    from gpc.runtime.chips.emulator import Emulator


def on_host(code: Code | GroupCode) -> Host:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return Host(_sources(code), Path(folder))


def on_chip(code: Code | GroupCode, mcu: str) -> Emulator:
    check_choice("mcu", mcu, CHIPS)
    from gpc.runtime.chips.emulator import Emulator

    with tempfile.TemporaryDirectory() as folder:
        return Emulator(_sources(code), CHIPS[mcu], Path(folder))


def _sources(code: Code | GroupCode) -> Sources:
    shape = () if isinstance(code, Code) or code.group.classes else (len(code.codes),)
    return Sources(c_files(code, FUNCTION).files, NUMBER_TYPES[code.form].name, shape)
