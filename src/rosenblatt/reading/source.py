"""What tables, sparse files and glyphs have in common.

For training, a `Source` guesses a `Schema`. It then reads `Batch`es by that schema, or by the one
that a model has saved. Schemas and batches can be pickled, so any step can run on a Dask worker.
"""

from __future__ import annotations

import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
import polars as pl

from rosenblatt.notes import Notes
from rosenblatt.reading.options import FeatureOptions

if TYPE_CHECKING:
    from rosenblatt.reading.labels import Classes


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
    group: np.ndarray | None = None
    """A uint64 key for each row, the same for the same value in any file or process."""
    order: np.ndarray | None = None
    """When each row happened, as a float."""
    weight: np.ndarray | None = None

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
        columns = ("inputs", "labels", "lines", "kept", "blank", "group", "order", "weight")
        present = {name: getattr(self, name) for name in columns}
        return replace(
            self, **{name: each[rows] for name, each in present.items() if each is not None}
        )


class Schema(Protocol):
    """Which parts of a file to read, and as what."""

    @property
    def target(self) -> str:
        """The name of what is predicted."""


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
    learning: bool = True
    """False for rows that are only answered or measured, which need no group, order or weight."""
    classes: Classes | None = None
    """Those of the model that will answer the rows. They help to find a column without a name."""

    @abstractmethod
    def schema(self, options: FeatureOptions) -> Schema: ...

    @abstractmethod
    def batches(self, schema: Any, *, labelled: bool, keep: Sequence[str] = ()) -> Iterator[Batch]:
        """Every row, in order. `labelled` says whether labels are needed."""

    def parts(self) -> list[Source]:
        """Sources that can be read apart, in order: one for each file, where that makes sense."""
        return [self]
