"""What tables, sparse files and glyphs have in common.

A `Source` looks at its first rows to choose a `Layout`, and reads `Batch`es by it. The layout
summarises each batch; the merged summaries give an `Encoding`, which turns batches into numbers.
Layouts, summaries, encodings and batches can be pickled, so any step can run on a Dask worker.
"""

from __future__ import annotations

import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeAlias

import numpy as np
import polars as pl

from rosenblatt.data.options import FeatureOptions
from rosenblatt.notes import Notes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from rosenblatt.data.labels import Classes

Matrix: TypeAlias = "np.ndarray | csr_array"


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one file, parsed but not yet encoded: at most about 16 MB of them."""

    inputs: Any
    """A table's `Inputs`, a CSR array or an array of pictures: indexable by row numbers."""
    labels: pl.Series | None
    """Text as the user spelt it, null where a row has none; None when not asked for."""
    file: str
    lines: np.ndarray
    """Where each row is in `file`, counted from 1 in `unit`s."""
    unit: str = "line"
    kept: pl.DataFrame | None = None
    """Text columns to show beside predictions: those the user keeps, or a picture's name."""
    blank: np.ndarray | None = None
    """Which rows are empty pictures, about which a model says nothing."""

    def __len__(self) -> int:
        return len(self.lines)

    def __sizeof__(self) -> int:
        """For Dask, which weighs the cost of moving a batch by it."""
        return self.nbytes

    @property
    def nbytes(self) -> int:
        """Roughly, with a label and a line number for each row."""
        rows, beside = self.inputs, 24 * len(self)
        if hasattr(rows, "indptr"):
            return rows.data.nbytes + rows.indices.nbytes + rows.indptr.nbytes + beside
        return (len(pickle.dumps(rows)) if rows.dtype == object else rows.nbytes) + beside

    def place(self, row: int) -> str:
        return f"{self.file}, {self.unit} {self.lines[row]}"

    def take(self, rows: np.ndarray | slice) -> Batch:
        """The rows with these numbers."""
        columns = ("inputs", "labels", "lines", "kept", "blank")
        present = {name: getattr(self, name) for name in columns}
        return replace(
            self, **{name: each[rows] for name, each in present.items() if each is not None}
        )


class Summary(Protocol):
    """Statistics of some rows, never the rows themselves."""

    def merge(self, other: Self) -> Self:
        """The statistics of these rows followed by the other's. Changes neither."""


class Layout(Protocol):
    """Which parts of a file to read, and as what."""

    @property
    def target(self) -> str:
        """The name of what is predicted."""

    def summarise(self, batch: Batch) -> Summary:
        """The statistics of a batch of labelled rows."""

    def fit(self, summary: Any, notes: Notes) -> Encoding:
        """The encoding for rows with these statistics."""


class Encoding(ABC):
    """How a row becomes numbers. It is saved in the model file."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def layout(self) -> Layout:
        """How to read further rows for this encoding."""

    @property
    def learning_layout(self) -> Layout:
        """How to read further rows to learn from."""
        return self.layout

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of features."""

    @property
    def ignored(self) -> dict[str, str]:
        """The columns left out, each with the reason."""
        return {}

    @abstractmethod
    def describe(self) -> str:
        """What the features come from, such as "4 number columns, 2 category columns"."""

    @abstractmethod
    def feature_names(self) -> list[str]: ...

    @abstractmethod
    def encode(self, batch: Batch, notes: Notes) -> Matrix:
        """Finite, unscaled features, a row for each row: always dense, or always CSR."""

    def extra_rows(
        self, batches: Iterable[Batch], options: FeatureOptions, seed: int
    ) -> Iterator[tuple[Matrix, pl.Series]]:
        """Made-up rows and their labels, to train on beside the user's."""
        return iter(())

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_json(cls, saved: dict[str, Any]) -> Self: ...


class Source(ABC):
    """Files or a frame, opened and not yet read."""

    kind: ClassVar[str]
    """"table", "sparse" or "glyphs": the `kind` of the encodings that it can feed."""
    name: str
    paths: list[Path]
    """Every file that will be read."""
    notes: Notes
    fraction_read: float = 0.0
    """How far `batches` has got, for a progress bar."""
    classes: Classes | None = None
    """Those of the model that will answer the rows. They help to find a column without a name."""

    @abstractmethod
    def layout(self, options: FeatureOptions) -> Layout: ...

    @abstractmethod
    def batches(self, layout: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        """Every row, in order. `labelled` says whether labels are needed."""

    def parts(self) -> list[Source]:
        """Sources that can be read apart, in order: one for each file, where that makes sense."""
        return [self]
