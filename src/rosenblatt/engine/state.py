"""The neurons as they stand part-way through training."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rosenblatt.engine.net import ROWS_AT_ONCE, Net, Penalty
from rosenblatt.engine.penalty import shrink_all
from rosenblatt.engine.rows import overflow

_CACHE_LINE = 64
_HUGE_PAGE = 2**21


class Plane(NamedTuple):
    """Weights, a row for each neuron, and biases, both for unscaled and uncentred rows."""

    weights: np.ndarray
    bias: np.ndarray


@dataclass
class State:
    """`Net` explains the arrays. Each has a row for each neuron, however it is stored."""

    weights: np.ndarray
    timed_weights: np.ndarray
    """The sum of each update times the number of rows seen before it. The average of all the
    weights so far is `weights - timed_weights / seen`, so a row that is right costs nothing."""
    sparse: bool
    bias: np.ndarray
    timed_bias: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    seen: int = 0
    """The number of rows visited."""

    @classmethod
    def zeros(cls, neurons: int, centre: np.ndarray, scale: np.ndarray, sparse: bool) -> "State":
        def table() -> np.ndarray:
            width = len(scale)
            return _aligned_zeros(width, neurons).T if sparse else _aligned_zeros(neurons, width)

        return cls(table(), table(), sparse, np.zeros(neurons), np.zeros(neurons), centre, scale)

    def learnt(self) -> dict[str, np.ndarray]:
        """Views of the arrays that training changes."""
        names = ("weights", "bias", "timed_weights", "timed_bias")
        return {name: getattr(self, name) for name in names}

    def start_at(self, plane: Plane) -> None:
        self.weights[:], self.bias[:] = plane.weights, plane.bias + self._shift(plane.weights)

    def nets(self) -> tuple[Net, Net]:
        """The neurons and their timed sums, as kernels take them."""
        weights, timed = (w.T if self.sparse else w for w in (self.weights, self.timed_weights))
        sums = np.zeros((ROWS_AT_ONCE, len(self.bias)))
        return (
            Net(weights, self.bias, self._shift(self.weights), sums),
            Net(timed, self.timed_bias, np.zeros(len(self.bias)), sums[:0]),
        )

    def plane(self, averaging: float, penalty: Penalty | None = None) -> Plane:
        """The present weights themselves at 0, their average so far at 1, or a blend."""
        with np.errstate(over="ignore", invalid="ignore"):
            if averaging and self.seen:
                weights = self.timed_weights * (-averaging / self.seen)
                weights += self.weights
                bias = self.bias - self.timed_bias * (averaging / self.seen)
            else:
                weights, bias = self.weights, self.bias
            if penalty is not None:
                seen = self.seen - averaging * (self.seen - 1) / 2
                weights = shrink_all(weights, seen * penalty.l1 * self.scale)
                weights, bias = (each / (1 + seen * penalty.l2) for each in (weights, bias))
            return Plane(weights, bias - self._shift(weights))

    def _shift(self, weights: np.ndarray) -> np.ndarray:
        return times(weights, self.centre)


def finite(plane: Plane) -> Plane:
    if not (np.isfinite(plane.weights).all() and np.isfinite(plane.bias).all()):
        raise overflow()
    return plane


def neurons_for(classes: int) -> int:
    return classes if classes > 2 else 1


def with_classes(neurons: np.ndarray, positions: np.ndarray, classes: int) -> np.ndarray:
    """Move each old class's neuron to its place in `positions`. New classes start at zero."""
    if len(neurons) == 1:  # one neuron is the difference between two classes' scores
        neurons = np.concatenate([-neurons, neurons])[: len(positions)] / len(positions)
    grown = np.zeros((max(classes, 2), *neurons.shape[1:]))
    grown[positions] = neurons
    return grown if classes > 2 else grown[1:] - grown[:1]


def times(weights: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Not a matrix product, because BLAS rounds differently with the number of threads."""
    columns = np.flatnonzero(row != 0)
    return np.multiply(weights[:, columns], row[columns], order="C").sum(axis=1)


def _aligned_zeros(height: int, width: int) -> np.ndarray:
    """Zeros that start on a cache line, or if there are many, on a huge page."""
    boundary = _HUGE_PAGE if 8 * height * width > _HUGE_PAGE // 2 else _CACHE_LINE
    room = np.zeros(height * width + 2 * boundary // 8)
    start = -room.ctypes.data % boundary // 8
    return room[start : start + height * width].reshape(height, width)
