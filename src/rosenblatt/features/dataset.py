"""Labelled rows, parsed once, with the encoding and classes that they imply."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.features import kinds
from rosenblatt.features.encoding import Encoding, Matrix
from rosenblatt.features.spool import Spool
from rosenblatt.notes import Notes
from rosenblatt.reading.labels import Classes, count_labels, labelled_rows
from rosenblatt.reading.options import FeatureOptions
from rosenblatt.reading.source import Batch, Schema, Source

MAX_WEIGHTS = 200_000_000


@dataclass(frozen=True)
class Survey:
    """All that must be known about the rows before any can be encoded."""

    summary: Any
    labels: Counter[str]

    @classmethod
    def of(cls, batches: Iterable[Batch], schema: Schema) -> "Survey":
        return cls.merged(
            cls(kinds.summarise(schema, batch), count_labels(batch)) for batch in batches
        )

    @classmethod
    def merged(cls, surveys: Iterable["Survey"]) -> "Survey":
        summary, labels = None, Counter[str]()
        for survey in surveys:
            if survey.labels:
                summary = survey.summary if summary is None else summary.merge(survey.summary)
                labels.update(survey.labels)
        return cls(summary, labels)

    def conclude(
        self, name: str, schema: Schema, positive: str | None, notes: Notes
    ) -> tuple[Encoding, Classes]:
        self.require_rows(name)
        encoding, where = kinds.fit(schema, self.summary, notes), f"{name}, {schema.target!r}"
        one_each = encoding.kind == "glyphs"
        classes = Classes.learn(self.labels, where, positive, notes, one_each=one_each)
        check_size(encoding, classes)
        return encoding, classes

    def require_rows(self, name: str) -> None:
        if not self.labels:
            raise RosenblattError(f"{name} has no rows with a label. Check the file and --target.")


def check_size(encoding: Encoding, classes: Classes) -> None:
    if encoding.width * len(classes.names) > MAX_WEIGHTS:
        raise RosenblattError(
            f"{encoding.width:,} features × {len(classes.names):,} classes is over the limit of "
            f"{MAX_WEIGHTS:,} weights. Leave columns out with --ignore, or learn one class with "
            "--positive."
        )


@dataclass(frozen=True)
class Dataset:
    name: str
    batches: Spool[Batch]
    encoding: Encoding
    classes: Classes
    rows: int
    notes: Notes

    @classmethod
    def read(
        cls,
        source: Source,
        options: FeatureOptions,
        on_rows: Callable[[int], None] = lambda rows: None,
    ) -> "Dataset":
        schema = source.schema(options)
        batches = read_labelled(source, schema, on_rows)
        return cls.fit(source.name, batches, schema, options.positive, source.notes)

    @classmethod
    def fit(
        cls, name: str, batches: Iterable[Batch], schema: Schema, positive: str | None, notes: Notes
    ) -> "Dataset":
        spool, survey = spool_and_survey(batches, schema)
        encoding, classes = survey.conclude(name, schema, positive, notes)
        return cls(name, spool, encoding, classes, survey.labels.total(), notes)

    def encoded(self) -> Iterator[tuple[Matrix, np.ndarray]]:
        """Each batch's features, and its labels as positions in `classes.names`."""
        for batch in self.batches:
            assert batch.labels is not None
            yield self.encoding.encode(batch, self.notes), self.classes.codes(batch.labels)

    def whole(self) -> tuple[Matrix, np.ndarray]:
        """All of `encoded` at once, in memory."""
        matrices, codes = zip(*self.encoded(), strict=True)
        return stack(matrices), np.concatenate(codes)

    def place(self, row: int) -> str:
        """Where a row of `whole` is in the user's files."""
        for batch in self.batches:
            if row < len(batch):
                return batch.place(row)
            row -= len(batch)
        raise IndexError(row)


def read_labelled(
    source: Source, schema: Schema, on_rows: Callable[[int], None] = lambda rows: None
) -> Iterator[Batch]:
    """The rows that have a label. The others are counted in the source's notes."""
    for batch in source.batches(schema, labelled=True):
        on_rows(len(batch))
        batch = labelled_rows(batch, source.notes)
        if len(batch):
            yield batch


def spooled(batches: Iterable[Batch]) -> Spool[Batch]:
    spool = Spool[Batch]()
    for batch in batches:
        spool.append(batch, batch.nbytes)
    return spool


def spool_and_survey(batches: Iterable[Batch], schema: Schema) -> tuple[Spool[Batch], Survey]:
    spool = Spool[Batch]()

    def passing() -> Iterator[Batch]:
        for batch in batches:
            spool.append(batch, batch.nbytes)
            yield batch

    return spool, Survey.of(passing(), schema)


def stack(matrices: Iterable[Matrix]) -> Matrix:
    first, *rest = matrices
    if not rest:
        return first
    if isinstance(first, np.ndarray):
        return np.concatenate([first, *rest])
    from scipy.sparse import vstack

    return vstack([first, *rest], format="csr")
