"""A list that moves to a scratch file when it outgrows its share of memory."""

import mmap
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Generic, TypeVar

import numpy as np

from rosenblatt.errors import RosenblattError

MEMORY_BYTES = 64 * 2**20
_BYTES_WORTH_MAPPING = 4 * 2**20
_ALIGNMENT = 64

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Items are appended, then read any number of times, by one thread at a time.

    The scratch file has no name, so nothing else can open it and it goes however the process ends.
    A large item is written while the next is made, and its arrays are read back without a copy.
    """

    def __init__(self) -> None:
        self.nbytes = self._length = 0
        self._held: list[Item] = []
        self._places: list[list[slice]] = []
        self._file: IO[bytes] | None = None
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def append(self, item: Item, nbytes: int) -> None:
        self.nbytes, self._length = self.nbytes + nbytes, self._length + 1
        if self.nbytes <= MEMORY_BYTES:
            self._held.append(item)
            return
        self._finish_writing()
        while self._held:  # data that needs the disk gains little from a part in memory
            self._write(self._held.pop(0))
        if nbytes < _BYTES_WORTH_MAPPING:
            self._write(item)
        else:
            self._writing = self._writer.submit(self._write, item)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Item:
        self._finish_writing()
        if self._file is None:
            return self._held[index]
        places = self._places[index]
        start = places[0].start
        stored = _read(self._file, start, places[-1].stop)
        pickled, *arrays = (stored[place.start - start : place.stop - start] for place in places)
        return pickle.loads(pickled, buffers=arrays)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    def _finish_writing(self) -> None:
        if self._writing is not None:
            self._writing.result()

    def _write(self, item: Item) -> None:
        arrays: list[pickle.PickleBuffer] = []
        pickled, places = pickle.dumps(item, 5, buffer_callback=arrays.append), []
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, _discard, self._file)
            end = self._file.seek(0, 2)
            for part in (memoryview(pickled), *(array.raw() for array in arrays)):
                start = end + self._file.write(bytes(-end % _ALIGNMENT))
                end = start + self._file.write(part)
                places.append(slice(start, end))
            self._file.flush()
        except OSError as error:
            raise RosenblattError(
                f"Cannot write scratch data in {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space there, or set TMPDIR to a folder on a larger disk."
            ) from error
        self._places.append(places)


def _read(file: IO[bytes], start: int, stop: int) -> memoryview:
    if stop - start < _BYTES_WORTH_MAPPING:  # each mapping holds a file descriptor
        file.seek(start)
        return memoryview(bytearray(file.read(stop - start)))
    first = start - start % mmap.ALLOCATIONGRANULARITY
    mapped = mmap.mmap(file.fileno(), stop - first, access=mmap.ACCESS_COPY, offset=first)
    np.frombuffer(mapped, np.uint8)[:: mmap.PAGESIZE].max()  # a disk reads fastest in order
    return memoryview(mapped)[start - first :]


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing fails to flush what nobody wants
        file.close()
