import runpy
from pathlib import Path

import pytest

from gpc import load


@pytest.mark.parametrize(("flags", "dtype"), [([], "float32"), (["--dtype", "float64"], "float64")])
def test_c_goes_into_a_new_folder(gpc, flags, dtype):
    outcome = gpc("export", "law.json", "--to", "c", "--name", "law", "-o", "out/c", *flags)
    assert outcome == (0, "out/c/law.c\nout/c/law.h\n", "")
    code = load("law.json").to_c("law", dtype)
    assert (Path("out/c/law.c").read_text(), Path("out/c/law.h").read_text()) == (code.source, code.header)


def test_the_python_runs(gpc):
    assert gpc("export", "law.json", "--to", "python").out == "f.py\n"
    assert runpy.run_path("f.py")["f"](1, 0, 2) == 2.5


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--to rust", "'rust'"),
        ("--to c --dtype half", "'half'"),
        ("--to python --dtype float32", "only to C"),
        ("--to c --name 2fast", "2fast"),
        ("--to python --name out/f", "out/f"),
        ("--to c -o data.csv", "cannot create the folder data.csv"),
    ],
)
def test_bad_options_are_refused(refusal, flags, cause):
    assert cause in refusal("export", "law.json", *flags.split())


def test_the_source_is_kept_when_the_header_cannot_be_written(refusal):
    Path("f.c").write_text("earlier")
    Path("f.h").mkdir()
    assert "f.h" in refusal("export", "law.json", "--to", "c")
