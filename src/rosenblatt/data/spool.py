"""A list that moves to a scratch file when it outgrows its share of memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Generic, TypeVar

from rosenblatt.errors import RosenblattError

MEMORY_BYTES = 96 * 2**20

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Items are appended, then read any number of times, by one thread at a time.

    The scratch file has no name, so nothing else can open it and it goes however the process ends.
    """

    def __init__(self) -> None:
        self.nbytes = 0
        self._held: list[Item] = []
        self._offsets: list[int] = []
        self._file: IO[bytes] | None = None

    def append(self, item: Item, nbytes: int) -> None:
        self.nbytes += nbytes
        if self.nbytes <= MEMORY_BYTES:
            self._held.append(item)
            return
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, _discard, self._file)
            self._offsets.append(self._file.seek(0, 2))
            pickle.dump(item, self._file, protocol=5)
            self._file.flush()
        except OSError as error:
            raise RosenblattError(
                f"Cannot write scratch data in {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space there, or set TMPDIR to a folder on a larger disk."
            ) from error

    def __len__(self) -> int:
        return len(self._held) + len(self._offsets)

    def __getitem__(self, index: int) -> Item:
        if self._file is None or index < len(self._held):
            return self._held[index]
        self._file.seek(self._offsets[index - len(self._held)])
        return pickle.load(self._file)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing fails to flush what nobody wants
        file.close()
