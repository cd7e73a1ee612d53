"""Lines of `label index:value ...` as a CSR array."""

import math
import re
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option

MAX_INDEX = 2**31 - 2

_PAIR = re.compile(r"([0-9]+):([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")


def read_block(block: bytes, name: str, first: int) -> tuple[Any, pl.Series, np.ndarray, int]:
    """The rows, their labels, their line numbers, and the number of the next block's first line."""
    from scipy.sparse import csr_array

    from rosenblatt.reading.svmlight_scan import scan

    if b"#" in block:
        block = re.sub(rb"#.*", b"", block)
    if b"q" in block:
        block = re.sub(rb"qid:\S+", b"", block)
    if (scanned := scan(block, MAX_INDEX)) is None:
        raise _fault(block, name, first)
    (lines, names, starts, indices, values, unusual), count = scanned
    texts = names.tobytes().decode().split("\n")[:-1]
    labels, lines = pl.Series("label", [each or None for each in texts], pl.String), lines + first
    if len(listed := labels.str.contains(",", literal=True).arg_true()):
        raise RosenblattError(
            f"{name}, line {lines[listed[0]]}: {labels[listed[0]][:60]!r} is a list of labels. "
            "Give each row one."
        )
    if len(unusual):
        numbers = _numbers(unusual.tobytes())
        if not np.isfinite(numbers).all():
            raise _fault(block, name, first)
        values[np.isnan(values)] = numbers
    rows = csr_array((values, indices, starts), shape=(len(lines), indices.max(initial=0) + 1))
    rows.sum_duplicates()
    if rows.nnz < len(values):
        raise _fault(block, name, first)
    return rows, labels, lines, first + count


def _numbers(lines: bytes) -> np.ndarray:
    """NaN for a line that is no number."""
    table = pl.read_csv(
        b"value\n" + lines,  # or Polars may take the first bytes for a mark of compression
        separator=" ",
        quote_char=None,
        schema={"value": pl.Float64},
        ignore_errors=True,
    )
    return table["value"].to_numpy()


def _fault(block: bytes, name: str, first: int) -> RosenblattError:
    """The first thing wrong in a block that did not parse."""
    for line, text in enumerate(block.split(b"\n"), first):
        words, seen = text.split(), set()
        labelled = bool(words) and b":" not in words[0]
        for pair in map(bytes.decode, words[labelled:]):
            match = _PAIR.fullmatch(pair)
            if not match or not math.isfinite(float(match[2])):
                cause = f"{pair[:60]!r} is not an index and a finite number. Write it like 3:0.5"
            elif (index := float(match[1])) > MAX_INDEX:
                cause = (
                    f"index {match[1][:30]} is over the limit of {MAX_INDEX:,}. "
                    "Number the features from 1, or hash them into a smaller range"
                )
            elif index in seen:
                cause = f"index {index:.0f} is given twice. Keep one of its values"
            else:
                seen.add(index)
                continue
            return RosenblattError(f"{name}, line {line}: {cause}.")
    return RosenblattError(
        f"{name}, from line {first}: this is not svmlight. Check {option('format')}."
    )
