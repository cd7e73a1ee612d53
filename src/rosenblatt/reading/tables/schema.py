"""Which columns of a table to learn from, and as what."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option
from rosenblatt.notes import Notes
from rosenblatt.reading.options import ROLES, FeatureOptions, ReadOptions
from rosenblatt.reading.tables.cells import any_numbers, name_key, stacked, trimmed
from rosenblatt.reading.tables.frames import _series
from rosenblatt.reading.tables.heading import TARGET_NAMES, Expected
from rosenblatt.reading.tables.keyed import Keys
from rosenblatt.reading.tables.kinds import (
    counts_rows,
    guess_kinds,
    identifier,
    is_code,
    no_label_words,
)
from rosenblatt.reading.tables.names import Names
from rosenblatt.reading.tables.single import Cell, RowReader
from rosenblatt.reading.tables.table import BATCH_CELLS, Table
from rosenblatt.reading.tables.values import Conventions, settle

_ROLE_REASONS = {
    "group": "it groups the rows",
    "order_by": "it orders the rows",
    "weight": "it weights the rows",
}
_TYPE_FLAGS = {"numbers": "number", "categories": "category", "text": "text", "times": "date"}


@dataclass(frozen=True)
class TableSchema:
    names: list[str]
    """Every column of the training data, in order, for files that have no header."""
    named: bool
    target: str
    kinds: dict[str, str]
    """The columns to read: number, date, category, text, or unknown until all rows are seen."""
    ignored: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """What the user says means "no value", beside the usual words."""
    no_label: list[str] = field(default_factory=list)
    """Lower-case words that mean "no label" in the target."""
    styles: dict[str, str | None] = field(default_factory=dict)
    """The decimal mark and the order of dates in training, for a file that shows neither."""
    insisted: list[str] = field(default_factory=list)
    """Columns that the user chose or typed, which are therefore never left out."""
    roles: dict[str, str] = field(default_factory=dict)
    """The columns named by the options `group`, `order_by` and `weight`."""

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.names if name != self.target]

    @property
    def expected(self) -> Expected:
        numeric = {
            len(order): [i for i, n in enumerate(order) if self.kinds.get(n) in ("number", "date")]
            for order in (list(self.kinds), self.inputs, self.names)
        }
        return Expected(
            self.names if self.named else [], numeric, [*self.kinds.values()] == ["text"]
        )

    @property
    def batch_rows(self) -> int:
        """Few enough rows that their features fit in memory."""
        return max(1, min(2**15, BATCH_CELLS // max(len(self.kinds), 1)))

    def row(self, mapping: Mapping[Any, Any]) -> dict[str, Cell]:
        """One row's inputs: numbers and days as floats or NaN, others as trimmed text or None."""
        return self._row_reader(mapping)

    @cached_property
    def _row_reader(self) -> RowReader:
        words = [word.strip().lower() for word in self.missing]
        codes = any_numbers(pl.Series(words, dtype=pl.String)).drop_nulls().to_list()
        return RowReader(self.kinds, Keys(self.names, self.kinds), words + codes, self._cell)

    def _cell(self, name: str, cell: Any) -> Cell:
        kind, cells = self.kinds[name], _series(np.array([cell], object))
        if kind not in ("number", "date"):
            return trimmed(cells).item()
        styles = {kind: settle({name: cells}, kind, ReadOptions(), self.styles.get(kind))}
        conventions = Conventions(styles, self.missing)
        return conventions.floats(cells.to_frame(), [name], kind, lambda _: "The row").item()

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]


