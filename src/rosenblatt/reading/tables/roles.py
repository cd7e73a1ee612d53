"""Columns that steer training: each row's group, its place in time, and its weight."""

from hashlib import blake2b
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option
from rosenblatt.reading.labels import label_key
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.tables.cells import trimmed
from rosenblatt.reading.tables.dates import is_date
from rosenblatt.reading.tables.schema import TableSchema
from rosenblatt.reading.tables.table import Table
from rosenblatt.reading.tables.values import Conventions, Place, settle


class Roles:
    def __init__(
        self,
        table: Table,
        columns: dict[str, tuple[str, int]],
        options: ReadOptions,
        schema: TableSchema,
    ) -> None:
        """`columns` gives each role's column, by name and position."""
        self._columns, self._readers = columns, {}
        for role, (name, index) in columns.items():
            cells = table.sample.to_series(index)
            kind = "date" if role == "order_by" and is_date(trimmed(cells)).any() else "number"
            fallback = schema.styles.get(kind) or (table.decimal if kind == "number" else None)
            styles = {kind: settle({name: cells}, kind, options, fallback)}
            self._readers[role] = kind, Conventions(styles, schema.missing)

    def read(self, cells: pl.DataFrame, place: Place) -> dict[str, Any]:
        """The fields of a `Batch`."""
        found = {}
        for role, (name, index) in self._columns.items():
            column, (kind, conventions) = cells.to_series(index), self._readers[role]
            if role == "group":
                column = trimmed(column)
                values, wrong = _keys(column.fill_null("")), column.is_null().to_numpy()
            else:
                values = conventions.floats(column.to_frame(), [name], kind, place)[:, 0]
                wrong = ~(values >= 0) if role == "weight" else np.isnan(values)
            if wrong.any():
                need = "a number of 0 or more" if role == "weight" else "a value"
                raise RosenblattError(
                    f"{place(int(wrong.argmax()))}: column {name!r} is given for {option(role)}, "
                    f"so it needs {need} in every row."
                )
            found[role.removesuffix("_by")] = values
        return found


def _keys(cells: pl.Series) -> np.ndarray:
    """Polars' own hash may differ between the versions on a cluster."""
    distinct = cells.unique()
    digests = b"".join(blake2b(label_key(t).encode(), digest_size=8).digest() for t in distinct)
    return cells.replace_strict(distinct, pl.Series(np.frombuffer(digests, "<u8"))).to_numpy()
