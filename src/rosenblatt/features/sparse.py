"""Sparse rows as features."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.features.encoding import Encoding, Matrix
from rosenblatt.notes import Notes
from rosenblatt.reading.source import Batch
from rosenblatt.reading.svmlight import SparseSchema

_ALWAYS_KEPT = 2**20
"""Up to this many features, each has a weight whether or not a row uses it."""


@dataclass(frozen=True)
class UsedIndices:
    indices: np.ndarray

    def merge(self, other: "UsedIndices") -> "UsedIndices":
        return UsedIndices(_distinct(np.concatenate([self.indices, other.indices])))


def fit_sparse(schema: SparseSchema, summary: UsedIndices, notes: Notes) -> "SparseEncoding":
    used = summary.indices
    if not len(used):
        raise RosenblattError("No row has a feature. Write each as: label index:value ...")
    first = int(schema.span is None and used[0] > 0)
    span = schema.span or int(used[-1]) + 1 - first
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
    def schema(self) -> SparseSchema:
        return SparseSchema(self.first, self.span)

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


def _distinct(indices: np.ndarray) -> np.ndarray:
    if not len(indices) or indices.max() > 16 * len(indices):
        return np.unique(indices)
    used = np.zeros(indices.max() + 1, bool)
    used[indices] = True
    return np.flatnonzero(used).astype(np.int32)
