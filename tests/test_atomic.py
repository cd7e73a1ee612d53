"""An output never destroys an input, and waits for a file that is held for a moment."""

import errno
import sys
from pathlib import Path

import pytest

from rosenblatt import RosenblattError
from rosenblatt.model import atomic


@pytest.fixture
def path(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    return tmp_path / "out"


def write_while_locked(path, tries, monkeypatch):
    """As on Windows, where a file that another program has open cannot be replaced."""
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "Access is denied")] * tries

    def locked(draft, final):
        if refusals:
            raise refusals.pop()
        return replace(draft, final)

    monkeypatch.setattr(Path, "replace", locked)
    monkeypatch.setattr(atomic.time, "sleep", lambda seconds: None)
    with atomic.replacing(path) as file:
        file.write(b"new")


def test_a_brief_lock_is_waited_for(path, monkeypatch):
    write_while_locked(path, 3, monkeypatch)
    assert path.read_bytes() == b"new"


def test_a_lasting_lock_is_explained(path, monkeypatch):
    with pytest.raises(RosenblattError, match="Close any program that has it open"):
        write_while_locked(path, 99, monkeypatch)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def test_a_file_redirected_to_standard_input_is_an_input(path, monkeypatch):
    with path.open() as redirected, pytest.raises(RosenblattError, match="also an input"):
        monkeypatch.setattr(sys, "stdin", redirected)
        atomic.check_output(path)
