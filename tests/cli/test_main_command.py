import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

LIST_MODULES = """
import sys
from gpc.cli.main import main
assert main(sys.argv[1:]) == 0
print(*sys.modules)
"""


def test_version(gpc):
    assert gpc("--version") == (0, f"gpc {metadata.version('gpc')}\n", "")


@pytest.mark.parametrize("arguments", [[], ["--help"], ["-h"]])
def test_help_lists_the_commands(gpc, arguments):
    status, out, _ = gpc(*arguments)
    assert status == 0
    assert {"fit", "show", "predict", "export", "bench"} <= set(out.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fitt", "fitt"),
        ("fit", "DATA"),
        ("fit data.csv --sed 1", "--sed"),
        ("fit data.csv --seed many", "--seed"),
        ("export law.json", "--to"),
    ],
)
def test_usage_errors_are_one_line(refusal, arguments, cause):
    assert cause in refusal(*arguments.split())


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", "numpy rich numba llvmlite sympy sklearn"),
        ("predict law.json data.csv", "sympy sklearn numba pandas"),
        ("show law.json --front", "sympy sklearn"),
        ("export law.json --to c", "sklearn"),
        ("bench law.json --max-rows 10", "sklearn matplotlib"),
        ("fit data.csv --max-evaluations 2000", "sklearn"),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", LIST_MODULES, *arguments.split()], text=True)
    assert not set(loaded.splitlines()[-1].split()) & set(unwanted.split())


@pytest.mark.parametrize("arguments", ["predict law.json data.csv", "show law.json --front"])
def test_a_closed_pipe_is_quiet(arguments, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [sys.executable, "-m", "gpc", *arguments.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_an_interruption_is_quiet(gpc, monkeypatch):
    def interrupt(path):
        raise KeyboardInterrupt

    monkeypatch.setattr("gpc.load", interrupt)
    assert gpc("show", "law.json") == (130, "", "")


def test_a_name_outside_the_locale_is_escaped(monkeypatch):
    Path("law.json").write_text(Path("law.json").read_text().replace('"y"', r'"\u00b0C"'))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert subprocess.check_output([sys.executable, "-m", "gpc", "show", "law.json"]).startswith(rb"\xb0C = ")
