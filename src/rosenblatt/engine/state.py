"""The neurons as they stand part-way through training."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine.kernels import Net
from rosenblatt.engine.rows import flat, layout


class Plane(NamedTuple):
    """Weights, a row for each neuron, and biases, both for unscaled and uncentred rows."""

    weights: np.ndarray
    bias: np.ndarray


@dataclass
class State:
    """`kernels.Net` explains the arrays. `seen` counts the rows visited."""

    weights: np.ndarray
    bias: np.ndarray
    lagging: np.ndarray
    lagging_bias: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    seen: int = 0

    @classmethod
    def start(
        cls, classes: int, centre: np.ndarray, scale: np.ndarray, order: Any, plane: Plane | None
    ) -> "State":
        """Zero weights, or those of `plane`, laid out in NumPy's `order`."""
        neurons = classes if classes > 2 else 1
        weights, lagging = (_aligned_zeros((neurons, len(centre)), order) for _ in range(2))
        state = cls(weights, np.zeros(neurons), lagging, np.zeros(neurons), centre, scale)
        if plane is not None:
            state.weights[:], state.bias[:] = (
                plane.weights,
                plane.bias + state._shift(plane.weights),
            )
        return state

    def net(self, matrix: Any) -> Net:
        """These same arrays, laid out for learning from `matrix`."""
        self.weights = np.asarray(self.weights, order=layout(matrix))
        self.lagging = np.asarray(self.lagging, order=layout(matrix))
        return Net(
            flat(self.weights, matrix),
            self.bias,
            self._shift(self.weights),
            flat(self.lagging, matrix),
            self.lagging_bias,
            np.empty((2, len(self.bias))),
        )

    def plane(self, averaging: float) -> Plane:
        """The present weights at 0, their average over all the rows seen at 1, or a blend."""
        with np.errstate(over="ignore", invalid="ignore"):
            if averaging and self.seen:
                weights = self.lagging * (-averaging / self.seen)
                weights += self.weights
                bias = self.bias - self.lagging_bias * (averaging / self.seen)
            else:
                weights, bias = self.weights.copy("K"), self.bias
            return Plane(weights, bias - self._shift(weights))

    def rescaled(self, centre: np.ndarray, scale: np.ndarray) -> "State":
        """A copy for a stream whose statistics have moved.

        Weights keep their size in scaled units, so that a poor early guess at a column's spread
        does no lasting harm, and the boundary stays where it was.
        """
        ratio = np.divide(scale, self.scale, np.ones(len(scale)), where=self.scale * scale > 0)
        weights, lagging, moved = self.weights * ratio, self.lagging * ratio, centre - self.centre
        bias, lagging_bias = self.bias + weights @ moved, self.lagging_bias + lagging @ moved
        return State(weights, bias, lagging, lagging_bias, centre, scale, self.seen)

    def add_classes(self, positions: np.ndarray, classes: int) -> None:
        for name in ("weights", "bias", "lagging", "lagging_bias"):
            setattr(self, name, with_classes(getattr(self, name), positions, classes))

    def _shift(self, weights: np.ndarray) -> np.ndarray:
        centred = np.flatnonzero(self.centre)
        # Not a matrix product: BLAS rounds differently with the number of threads.
        return (weights[:, centred] * self.centre[centred]).sum(axis=1)


def with_classes(neurons: np.ndarray, positions: np.ndarray, classes: int) -> np.ndarray:
    """Move each old class's neuron to its place in `positions`. New classes start at zero."""
    if len(neurons) == 1:  # one neuron is the difference between two classes' scores
        neurons = np.concatenate([-neurons, neurons])[: len(positions)] / len(positions)
    grown = np.zeros((max(classes, 2), *neurons.shape[1:]))
    grown[positions] = neurons
    return grown if classes > 2 else grown[1:] - grown[:1]


def _aligned_zeros(shape: tuple[int, int], order: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = shape[0] * shape[1]
    room = np.zeros(size + 8 if size < 2**15 else max(size, 2**19) + 2**18)
    start = -room.ctypes.data % (64 if size < 2**15 else 2**21) // room.itemsize
    return room[start : start + size].reshape(shape, order=order)
