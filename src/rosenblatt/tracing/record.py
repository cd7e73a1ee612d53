"""Run a neuron until it converges, goes round in a cycle, or runs out of epochs."""

from dataclasses import dataclass
from typing import Any

from rosenblatt.neuron import Number, Perceptron, Step


class Cycles:
    """Notices weights that come back. With the rows in a fixed order, all that follows repeats."""

    def __init__(self, neuron: Perceptron) -> None:
        """Start watching a neuron that is about to begin its first epoch."""
        self._neuron = neuron
        self._epochs = {(*neuron.weights, neuron.bias): 0}

    def repeats(self) -> int | None:
        """Ask as each epoch ends: after which earlier epoch were the weights the same?

        0 is the start. None means that they are new, or that the epoch had no mistake.
        """
        neuron, epoch = self._neuron, len(self._neuron.errors)
        first = self._epochs.setdefault((*neuron.weights, neuron.bias), epoch)
        return None if first == epoch or neuron.converged else first


@dataclass(frozen=True)
class Trace:
    neuron: Perceptron
    """As it was after the last step."""
    start_weights: tuple[Number, ...]
    start_bias_weight: Number
    steps: list[Step]
    repeats: int | None
    """In a cycle, the earlier epoch that ended with the final weights; 0 is the start."""

    @property
    def epochs(self) -> int:
        return len(self.neuron.errors)

    @property
    def stop_reason(self) -> str:
        if self.neuron.converged:
            return "converged"
        return "max_epochs" if self.repeats is None else "cycle"


def record(neuron: Perceptron, X: Any, y: Any) -> Trace:
    """Train a neuron afresh, and keep every step.

    >>> xor = record(Perceptron(exact=True), [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> xor.stop_reason, xor.epochs, xor.repeats
    ('cycle', 3, 2)
    """
    pending, steps, repeats = neuron.steps(X, y), [], None
    cycles, start = Cycles(neuron), (tuple(neuron.weights), neuron.bias_weight)
    for step in pending:
        steps.append(step)
        if step.epoch == len(neuron.errors) and (repeats := cycles.repeats()) is not None:
            break
    return Trace(neuron, *start, steps, repeats)
