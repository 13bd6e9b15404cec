"""TinyGP's data file: `NVAR NRAND MINRAND MAXRAND NFITCASES`, then a case on each line, target last."""

import re
from typing import NamedTuple

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.data.arrays import TrainingData
from gpc.data.cells import read_text
from gpc.data.numerals import number_in
from gpc.files import FilePath
from gpc.representations.parameters import LARGEST_CONSTANT, MOST_LOCI

_HEADER = ("NVAR", "NRAND", "MINRAND", "MAXRAND", "NFITCASES")
_LEAST_COUNTS = {"NVAR": 1, "NRAND": 0, "NFITCASES": 1}
_LIMITS = {"NRAND": MOST_LOCI, "MINRAND": LARGEST_CONSTANT, "MAXRAND": LARGEST_CONSTANT}


class TinyGpFile(NamedTuple):
    data: TrainingData
    parameters: dict[str, float]  # of the constants
    unused_lines: int  # after the cases, where TinyGP stops reading


class _Line(NamedTuple):
    place: str
    fields: list[str]

    def numbers(self, count: int, meaning: str) -> list[float]:
        if len(self.fields) != count:
            raise InputError(
                f"{self.place}: {len(self.fields)} field(s), but there must be {count}: {meaning}"
            )
        values = [number_in(field) for field in self.fields]
        for column in np.flatnonzero(~np.isfinite(values)).tolist():
            raise self.fault(column, "is not a finite number")
        return values

    def fault(self, column: int, cause: str) -> InputError:
        return InputError(
            printable(f"{self.place}, field {column + 1}: {self.fields[column][:40]!r} {cause}")
        )


def read_tinygp(path: FilePath) -> TinyGpFile:
    source = printable(str(path))
    numbered = enumerate(re.split(r"\r\n?|\n", read_text(path, source)), 1)
    lines = [_Line(f"{source}, line {number}", text.split()) for number, text in numbered if text.strip()]
    if not lines:
        raise InputError(f"{source} is empty")
    header, cases = _header(lines[0]), lines[1:]
    width, count = int(header["NVAR"]) + 1, int(header["NFITCASES"])
    rows = np.array([line.numbers(width, "NVAR inputs and the target") for line in cases[:count]])
    if len(cases) < count:
        raise InputError(
            f"{lines[-1].place}: the file ends after {len(cases)} case(s), but NFITCASES is {count}"
        )
    data = TrainingData(
        rows[:, :-1], rows[:, -1], None, tuple(f"X{column}" for column in range(1, width)), None
    )
    constants = {
        "constants": header["NRAND"],
        "min_constant": header["MINRAND"],
        "max_constant": header["MAXRAND"],
    }
    return TinyGpFile(data, constants, len(cases) - count)


def _header(line: _Line) -> dict[str, float]:
    header = dict(zip(_HEADER, line.numbers(len(_HEADER), " ".join(_HEADER)), strict=True))
    for name, least in _LEAST_COUNTS.items():
        if header[name] < least or not header[name].is_integer():
            raise line.fault(
                _HEADER.index(name), f"is {name}, which must be a whole number of at least {least}"
            )
    for name, limit in _LIMITS.items():
        if abs(header[name]) > limit:
            raise line.fault(_HEADER.index(name), f"is {name}, whose magnitude must not exceed {limit:g}")
    if header["NRAND"] == 0:  # the range is then ignored
        header["MINRAND"], header["MAXRAND"] = sorted([header["MINRAND"], header["MAXRAND"]])
    if header["MINRAND"] > header["MAXRAND"]:
        raise line.fault(_HEADER.index("MINRAND"), "is MINRAND, which must not exceed MAXRAND")
    return header
