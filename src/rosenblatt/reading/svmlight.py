"""Sparse rows: svmlight (LIBSVM) files, and SciPy matrices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.options import ROLES, FeatureOptions
from rosenblatt.reading.source import Batch, Source
from rosenblatt.reading.svmlight_lines import MAX_INDEX, read_block
from rosenblatt.reading.tables.frames import label_series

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
class SparseSchema:
    """`span` is a matrix's number of columns, and `first` the index that its first stands for."""

    first: int = 0
    span: int | None = None
    target: str = "label"


class SparseSource(Source):
    kind = "sparse"

    def __init__(self, name: str, files: list[Input]) -> None:
        self.name, self.notes, self._files = name, Notes(), files
        self.paths = [file.path for file in files if file.path]

    @staticmethod
    def from_matrix(matrix: Any, y: Any) -> Source:
        return _MatrixSource(matrix, y)

    def schema(self, options: FeatureOptions) -> SparseSchema:
        _refuse_table_options(self.name, options)
        return SparseSchema()

    def batches(self, schema: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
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

    def schema(self, options: FeatureOptions) -> SparseSchema:
        _refuse_table_options(self.name, options)
        return SparseSchema(0, self._rows.shape[1])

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


def _refuse_table_options(name: str, options: FeatureOptions) -> None:
    flags = ("features", "ignore", "numbers", "categories", "text", "times", "missing", *ROLES)
    given = [flag for flag in flags if getattr(options, flag)]
    given += ["degree"] * (options.degree != 1)
    given += ["target"] * (options.target not in (None, 1, "1", "label"))
    if given:
        raise RosenblattError(
            f"{option(given[0])} is for tables, and {name} is sparse. Leave it out.", "option"
        )
