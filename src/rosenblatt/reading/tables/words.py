"""Free text as words and pairs of neighbouring words."""

import polars as pl

# Scripts written without spaces count a character as a word, so their pairs are the words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[\pL\pN\pM--[{_UNSPACED}\ufe0f]]+"
_WORD = rf"[{_UNSPACED}]\pM*|{_LETTERS}(?:'{_LETTERS})*|[\p{{Sc}}\p{{So}}]"


def terms(cells: pl.Series) -> pl.DataFrame:
    """Each different `term` of each `row`.

    >>> terms(pl.Series(["Not good!"]))["term"].to_list()
    ['not', 'good', 'not good']
    """
    text = cells.str.normalize("NFKC").str.to_lowercase().str.replace_all("’", "'", literal=True)
    words = text.str.extract_all(_WORD).alias("word").to_frame().with_row_index("row")
    words = words.explode("word").drop_nulls()
    word, row = pl.col("word"), pl.col("row")
    pairs = words.select(row, word + " " + word.shift(-1)).filter(row == row.shift(-1))
    once = (word.hash() + row).is_first_distinct()  # by hash, which is twice as fast as by text
    return pl.concat([words, pairs]).filter(once).rename({"word": "term"})


def word_counts(cells: pl.Series) -> pl.Series:
    """About how many words each cell has, counting a code, an address or a URL as one."""
    return cells.str.count_matches(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")


def is_prose(words: float, distinct: int, cells: int) -> bool:
    """Whether a column with this many words in an average cell is text rather than categories."""
    varied = distinct > 0.8 * cells
    return (words >= 1.5 and varied) or (words >= 3 and distinct > 20 and distinct > cells / 50)
