"""What stands above a table's rows: a title, the columns' names, their units."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import polars as pl

from rosenblatt.notes import Notes
from rosenblatt.reading.tables.cells import any_numbers, is_missing, name_key
from rosenblatt.reading.tables.dates import is_date

TARGET_NAMES = ("label", "target", "class", "y", "labels", "classes")
TEXT_NAMES = ("text", "message", "sms", "body", "content", "review", "comment", "sentence", "tweet")
ROWS_SEEN = 200

Row = list[str]


@dataclass(frozen=True)
class Expected:
    """The columns of the training data, which help to read a file too short to speak for itself."""

    names: list[str] = field(default_factory=list)
    """Empty if they had none."""
    numeric: dict[int, list[int]] = field(default_factory=dict)
    """For each width that a file without names may have, where its numbers and dates are."""
    prose: bool = False
    """Whether the only input is free text, so that a file may be just its lines."""
    is_label: Callable[[str], bool] = lambda text: False


@dataclass(frozen=True)
class Heading:
    names: Row | None
    rows: int
    """How many rows come before the data."""


def find_heading(
    rows: list[Row],
    lines: list[int],
    header: bool | None,
    expected: Expected,
    where: str,
    notes: Notes,
) -> Heading:
    """`rows` are a table's first, as trimmed text; `where` is like "file.csv, line"."""
    known = {name_key(name) for name in expected.names}
    start = _first_full(rows, known)
    named = _is_header(rows[start:], known, expected) if header is None else header
    if not named:  # with nothing to mark the start, only a lone phrase is surely a title
        could_be_data = expected.numeric and 0 not in expected.numeric.get(len(rows[start]), [])
        alone = len if could_be_data else extent
        titles = (alone(row) <= 1 + (row[0] == "sep=") and _all_words(row) for row in rows[:start])
        start = next((index for index, title in enumerate(titles) if not title), start)
    if start:
        notes.remark(f"{where} {lines[start]} starts the table. What is above is read as a title.")
    if not named:
        return Heading(None, start)
    units = _is_units(rows[start + 1 :])
    if units:
        notes.remark(f"{where} {lines[start + 1]} is left out: it holds units, not values.")
    return Heading(rows[start], start + 1 + units)


def extent(row: Row) -> int:
    """The row's length without empty cells at its end."""
    return next((index for index in range(len(row), 0, -1) if row[index - 1]), 0)


def commonest(values: list[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value), default=0)


def _first_full(rows: list[Row], known: set[str]) -> int:
    """The first row with about as many cells as the rest have."""
    filled = [sum(map(bool, row)) for row in rows]
    usual, width = commonest(filled), commonest([extent(row) for row in rows])
    for index, row in enumerate(rows[:30]):
        if known and sum(name_key(cell) in known for cell in row) > len(known) / 2:
            return index
    for index, row in enumerate(rows[: min(30, len(rows) - 1)]):
        narrow = len(row) < width and _all_words(rows[index + 1]) and len(rows[index + 1]) >= width
        if filled[index] > max(usual / 2, usual > 1) and not narrow:
            return index
    return 0


def _all_words(row: Row) -> bool:
    return any(row) and any_numbers(pl.Series(row, dtype=pl.String)).is_null().all()


def _first_row(rows: list[Row]) -> pl.DataFrame:
    """How each cell of the first row compares with those below it."""
    width = min(len(rows[0]), 500)
    below = [row for row in rows[1:] if row != rows[0]][: 20_000 // width]
    padded = [[*row[:width], *[""] * (width - len(row))] for row in (rows[0], *below)]
    cells = pl.Series([cell for row in padded for cell in row], dtype=pl.String)
    frame = pl.DataFrame({"text": cells.str.to_lowercase(), "number": any_numbers(cells)})
    frame = frame.with_columns(
        column=pl.int_range(pl.len()) % width,
        present=~is_missing(cells),
        value=pl.col("number").is_finite().fill_null(False) | is_date(cells),
    )
    text, present, value = pl.col("text"), pl.col("present"), pl.col("value")
    return frame.group_by("column", maintain_order=True).agg(
        text.first(),
        pl.col("number").first(),
        word=(present & ~value).first(),
        value=value.first(),
        numeric=2 * value.slice(1).sum() > present.slice(1).sum(),
        recurs=(text.slice(1) == text.first()).any() & present.first(),
        repetitive=2 * text.slice(1).n_unique() <= len(below),
    )


def _is_header(rows: list[Row], known: set[str], expected: Expected) -> bool:
    matches = sum(name_key(cell) in known for cell in rows[0])
    if matches > min(len(known), len(rows[0])) / 2:
        return True
    if expected.prose and not any(map(expected.is_label, rows[0])):
        keys = set(map(name_key, rows[0]))
        if not keys.isdisjoint(TEXT_NAMES) and all(len(key.split()) < 3 for key in keys):
            return True
    first = _first_row(rows)
    numeric = first["numeric"] | first["column"].is_in(expected.numeric.get(len(rows[0]), []))
    words, values = int((first["word"] & numeric).sum()), int(first["value"].sum())
    over_y_and_n = (first["text"] == "y") & bool(words)
    familiar = int((first["recurs"] & ~numeric & ~over_y_and_n).sum())
    novel = int((first["word"] & first["repetitive"] & ~first["recurs"] & ~numeric).sum())
    if words and words + min(novel, words) > values + familiar:
        return True
    if familiar > novel + words:
        return False
    fresh = first.filter(~first["recurs"])["text"]
    if len(rows) > 2 and not familiar and fresh.is_in(TARGET_NAMES[:3]).any():
        return True
    if values:  # names can be numbers too: pandas' 0, 1, 2, or years or wavelengths in order
        series = first["number"].drop_nulls().to_list()
        counting = len(series) > 2 and series == list(range(len(series))) and len(rows) > 4
        rising = all(a < b for a, b in pairwise(series)) and len(series) > 1
        strange = words or (novel and len(rows) > 20 and not first["recurs"].any())
        return bool(not familiar and (counting or (rising and strange) or words >= values))
    if matches or novel > familiar:
        return not expected.numeric or bool(matches or len(rows) > 20)
    short = all(len(cell.split()) <= 3 for cell in rows[0])
    return short and not familiar and not expected.numeric and first["word"].all()


def _is_units(rows: list[Row]) -> bool:
    """Whether the first row has words over the numbers and nothing of a data row's elsewhere."""
    if len(rows) < 3 or not any(rows[0]):
        return False
    first = _first_row(rows)
    bracketed = first["text"].str.contains(r"^[\[(].*[\])]$")
    elsewhere = first["word"] & ~first["numeric"] & ~bracketed
    units = first["word"] & first["numeric"]
    return not (first["value"] | elsewhere).any() and bool(units.sum() > 1 or bracketed.any())
