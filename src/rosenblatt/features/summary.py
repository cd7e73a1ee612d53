"""Statistics of a table's rows: bounded in size, and the same wherever batches break."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rosenblatt.reading.labels import label_key
from rosenblatt.reading.source import Batch
from rosenblatt.reading.tables.cells import is_missing
from rosenblatt.reading.tables.dates import is_date
from rosenblatt.reading.tables.inputs import Inputs
from rosenblatt.reading.tables.schema import TableSchema
from rosenblatt.reading.tables.words import terms

MAX_CATEGORIES = 100_000
MAX_COUNTED_TERMS = 500_000


@dataclass(frozen=True)
class Numbers:
    """Statistics of several columns at once, an element for each."""

    count: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    between: np.ndarray
    """Whether any value lies between `low` and `high`."""
    whole: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Numbers":
        rows = len(values)
        low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        count, gaps = np.full(len(low), rows), np.isnan(values)
        # The first rows nearly always settle these two, which saves two passes over the rest.
        between = ((values[:64] > low) & (values[:64] < high)).any(axis=0)
        whole = ~(values[:64] % 1 > 0).any(axis=0)
        rest = values[:, ~between]
        between[~between] = ((rest > low[~between]) & (rest < high[~between])).any(axis=0)
        rest = values[:, whole]
        whole[whole] = ~(rest > np.floor(rest)).any(axis=0)
        if gaps.any():
            count, values = rows - gaps.sum(axis=0), np.where(gaps, 0, values)
        # Summed in fractions, so that huge values cannot overflow.
        mean = np.einsum("ij,i->j", values, np.full(rows, 2.0**-20)) / np.maximum(count, 1)
        return cls(count, mean * 2.0**20, low, high, between, whole)

    def merge(self, other: "Numbers") -> "Numbers":
        count = self.count + other.count
        share = other.count / np.maximum(count, 1)
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        ends = np.array([self.low, self.high, other.low, other.high])
        between = self.between | other.between | ((ends > low) & (ends < high)).any(axis=0)
        mean = self.mean * (1 - share) + other.mean * share
        return Numbers(count, mean, low, high, between, self.whole & other.whole)


@dataclass(frozen=True)
class TableSummary:
    rows: int
    numbers: Numbers
    """Of the number and unknown columns."""
    dates: Numbers
    """Of the date and unknown columns."""
    values: dict[str, pl.DataFrame | None]
    """Each `value` of a category or unknown column, with its `count`; None if too many."""
    terms: dict[str, pl.DataFrame]
    """The first terms met in a text column: each `value`, with its `count` of rows."""
    filled: dict[str, int]
    """How many cells of an unknown column have a value."""
    echoes: dict[str, dict[str, float]]
    """The columns that have one value for each label, with those values."""

    @classmethod
    def of(cls, batch: Batch, schema: TableSchema) -> "TableSummary":
        inputs: Inputs = batch.inputs
        text, names = inputs.text, schema.of_kind("number", "unknown")
        unknown = {name: text[name] for name in schema.of_kind("unknown")}
        dated = {name: cells.set(~is_date(cells), None) for name, cells in unknown.items()}
        dates = replace(inputs, text=dated).floats(schema.of_kind("date", "unknown"), "date", None)
        numbers = inputs.floats(names, "number", None)
        categories = schema.of_kind("category")
        hashes = np.array([text[name].hash().to_numpy() for name in categories], float).T
        assert batch.labels is not None
        return cls(
            len(batch),
            Numbers.of(numbers),
            Numbers.of(dates),
            {name: _few(_counts(text[name])) for name in schema.of_kind("category", "unknown")},
            {name: _counts(terms(text[name])["term"]) for name in schema.of_kind("text")},
            {name: int((~is_missing(cells)).sum()) for name, cells in unknown.items()},
            _echoes(names, numbers, batch.labels) | _echoes(categories, hashes, batch.labels),
        )

    def merge(self, other: "TableSummary") -> "TableSummary":
        values: dict[str, pl.DataFrame | None] = {}
        for name, ours in self.values.items():
            theirs = other.values[name]
            values[name] = None if ours is None or theirs is None else _few(_added(ours, theirs))
        echoes = {
            name: ours | other.echoes[name]
            for name, ours in self.echoes.items()
            if name in other.echoes and ours | other.echoes[name] == other.echoes[name] | ours
        }
        return TableSummary(
            self.rows + other.rows,
            self.numbers.merge(other.numbers),
            self.dates.merge(other.dates),
            values,
            {
                name: first_terms(_added(ours, other.terms[name]))
                for name, ours in self.terms.items()
            },
            {name: count + other.filled[name] for name, count in self.filled.items()},
            echoes,
        )


def first_terms(counts: pl.DataFrame) -> pl.DataFrame:
    """Words and pairs have a limit each, so that the many pairs do not crowd out new words."""
    if len(counts) <= MAX_COUNTED_TERMS:
        return counts
    pair = pl.col("value").str.contains(" ", literal=True)
    place = pl.when(pair).then(pair.cum_sum()).otherwise((~pair).cum_sum())
    # Adding "" copies the text, which otherwise keeps the buffers of whole batches alive.
    return counts.filter(place <= MAX_COUNTED_TERMS).with_columns(pl.col("value") + "")


def _few(counts: pl.DataFrame) -> pl.DataFrame | None:
    return counts if len(counts) <= MAX_CATEGORIES else None


def _counts(cells: pl.Series) -> pl.DataFrame:
    groups = cells.fill_null("").alias("value").to_frame().group_by("value", maintain_order=True)
    return groups.agg(count=pl.len().cast(pl.Int64))


def _added(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([ours, theirs]).group_by("value", maintain_order=True).sum()


def _echoes(names: list[str], values: np.ndarray, labels: pl.Series) -> dict[str, dict[str, float]]:
    if not names:
        return {}
    rows = labels.alias("label").to_frame().with_row_index("row")
    first = rows.select(pl.col("row").first().over("label")).to_series().to_numpy()
    likely = np.flatnonzero((values[:64] == values[first[:64]]).all(axis=0))
    echoing = [index for index in likely if (values[:, index] == values[first, index]).all()]
    examples = np.unique(first) if echoing else first[:0]
    keys = [label_key(label) for label in labels[examples]]
    return {names[i]: dict(zip(keys, values[examples, i].tolist(), strict=True)) for i in echoing}
