"""IDX, the format of MNIST: a file of pictures and a file of their labels, often gzipped."""

import gzip
import math
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from rosenblatt.errors import RosenblattError, option

MAX_PICTURE_PIXELS = 2**22

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_VALUES_AT_ONCE = 2**22


def dimensions(start: bytes) -> int:
    """From a file's first bytes: 3 for pictures, 1 for labels, 0 if it is not IDX."""
    return start[3] if len(start) >= 4 and start[:2] == b"\0\0" and start[2] in _TYPES else 0


def read_pictures(path: Path) -> Iterator[tuple[np.ndarray, int]]:
    """The pictures, a few thousand at a time, each lot with the number in the whole file."""
    with _opened(path, 3, "pictures") as (opened, kind, (count, *shape)):
        pixels = math.prod(shape)
        if not 0 < pixels <= MAX_PICTURE_PIXELS:
            raise RosenblattError(
                f"{path} declares pictures of {shape[1]:,}×{shape[0]:,}; they must have 1 to "
                f"{MAX_PICTURE_PIXELS:,} pixels. Check that it is an IDX image file."
            )
        step = _VALUES_AT_ONCE // pixels
        for start in range(0, count, step):
            yield (
                _values(opened, kind, min(step, count - start) * pixels).reshape(-1, *shape),
                count,
            )


def read_labels(path: Path, pictures: Path, count: int) -> np.ndarray:
    with _opened(path, 1, "labels") as (opened, kind, (found,)):
        if found != count:
            raise RosenblattError(
                f"{path} has {found:,} labels, but {pictures} has {count:,} pictures. "
                f"Name the matching label file with {option('labels')}."
            )
        steps = range(0, count, _VALUES_AT_ONCE)
        return np.concatenate([_values(opened, kind, min(steps.step, count - at)) for at in steps])


def labels_beside(pictures: Path) -> Path | None:
    """The label file that is named after a picture file, as MNIST's are."""
    name = re.sub(r"(?i)idx3", "idx1", pictures.name.replace("images", "labels"))
    name = name.removesuffix(".gz")
    for candidate in (pictures.with_name(name), pictures.with_name(f"{name}.gz")):
        if candidate.is_file() and name != pictures.name.removesuffix(".gz"):
            return candidate
    return None


@contextmanager
def _opened(
    path: Path, rank: int, holding: str
) -> Iterator[tuple[BufferedIOBase, np.dtype, tuple[int, ...]]]:
    try:
        with path.open("rb") as raw:
            opened = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            magic = opened.read(4)
            if dimensions(magic) != rank:
                raise RosenblattError(
                    f"{path} is not an IDX file of {holding}. Give the picture file as the data, "
                    f"and the label file with {option('labels')}."
                )
            yield (
                opened,
                np.dtype(_TYPES[magic[2]]),
                struct.unpack(f">{rank}I", opened.read(4 * rank)),
            )
            if opened.read(1):  # reaching the end is also what checks a gzip file's checksum
                raise RosenblattError(f"{path} is longer than its header says. Fetch it again.")
    except (EOFError, struct.error, zlib.error, gzip.BadGzipFile) as error:
        raise RosenblattError(f"{path} is cut short or damaged. Fetch it again.") from error
    except OSError as error:
        raise RosenblattError(f"Cannot read {path}: {error.strerror}.") from error


def _values(opened: BufferedIOBase, kind: np.dtype, count: int) -> np.ndarray:
    data = opened.read(count * kind.itemsize)
    if len(data) < count * kind.itemsize:
        raise EOFError
    return np.frombuffer(data, kind)
