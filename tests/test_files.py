import os

import pytest

from gpc import InputError
from gpc.files import check_writable, fresh_path, write_atomically


def test_a_new_file_gets_ordinary_permissions(tmp_path):
    (tmp_path / "ordinary").touch()
    write_atomically(tmp_path / "new", "°")
    assert (tmp_path / "new").read_bytes() == "°".encode()
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "ordinary").stat().st_mode


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_atomically(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match=r"cannot write .*model\.json: No space left"):
        write_atomically(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(tmp_path / "pipe", "text")
    assert os.read(reader, 100) == b"text"
    os.close(reader)


def test_checking_a_path_creates_nothing(tmp_path):
    check_writable(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("absent/a", "folder does not exist")])
def test_unwritable_paths_are_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


def test_fresh_paths_are_distinct_before_anything_is_written(tmp_path):
    with fresh_path(tmp_path / "a.json") as first, fresh_path(tmp_path / "a.json") as second:
        assert (first.name, second.name) == ("a.json", "a-2.json")


def test_a_fresh_path_is_given_up_on_failure(tmp_path):
    with pytest.raises(KeyboardInterrupt), fresh_path(tmp_path / "a.json"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
