"""Write a file so that a crash, a full disk or Ctrl-C leaves the previous one intact."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rosenblatt.errors import RosenblattError


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, an output that would fail or destroy an input."""
    if path.is_dir():
        raise RosenblattError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists():
        if any(each.exists() and path.samefile(each) for each in inputs):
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
        draft.replace(final)
    except OSError as error:
        raise RosenblattError(
            f"Cannot write {path}: {error.strerror}. Any previous file is unchanged. "
            "Free some space, or choose another place."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
