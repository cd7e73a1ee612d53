"""Tables in memory: pandas and Polars frames, arrays and lists of rows."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.tables.cells import trimmed
from rosenblatt.reading.tables.table import BATCH_CELLS, Rows, Table


class Frame(Table):
    def __init__(self, data: Any, name: str | None, notes: Notes) -> None:
        header, columns = _columns(data)
        self._cells = pl.DataFrame([each.alias(str(index)) for index, each in enumerate(columns)])
        self.height = len(self._cells)
        super().__init__(
            name or ("the frame" if header else "the array"), header, len(columns), notes
        )

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        step = max(1, BATCH_CELLS // max(self.width, 1))
        for start in range(0, self.height, step):
            cells = self._cells.slice(start, step)
            self.fraction_read = (start + len(cells)) / self.height
            yield Rows(cells, start + 1 + np.arange(len(cells)))


def label_series(y: Any, rows: int) -> pl.Series:
    """Labels given apart from their rows, as text."""
    if not isinstance(y, pl.Series) and not hasattr(y, "isna"):
        y = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if len(y.shape) == 2 and y.shape[1] == 1:
        y = np.asarray(y)[:, 0]
    if y.shape != (rows,):
        raise RosenblattError(
            f"y has shape {y.shape}, but there are {rows:,} rows. Give one label for each row."
        )
    name = getattr(y, "name", None)
    return trimmed(_series(y)).alias(name if name and isinstance(name, str) else "label")


def _columns(data: Any) -> tuple[list[str] | None, list[pl.Series]]:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, list | tuple) and data and all(isinstance(row, dict) for row in data):
        names = list(dict.fromkeys(name for row in data for name in row))
        columns = [np.array([row.get(name) for row in data], object) for name in names]
        return list(map(str, names)), list(map(_series, columns))
    if isinstance(data, pl.DataFrame):
        return data.columns, data.get_columns()
    if hasattr(data, "columns") and hasattr(data, "items"):
        named = list(data.columns) != list(range(len(data.columns)))
        header = list(map(str, data.columns)) if named else None
        return header, [_series(column) for _, column in data.items()]
    array = np.asarray(data, object if isinstance(data, list | tuple) else None)
    if array.ndim == 1 and len(array) and all(isinstance(cell, str) for cell in array):
        array = array[:, None]
    if array.ndim != 2:
        raise RosenblattError(
            f"Cannot read this {type(data).__name__} as a table. Give a path, a frame, a 2-D array "
            "or a list of equally long rows; one row is written [[1, 2]] or [{'age': 31}]."
        )
    return None, [_series(column) for column in array.T]


def _series(values: Any) -> pl.Series:
    """A column of NumPy's or pandas' as one of Polars', without needing PyArrow."""
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "isna"):
        plain = isinstance(values.dtype, np.dtype) and values.dtype.kind != "O"
        values = (
            values.to_numpy() if plain else np.where(values.isna(), None, values.astype(object))
        )
    if values.dtype.kind == "M":
        return pl.Series(values.astype("datetime64[us]"))
    if values.dtype.kind == "m":
        return pl.Series(values / np.timedelta64(1, "s"))
    if values.dtype.kind in "biuf":
        return pl.Series(values if values.dtype.isnative else values.astype(float))
    cells = [None if cell is None or cell != cell else cell for cell in values.tolist()]
    if all(cell is None or isinstance(cell, float) for cell in cells):
        return pl.Series(cells, dtype=pl.Float64)
    text = [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells]
    return pl.Series([None if cell is None else str(cell) for cell in text], dtype=pl.String)
