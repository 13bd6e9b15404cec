import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def in_shell(arguments):
    command = ["sh", "-c", f'unset PYTHONUNBUFFERED; "$0" -m gpc {arguments}', sys.executable]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("arguments", ["report law.json", "refit law.json data.csv", "import 2*a"])
def test_an_earlier_file_stays_whole(gpc, refusal, arguments):
    assert gpc(*arguments.split(), "-o", "out").status == 0
    Path("out").write_text("earlier")
    with room_for(20):
        assert refusal(*arguments.split(), "-o", "out") == "gpc: cannot write out: File too large\n"


@pytest.mark.parametrize("options", [[], ["--arduino"]])
def test_an_export_replaces_all_of_its_files_or_none(gpc, refusal, options):
    arguments = ["export", "law.json", "--to", "c", *options]
    paths = [Path(line) for line in gpc(*arguments).out.splitlines()]
    largest = max(path.stat().st_size for path in paths)
    for path in paths:
        path.write_text("earlier")
    with room_for(largest - 1):
        assert "File too large" in refusal(*arguments)


@needs_full_device
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("predict law.json data.csv >/dev/full", "cannot write standard output: No space left"),
        ("--help >/dev/full", "No space left"),
        ("show law.json --front >&-", "cannot write standard output: it is closed"),
    ],
)
def test_a_full_or_closed_output_gets_one_line(arguments, cause):
    outcome = in_shell(arguments)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (2, 1), outcome.stderr
    assert cause in outcome.stderr


@needs_full_device
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_a_full_or_closed_log_costs_no_result(gpc, redirection):
    outcome = in_shell(f"import a+2 -o new.json {redirection}")
    assert (outcome.returncode, outcome.stdout) == (0, gpc("import", "a+2", "-o", "new.json").out)
