"""Columns that steer training: each row's group, its place in time, and its weight."""

from hashlib import blake2b
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option
from rosenblatt.reading.spellings import label_key
from rosenblatt.reading.tables.cells import trimmed
from rosenblatt.reading.tables.grid import Cells
from rosenblatt.reading.tables.schema import TableSchema
from rosenblatt.reading.tables.styles import Setting
from rosenblatt.reading.tables.table import Table
from rosenblatt.reading.tables.values import Place


class Roles:
    def __init__(self, table: Table, schema: TableSchema, settings: dict[str, Setting]) -> None:
        at = table.names.require(list(schema.roles.values()))
        self._columns = {role: (name, at[name]) for role, name in schema.roles.items()}
        self.columns, self._parsers = list(at.values()), {}
        for role, (name, index) in self._columns.items():
            kind = "date" if role == "order_by" and schema.ordered_by_date else "number"
            if role != "group":
                parser = schema.parser(table.sample, {name: index}, kind, settings[kind])
                need = "numbers" if role == "weight" else "numbers or dates"
                parser.advice = f"{option(role)} needs a column of {need}."
                self._parsers[role] = parser

    def read(self, cells: Cells, place: Place) -> dict[str, Any]:
        """The fields of a `Batch`."""
        found = {}
        for role, (name, index) in self._columns.items():
            if role == "group":
                column = trimmed(cells.column(index))
                values, wrong = _keys(column.fill_null("")), column.is_null().to_numpy()
            else:
                values = self._parsers[role](cells, place)[:, 0]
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
