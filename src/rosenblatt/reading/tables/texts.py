"""Labelled texts that are not laid out as tables: fastText's lines, and a file for each text."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.formats import format_of
from rosenblatt.reading.tables.cells import any_numbers
from rosenblatt.reading.tables.grid import Columns
from rosenblatt.reading.tables.objects import column_of
from rosenblatt.reading.tables.records import NOTHING, choose_dialect
from rosenblatt.reading.tables.table import Rows, Table

_LABEL = r"(?:^|\s)__label__(\S+)"
_DOCUMENT = re.compile(r"\.(txt|text|md|eml|rst|[0-9a-f]*)|")


class FastText(Table):
    unit = "line"
    typed = False

    def __init__(self, file: Input, notes: Notes) -> None:
        self._file, self.declared = file, {0: "text"}
        super().__init__(file.name, ["text", "label"], 2, notes)

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        first = 1
        for block in self._file.blocks(Notes() if sampling else self.notes, sampling=sampling):
            lines = pl.Series(block[:-1].decode().split("\n"), dtype=pl.String)
            if len(several := (lines.str.count_matches(_LABEL) > 1).arg_true()):
                raise RosenblattError(
                    f"{self.name}, line {first + several[0]}: it has several labels. Give it one."
                )
            cells = Columns([lines.str.replace(_LABEL, ""), lines.str.extract(_LABEL)])
            filled = np.flatnonzero(lines.str.contains(r"\S").to_numpy())
            self.fraction_read = self._file.fraction_read
            yield Rows(cells.take(filled), first + filled)
            first += len(lines)


class Documents(Table):
    """Each file is a text, and the subfolder that it is in names its class."""

    unit = "document"
    typed = False

    def __init__(self, name: str, files: Sequence[Input], notes: Notes) -> None:
        self._files, self.declared = files, {0: "name", 1: "text"}
        super().__init__(name, ["file", "text", "label"], 3, notes)

    @property
    def sample_rows(self) -> int:
        return 50

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        notes, done = Notes() if sampling else self.notes, 0
        while done < len(self._files):
            rows, size = [], 0
            for file in self._files[done : done + (self.sample_rows if sampling else 2000)]:
                text = b"".join(file.blocks(notes, sampling=not file.size)).decode()
                rows.append((file.name, text, next(iter(file.within), None)))
                if (size := size + len(text)) > 2**22:
                    break
            cells = Columns([column_of(list(each)) for each in zip(*rows, strict=True)])
            done += len(rows)
            self.fraction_read = done / len(self._files)
            yield Rows(cells, done - len(rows) + 1 + np.arange(len(rows)))


def are_documents(files: Sequence[Input]) -> bool:
    """Whether most of the files are prose rather than tables."""
    some = files[:: -(-len(files) // 15)]
    return 2 * sum(_is_prose(file.fresh()) for file in some) > len(some)


def _is_prose(file: Input) -> bool:
    if not _DOCUMENT.fullmatch(PurePath(file.name).suffix.lower()) or format_of(file) != "csv":
        return False
    dialect = choose_dialect(file.head)
    rows = [row for row, _, _ in dialect.first_rows(file.head)]
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    if dialect.separator == NOTHING or not rows:
        return True
    if 3 * any_numbers(cells).count() > len(cells):
        return False
    in_sentences = dialect.separator in ",;" and f"{dialect.separator} " in file.head
    return bool(dialect.cell) or in_sentences or len(rows) < 3 or len(set(map(len, rows))) > 1
