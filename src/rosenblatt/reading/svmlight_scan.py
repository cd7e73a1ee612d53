"""Splits svmlight lines into labels, indices and values, with compiled loops over the bytes."""

from typing import NamedTuple

import numpy as np

from rosenblatt.engine.jit import inline, kernel
from rosenblatt.engine.simd import item

_NEWLINE, _COLON, _MINUS, _POINT, _ZERO, _NINE = b"\n:-.09"
_MOST_DIGITS = 18
"""More could overflow a 64-bit integer."""
_POWERS = np.array([float(10**power) for power in range(_MOST_DIGITS + 1)])


class Scanned(NamedTuple):
    lines: np.ndarray
    """The line of each row, from 0. Blank lines are no rows."""
    labels: np.ndarray
    """A line of bytes for each row."""
    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray
    """NaN for each of `unusual`."""
    unusual: np.ndarray
    """A line of bytes for each value that is more than a short decimal."""


def scan(block: bytes, most_index: int) -> tuple[Scanned, int] | None:
    """Also gives the number of lines. None if a pair lacks an index or a value."""
    text = np.frombuffer(block, np.uint8)
    lines, pairs = _count(text)
    room = lines, len(text), lines + 1, pairs, pairs, len(text)
    found = Scanned(*map(np.empty, room, ("i8", "u1", "i4", "i4", "f8", "u1")))
    rows, labels, unusual = _scan(text, most_index, found)
    if rows < 0:
        return None
    used = rows, labels, rows + 1, found.starts[rows], found.starts[rows], unusual
    return Scanned(*(each[:length] for each, length in zip(found, used, strict=True))), lines


@kernel
def _count(text: np.ndarray) -> tuple[int, int]:
    newlines = colons = 0
    for at in range(len(text)):
        newlines += text[at] == _NEWLINE
        colons += text[at] == _COLON
    return newlines, colons


@inline
def _is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13


@inline
def _digits(text: np.ndarray, at: int, number: int) -> tuple[int, int]:
    """Where the digits end, and `number` with them appended."""
    while item(text, at) >= _ZERO and item(text, at) <= _NINE:
        at, number = at + 1, 10 * number + item(text, at) - _ZERO
    return at, number


@inline
def _copy_word(text: np.ndarray, at: int, into: np.ndarray, filled: int) -> tuple[int, int]:
    while not _is_space(item(text, at)):
        into[filled] = text[at]
        at, filled = at + 1, filled + 1
    into[filled] = _NEWLINE
    return at, filled + 1


@kernel
def _scan(text: np.ndarray, most_index: int, found: Scanned) -> tuple[int, int, int]:
    """The text ends in a newline. Returns the rows, or -1, and the bytes of each kind copied."""
    at = line = rows = pairs = labels = unusual = 0
    found.starts[0], fresh = 0, True
    while at < len(text):
        if _is_space(item(text, at)):
            if item(text, at) == _NEWLINE:
                line, fresh = line + 1, True
                found.starts[rows] = pairs
            at += 1
            continue
        if fresh:
            found.lines[rows], rows, fresh, end = line, rows + 1, False, at
            while not (_is_space(item(text, end)) or item(text, end) == _COLON):
                end += 1
            if item(text, end) != _COLON:
                at, labels = _copy_word(text, at, found.labels, labels)
                continue
            found.labels[labels], labels = _NEWLINE, labels + 1

        colon, index = _digits(text, at, 0)
        sound = colon > at and colon - at <= _MOST_DIGITS and index <= most_index
        if not sound or item(text, colon) != _COLON or _is_space(item(text, colon + 1)):
            return -1, 0, 0
        negative = item(text, colon + 1) == _MINUS
        first = colon + 1 + negative
        point, whole = _digits(text, first, 0)
        at, decimals = point, 0
        if item(text, point) == _POINT:
            at, whole = _digits(text, point + 1, whole)
            decimals = at - point - 1
        digits = point - first + decimals
        # Both sides of the division are exact, so its result is rounded rightly.
        exact = digits > 0 and digits <= _MOST_DIGITS and whole <= 2**53
        if exact and _is_space(item(text, at)):
            value = whole / _POWERS[decimals] * (1 - 2 * negative)
        else:
            value = np.nan
            at, unusual = _copy_word(text, colon + 1, found.unusual, unusual)
        found.indices[pairs], found.values[pairs] = index, value
        pairs += 1
    return rows, labels, unusual