def guess_schema(
    table: Table, options: FeatureOptions, labels: pl.Series | None, notes: Notes
) -> TableSchema:
    """`labels` are those given apart from the table, if any."""
    if options.degree not in (1, 2):
        raise RosenblattError(f"--degree cannot be {options.degree}. Choose 1, or 2 for products.")
    names, cells = Names(table), table.sample.get_columns()
    for name in names.all:
        names.find(name)  # refuses duplicates
    if table.sample.is_empty():
        raise RosenblattError(f"{table.name} has no rows of data. Add some.")
    used = {index: cells[index] for index in columns_used(table, names)}
    sparse = {i for i in names.unnamed & used.keys() if names.named and _filled(cells[i]) < 0.1}
    given = {role: getattr(options, role) for role in ROLES}
    roles = {role: names.choose(name, role) for role, name in given.items() if name is not None}
    aside = sparse | set(roles.values())
    target = _target(names, [i for i in used if i not in aside], options, labels, notes)
    target_name = names.all[target] if target is not None else _free_name(labels, names)
    chosen = set(names.choose_all(options.features, "features"))
    dropped = set(names.choose_all(options.ignore, "ignore"))
    if target in chosen:
        raise RosenblattError(f"{target_name!r} is the target, so it cannot be in --features too.")
    typed = {
        index: kind
        for flag, kind in _TYPE_FLAGS.items()
        for index in names.choose_all(getattr(options, flag), flag)
    }
    ignored = dict.fromkeys(sparse - chosen - typed.keys(), "unnamed and nearly empty")
    ignored |= dict.fromkeys(used.keys() - chosen if chosen else (), "not in --features")
    ignored |= dict.fromkeys(dropped, "named in --ignore")
    for role, index in roles.items():
        if index == target or index in chosen:
            raise RosenblattError(
                f"{names.all[index]!r} is given for {option(role)}, so it cannot be "
                f"{'the target' if index == target else 'an input'} too.",
                "option",
            )
        ignored[index] = _ROLE_REASONS[role]
    inputs = [index for index in used if index != target and index not in ignored]
    missing = [options.missing] if isinstance(options.missing, str) else options.missing
    missing = list(map(str, missing))
    guessing = pl.DataFrame([cells[i].alias(names.all[i]) for i in inputs if i not in typed])
    guessed = guess_kinds(guessing, missing, notes)
    kinds = {index: typed.get(index) or guessed[names.all[index]] for index in inputs}
    first = min(used)
    for index in set(inputs) - chosen - typed.keys() if len(inputs) > 1 else ():
        name = "" if index in names.unnamed else names.all[index]
        if names.named and not name:
            name = "unnamed"
        if reason := identifier(cells[index], name, kinds[index], first=index == first):
            ignored[index] = reason
        elif kinds[index] == "number" and is_code(cells[index], name):
            kinds[index] = "category"
            notes.remark(f"Column {name!r} is read as categories. --numbers overrules that.")
        elif index == first and len(cells[index]) >= 30 and counts_rows(cells[index]):
            notes.warn(
                f"Column {name!r} counts up by one from row to row. If it is just the row number, "
                "leave it out with --ignore."
            )
    no_label = [] if target is None else no_label_words(cells[target])
    return TableSchema(
        names=[names.all[index] for index in used],
        named=names.named,
        target=target_name,
        kinds={names.all[index]: kinds[index] for index in inputs if index not in ignored},
        ignored={names.all[i]: ignored[i] for i in sorted(ignored) if i != target},
        missing=missing,
        no_label=[*no_label, *(word.strip().lower() for word in missing)],
        insisted=[names.all[index] for index in sorted(chosen | typed.keys())],
        roles={role: names.all[index] for role, index in roles.items()},
    )


def columns_used(table: Table, names: Names) -> range:
    """The columns between any margins: unnamed and empty, as a trailing separator leaves."""

    def margin(index: int) -> bool:
        cells = table.sample.to_series(index)
        return index in names.unnamed and table.has_margins and not _filled(cells)

    every = range(table.width)
    start = next((index for index in every if not margin(index)), 0) if names.named else 0
    return range(start, next((index + 1 for index in reversed(every) if not margin(index)), 0))


def _filled(cells: pl.Series) -> float:
    return 1 - stacked([cells]).null_count() / len(cells) if len(cells) else 0


def _target(
    names: Names,
    columns: list[int],
    options: FeatureOptions,
    labels: pl.Series | None,
    notes: Notes,
) -> int | None:
    if labels is not None:
        if options.target is not None:
            raise RosenblattError("Give the labels either as y or as a target column, not both.")
        return None
    if len(columns) < 2:
        raise RosenblattError(
            f"{names.file} has only one column, and learning needs inputs and a label. "
            "If it has more, say what separates them with --separator."
        )
    if options.target is not None:
        return names.choose(options.target, "target")
    keys = {name_key(names.all[index]): index for index in columns}
    # Beside x, y is a coordinate unless it comes last.
    likely = [key for key in TARGET_NAMES if key in keys and not (key == "y" and "x" in keys)]
    return keys[likely[0]] if likely else columns[-1]


def _free_name(labels: pl.Series | None, names: Names) -> str:
    assert labels is not None
    if names.find(labels.name) is None:
        return labels.name
    return f"{labels.name} (given as y)"
