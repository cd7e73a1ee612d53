"""Sparse rows: svmlight (LIBSVM) and Vowpal Wabbit files, and SciPy matrices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option
from rosenblatt.notes import Notes
from rosenblatt.reading import wabbit
from rosenblatt.reading.files import Input
from rosenblatt.reading.options import FeatureOptions
from rosenblatt.reading.source import Batch, Source
from rosenblatt.reading.svmlight_lines import MAX_INDEX, read_block
from rosenblatt.reading.tables.cells import is_literal, trimmed
from rosenblatt.reading.tables.frames import given_labels

_VALUES_AT_ONCE = 2**20
_BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class SparseSchema:
    """`span` is a matrix's number of columns, and `first` the index that its first stands for."""

    first: int = 0
    span: int | None = None
    target: str = "label"
    literal_labels: bool = False
    vocabulary: list[str] | None = None
    """For Vowpal Wabbit's lines, the name of the feature at each index."""
    weighted: bool = False
    """Whether those lines give rows their weights."""


class SparseSource(Source):
    kind = "sparse"

    def __init__(self, name: str, files: list[Input], named: bool = False) -> None:
        """`named` is for Vowpal Wabbit's lines, whose features have names."""
        self.name, self.notes, self._files, self._named = name, Notes(), files, named
        self.paths = [file.path for file in files if file.path]

    @staticmethod
    def from_matrix(matrix: Any, y: Any) -> Source:
        return _MatrixSource(matrix, y)

    def schema(self, options: FeatureOptions) -> SparseSchema:
        options.refuse_for(self.kind, self.name)
        if not self._named:
            return SparseSchema()
        names, weighted = wabbit.survey(self._files)
        return SparseSchema(span=len(names), vocabulary=names, weighted=weighted)

    def batches(self, schema: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        if set(keep) - {"label"}:
            raise RosenblattError(
                f"{self.name} has no columns for {option('keep')} other than 'label'.", "option"
            )
        if self._named != (schema.vocabulary is not None):
            forms = ("Vowpal Wabbit's lines", "numbered features")[:: 1 if self._named else -1]
            raise RosenblattError(
                f"{self.name} holds {forms[0]}, but the model was trained on {forms[1]}."
            )
        known = wabbit.vocabulary(schema.vocabulary or [])
        for done, file in enumerate(self._files):
            parsed = file.ahead(self._parsed(file, known), sampling=False)
            for rows, labels, lines, weights in parsed:
                self.fraction_read = (done + file.fraction_read) / len(self._files)
                if len(lines):
                    yield Batch(
                        rows,
                        labels if labelled else None,
                        file.name,
                        lines,
                        kept=labels.to_frame() if keep else None,
                        weight=weights if labelled and self.learning and schema.weighted else None,
                    )
        self.fraction_read = 1.0

    def _parsed(self, file: Input, known: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
        """Each block's rows, labels, lines and weights."""
        line = 1
        for block in file.whole_lines(self.notes, sampling=False, most=_BLOCK_BYTES):
            if self._named:
                yield wabbit.read_block(block, file.name, line, known)
                line += block.count(b"\n")
            else:
                *parsed, line = read_block(block, file.name, line)
                yield *parsed, None

    def parts(self) -> list[Source]:
        return [SparseSource(file.name, [file.fresh()], self._named) for file in self._files]


class _MatrixSource(Source):
    kind = "sparse"

    def __init__(self, matrix: Any, y: Any) -> None:
        from scipy.sparse import csr_array

        self.name, self.notes, self.paths = "the matrix", Notes(), []
        try:
            self._rows = csr_array(
                matrix if hasattr(matrix, "tocsr") else np.asarray(matrix, float)
            )
            height, width = self._rows.shape
        except (TypeError, ValueError) as error:
            raise RosenblattError("Sparse rows must be a 2-D matrix of numbers.") from error
        if width > MAX_INDEX:
            raise RosenblattError(f"The matrix has more than the limit of {MAX_INDEX:,} columns.")
        labels = None if y is None else given_labels(y, height)
        self._labels = None if labels is None else trimmed(labels).alias(labels.name)
        self._literal = labels is not None and is_literal(labels)

    def schema(self, options: FeatureOptions) -> SparseSchema:
        options.refuse_for(self.kind, self.name)
        return SparseSchema(0, self._rows.shape[1], literal_labels=self._literal)

    def batches(self, schema: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        from scipy.sparse import csr_array

        height, width = self._rows.shape
        if labelled and self._labels is None:
            raise RosenblattError("A sparse matrix has no labels of its own. Pass them as y.")
        if width != schema.span:
            raise RosenblattError(
                f"The matrix has {width:,} columns, but the model was trained on {schema.span:,}."
            )
        step = max(1, _VALUES_AT_ONCE * height // max(self._rows.nnz, height, 1))
        for start in range(0, height, step):
            part = self._rows[start : start + step].astype(np.float64)
            part.sum_duplicates()
            if not np.isfinite(part.data).all():
                row = start + np.searchsorted(part.indptr, np.isfinite(part.data).argmin(), "right")
                raise RosenblattError(f"The matrix, row {row}: NaN or infinity. Give a number.")
            arrays = part.data, part.indices + schema.first, part.indptr
            rows = csr_array(arrays, shape=(part.shape[0], width + schema.first))
            labels: pl.Series | None = self._labels if labelled else None
            labels = labels if labels is None else labels.slice(start, step)
            self.fraction_read = min(1.0, (start + step) / height)
            yield Batch(rows, labels, self.name, start + 1 + np.arange(rows.shape[0]), "row")
