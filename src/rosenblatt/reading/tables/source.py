"""Files or a frame as batches of typed columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.options import FeatureOptions, ReadOptions
from rosenblatt.reading.source import Batch, Source
from rosenblatt.reading.tables.cells import as_text, name_key, stacked, trimmed
from rosenblatt.reading.tables.formats import open_table
from rosenblatt.reading.tables.frames import Frame, label_series
from rosenblatt.reading.tables.heading import TARGET_NAMES, Expected
from rosenblatt.reading.tables.inputs import Inputs
from rosenblatt.reading.tables.matching import match
from rosenblatt.reading.tables.names import Names
from rosenblatt.reading.tables.roles import Roles
from rosenblatt.reading.tables.schema import TableSchema, guess_schema
from rosenblatt.reading.tables.table import Rows, Table
from rosenblatt.reading.tables.values import Conventions, settle

_BATCH_BYTES = 2**24


class TableSource(Source):
    kind = "table"

    def __init__(self, name: str, files: Sequence[Input | Table], options: ReadOptions) -> None:
        self.name, self.notes, self._options = name, Notes(), options
        self.paths = [file.path for file in files if isinstance(file, Input) and file.path]
        self._files = list(files)
        self._first: Table | None = None
        self._labels: pl.Series | None = None

    @classmethod
    def from_frame(
        cls, data: Any, options: ReadOptions, y: Any = None, name: str | None = None
    ) -> "TableSource":
        frame = Frame(data, name, Notes())
        source = cls(frame.name, [frame], options)
        source._labels = None if y is None else label_series(y, frame.height)
        return source

    def schema(self, options: FeatureOptions) -> TableSchema:
        table = self._first = self._open(0, Expected())
        schema = guess_schema(table, options, self._labels, self.notes)
        if table.header is None and table.has_margins and self._options.header is None:
            self.notes.remark(
                f"{table.name} has no header, so its columns are numbered from 1. "
                "--header overrules that."
            )
        elif table.has_margins and self._options.header is None and _may_be_data(schema, options):
            self.notes.remark(
                f"{table.name}: its first row is read as the header. --no-header overrules that."
            )
        if self._labels is None and options.target is None and not isinstance(table, Frame):
            self._remark_on_target(schema)
        columns = Names(table).require(list(schema.kinds))
        styles = self._conventions(table, schema, columns).styles
        shown = {kind: {styles[kind][name] for name in schema.of_kind(kind)} for kind in styles}
        agreed = {kind: each.pop() if len(each) == 1 else None for kind, each in shown.items()}
        return replace(schema, styles=agreed)

    def batches(self, schema: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        for done in range(len(self._files)):
            prose = schema.expected.prose and not labelled
            expected = replace(schema.expected, prose=prose, is_label=self._is_label)
            table = self._open(done, expected)
            for batch in self._read(table, schema, labelled, keep):
                self.fraction_read = (done + table.fraction_read) / len(self._files)
                yield batch
        self.fraction_read = 1.0

    def parts(self) -> list[Source]:
        files = [file.fresh() for file in self._files if isinstance(file, Input)]
        return [TableSource(file.name, [file], self._options) for file in files] or [self]

    def _remark_on_target(self, schema: TableSchema) -> None:
        last, named = schema.target == schema.names[-1], name_key(schema.target) in TARGET_NAMES
        if not (last and named):
            why = "the last column" if last else "going by its name"
            self.notes.remark(f"The target is {schema.target!r}, {why}. --target chooses another.")

    def _is_label(self, text: str) -> bool:
        return self.classes is not None and self.classes.knows(text)

    def _open(self, index: int, expected: Expected) -> Table:
        file = self._files[index]
        if index == 0 and self._first:
            return self._first
        if isinstance(file, Table):
            return file
        return open_table(file.fresh(), self._options, expected, self.notes)

    def _read(
        self, table: Table, schema: TableSchema, labelled: bool, keep: Sequence[str]
    ) -> Iterator[Batch]:
        names = Names(table)
        in_table = labelled and self._labels is None
        columns = match(table, names, schema, in_table, self._is_label, self.notes)
        target = columns.pop(schema.target) if in_table else None
        wanted = schema.roles if labelled and self.learning else {}
        found = names.require(list(wanted.values()))
        roles = Roles(table, {r: (n, found[n]) for r, n in wanted.items()}, self._options, schema)
        kept = {names.all[index]: index for index in names.choose_all(keep, "keep")}
        conventions = self._conventions(table, schema, columns)
        plain = [n for n in schema.of_kind("number") if conventions.styles["number"][n] == "."]
        floats = _plain(table.sample, [columns[name] for name in plain]) - set(kept.values())
        for whole in table.rows(floats, totals=not labelled):
            fitting = int(len(whole) * _BATCH_BYTES // max(whole.cells.estimated_size(), 1))
            if schema.of_kind("text"):  # as words and pairs, text takes many times the room
                fitting //= 8
            size = max(1, min(schema.batch_rows, fitting))
            for start in range(0, len(whole), size):
                rows = whole[start : start + size]
                batch = Batch(None, None, table.name, rows.lines, table.unit)
                shown = {name: as_text(rows.cells.to_series(at)) for name, at in kept.items()}
                yield replace(
                    batch,
                    inputs=_inputs(rows.cells, columns, schema, conventions, batch),
                    labels=self._labels_of(rows, target, schema) if labelled else None,
                    kept=pl.DataFrame(shown) if shown else None,
                    **roles.read(rows.cells, batch.place),
                )

    def _labels_of(self, rows: Rows, target: int | None, schema: TableSchema) -> pl.Series:
        if target is None:
            assert self._labels is not None
            return self._labels[rows.lines - 1]
        return _without(trimmed(rows.cells.to_series(target)), schema.no_label).alias(schema.target)

    def _conventions(self, table: Table, schema: TableSchema, at: dict[str, int]) -> Conventions:
        cells, styles = table.sample.get_columns(), {}
        for kind in ("number", "date"):
            sample = {name: cells[at[name]] for name in schema.of_kind(kind, "unknown")}
            hints = {table.decimal if kind == "number" else None, schema.styles.get(kind)} - {None}
            fallback = hints.pop() if len(hints) == 1 else None
            styles[kind] = settle(sample, kind, self._options, fallback)
        return Conventions(styles, schema.missing)


def _may_be_data(schema: TableSchema, options: FeatureOptions) -> bool:
    """Over columns of words, only a target's name surely tells a header from a row."""
    named = options.target is not None and not str(options.target).isdigit()
    return not (
        schema.of_kind("number", "date") or named or name_key(schema.target) in TARGET_NAMES
    )


