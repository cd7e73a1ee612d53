"""The kinds of column in a trained model, and the features that each gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from rosenblatt.reading.labels import label_key
from rosenblatt.reading.tables.cells import MISSING
from rosenblatt.reading.tables.words import terms

CYCLES = {
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),  # noqa: SIM905
    "month": "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(),  # noqa: SIM905
    "hour": [f"{hour:02}h" for hour in range(24)],
}

Ones = tuple[np.ndarray, np.ndarray]
"""The rows and the features at which indicators are 1."""


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str
    """number, date, indicator, word or product."""
    columns: tuple[str, ...]
    """The column that it comes from, or a product's two."""


@dataclass(frozen=True)
class NumberColumn:
    """The value, or `fill` where there is none; then, with `gaps`, an indicator of that."""

    kind: ClassVar[str] = "number"
    name: str
    fill: float
    gaps: bool

    @property
    def width(self) -> int:
        return 1 + self.gaps

    def features(self) -> list[Feature]:
        gap = [Feature(f"{self.name} is missing", "indicator", (self.name,))]
        return [Feature(self.name, self.kind, (self.name,)), *gap * self.gaps]


@dataclass(frozen=True)
class DateColumn(NumberColumn):
    """A number of days since 1970, followed by an indicator for each step of its `cycles`."""

    kind: ClassVar[str] = "date"
    cycles: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return super().width + sum(len(CYCLES[cycle]) for cycle in self.cycles)

    def features(self) -> list[Feature]:
        steps = [f"{self.name}={step}" for cycle in self.cycles for step in CYCLES[cycle]]
        return super().features() + [Feature(name, "indicator", (self.name,)) for name in steps]

    def ones(self, days: np.ndarray) -> list[Ones]:
        rows = np.flatnonzero(~np.isnan(days))
        hours = np.round(days[rows] * 86400).astype(np.int64) // 3600
        months = (hours // 24).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        steps = {"weekday": (hours // 24 + 3) % 7, "month": months % 12, "hour": hours % 24}
        ones, start = [], 1 + self.gaps
        for cycle in self.cycles:
            ones.append((rows, start + steps[cycle]))
            start += len(CYCLES[cycle])
        return ones


@dataclass(frozen=True)
class CategoryColumn:
    """An indicator for each of `categories`, among which "" is an empty cell."""

    kind: ClassVar[str] = "category"
    name: str
    categories: list[str]
    missing: int | None
    """The category that stood for "no value" in training, which any other such word joins."""

    @property
    def width(self) -> int:
        return len(self.categories)

    def features(self) -> list[Feature]:
        names = (f"{self.name}={c}" if c else f"{self.name} is missing" for c in self.categories)
        return [Feature(name, "indicator", (self.name,)) for name in names]

    def position(self, cell: str) -> int:
        """The category that a cell belongs to, or -1."""
        key = label_key(cell)
        found = self._positions.get(key, self._positions.get(key.swapcase(), -1))
        if found < 0 and key in MISSING and self.missing is not None:
            return self.missing
        return found

    def positions(self, cells: pl.Series) -> np.ndarray:
        cells = cells.fill_null("")
        found = cells.unique().to_list()
        return cells.replace_strict(found, list(map(self.position, found))).to_numpy()

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {label_key(category): index for index, category in enumerate(self.categories)}


@dataclass(frozen=True)
class TextColumn:
    """An indicator for each of `terms`: a word, or two neighbouring words."""

    kind: ClassVar[str] = "text"
    name: str
    terms: list[str]

    @property
    def width(self) -> int:
        return len(self.terms)

    def features(self) -> list[Feature]:
        return [Feature(f"{self.name}: {term}", "word", (self.name,)) for term in self.terms]

    def ones(self, cells: pl.Series) -> Ones:
        found = terms(cells).join(self._vocabulary, on="term")
        return found["row"].to_numpy(), found["feature"].to_numpy().astype(np.int64)

    @cached_property
    def _vocabulary(self) -> pl.DataFrame:
        return pl.Series("term", self.terms, pl.String).to_frame().with_row_index("feature")


Column = NumberColumn | CategoryColumn | TextColumn
KINDS = {kind.kind: kind for kind in (NumberColumn, DateColumn, CategoryColumn, TextColumn)}
