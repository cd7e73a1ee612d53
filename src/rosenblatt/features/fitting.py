"""From the statistics of a table's rows to its encoding."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.features.columns import (
    CategoryColumn,
    Column,
    DateColumn,
    NumberColumn,
    TextColumn,
)
from rosenblatt.features.summary import (
    MAX_CATEGORIES,
    MAX_COUNTED_TERMS,
    Numbers,
    TableSummary,
    first_terms,
)
from rosenblatt.features.table import TableEncoding
from rosenblatt.notes import Notes
from rosenblatt.reading.labels import label_key, merge_spellings
from rosenblatt.reading.tables.cells import MISSING
from rosenblatt.reading.tables.schema import TableSchema
from rosenblatt.reading.tables.words import is_prose, terms, word_counts

MAX_TERMS = 200_000
MAX_PRODUCTS = 100_000
_FEW_CATEGORIES = 100
"""A column with more loses those that occur once, and takes no part in products."""


def fit_encoding(schema: TableSchema, summary: TableSummary, notes: Notes) -> TableEncoding:
    fitter = _Fitter(schema, summary, notes)
    fitted = {name: fitter.column(name, kind) for name, kind in schema.kinds.items()}
    columns = [column for column in fitted.values() if not isinstance(column, str)]
    reasons = schema.ignored | {name: why for name, why in fitted.items() if isinstance(why, str)}
    ignored = {name: reasons[name] for name in schema.names if name in reasons}
    if not columns:
        why = "; ".join(f"{name!r} is {reason}" for name, reason in list(ignored.items())[:8])
        raise RosenblattError(
            f"No column is left to learn {schema.target!r} from: {why or 'there is no other'}. "
            "Add columns that vary, or name some with --features."
        )
    kinds = {column.name: column.kind for column in columns}
    _warn_of_echoes(kinds, schema.target, summary, notes)
    encoding = TableEncoding(replace(schema, kinds=kinds, ignored=ignored), columns, sparse=False)
    if schema.degree == 2:
        encoding = fitter.with_products(encoding)
    filled = len(columns) * (len(columns) + 3) // 2 if encoding.pairs else len(columns)
    return replace(
        encoding, sparse="text" in kinds.values() or encoding.width > max(100, 4 * filled)
    )


class _Fitter:
    """Each method gives a column, or the reason to leave it out."""

    def __init__(self, schema: TableSchema, summary: TableSummary, notes: Notes) -> None:
        self.summary, self.notes, self.insisted = summary, notes, set(schema.insisted)
        self.alone = len(schema.kinds) == 1
        self.positions = {
            kind: {name: index for index, name in enumerate(schema.of_kind(kind, "unknown"))}
            for kind in ("number", "date")
        }

    def column(self, name: str, kind: str) -> Column | str:
        if kind == "unknown":
            for kind in ("date", "number"):
                stats, index = self._stats(name, kind)
                if stats.count[index] > self.summary.filled[name] / 2:
                    return self._number(name, kind)
            return self._category(name) if self.summary.filled[name] else "empty"
        if kind == "text":
            return self._text(name, self.summary.terms[name])
        return self._category(name) if kind == "category" else self._number(name, kind)

    def _stats(self, name: str, kind: str) -> tuple[Numbers, int]:
        stats = self.summary.dates if kind == "date" else self.summary.numbers
        return stats, self.positions[kind][name]

    def _number(self, name: str, kind: str) -> Column | str:
        stats, index = self._stats(name, kind)
        count, span = int(stats.count[index]), float(stats.high[index]) - float(stats.low[index])
        gaps = count < self.summary.rows
        if not count:
            return "empty"
        if not span and not gaps and name not in self.insisted:
            return "constant"
        # Rounded, so that the order of summing leaves no trace.
        fill = float(f"{stats.mean[index]:.12g}") if span else float(stats.low[index])
        if kind == "number":
            return NumberColumn(name, fill, gaps)
        # A cycle needs to have come round twice, with a few rows for each of its steps.
        cycles = {
            "weekday": span >= 14 and count >= 35,
            "month": span >= 700 and count >= 60,
            "hour": not stats.whole[index]
            and (span >= 2 or stats.high[index] < 1)
            and count >= 120,
        }
        return DateColumn(name, fill, gaps, [cycle for cycle, seen in cycles.items() if seen])

    def _category(self, name: str) -> Column | str:
        values, insisted = self.summary.values[name], name in self.insisted
        if values is None:
            if insisted:
                raise RosenblattError(
                    f"Column {name!r} has more than the limit of {MAX_CATEGORIES:,} categories. "
                    "Leave it out, or read it as words with --text."
                )
            return f"an identifier, or over the limit of {MAX_CATEGORIES:,} categories"
        counts = merge_spellings(dict(values.iter_rows()))
        gaps = {cell: count for cell, count in counts.items() if label_key(cell) in MISSING}
        distinct, filled = len(counts) - len(gaps), self.summary.rows - sum(gaps.values())
        if not insisted:
            if len(counts) == 1:
                return "constant" if filled else "empty"
            length = int((word_counts(values["value"]) * values["count"]).sum()) / max(filled, 1)
            if distinct > _FEW_CATEGORIES and is_prose(length, distinct, filled):
                found = terms(values["value"])
                found = found.select(value="term", count=values["count"][found["row"]])
                return self._text(name, found.group_by("value", maintain_order=True).sum())
            if distinct >= 20 and distinct > 0.7 * filled and not self.alone:
                return "an identifier: most of its values occur once"
        least = 2 if len(counts) > _FEW_CATEGORIES and not insisted else 1
        categories = [cell for cell, count in counts.items() if count >= least and cell not in gaps]
        categories += gaps
        if not categories:
            return "an identifier: each of its values occurs once"
        missing = categories.index(max(gaps, key=gaps.__getitem__)) if gaps else None
        return CategoryColumn(name, categories, missing)

    def _text(self, name: str, counts: pl.DataFrame) -> Column | str:
        counts = first_terms(counts)
        if counts["value"].str.contains(" ").sum() >= MAX_COUNTED_TERMS:
            self.notes.remark(
                f"Column {name!r}: only its first {MAX_COUNTED_TERMS:,} different words, and as "
                "many pairs, are considered."
            )
        if self.summary.rows >= 100:  # what one row alone says teaches little, and may be private
            counts = counts.filter(pl.col("count") > 1)
        if len(counts) > MAX_TERMS:
            self.notes.remark(f"Column {name!r}: its commonest {MAX_TERMS:,} terms are kept.")
            counts = counts.sort("count", "value", descending=[True, False]).head(MAX_TERMS)
        if counts.is_empty():
            return "text in which no word occurs twice"
        return TextColumn(name, counts["value"].sort().to_list())

    def with_products(self, encoding: TableEncoding) -> TableEncoding:
        """Multiply the numbers and small categories of different columns, and square numbers."""
        factors: list[range] = []
        squared, centres = set(), {}
        for column, start in zip(encoding.columns, encoding.starts, strict=False):
            if isinstance(column, CategoryColumn) and column.width <= _FEW_CATEGORIES:
                factors.append(range(start, start + column.width))
            elif isinstance(column, NumberColumn):
                factors.append(range(start, start + 1))
                stats, index = self._stats(column.name, column.kind)
                low, high = float(stats.low[index]), float(stats.high[index])
                if stats.between[index]:
                    squared.add(start)
                if high > low and (stats.between[index] or not {low, high} <= {-1, 0, 1}):
                    digits = -math.floor(math.log10(high / 2 - low / 2 or high - low))
                    centres[start] = round(column.fill, digits)
        widths = np.array([len(each) for each in factors], np.int64)
        count = (widths.sum() ** 2 - (widths**2).sum()) // 2 + len(squared)
        if count > MAX_PRODUCTS:
            raise RosenblattError(
                f"--degree 2 would add {count:,} products, over the limit of {MAX_PRODUCTS:,}. "
                "Choose fewer columns with --features."
            )
        if not count:
            self.notes.remark("--degree 2 adds nothing: no two inputs can be multiplied.")
        pairs = [(position, position) for position in squared]
        for index, left in enumerate(factors):
            pairs += [(a, b) for right in factors[index + 1 :] for a in left for b in right]
        centres = {position: centre for position, centre in centres.items() if centre}
        return replace(encoding, pairs=sorted(pairs), centres=centres)


def _warn_of_echoes(
    kinds: dict[str, str], target: str, summary: TableSummary, notes: Notes
) -> None:
    for name, values in summary.echoes.items():
        distinct = len(set(values.values())) == len(values)
        if name in kinds and distinct and summary.rows >= 5 * len(values):
            notes.warn(
                f"Column {name!r} is {target!r} under another name: it has one value for each "
                "class. Unless it is known before the label is, leave it out with --ignore."
            )
