"""CSV and its relatives. Polars parses every block; one with odd lines is tidied for it first."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.tables.cells import name_key
from rosenblatt.reading.tables.heading import (
    ROWS_SEEN,
    TEXT_NAMES,
    Expected,
    Row,
    commonest,
    extent,
    find_heading,
)
from rosenblatt.reading.tables.records import NOTHING, Dialect, UnclosedQuote, choose_dialect
from rosenblatt.reading.tables.table import Rows, Sheet, text_schema


class Delimited(Sheet):
    unit = "line"

    def __init__(self, file: Input, options: ReadOptions, expected: Expected, notes: Notes) -> None:
        self._file, self._dialect = file, _dialect(file.head, options, expected)
        first = list(islice(self._dialect.first_rows(file.head), ROWS_SEEN))
        if not first:
            raise RosenblattError(f"{file.name} is empty. Give a file with rows of data.")
        rows, lines = [row for row, _, _ in first], [line for _, line, _ in first]
        heading = find_heading(rows, lines, options.header, expected, f"{file.name}, line", notes)
        self._first_line = first[heading.rows - 1][2] if heading.rows else 1
        if heading.rows and not heading.names:  # a title's blank rows are not data
            self._first_line = lines[heading.rows]
        body, header = rows[heading.rows :], heading.names
        width = commonest([len(row) for row in body])
        # Past `_needed` cells, a row has only what trailing separators leave.
        self._needed = extent(header) if header else min(width, max(map(extent, body)))
        if header and not self._needed <= width <= len(header):
            trailing = width > len(header) and all(extent(row) <= len(header) for row in body)
            width = width if trailing else len(header)
        self._ends_filled = all(extent(row) >= self._needed for row in body)
        doubtful = self._dialect.separator == ";" or re.search(r"\d,\d{3}\b", file.head[: 2**16])
        self.decimal = None if doubtful and self._dialect.separator != "," else "."
        super().__init__(file.name, header, width, notes)

    def read_all(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        return self._file.ahead(self._parsed(floats, sampling), sampling)

    def _parsed(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        line, carried = 1, b""
        blocks = self._file.blocks(Notes() if sampling else self.notes, sampling=sampling)
        for block in blocks:
            if line < self._first_line:
                *skipped, block = block.split(b"\n", self._first_line - line)
                line += len(skipped)
            if block:
                rows, line, carried = self._read(carried + block, line, floats, final=False)
                self.fraction_read = self._file.fraction_read
                yield rows
        if carried:
            yield self._read(carried, line, floats, final=True)[0]

    def _read(
        self, block: bytes, line: int, floats: Collection[int], final: bool
    ) -> tuple[Rows, int, bytes]:
        """The block's rows, the number of the next line, and any record that is not yet whole."""
        if b'"' not in block and not self._dialect.cell:
            cells = self._parse(block, floats)
            if cells is not None and self._is_whole(cells, block):
                return Rows(cells, line + np.arange(len(cells))), line + len(cells), b""
        lines = pl.Series("line", block[:-1].decode().split("\n"), pl.String)
        records, starts, used = self._tidy(lines, line, final)
        cells = self._parse((records + "\n").str.join("").cast(pl.Binary).item(), floats)
        if cells is None or len(cells) != len(records):
            raise RosenblattError(f"{self.name}, from line {line}: not a table. Check --format.")
        carried = "".join(text + "\n" for text in lines[used:]).encode()
        return Rows(cells, line + starts), line + used, carried

    def _parse(self, block: bytes, floats: Collection[int]) -> pl.DataFrame | None:
        text = text_schema(self.width)
        if not block:
            return pl.DataFrame(schema=text)
        guarded = block.startswith(b"x")  # which Polars can take for the start of zlib data
        typed = [text | {str(index): pl.Float64 for index in floats}] if floats else []
        for schema in (*typed, text):
            with suppress(pl.exceptions.PolarsError):
                return pl.read_csv(
                    b"\n" + block if guarded else block,
                    skip_lines=int(guarded),
                    has_header=False,
                    separator=self._dialect.separator,
                    schema=schema,
                )
        return None

    def _is_whole(self, cells: pl.DataFrame, block: bytes) -> bool:
        """Polars refuses a long line, but fills a short or blank one with nulls."""
        if self.width == 1:
            return False
        if not cells.to_series(-1).has_nulls():
            return True
        return block.count(self._dialect.separator.encode()) == len(cells) * (self.width - 1)

    def _tidy(self, lines: pl.Series, line: int, final: bool) -> tuple[pl.Series, np.ndarray, int]:
        """Well-formed records, the lines that they start on, and how many lines were used."""
        if self._dialect.cell:
            lines = lines.str.extract_all(self._dialect.cell).list.join("\t")
        separator = self._dialect.separator
        mark = rf"\x{ord(separator):02x}"
        cell = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
        proper = lines.str.contains(f"^{cell}(?:{mark}{cell})*$")
        gaps = lines.str.replace_all('"[^"]*"', "").str.count_matches(separator, literal=True)
        # In a table of one column, an empty line is a row with no value, unless no row follows.
        keep = (lines.str.strip_chars(" ") != "").to_numpy(writable=True)
        if self.width == 1 and keep.any():
            keep[: len(keep) - keep[::-1].argmax()] = True
        odd = np.flatnonzero(keep & ~(proper & (gaps == self.width - 1)).to_numpy())
        used, after, repaired = len(lines), 0, {}
        if len(odd):
            text = lines.str.join("\n").item() + "\n"
            offsets = np.r_[0, (lines.str.len_chars() + 1).cum_sum().to_numpy()].tolist()
        for index in odd.tolist():
            if index < after:
                continue
            try:
                cells, end = self._dialect.record(text, offsets[index], self.width, final)
            except UnclosedQuote:
                used, keep[index:] = index, False
                break
            after = index + text.count("\n", offsets[index], end)
            keep[index + 1 : after] = False
            if len(cells) != self.width and not "".join(cells).strip():
                keep[index] = False
                continue
            quoted = (
                '"' + cell.replace('"', '""') + '"' for cell in self._fit(cells, line + index)
            )
            repaired[index] = separator.join(quoted)
        if repaired:
            lines = lines.clone().scatter(list(repaired), list(repaired.values()))
        return lines.filter(keep), np.flatnonzero(keep), used

    def _fit(self, cells: Row, line: int) -> Row:
        """The cells at the table's width, if trailing separators are all that is amiss."""
        if len(cells) == self.width:
            return cells
        filled = extent([cell.strip() for cell in cells])
        if filled == self._needed and (len(cells) < self.width or self._ends_filled):
            return [*cells[:filled], *[""] * (self.width - filled)]
        remedy = (
            "Add the missing cells, empty if need be, or delete the line"
            if len(cells) < self.width
            else "Put quotes round any cell that holds the separator, or delete the extra cells"
        )
        raise RosenblattError(
            f"{self.name}, line {line}: {len(cells):,} {'cell' if len(cells) == 1 else 'cells'} "
            f"where the table has {self.width:,}. {remedy}."
        )