def _plain(sample: pl.DataFrame, columns: list[int]) -> set[int]:
    """The columns whose first rows Polars can parse as they stand."""
    if not columns or sample.is_empty():
        return set()
    every = sample.get_columns()
    cells = stacked(every[index] for index in columns)
    odd = cells.cast(pl.Float64, strict=False).is_null() & cells.is_not_null()
    return set(columns) - {columns[at] for at in (odd.arg_true() // len(sample)).unique()}


def _inputs(
    cells: pl.DataFrame,
    at: dict[str, int],
    schema: TableSchema,
    conventions: Conventions,
    batch: Batch,
) -> Inputs:
    numeric, blocks = [], []
    for kind in ("number", "date"):
        if names := schema.of_kind(kind):
            chosen = cells[:, [at[name] for name in names]]
            blocks.append(conventions.floats(chosen, names, kind, batch.place))
            numeric += names
    values = blocks[0] if len(blocks) == 1 else np.hstack([np.empty((len(cells), 0)), *blocks])
    missing = [word.strip().lower() for word in schema.missing]
    text = {
        name: _without(trimmed(cells.to_series(at[name])), missing)
        for name in schema.of_kind("category", "text", "unknown")
    }
    return Inputs(values, {name: index for index, name in enumerate(numeric)}, text, conventions)


def _without(cells: pl.Series, words: list[str]) -> pl.Series:
    if not words:
        return cells
    return cells.set(cells.str.to_lowercase().is_in(words).fill_null(False), None)
