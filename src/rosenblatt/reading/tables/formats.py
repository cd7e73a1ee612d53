"""Which kind of table a file holds, and the readers of Parquet and JSON Lines."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.tables.cells import name_key
from rosenblatt.reading.tables.delimited import Delimited
from rosenblatt.reading.tables.heading import Expected
from rosenblatt.reading.tables.table import (
    MAX_COLUMNS,
    SAMPLE_ROWS,
    Rows,
    Table,
    numbered,
    text_schema,
)
from rosenblatt.reading.tables.workbook import Workbook

WINDOW_CELLS = 10 * 2**20

_JSON = re.compile(r'\A(?:[#/`].*\n|\s)*(?:\[\s*)?\{\s*["}]')


def open_table(file: Input, options: ReadOptions, expected: Expected, notes: Notes) -> Table:
    """A file's contents say what it is, whatever it is called."""
    form = options.format
    if form == "parquet" or (not form and file.magic.startswith(b"PAR1")):
        return Parquet(file, notes)
    if form == "xlsx" or (not form and file.magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))):
        return Workbook(file, options, expected, notes)
    if form == "jsonl" or (not form and _JSON.search(file.head[:2000])):
        return JsonLines(file, expected, notes)
    return Delimited(file, options, expected, notes)


class Parquet(Table):
    def __init__(self, file: Input, notes: Notes) -> None:
        self._file = file
        with self._scan() as scan:
            names = scan.collect_schema().names()
            self._height = scan.select(pl.len()).collect().item()
        super().__init__(file.name, names, len(names), notes)

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        # A slice decodes its row group from the start, so few large slices beat many small ones.
        step = max(1, WINDOW_CELLS // max(self.width, 1))
        if sampling:
            step = self.sample_rows
        elif self._height:
            step = min(
                step,
                1 + int(8 * WINDOW_CELLS * len(self.sample) / (self.sample.estimated_size() + 1)),
            )
        for start in range(0, self._height, step):
            with self._scan() as scan:
                cells = numbered(scan.slice(start, step).collect())
            self.fraction_read = (start + len(cells)) / self._height
            yield Rows(cells, start + 1 + np.arange(len(cells)))

    @contextmanager
    def _scan(self) -> Iterator[pl.LazyFrame]:
        try:
            with self._file.seekable() as stream:  # given a path, Polars would follow URLs
                yield pl.scan_parquet(stream)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._file.unreadable("Parquet", error) from error


class JsonLines(Table):
    """One object a line. A key that a line lacks is a missing value."""

    unit = "line"

    def __init__(self, file: Input, expected: Expected, notes: Notes) -> None:
        self._file = file
        whole = bool(file.size and not expected.names)  # a file can be searched for late keys
        objects = self._objects(Notes(), sampling=True)
        first: list[str] = []
        keys: dict[str, object] = {}
        for _, row in objects if whole else islice(objects, SAMPLE_ROWS):
            first = first or list(row)
            keys.update(row)
            if len(keys) > MAX_COLUMNS:
                break
        if not keys:
            raise RosenblattError(f"{file.name} is empty. Give a file with rows of data.")
        names = [*(key for key in keys if key != first[-1]), first[-1]]  # the default target
        if next(objects, None):  # the model's other columns may yet appear
            present = set(map(name_key, names))
            names += [name for name in expected.names if name_key(name) not in present]
        super().__init__(file.name, names, len(names), notes)
        self._names, self._expected = names, bool(expected.names)

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        objects = self._objects(self.notes, sampling)
        step, known = max(1, min(2000, 200_000 // self.width)), set(self._names)
        while part := list(islice(objects, step)):
            for line, row in () if self._expected else part:
                for key in row.keys() - known:
                    known.add(key)
                    self.notes.warn(
                        f"{self.name}, line {line}: {key!r} is left out, because the first "
                        f"{SAMPLE_ROWS:,} rows lack it. To learn from it, add it to the first row."
                    )
            columns = [[row.get(name) for _, row in part] for name in self._names]
            self.fraction_read = self._file.fraction_read
            cells = pl.DataFrame(columns, schema=text_schema(self.width), orient="col")
            yield Rows(cells, np.array([line for line, _ in part]))

    def _objects(self, notes: Notes, sampling: bool) -> Iterator[tuple[int, dict[str, Any]]]:
        decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
        blocks = self._file.blocks(notes, sampling=sampling)
        texts = (text for block in blocks for text in block[:-1].decode().split("\n"))
        for line, text in enumerate(texts, 1):
            if not text.strip():
                continue
            try:
                row = _flat(decoder.decode(text))
            except (ValueError, AttributeError, RecursionError) as error:
                raise RosenblattError(
                    f"{self._file.name}, line {line}: this is not one whole JSON object. "
                    'Write each row on a line of its own, like {"x": 1, "y": "a"}.'
                ) from error
            yield line, row


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, str | None]:
    flat: dict[str, str | None] = {}
    for key, value in row.items():
        if value is None or isinstance(value, str):
            flat[prefix + key] = value
        elif isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            flat |= _flat({str(n): item for n, item in enumerate(value, 1)}, f"{prefix}{key}.")
        else:
            flat[prefix + key] = str(value).lower()
    return flat
