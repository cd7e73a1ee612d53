"""Lines of `label index:value ...` as a CSR array, with no loop over them in Python."""

import math
import re
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.data.files import split_lines
from rosenblatt.errors import RosenblattError

MAX_INDEX = 2**31 - 2

_PAIR = re.compile(r"([0-9]+):([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")


def read_block(block: bytes, name: str, first: int) -> tuple[Any, pl.Series, np.ndarray, int]:
    """The rows, their labels, their line numbers, and the number of the next block's first line."""
    from scipy.sparse import csr_array

    text = split_lines(block)
    following = first + len(text)
    if b"#" in block:
        text = text.str.replace("#.*", "")
    if b"qid:" in block:
        text = text.str.replace(r"(^|\s)qid:\S+", " ")
    if b"\t" in block:
        text = text.str.replace_all("\t", " ", literal=True)
    text = text.str.strip_chars()
    filled = text != ""
    text, lines = text.filter(filled), first + np.flatnonzero(filled.to_numpy())
    labels = text.str.extract(r"^([^ :]+)(?: |$)").alias("label")
    pairs = text.str.strip_prefix(labels.fill_null("")).str.strip_chars_start()
    if labels.str.contains(r",.*[^0]|^,").any():
        row = labels.str.contains(r",.*[^0]|^,").arg_true()[0]
        raise RosenblattError(
            f"{name}, line {lines[row]}: {labels[row]!r} is a list of labels. Give each row one."
        )
    starts = np.zeros(len(text) + 1, np.int32)
    starts[1:] = pairs.str.count_matches(":", literal=True).cum_sum().to_numpy()
    parsed = _parse(pairs.filter(pairs != ""), starts[-1])
    if parsed is None:
        raise _fault(pairs, name, lines)
    indices, values = parsed
    rows = csr_array((values, indices, starts), shape=(len(text), indices.max(initial=0) + 1))
    if not rows.has_canonical_format:
        rows.sum_duplicates()
        if rows.nnz < len(values):
            raise _fault(pairs, name, lines)
    return rows, labels, lines, following


def _parse(pairs: pl.Series, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    """All the pairs as one two-column table, in which a space ends a row."""
    if pairs.is_empty():
        return np.empty(0, np.int32), np.empty(0)
    joined = pairs.str.join(" ")
    if joined.str.contains("  ", literal=True).item():
        joined = joined.str.replace_all("  +", " ")
    try:
        table = pl.read_csv(
            joined.cast(pl.Binary).item(),
            has_header=False,
            separator=":",
            eol_char=" ",
            quote_char=None,
            schema={"index": pl.Int32, "value": pl.Float64},
        )
    except pl.exceptions.PolarsError:
        return None
    if len(table) != count or any(column.has_nulls() for column in table):
        return None
    indices, values = (column.to_numpy(writable=True) for column in table)
    sound = indices.min() >= 0 and indices.max() <= MAX_INDEX and np.isfinite(values).all()
    return (indices, values) if sound else None


def _fault(pairs: pl.Series, name: str, lines: np.ndarray) -> RosenblattError:
    """The first thing wrong in a block that did not parse."""
    for line, text in zip(lines, pairs, strict=True):
        seen = set()
        for pair in filter(None, text.split(" ")):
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
    return RosenblattError(f"{name}, from line {lines[0]}: this is not svmlight. Check --format.")