def _dialect(head: str, options: ReadOptions, expected: Expected) -> Dialect:
    if options.separator:
        return Dialect.named(options.separator)
    first = head.lstrip().partition("\n")[0]
    if declared := re.fullmatch(r'"?sep=([,;|\t])"?', first):
        return Dialect(declared[1])
    known = set(map(name_key, expected.names))
    if name_key(first.strip('"')) in known:
        return Dialect(NOTHING)
    dialect = choose_dialect(head)
    if expected.prose and first and not _is_table(head, dialect, known, expected):
        return Dialect(NOTHING)
    return dialect


def _is_table(head: str, dialect: Dialect, known: set[str], expected: Expected) -> bool:
    """Whether lines are rows of cells, rather than texts that happen to hold the separator."""
    rows = [row for row, _, _ in islice(dialect.first_rows(head), ROWS_SEEN)]
    names = {*known, *TEXT_NAMES} if len(rows) > 1 and not dialect.cell else known
    if not rows or not names.isdisjoint(map(name_key, rows[0])):
        return True
    if dialect.cell:
        return False
    # What splits a sentence is a mark with a space after it, or a comma within a number.
    in_sentence = re.match(r"[^,;\t|\n]*(?:[,;] (?![0-9]+\n)|[0-9],[0-9]{3})", head.lstrip())
    labelled = all(any(map(expected.is_label, row)) for row in rows[:5])
    regular = len(rows) > 1 and len({len(row) for row in rows}) == 1
    return regular and labelled if in_sentence else regular or labelled
