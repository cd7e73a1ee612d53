"""Sparse rows: svmlight (LIBSVM) files, and SciPy matrices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from rosenblatt.data.files import Input
from rosenblatt.data.options import FeatureOptions
from rosenblatt.data.protocol import Batch, Encoding, Matrix, Source
from rosenblatt.data.svmlight_lines import MAX_INDEX, read_block
from rosenblatt.data.tables.frames import label_series
from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes

_ALWAYS_KEPT = 2**20
"""Up to this many features, each has a weight whether or not a row uses it."""
_VALUES_AT_ONCE = 2**20
_ROW = re.compile(r"(?:[^\s:]+\s+)?(?:qid:\S+\s+)?[0-9]+:[-+.0-9eE]+(?:\s+\S+:\S*)*")


def is_svmlight(file: Input, *, expected: bool) -> bool:
    if file.magic.startswith((b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0")):
        return False
    lines = [line.partition("#")[0].strip() for line in file.head.split("\n", 200)[:200]]
    lines = [line for line in lines if line]
    rows = [line for line in lines if _ROW.fullmatch(line)]
    bare = [line for line in lines if re.fullmatch(r"[^\s,;:|]+", line)]
    if expected:
        return bool(rows) or len(bare) == len(lines)
    rows = [row for row in rows if not re.search("[,;|]", row)]
    times_of_day = all(re.fullmatch(r"(\S+\s+)?[0-2][0-9]:[0-5][0-9]", row) for row in rows)
    return len(rows) > (len(lines) - len(bare)) / 2 and not times_of_day


@dataclass(frozen=True)
class UsedIndices:
    indices: np.ndarray

    def merge(self, other: "UsedIndices") -> "UsedIndices":
        return UsedIndices(_distinct(np.concatenate([self.indices, other.indices])))


@dataclass(frozen=True)
class SparseLayout:
    """`span` is a matrix's number of columns, and `first` the index that its first stands for."""

    first: int = 0
    span: int | None = None
    target: str = "label"

    def summarise(self, batch: Batch) -> UsedIndices:
        return UsedIndices(_distinct(batch.inputs.indices))

    def fit(self, summary: UsedIndices, notes: Notes) -> "SparseEncoding":
        used = summary.indices
        if not len(used):
            raise RosenblattError("No row has a feature. Write each as: label index:value ...")
        first = int(self.span is None and used[0] > 0)
        span = self.span or int(used[-1]) + 1 - first
        few = span > max(_ALWAYS_KEPT, 4 * len(used))
        return SparseEncoding(first, span, used if few else None)


@dataclass(frozen=True, eq=False)
class SparseEncoding(Encoding):
    """The features are the `span` indices from `first`, or only those of them in `indices`."""

    kind: ClassVar[str] = "sparse"
    first: int
    span: int
    indices: np.ndarray | None = None

    @property
    def layout(self) -> SparseLayout:
        return SparseLayout(self.first, self.span)

    @property
    def width(self) -> int:
        return self.span if self.indices is None else len(self.indices)

    def describe(self) -> str:
        return f"sparse indices {self.first} to {self.first + self.span - 1:,}"

    def feature_names(self) -> list[str]:
        every = range(self.first, self.first + self.span)
        return list(map(str, every if self.indices is None else self.indices.tolist()))

    def encode(self, batch: Batch, notes: Notes) -> Matrix:
        from scipy.sparse import csr_array

        values, written, starts = batch.inputs.data, batch.inputs.indices, batch.inputs.indptr
        if self.first and not written.all():
            notes.warn(
                f"{batch.file} uses index 0, but the training rows counted from 1. If it counts "
                "from 0, every feature is off by one: write it again with indices from 1."
            )
        if self.indices is None:
            features = written - self.first
            known = (features >= 0) & (features < self.span)
        else:
            features = np.searchsorted(self.indices, written).astype(written.dtype)
            known = self.indices.take(features, mode="clip") == written
        if not known.all():
            unknown = np.flatnonzero(~known)
            notes.tally("Values ignored because training never had their feature", len(unknown))
            starts = (starts - np.searchsorted(unknown, starts)).astype(starts.dtype)
            values, features = values[known], features[known]
        return csr_array((values, features, starts), shape=(len(batch), self.width))

    def to_json(self) -> dict[str, Any]:
        indices = None if self.indices is None else self.indices.tolist()
        return {"first": self.first, "span": self.span, "indices": indices}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        indices = None if saved["indices"] is None else np.array(saved["indices"], np.int32)
        return cls(saved["first"], saved["span"], indices)


