"""How a table's row becomes features."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar, Self

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.features.columns import (
    KINDS,
    CategoryColumn,
    Column,
    DateColumn,
    Feature,
    NumberColumn,
    Ones,
    TextColumn,
)
from rosenblatt.features.encoding import Encoding, Matrix
from rosenblatt.notes import Notes
from rosenblatt.reading.source import Batch
from rosenblatt.reading.tables.cells import is_missing
from rosenblatt.reading.tables.schema import TableSchema
from rosenblatt.reading.tables.table import BATCH_CELLS


@dataclass(frozen=True, eq=False)
class TableEncoding(Encoding):
    """The features of each of `columns` in turn, then the product of each of `pairs`."""

    kind: ClassVar[str] = "table"
    reading: TableSchema
    columns: list[Column]
    sparse: bool
    pairs: list[tuple[int, int]] = field(default_factory=list)
    """Positions of two earlier features, each multiplied after its centre is taken away."""
    centres: dict[int, float] = field(default_factory=dict)
    """By position, the centres that are not 0. A year's square would be nearly the year again."""

    @property
    def schema(self) -> TableSchema:
        return self.reading

    @cached_property
    def starts(self) -> list[int]:
        """The position of each column's first feature, and lastly of the first product."""
        return [0, *accumulate(column.width for column in self.columns)]

    @property
    def width(self) -> int:
        return self.starts[-1] + len(self.pairs)

    @property
    def ignored(self) -> dict[str, str]:
        return self.reading.ignored

    def describe(self) -> str:
        counts = Counter(f"{column.kind} column" for column in self.columns)
        counts += Counter(product=len(self.pairs))
        return ", ".join(f"{n:,} {what}{'s' * (n > 1)}" for what, n in counts.items())

    def features(self) -> list[Feature]:
        features = [feature for column in self.columns for feature in column.features()]

        def factor(position: int) -> str:
            name, centre = features[position].name, self.centres.get(position)
            return f"({name} {'−' if centre > 0 else '+'} {abs(centre):.12g})" if centre else name

        for left, right in self.pairs:
            name = f"{factor(left)}²" if left == right else f"{factor(left)}×{factor(right)}"
            columns = features[left].columns + features[right].columns
            features.append(Feature(name, "product", columns))
        return features

    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features()]

    def encode(self, batch: Batch, notes: Notes) -> Matrix:
        values, places, ones = self._numbers(batch, notes)
        for column, start in zip(self.columns, self.starts, strict=False):
            if isinstance(column, CategoryColumn):
                rows, features = _categories(column, batch, notes)
                ones.append((rows, start + features))
            elif isinstance(column, TextColumn):
                rows, features = column.ones(batch.inputs[column.name])
                ones.append((rows, start + features))
        if self.sparse:
            return self._sparse(values, places, ones, batch)
        if len(places) == self.width and (np.diff(places) == 1).all():
            return values
        dense = np.zeros((len(batch), self.width))
        dense[:, places] = values
        for rows, features in ones:
            dense[rows, features] = 1
        if self.pairs:
            dense[:, self.starts[-1] :] = self._products(dense[:, self._factors[0]], batch, 0)
        return dense

    def _numbers(self, batch: Batch, notes: Notes) -> tuple[np.ndarray, np.ndarray, list[Ones]]:
        """The number and date features, their positions, and the indicators that go with them."""
        placed = list(zip(self.columns, self.starts, strict=False))
        numeric, blocks = [], []
        for kind in ("number", "date"):
            chosen = [(c, at) for c, at in placed if isinstance(c, NumberColumn) and c.kind == kind]
            blocks.append(batch.inputs.floats([c.name for c, _ in chosen], kind, batch.place))
            numeric += chosen
        values = np.hstack(blocks) if blocks[1].size else blocks[0]
        gaps, has_gaps = np.isnan(values), np.zeros(len(numeric), bool)
        if gaps.any():
            values, has_gaps = values.copy(), gaps.any(axis=0)
        ones: list[Ones] = []
        for index, (column, start) in enumerate(numeric):
            if isinstance(column, DateColumn):
                ones += [(rows, start + steps) for rows, steps in column.ones(values[:, index])]
            if has_gaps[index]:
                rows = np.flatnonzero(gaps[:, index])
                values[rows, index] = column.fill
                which = repr(column.name) if len(numeric) <= 20 else "number columns"
                notes.tally(f"Missing values in {which}, filled with the training mean", len(rows))
                if column.gaps:
                    ones.append((rows, np.full(len(rows), start + 1)))
        return values, np.array([start for _, start in numeric], np.intp), ones

    def _sparse(
        self, values: np.ndarray, places: np.ndarray, ones: list[Ones], batch: Batch
    ) -> Any:
        from scipy.sparse import csr_array, hstack, vstack

        at, of = np.nonzero(values)
        rows = np.concatenate([at, *(rows for rows, _ in ones)], dtype=np.int32, casting="unsafe")
        features = np.concatenate([places[of], *(f for _, f in ones)], dtype=np.int32)
        data = np.concatenate([values[at, of], np.ones(len(rows) - len(at))])
        plain = csr_array((data, (rows, features)), shape=(len(batch), self.starts[-1]))
        if not self.pairs:
            return plain
        factors, step = plain[:, self._factors[0]], max(1, BATCH_CELLS // len(self.pairs))
        products = [
            csr_array(self._products(factors[start : start + step].toarray(), batch, start))
            for start in range(0, len(batch), step)
        ]
        return hstack([plain, vstack(products)], format="csr")

    @cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The features that are multiplied, their centres, and `pairs` as positions among them."""
        used, pairs = np.unique(self.pairs, return_inverse=True)
        return used, np.array([self.centres.get(i, 0) for i in used.tolist()]), pairs.reshape(-1, 2)

    def _products(self, factors: np.ndarray, batch: Batch, first_row: int) -> np.ndarray:
        _, centres, pairs = self._factors
        with np.errstate(over="ignore", invalid="ignore"):
            centred = factors - centres
            products = centred[:, pairs[:, 0]] * centred[:, pairs[:, 1]]
        overflowed = np.flatnonzero(~np.isfinite(products).all(axis=1))
        if len(overflowed):
            raise RosenblattError(
                f"{batch.place(first_row + overflowed[0])}: the values are so large that their "
                "products overflow. Give them in larger units."
            )
        return products

    def to_json(self) -> dict[str, Any]:
        reading = asdict(self.reading)
        del reading["kinds"], reading["insisted"]
        return {
            **reading,
            "columns": [{"kind": column.kind, **asdict(column)} for column in self.columns],
            "sparse": self.sparse,
            "pairs": [list(pair) for pair in self.pairs],
            "centres": [list(item) for item in self.centres.items()],
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        columns = [
            KINDS[column["kind"]](**{key: value for key, value in column.items() if key != "kind"})
            for column in saved["columns"]
        ]
        keys = ("names", "named", "target", "ignored", "degree", "missing", "no_label", "styles")
        kinds = {column.name: column.kind for column in columns}
        reading = TableSchema(
            kinds=kinds, roles=saved.get("roles", {}), **{key: saved[key] for key in keys}
        )
        pairs = [(left, right) for left, right in saved["pairs"]]
        return cls(reading, columns, saved["sparse"], pairs, dict(saved["centres"]))


def _categories(column: CategoryColumn, batch: Batch, notes: Notes) -> Ones:
    cells = batch.inputs[column.name]
    positions = column.positions(cells)
    rows = np.flatnonzero(positions >= 0)
    if len(rows) < len(cells):
        gaps = int(is_missing(cells.filter(positions < 0)).sum())
        notes.tally(f"Missing values in {column.name!r}, given no weight", gaps)
        unseen = len(cells) - len(rows) - gaps
        notes.tally(f"Rare or unseen categories in {column.name!r}, given no weight", unseen)
    return rows, positions[rows]
