"""What training settles about a table, and saves with the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rosenblatt.reading.tables.cells import trimmed
from rosenblatt.reading.tables.expected import Expected
from rosenblatt.reading.tables.grid import Cells, Columns
from rosenblatt.reading.tables.keyed import Keys
from rosenblatt.reading.tables.objects import column_of
from rosenblatt.reading.tables.records import NOTHING
from rosenblatt.reading.tables.single import Cell, RowReader
from rosenblatt.reading.tables.styles import Setting, settle_styles
from rosenblatt.reading.tables.table import BATCH_CELLS
from rosenblatt.reading.tables.values import Parser, Style, missing_codes

AS_ASKED = "as asked"
"""The reason in `ignored` for a column that the user's own options leave out."""


@dataclass(frozen=True)
class TableSchema:
    names: list[str]
    """Every column of the training data, in order, for files that have no header."""
    named: bool
    target: str
    kinds: dict[str, str]
    """The columns to read: number, date, category or text."""
    ignored: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """What the user says means "no value", beside the usual words."""
    no_label: list[str] = field(default_factory=list)
    """Lower-case words that mean "no label" in the target."""
    styles: dict[str, str | None] = field(default_factory=dict)
    """The decimal mark and the order of dates, where training showed them."""
    own_styles: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For a column that is written unlike the rest, the fields of its `Style` that differ."""
    insisted: list[str] = field(default_factory=list)
    """Columns that the user chose or typed, which are therefore never left out."""
    roles: dict[str, str] = field(default_factory=dict)
    """The columns named by the options `group`, `order_by` and `weight`."""
    ordered_by_date: bool = False
    separator: str | None = None
    """That of the training file: empty if its format has none, and None if it is not known."""
    units: list[str] | None = None
    """The row under the training file's header, if that was left out."""
    documents: bool = False
    """Whether each file was one text."""
    literal_labels: bool = False

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.names if name != self.target]

    @property
    def batch_rows(self) -> int:
        """Few enough rows that their features fit in memory."""
        return max(1, min(2**15, BATCH_CELLS // max(len(self.kinds), 1)))

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def expected(self, labelled: bool) -> Expected:
        values = set(self.of_kind("number", "date"))
        least = [name for name in self.names if name in self.kinds or name == self.target]
        orders = [least] if labelled else [list(self.kinds), self.inputs]
        return Expected(
            all_names=self.names,
            named=self.named,
            needed=list(self.kinds),
            numeric={
                len(order): [at for at, name in enumerate(order) if name in values]
                for order in (*orders, self.names)
            },
            lone=next(iter(self.kinds.values())) if len(self.kinds) == 1 and not labelled else None,
            separator=self.separator,
            units=self.units,
        )

    def is_alike(self, separator: str, decimal: str | None) -> bool:
        """Whether a table with this separator and usual mark writes numbers as training did."""
        if self.separator is None:
            return decimal is None
        return separator in (self.separator, NOTHING)

    def parser(self, sample: Cells, at: Mapping[str, int], kind: str, setting: Setting) -> Parser:
        """For these columns of a table that starts with `sample`."""
        usual, own = Style(self.styles.get(kind)), self.own_styles
        trained = [usual._replace(**own[name]) if name in own else usual for name in at]
        styles = settle_styles(sample, list(at.values()), kind, trained, setting)
        return Parser(kind, at, styles, self.missing)

    def row(self, mapping: Mapping[Any, Any]) -> dict[str, Cell]:
        """One row's inputs: numbers and days as floats or NaN, others as trimmed text or None."""
        return self._row_reader(mapping)

    @cached_property
    def _row_reader(self) -> RowReader:
        words = (word.strip().lower() for word in self.missing)
        missing: list[float | str] = [*words, *missing_codes(self.missing)]
        return RowReader(self.kinds, Keys(self.names, self.kinds), missing, self._cell)

    def _cell(self, name: str, cell: Any) -> Cell:
        kind, cells = self.kinds[name], Columns([column_of([cell])])
        if kind not in ("number", "date"):
            return trimmed(cells.column(0)).item()
        parser = self.parser(cells, {name: 0}, kind, Setting(alike=self.is_alike("", ".")))
        return parser(cells, lambda _: "The row").item()