class SparseSource(Source):
    kind = "sparse"

    def __init__(self, name: str, files: list[Input]) -> None:
        self.name, self.notes, self._files = name, Notes(), files
        self.paths = [file.path for file in files if file.path]

    @staticmethod
    def from_matrix(matrix: Any, y: Any) -> Source:
        return _MatrixSource(matrix, y)

    def layout(self, options: FeatureOptions) -> SparseLayout:
        _refuse_table_options(self.name, options)
        return SparseLayout()

    def batches(self, layout: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        if set(keep) - {"label"}:
            raise RosenblattError(f"{self.name} has no columns to --keep other than 'label'.")
        for done, file in enumerate(self._files):
            line = 1
            for block in file.blocks(self.notes):
                rows, labels, lines, line = read_block(block, file.name, line)
                self.fraction_read = (done + file.fraction_read) / len(self._files)
                if len(lines):
                    kept = labels.to_frame() if keep else None
                    yield Batch(rows, labels if labelled else None, file.name, lines, kept=kept)
        self.fraction_read = 1.0

    def parts(self) -> list[Source]:
        return [SparseSource(file.name, [file.fresh()]) for file in self._files]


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
        self._labels = None if y is None else label_series(y, height)

    def layout(self, options: FeatureOptions) -> SparseLayout:
        _refuse_table_options(self.name, options)
        return SparseLayout(0, self._rows.shape[1])

    def batches(self, layout: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        from scipy.sparse import csr_array

        height, width = self._rows.shape
        if labelled and self._labels is None:
            raise RosenblattError("A sparse matrix has no labels of its own. Pass them as y.")
        if width != layout.span:
            raise RosenblattError(
                f"The matrix has {width:,} columns, but the model was trained on {layout.span:,}."
            )
        step = max(1, _VALUES_AT_ONCE * height // max(self._rows.nnz, height, 1))
        for start in range(0, height, step):
            part = self._rows[start : start + step].astype(np.float64)
            part.sum_duplicates()
            if not np.isfinite(part.data).all():
                row = start + np.searchsorted(part.indptr, np.isfinite(part.data).argmin(), "right")
                raise RosenblattError(f"The matrix, row {row}: NaN or infinity. Give a number.")
            arrays = part.data, part.indices + layout.first, part.indptr
            rows = csr_array(arrays, shape=(part.shape[0], width + layout.first))
            labels: pl.Series | None = self._labels if labelled else None
            labels = labels if labels is None else labels.slice(start, step)
            self.fraction_read = min(1.0, (start + step) / height)
            yield Batch(rows, labels, self.name, start + 1 + np.arange(rows.shape[0]), "row")


def _refuse_table_options(name: str, options: FeatureOptions) -> None:
    flags = ("features", "ignore", "numbers", "categories", "text", "times", "missing")
    given = [flag for flag in flags if getattr(options, flag)]
    given += ["degree"] * (options.degree != 1)
    given += ["target"] * (options.target not in (None, 1, "1", "label"))
    if given:
        raise RosenblattError(f"--{given[0]} is for tables, and {name} is sparse. Leave it out.")


def _distinct(indices: np.ndarray) -> np.ndarray:
    if not len(indices) or indices.max() > 16 * len(indices):
        return np.unique(indices)
    used = np.zeros(indices.max() + 1, bool)
    used[indices] = True
    return np.flatnonzero(used).astype(np.int32)
