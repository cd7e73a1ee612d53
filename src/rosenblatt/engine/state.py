"""The neurons as they stand part-way through training."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rosenblatt.engine.kernels import Net

_CACHE_LINE = 64
_HUGE_PAGE = 2**21


class Plane(NamedTuple):
    """Weights, a row for each neuron, and biases, both for unscaled and uncentred rows."""

    weights: np.ndarray
    bias: np.ndarray


@dataclass
class State:
    """`kernels.Net` explains the arrays. Each has a row for each neuron, however it is stored."""

    weights: np.ndarray
    timed_weights: np.ndarray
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

    def net(self) -> Net:
        sums = np.empty((2, len(self.bias)))
        weights, timed = (w.T if self.sparse else w for w in (self.weights, self.timed_weights))
        return Net(weights, timed, self.bias, self.timed_bias, self._shift(self.weights), sums)

    def plane(self, averaging: float) -> Plane:
        """The present weights themselves at 0, their average so far at 1, or a blend."""
        with np.errstate(over="ignore", invalid="ignore"):
            if averaging and self.seen:
                weights = self.timed_weights * (-averaging / self.seen)
                weights += self.weights
                bias = self.bias - self.timed_bias * (averaging / self.seen)
            else:
                weights, bias = self.weights, self.bias
            return Plane(weights, bias - self._shift(weights))

    def rescaled(self, centre: np.ndarray, scale: np.ndarray, sparse: bool) -> "State":
        """A copy for a stream whose statistics have moved.

        Weights keep their size in scaled units, so that a poor early guess at a column's spread
        does no lasting harm, and the boundary stays where it was.
        """
        known = (self.scale > 0) & (scale > 0)
        ratio, moved = (
            np.divide(scale, self.scale, np.ones(len(scale)), where=known),
            centre - self.centre,
        )
        state = State.zeros(len(self.bias), centre, scale, sparse)
        state.weights[:], state.timed_weights[:] = self.weights * ratio, self.timed_weights * ratio
        state.bias[:] = self.bias + _times(state.weights, moved)
        state.timed_bias[:] = self.timed_bias + _times(state.timed_weights, moved)
        state.seen = self.seen
        return state

    def with_classes(self, positions: np.ndarray, classes: int) -> "State":
        state = State.zeros(neurons_for(classes), self.centre, self.scale, self.sparse)
        for name, array in self.learnt().items():
            state.learnt()[name][:] = with_classes(array, positions, classes)
        state.seen = self.seen
        return state

    def _shift(self, weights: np.ndarray) -> np.ndarray:
        return _times(weights, self.centre)


def neurons_for(classes: int) -> int:
    return classes if classes > 2 else 1


def with_classes(neurons: np.ndarray, positions: np.ndarray, classes: int) -> np.ndarray:
    """Move each old class's neuron to its place in `positions`. New classes start at zero."""
    if len(neurons) == 1:  # one neuron is the difference between two classes' scores
        neurons = np.concatenate([-neurons, neurons])[: len(positions)] / len(positions)
    grown = np.zeros((max(classes, 2), *neurons.shape[1:]))
    grown[positions] = neurons
    return grown if classes > 2 else grown[1:] - grown[:1]


def _times(weights: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Not a matrix product, because BLAS rounds differently with the number of threads."""
    columns = np.flatnonzero(row != 0)
    return np.multiply(weights[:, columns], row[columns], order="C").sum(axis=1)


def _aligned_zeros(height: int, width: int) -> np.ndarray:
    """Zeros that start on a cache line, or if there are many, on a huge page."""
    boundary = _HUGE_PAGE if 8 * height * width > _HUGE_PAGE // 2 else _CACHE_LINE
    room = np.zeros(height * width + 2 * boundary // 8)
    start = -room.ctypes.data % boundary // 8
    return room[start : start + height * width].reshape(height, width)
