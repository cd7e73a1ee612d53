"""Telling free text from categories."""

import polars as pl

# Scripts written without spaces.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"


def word_counts(cells: pl.Series) -> pl.Series:
    """About how many words each cell has, counting a code, an address or a URL as one."""
    return cells.str.count_matches(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")


def is_prose(words: float, distinct: int, cells: int) -> bool:
    """Whether a column with this many words in an average cell is text rather than categories."""
    varied = distinct > 0.8 * cells
    return (words >= 1.5 and varied) or (words >= 3 and distinct > 20 and distinct > cells / 50)
