"""A small table as a student would copy it out: every column, no gap filled, exact numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.features.dataset import Dataset, guess_schema
from rosenblatt.features.examples import Spooled, Survey, read_labelled
from rosenblatt.features.plan import Multiply
from rosenblatt.neuron import Number, checks
from rosenblatt.reading.labels import Classes, label_key
from rosenblatt.reading.options import FeatureOptions
from rosenblatt.reading.source import Batch, Schema, Source
from rosenblatt.reading.tables.schema import AS_ASKED, TableSchema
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
    schema = guess_schema(source, options)
    if isinstance(schema, TableSchema):  # a constant input has a weight like any other
        schema = replace(schema, insisted=list(schema.kinds))
    examples = Spooled.of(source.name, _few_rows(source, schema), schema, source.notes)
    classes = _classes(examples.survey, source, schema.target, options.positive, neurons)
    dataset = Dataset.fit(examples, replace(options, degree=1), classes=classes, literal=True)
    if options.degree == 2:
        dataset = dataset.with_products(centred=False)
    encoding = dataset.encoding
    if dataset.rows * encoding.width > MAX_CELLS:
        raise _too_large(source, f"{dataset.rows:,} rows × {encoding.width:,} inputs", MAX_CELLS)
    matrix, targets = dataset.whole()
    rows = [list(row) for row in checks.rows(matrix, exact=True)]
    _account_for_columns(dataset, rows)
    products = (step for step in encoding.plan() if isinstance(step, Multiply))
    pairs = [(i, j) for step in products for i, j in step.inputs.tolist()]
    for row in rows:  # in floats, 0.1 × 0.3 is not 0.03
        row[encoding.input_width :] = [row[i] * row[j] for i, j in pairs]
    names = encoding.feature_names()
    return Table(
        source.name,
        names,
        schema.target,
        classes.names,
        rows,
        targets.tolist(),
        pairs,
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


def _account_for_columns(dataset: Dataset[Spooled], rows: list[list[Number]]) -> None:
    """Refuse gaps, and say where the inputs are not simply the table's columns."""
    encoding = dataset.encoding
    inputs = encoding.input_features()
    for at, feature in enumerate(inputs):
        if feature.kind == "gap":
            place = dataset.examples.place(int(np.argmax([row[at] == 1 for row in rows])))
            raise RosenblattError(
                f"{place}: column {feature.columns[0]!r} has no value, and a trace makes none up. "
                "Fill it in, remove the row, or leave the column out with --ignore."
            )
    others = (each.columns[0] for each in inputs if each.kind not in ("number", "pixel"))
    if spread := list(dict.fromkeys(others)):
        dataset.notes.remark(
            f"Not numbers: {listing(spread)}. Each category or word is an input of its own, 1 "
            "where it occurs; a date counts days since 1970."
        )
    for name, reason in encoding.ignored.items():
        if reason != AS_ASKED:  # the user's own flags need no report
            dataset.notes.warn(
                f"Column {name!r} is not an input: it is {reason}. --features chooses the inputs."
            )
