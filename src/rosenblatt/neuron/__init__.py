"""The textbook neuron, written to be read: `_visit` is the rule, and `_train` repeats it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from rosenblatt.errors import RosenblattError
from rosenblatt.neuron import checks
from rosenblatt.neuron.checks import Number, Row

__all__ = ["Line", "Number", "Perceptron", "Step"]


class Step(NamedTuple):
    """One visit to one row. Epochs count from 1 and rows from 0; the weights are those after it."""

    epoch: int
    row: int
    inputs: Row
    weighted_sum: Number
    output: int
    target: int
    error: int
    weights: Row
    bias: Number
    bias_weight: Number


class Line(NamedTuple):
    """`x2 = slope * x1 + intercept`, or `x1 = x` when the line is vertical."""

    slope: Number | None
    intercept: Number | None
    x: Number | None = None


class Perceptron:
    """One neuron: a weighted sum, a threshold, and an update after each mistake.

    Parameters
    ----------
    learning_rate : each weight moves by `learning_rate * error * input`.
    epochs : the most passes that `fit` and `steps` make over the rows.
    threshold : what the weighted sum is compared with.
    bias_input : the constant input whose weight makes the bias. Some books use -1.
    fires : ">=" outputs 1 when the sum reaches the threshold, ">" when it exceeds it.
    init : "zeros", "random" (hundredths from -0.5 to 0.5), or the starting weights followed by
        the bias weight.
    seed : chooses the random weights.
    exact : compute in fractions, reading 0.1 as one tenth, as one does with a pencil.

    Examples
    --------
    >>> inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> neuron = Perceptron(learning_rate=1).fit(inputs, [0, 0, 0, 1])
    >>> neuron.weights, neuron.bias, neuron.errors
    ([2.0, 1.0], -3.0, [2, 3, 3, 2, 1, 0])
    >>> neuron.predict(inputs)
    [0, 0, 0, 1]
    """

    weights: list[Number]
    bias_weight: Number
    errors: list[int]
    """The number of mistakes in each epoch."""

    def __init__(
        self,
        learning_rate: Number = 0.1,
        epochs: int = 1000,
        *,
        threshold: Number = 0,
        bias_input: Number = 1,
        fires: str = ">=",
        init: str | Sequence[Number] = "zeros",
        seed: int = 0,
        exact: bool = False,
    ) -> None:
        checks.parameters(learning_rate, epochs, fires, seed, exact)
        self.epochs, self.fires, self.seed, self.exact = epochs, fires, seed, exact
        self.learning_rate = checks.number(learning_rate, "learning_rate", exact)
        self.threshold = checks.number(threshold, "threshold", exact)
        self.bias_input = checks.number(bias_input, "bias_input", exact)
        self.init = checks.init(init, exact)
        self.labels: tuple[Any, Any] = (0, 1)
        self.reset(0 if isinstance(self.init, str) else len(self.init) - 1)

    # The rule.

    def _sum(self, x: Row) -> Number:
        total = sum(weight * value for weight, value in zip(self.weights, x, strict=True))
        return checks.finite(total + self.bias)

    def _output(self, total: Number) -> int:
        return int(total >= self.threshold if self.fires == ">=" else total > self.threshold)

    def _visit(self, x: Row, target: int) -> tuple[Number, int, int]:
        total = self._sum(x)
        output = self._output(total)
        error = target - output
        if error:
            change = self.learning_rate * error
            self.weights = [
                checks.finite(weight + change * value)
                for weight, value in zip(self.weights, x, strict=True)
            ]
            self.bias_weight = checks.finite(self.bias_weight + change * self.bias_input)
        return total, output, error

    def _train(self, rows: list[Row], targets: list[int]) -> Iterator[Step]:
        for epoch in range(1, self.epochs + 1):
            mistakes = 0
            for row, (x, target) in enumerate(zip(rows, targets, strict=True)):
                total, output, error = self._visit(x, target)
                mistakes += abs(error)
                if row == len(rows) - 1:
                    self.errors.append(mistakes)
                after = tuple(self.weights), self.bias, self.bias_weight
                yield Step(epoch, row, x, total, output, target, error, *after)
            if mistakes == 0:
                return

    # The same, for input that has yet to be checked.

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh, and train until an epoch has no mistake or `epochs` have passed."""
        for _ in self.steps(X, y):
            pass
        return self

    def steps(self, X: Any, y: Any) -> Iterator[Step]:
        """Train as `fit` does, but one row at a time, as the steps are asked for."""
        rows = checks.rows(X, self.exact)
        labels, targets = checks.targets(y, len(rows))
        self.reset(len(rows[0]))
        self.labels = labels
        return self._train(rows, targets)

    def learn(self, x: Any, target: Any) -> int:
        """Visit one row, whose `target` is one of `labels`, and return the error: -1, 0 or 1."""
        wanted = checks.target(target, self.labels)
        _, _, error = self._visit(self._inputs(x), wanted)
        return error

    def weighted_sum(self, x: Any) -> Number:
        """`w·x + bias` for one row."""
        return self._sum(self._inputs(x))

    def predict(self, X: Any) -> list[Any]:
        """A label for each row."""
        if not self.weights:
            raise RosenblattError("The neuron has no weights yet. Call fit, or give them as init.")
        rows = checks.rows(X, self.exact, len(self.weights))
        return [self.labels[self._output(self._sum(x))] for x in rows]

    def reset(self, inputs: int) -> None:
        """Go back to the starting weights, for this many inputs."""
        start = checks.starting_weights(self.init, inputs, self.seed, self.exact)
        self.weights, self.bias_weight, self.errors = start[:-1], start[-1], []

    def _inputs(self, x: Any) -> Row:
        row = checks.row(x, "x", self.exact, len(self.weights))
        if not self.weights:
            self.reset(len(row))
        return row

    # What was learnt.

    @property
    def bias(self) -> Number:
        """The term added to the sum."""
        return self.bias_weight * self.bias_input + 0  # adding 0 turns -0.0 into 0.0

    @property
    def converged(self) -> bool:
        """Whether the last epoch had no mistake."""
        return self.errors[-1:] == [0]

    def line(self) -> Line:
        """Where the weighted sum of two inputs equals the threshold."""
        if len(self.weights) != 2:
            raise RosenblattError(f"A line needs 2 weights; this neuron has {len(self.weights)}.")
        (w1, w2), level = self.weights, self.threshold - self.bias
        if w2:
            return Line(0 - w1 / w2, level / w2 + 0)
        if w1:
            return Line(None, None, level / w1 + 0)
        raise RosenblattError("Both weights are 0, so all inputs get one answer: there is no line.")
