"""A Parquet file, with the columns that its folders' names hold."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

import numpy as np
import polars as pl

from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.tables.expected import Expected
from rosenblatt.reading.tables.grid import Columns
from rosenblatt.reading.tables.nested import flattened, is_category
from rosenblatt.reading.tables.table import Rows, Table

WINDOW_CELLS = 10 * 2**20


class Parquet(Table):
    def __init__(self, file: Input, expected: Expected, notes: Notes) -> None:
        # Polars takes no absolute path for a URL. On Windows it would read a stream whole.
        path = file.plain_path
        self._file, self._path = file, path if str(path).isprintable() else None
        with self._explained():
            scan = self._scan()
            self._height = scan.select(pl.len()).collect().item()
            scan = flattened(scan, expected.all_names)
            own = scan.collect_schema()
            factors = self._pandas_categories()
        above = file.path.absolute().parts[:-1] if file.path else ()
        folders = [each for each in above if each.partition("=")[0] in expected.all_names]
        partitions = {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, equals, value in (each.partition("=") for each in (*folders, *file.within))
            if equals and key and key not in own
        }
        self._rows = scan.with_columns(
            pl.lit(value, pl.String).alias(key) for key, value in partitions.items()
        )
        self.appended = len(partitions)
        self.declared = {
            at: "category"
            for at, name in enumerate(own)
            if is_category(own[name]) or name in factors
        }
        super().__init__(file.name, [*own, *partitions], len(own) + len(partitions), notes)

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        # A slice decodes its row group from the start, so few large slices beat many small ones.
        step = max(1, WINDOW_CELLS // max(self.width, 1))
        if not sampling and self._height:
            step = min(step, 1 + 8 * WINDOW_CELLS * self.sample.height // (self.sample.nbytes + 1))
        start, size = 0, self.sample_rows if sampling else step
        while start < self._height:
            with self._explained():
                cells = Columns(self._rows.slice(start, size).collect())
            self.fraction_read = (start + cells.height) / self._height
            yield Rows(cells, start + 1 + np.arange(cells.height))
            start, size = start + size, min(2 * size, step)

    def _scan(self) -> pl.LazyFrame:
        if self._path:
            return pl.scan_parquet(self._path, glob=False, hive_partitioning=False)
        with self._file.seekable() as stream:
            return pl.scan_parquet(stream)

    def _pandas_categories(self) -> set[str]:
        """Parquet itself keeps only categories that are strings."""
        with self._file.seekable() as stream:
            noted = pl.read_parquet_metadata(self._path or stream).get("pandas", "{}")
        with suppress(ValueError, LookupError, TypeError):
            columns = json.loads(noted)["columns"]
            return {each["name"] for each in columns if each["pandas_type"] == "categorical"}
        return set()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise self._file.unreadable("Parquet", error) from error
