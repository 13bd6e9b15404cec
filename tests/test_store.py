"""The cache of compiled code, as processes of their own meet it."""

import os
import resource
import runpy
import subprocess
import sys
import time

import pytest

from gpc.codegen import store
from gpc.codegen.store import Store

KERNELS = """
from gpc.codegen.kernels import kernel

@kernel
def shifted(value):
    return value + 0x12345678
"""
CALLER = """
import sys
from gpc.codegen.kernels import on_compile
from small import shifted

with on_compile(lambda is_kept: print("kept" if is_kept else "unkept")):
    print(*(shifted(eval(value)) - 0x12345678 for value in sys.argv[1:]))
"""
MACHINE = """
import numpy as np
from gpc.codegen.floats import FLOAT32
from gpc.codegen.kernels import compile_timer, on_compile
from gpc.runtime.dataset import Columns
from gpc.runtime.vm.machine import Machine, forget_compiled

for _ in range(2):
    with on_compile(print), compile_timer() as seconds:
        Machine().compile(0, None, Columns(np.ones((1, 1)), FLOAT32))
        print("generated" if seconds() else "loaded")
    forget_compiled()
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "small.py").write_text(KERNELS)

    def start(*values, script=CALLER, cache=tmp_path / "cache", **options):
        folders = {"NUMBA_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(tmp_path / "home")}
        command = [sys.executable, "-B", "-c", script, *values]
        return subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | folders, stdout=subprocess.PIPE, text=True, **options
        )

    return start


def words(process):
    printed = process.communicate()[0]
    assert process.returncode == 0
    return printed.split()


def files(folder):
    return sorted(path for path in folder.rglob("*.gpc*"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(store.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def test_processes_that_start_at_once_lose_nothing_and_damaged_code_is_never_run(start, tmp_path):
    racers = [start("1", "2.5"), start("2.5", "1j")]
    assert [words(racer)[-2:] for racer in racers] == [["1", "2.5"], ["2.5", "1j"]]
    assert words(start("1j", "1", "2.5")) == ["1j", "1", "2.5"]
    constant, flipped = (number.to_bytes(4, "little") for number in (0x12345678, 0x12345679))
    assert any(constant in path.read_bytes() for path in files(tmp_path))
    for path in files(tmp_path):
        path.write_bytes(path.read_bytes().replace(constant, flipped))
    assert words(start("1")) == ["kept", "1"]

    # An edit is noticed, and a write that fails half-way leaves nothing.
    (tmp_path / "small.py").write_text(KERNELS.replace("value +", "7*value +"))
    process = start("1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert words(process) == ["unkept", "7"]
    assert not files(tmp_path)


def test_no_writable_folder_is_needed(start, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert words(start("1", cache="")) == ["unkept", "1"]


def test_a_machine_is_kept_and_timed_but_not_announced(start):
    assert words(start(script=MACHINE)) == ["generated", "loaded"]


def test_any_damage_to_an_entry_is_a_miss_until_it_is_saved_again(cache):
    kept = Store(words, "1")
    kept.save("other", b"else")
    (other,) = files(cache)
    kept.save("key", b"code")
    (path,) = set(files(cache)) - {other}
    whole = path.read_bytes()
    flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for damaged in (*flips, *(whole[:length] for length in range(len(whole))), other.read_bytes()):
        path.write_bytes(damaged)
        assert kept.load("key") is None
    kept.save("key", b"code")
    assert kept.load("key") == b"code"


def test_the_users_folder_stands_in_for_the_installation(tmp_path, monkeypatch):
    monkeypatch.setattr(store.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    (tmp_path / "__pycache__").touch()
    (tmp_path / "small.py").write_text("def owner(): pass")
    kept = Store(runpy.run_path(str(tmp_path / "small.py"))["owner"], "1")
    kept.save("key", b"code")
    assert kept.load("key") == b"code"


def test_nothing_piles_up(cache, monkeypatch):
    monkeypatch.setattr(store, "_MOST_ENTRIES", 3)
    Store(words, "old").save(0, b"code")
    folder, kept = files(cache)[0].parent, Store(words, "new")
    (folder / "abandoned.gpc-draft").touch()
    for key in range(1, 6):
        for path in files(cache):
            os.utime(path, (time.time(), path.stat().st_mtime - 4000))
        (folder / "busy.gpc-draft").touch()
        kept.save(key, b"code")
    assert [key for key in range(6) if kept.load(key)] == [3, 4, 5]
    assert [path.name for path in files(cache) if path.suffix != ".gpc"] == ["busy.gpc-draft"]
    assert len(files(cache)) == 4
