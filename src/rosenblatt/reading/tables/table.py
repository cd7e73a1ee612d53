"""One file, sheet or frame of cells, before anything is known about what they mean."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.tables.cells import any_numbers, is_missing, trimmed

MAX_COLUMNS = 200_000
BATCH_CELLS = 2**21
SAMPLE_ROWS = 10_000
SAMPLE_CELLS = 200_000

_TOTAL = re.compile(r"(?i:(?:grand |sub-?)?totals?|sum(?:me|a)?|gesamt|average|mean) ?:?")


@dataclass(frozen=True)
class Rows:
    """Cells, in columns named "0", "1" and so on, and where each row is in its file."""

    cells: pl.DataFrame
    lines: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | np.ndarray) -> "Rows":
        return Rows(self.cells[rows], self.lines[rows])


class Table(ABC):
    unit = "row"
    has_margins = False
    decimal: str | None = "."
    """The decimal mark to assume when no number shows it."""
    fraction_read = 0.0

    def __init__(self, name: str, header: list[str] | None, width: int, notes: Notes) -> None:
        if width > MAX_COLUMNS:
            raise RosenblattError(
                f"{name} has {width:,} columns, over the limit of {MAX_COLUMNS:,}. "
                "Write data this wide in svmlight format."
            )
        self.name, self.width, self.notes = name, width, notes
        self.header = None if header is None else [*header[:width], *[""] * (width - len(header))]

    @abstractmethod
    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        """Every row below the heading. Columns in `floats` may come parsed."""

    def rows(self, floats: Collection[int], *, totals: bool) -> Iterator[Rows]:
        """`totals` keeps a row of totals, for callers that must answer every row."""
        return self.read(floats, sampling=False)

    @property
    def sample_rows(self) -> int:
        return max(50, min(SAMPLE_ROWS, SAMPLE_CELLS // max(self.width, 1)))

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows: as many whatever the format, and wherever its batches break."""
        wanted = self.sample_rows
        frames: list[pl.DataFrame] = []
        for rows in self.read((), sampling=True):
            frames.append(rows.cells.head(wanted - sum(map(len, frames))))
            size = sum(frame.estimated_size() for frame in frames)
            if sum(map(len, frames)) >= wanted or size > 2**26:
                break
        if not frames:
            return pl.DataFrame(schema=text_schema(self.width))
        return pl.concat(frames, rechunk=True)


class Sheet(Table):
    """A table laid out for people, who repeat its header and add totals under it."""

    has_margins = True

    @abstractmethod
    def read_all(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]: ...

    def rows(self, floats: Collection[int], *, totals: bool) -> Iterator[Rows]:
        return self.read(floats, sampling=False, totals=totals)

    def read(self, floats: Collection[int], sampling: bool, totals: bool = False) -> Iterator[Rows]:
        held, count = None, 0
        for rows in self.read_all(floats, sampling):
            rows = self._without_headers(rows, sampling)
            if len(rows):
                if held:
                    yield held
                held, count = rows, count + len(rows)
        if held and count > 2 and (last := _total(held)) is not None:
            if not sampling:
                fate = "" if totals else ", and is left out"
                place = f"{self.name}, {self.unit} {held.lines[last]}"
                self.notes.warn(f"{place} looks like a row of totals{fate}.")
            held = held if totals else held[:last]
        if held:
            yield held

    def _without_headers(self, rows: Rows, sampling: bool) -> Rows:
        if not self.header or self.width < 2:
            return rows
        same = np.ones(len(rows), bool)
        for index, name in enumerate(self.header):
            column = rows.cells.to_series(index)
            if column.dtype != pl.String or not same.any():
                return rows
            same &= (column.str.strip_chars().fill_null("") == name).to_numpy()
        if any_numbers(pl.Series(self.header)).is_not_null().all():
            return rows
        if not sampling:
            self.notes.tally("Repeats of the header left out", int(same.sum()))
        return rows[np.flatnonzero(~same)]


def _total(rows: Rows) -> int | None:
    """A total is a last row that says so where no other does, and has no other word."""
    for last in reversed(range(len(rows))[-20:]):
        row = [str(cell).strip() for cell in rows.cells.row(last) if cell is not None]
        if not any(row):
            continue
        if not any(map(_TOTAL.fullmatch, row)):
            return None
        cells = pl.Series(row)
        word, *others = cells.filter(any_numbers(cells).is_null() & ~is_missing(cells))
        at = [str(cell).strip() for cell in rows.cells.row(last)].index(word)
        recurs = trimmed(rows.cells.to_series(at)).str.contains(f"^{_TOTAL.pattern}$").sum() > 1
        rating = word.lower() == "average" and at > 0
        return None if others or recurs or rating else last
    return None


def text_schema(width: int) -> dict[str, type[pl.DataType]]:
    return {str(index): pl.String for index in range(width)}


def numbered(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.clone()
    frame.columns = list(map(str, range(frame.width)))
    return frame
