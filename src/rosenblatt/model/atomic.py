"""Write a file so that a crash, a full disk or Ctrl-C leaves the previous one intact."""

import errno
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rosenblatt.errors import RosenblattError

_WAITS = (0.01, 0.05, 0.2, 0.5, 1.0)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, an output that would fail or destroy an input."""
    if path.is_dir():
        raise RosenblattError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists():
        if _is_standard_input(path) or any(p.exists() and path.samefile(p) for p in inputs):
            raise RosenblattError(f"{path} is also an input. Choose another name for the output.")
        if not os.access(path, os.W_OK):
            raise RosenblattError(f"{path} is read-only. Choose another name for the output.")
        if not path.is_file():
            return
    folder = path.resolve().parent
    if not folder.is_dir():
        raise RosenblattError(f"Cannot write {path}: create the folder {folder} first.")
    if not os.access(folder, os.W_OK):
        raise RosenblattError(f"Cannot write {path}: {folder} is read-only. Choose another folder.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole."""
    check_output(path)
    if path.exists() and not path.is_file():  # a device or a pipe must be written, not replaced
        with path.open("wb") as stream:
            yield stream
        return
    final = path.resolve()
    draft = final.with_name(f".rosenblatt-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if final.exists():
                shutil.copymode(final, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, final)
    except OSError as error:
        remedy = "Choose another place."
        if isinstance(error, PermissionError):
            remedy = "Close any program that has it open, or choose another name."
        elif error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            remedy = "Free some space, or choose another place."
        raise RosenblattError(
            f"Cannot write {path}: {error.strerror}. Any previous file is unchanged. {remedy}"
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, final: Path) -> None:
    """On Windows, a virus scanner or a backup program holds a new file open for a moment."""
    for seconds in _WAITS:
        with suppress(PermissionError):
            draft.replace(final)
            return
        time.sleep(seconds)
    draft.replace(final)


def _is_standard_input(path: Path) -> bool:
    try:
        source = os.fstat(sys.stdin.fileno())
    except (OSError, ValueError, AttributeError):  # it is closed, or stands for no file
        return False
    return stat.S_ISREG(source.st_mode) and os.path.samestat(source, path.stat())
