"""How a row becomes numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np
import polars as pl

from rosenblatt.notes import Notes
from rosenblatt.reading.options import FeatureOptions
from rosenblatt.reading.source import Batch, Schema

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "np.ndarray | csr_array"


class Encoding(ABC):
    """How a row becomes numbers. It is saved in the model file."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def schema(self) -> Schema:
        """How to read further rows for this encoding."""

    @property
    def learning_schema(self) -> Schema:
        """How to read further rows to learn from."""
        return self.schema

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
