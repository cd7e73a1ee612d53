"""Lines of `label index:value ...` as a CSR array. Polars parses all the pairs at once."""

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

    if b"#" in block:
        block = re.sub(rb"#.*", b"", block)
    if b"q" in block:
        block = re.sub(rb"qid:\S+", b"", block)
    texts = block.replace(b"\t", b" ").split(b"\n")[:-1]
    following = first + len(texts)
    names, pairs, filled = [], [], []
    for line, text in enumerate(texts, first):
        if text := text.strip():
            label, _, rest = text.partition(b" ")
            names.append(None if b":" in label else label.decode())
            pairs.append(text if b":" in label else rest)
            filled.append(line)
    labels, lines = pl.Series("label", names, pl.String), np.array(filled, np.int64)
    if len(listed := labels.str.contains(",", literal=True).arg_true()):
        raise RosenblattError(
            f"{name}, line {lines[listed[0]]}: {labels[listed[0]][:60]!r} is a list of labels. "
            "Give each row one."
        )
    starts = np.cumsum([0, *(text.count(b":") for text in pairs)], dtype=np.int32)
    parsed = _parse(b" ".join(pairs), starts[-1])
    if parsed is None:
        raise _fault(pairs, name, lines)
    indices, values = parsed
    rows = csr_array((values, indices, starts), shape=(len(pairs), indices.max(initial=0) + 1))
    if not rows.has_canonical_format:
        rows.sum_duplicates()
        if rows.nnz < len(values):
            raise _fault(pairs, name, lines)
    return rows, labels, lines, following


def _parse(pairs: bytes, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    """All the pairs as one two-column table, in which a space ends a row."""
    if not count:
        return None if pairs.strip() else (np.empty(0, np.int32), np.empty(0))
    try:
        table = pl.read_csv(
            pairs.lstrip(),
            has_header=False,
            separator=":",
            eol_char=" ",
            quote_char=None,
            schema={"index": pl.Int32, "value": pl.Float64},
        )
    except pl.exceptions.PolarsError:
        return None
    if len(table) > count:  # two spaces make an empty row
        table = table.filter(pl.any_horizontal(pl.all().is_not_null()))
    if len(table) != count or any(column.has_nulls() for column in table):
        return None
    indices, values = (column.to_numpy(writable=True) for column in table)
    sound = indices.min() >= 0 and indices.max() <= MAX_INDEX and np.isfinite(values).all()
    return (indices, values) if sound else None


def _fault(pairs: list[bytes], name: str, lines: np.ndarray) -> RosenblattError:
    """The first thing wrong in a block that did not parse."""
    for line, text in zip(lines, pairs, strict=True):
        seen = set()
        for pair in filter(None, text.decode().split(" ")):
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
        f"{name}, from line {lines[0]}: this is not svmlight. Check {option('format')}."
    )
