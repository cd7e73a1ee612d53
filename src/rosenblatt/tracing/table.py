"""A small table as a student would copy it out: every column, no gap filled, exact numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.features import kinds
from rosenblatt.features.columns import NumberColumn
from rosenblatt.features.dataset import Dataset, Survey, read_labelled, spool_and_survey
from rosenblatt.features.table import TableEncoding
from rosenblatt.neuron import Number, checks
from rosenblatt.reading.labels import Classes, label_key
from rosenblatt.reading.options import FeatureOptions
from rosenblatt.reading.source import Batch, Schema, Source
from rosenblatt.reading.tables.schema import TableSchema
from rosenblatt.tracing.convention import Convention
from rosenblatt.tracing.learners import pose
from rosenblatt.tracing.record import MAX_CELLS, Trace, run

MAX_ROWS = 10_000


@dataclass(frozen=True)
class Table:
    name: str
    inputs: list[str]
    target: str
    labels: list[Any]
    """What the targets 0, 1, ... stand for. With several target columns, a pair for each."""
    rows: list[list[Number]]
    targets: list[Any]
    products: Sequence[tuple[int, int]] = ()
    """The two inputs that each of the last inputs is the product of."""

    def trace(self, convention: Convention) -> Trace:
        return run(convention, pose(convention, self.rows, self.targets, self.labels))


def read_table(source: Source, options: FeatureOptions, neurons: int = 0) -> Table:
    """Labels that are whole numbers may index so many `neurons`, though some have no row."""
    schema: Schema = source.schema(options)
    if isinstance(schema, TableSchema):  # a constant input has a weight like any other
        schema = replace(schema, insisted=list(schema.kinds))
    batches, survey = spool_and_survey(_few_rows(source, schema), schema)
    survey.require_rows(source.name)
    classes = _classes(survey, source, schema.target, options.positive, neurons)
    encoding = kinds.fit(schema, survey.summary, source.notes)
    count = survey.labels.total()
    if count * encoding.width > MAX_CELLS:
        raise _too_large(source, f"{count:,} rows × {encoding.width:,} inputs", MAX_CELLS)
    dataset = Dataset(source.name, batches, encoding, classes, count, source.notes)
    matrix, targets = dataset.whole()
    rows = [list(row) for row in checks.rows(matrix, exact=True)]
    if isinstance(encoding, TableEncoding):
        _account_for_columns(encoding, rows, dataset)
        for row in rows:  # in floats, 0.1 × 0.3 is not 0.03
            row[encoding.starts[-1] :] = [row[left] * row[right] for left, right in encoding.pairs]
        encoding = replace(encoding, centres={})
    names = encoding.feature_names()
    return Table(
        source.name,
        names,
        schema.target,
        classes.names,
        rows,
        targets.tolist(),
        getattr(encoding, "pairs", ()),
    )


def _few_rows(source: Source, schema: Schema) -> Iterator[Batch]:
    count = 0
    for batch in read_labelled(source, schema):
        count += len(batch)
        if count > MAX_ROWS:
            raise _too_large(source, "its number of rows", MAX_ROWS)
        yield batch


def _too_large(source: Source, what: str, limit: int) -> RosenblattError:
    return RosenblattError(
        f"{source.name} is too large to trace: {what} is over the limit of {limit:,}. "
        "Trace a part of it, or use `rosenblatt train`."
    )


def _classes(
    survey: Survey, source: Source, target: str, positive: str | None, neurons: int
) -> Classes:
    keys, where = set(map(label_key, survey.labels)), f"{source.name}, {target!r}"
    for whole in (list(map(str, range(max(neurons, 2)))), ["-1", "1"]):
        if positive is None and keys <= set(whole):
            return Classes(whole)
    return Classes.learn(survey.labels, where, positive, source.notes)


def _account_for_columns(
    encoding: TableEncoding, rows: list[list[Number]], dataset: Dataset
) -> None:
    """Refuse gaps, and say where the inputs are not simply the table's columns."""
    for column, start in zip(encoding.columns, encoding.starts, strict=False):
        if isinstance(column, NumberColumn) and column.gaps:
            place = dataset.place(int(np.argmax([row[start + 1] == 1 for row in rows])))
            raise RosenblattError(
                f"{place}: column {column.name!r} has no value, and a trace makes none up. "
                "Fill it in, remove the row, or leave the column out with --ignore."
            )
    if spread := [column.name for column in encoding.columns if column.kind != "number"]:
        dataset.notes.remark(
            f"Not numbers: {listing(spread)}. Each category or word is an input of its own, 1 "
            "where it occurs; a date counts days since 1970."
        )
    for name, reason in encoding.ignored.items():
        if "--" not in reason:  # the user's own flags need no report
            dataset.notes.warn(
                f"Column {name!r} is not an input: it is {reason}. --features chooses the inputs."
            )
