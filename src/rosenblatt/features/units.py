"""Association units: fixed, random features of the inputs, which let one trained layer curve.

Each subclass is a candidate that training tries. Units are wired from the spread of the inputs,
never from the labels, and hold no training row.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from rosenblatt.features.matrices import Matrix, columns_of
from rosenblatt.features.transform import Derived, Feature

MOST_INPUTS = 1000
_ROWS_TO_WIRE_BY = 5000


@dataclass(frozen=True)
class Wiring:
    """A dense sample of the inputs that vary, and their positions among all the inputs."""

    values: np.ndarray
    inputs: np.ndarray
    variety: np.ndarray
    """For each, the share of rows that do not have its commonest value."""

    @classmethod
    def of(cls, sample: Matrix, rng: np.random.Generator) -> Self:
        sample = sample[np.sort(rng.permutation(sample.shape[0])[:_ROWS_TO_WIRE_BY])]
        used = np.ravel((sample != 0).sum(axis=0))
        inputs = np.sort(
            np.argsort(-used, kind="stable")[: min(MOST_INPUTS, np.count_nonzero(used))]
        )
        values = columns_of(sample, inputs)
        middle = np.sort(values, axis=0)[len(values) // 2]
        variety = (values != middle).mean(axis=0)
        return cls(values[:, variety > 0], inputs[variety > 0], variety[variety > 0])

    def gain(self, squared_length: float) -> float:
        """The scale that makes a row of units three times as long as its standardised inputs."""
        return float(3 * np.sqrt(np.minimum(1, 4 * self.variety).sum() / squared_length))


@dataclass(frozen=True, eq=False)
class Units(Derived):
    gain: float

    @classmethod
    @abstractmethod
    def wire(cls, wiring: Wiring, rows: int, rng: np.random.Generator) -> Self:
        """Units for learning from so many rows."""

    @property
    def scale(self) -> float:
        return self.gain

    def parts(self) -> tuple[int, str]:
        return self.width, "association unit"

    def features(self, inputs: list[Feature]) -> list[Feature]:
        return [Feature(f"unit {at + 1}", "unit", ()) for at in range(self.width)]
