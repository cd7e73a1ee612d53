"""The Points view's questions, put to the textbook neuron and to `separability`."""

import io
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.neuron import Number, Perceptron, checks
from rosenblatt.playground.fields import MAX_COORDINATE, MAX_POINTS, Fields, number
from rosenblatt.separability import separability
from rosenblatt.tracing import Trace, line_equation, linear, record, spell
from rosenblatt.tracing.table import Table
from rosenblatt.views.spreadsheet import write_csv
from rosenblatt.views.traces.data import as_csv
from rosenblatt.views.traces.words import Story

MAX_STEPS = 100_000
_USUAL_STEPS = 5_000
_USUAL_EPOCHS = (10, 500)
_MAX_WEIGHT = 1e60
_PROOF_SECONDS = 3
_SYMBOLS = ["x₁", "x₂", "x₁x₂"]


@dataclass(frozen=True)
class Points:
    places: list[tuple[float, float]]
    targets: list[int]
    product: bool

    @classmethod
    def of(cls, fields: Fields) -> Self:
        places, targets = [], []
        for count, point in enumerate(fields.items("points", MAX_POINTS), 1):
            if not isinstance(point, list) or len(point) != 3 or point[2] not in (0, 1):
                raise RosenblattError(f"Point {count} must be two numbers and a target of 0 or 1.")
            x, y = (number(each, f"Point {count}", MAX_COORDINATE) for each in point[:2])
            places.append((x, y))
            targets.append(int(point[2]))
        return cls(places, targets, fields.choice("product", [False, True]))

    @cached_property
    def rows(self) -> list[list[Number]]:
        """The neuron's inputs, exactly, so that a tie falls as it does on paper."""
        exact = checks.rows(self.places, exact=True)
        return [[x, y, x * y] if self.product else [x, y] for x, y in exact]


def run(fields: Fields) -> dict[str, Any]:
    """Every step. `weights` holds the start and then the result of each update, bias last."""
    points = Points.of(fields)
    trace = _trace(fields, points)
    updates = [(*step.weights, step.bias) for step in trace.steps if step.error]
    longer = min(4 * trace.epochs, MAX_STEPS // len(points.rows))
    return {
        "inputs": [_floats(row) for row in points.rows],
        "targets": points.targets,
        "rate": float(trace.neuron.learning_rate),
        "threshold": float(trace.neuron.threshold),
        "fires": trace.neuron.fires,
        "sums": [float(step.weighted_sum) for step in trace.steps],
        "outputs": [step.output for step in trace.steps],
        "errors": [step.error for step in trace.steps],
        "weights": list(map(_floats, [(*trace.start.weights, trace.start.bias_weight), *updates])),
        "mistakes": trace.neuron.errors,
        "stop": trace.stop_reason,
        "repeats": trace.repeats,
        "longer": longer if longer > trace.epochs else None,
        "judgement": _judgement(trace.neuron, points),
    }


def judge(fields: Fields) -> dict[str, Any]:
    """The points that the weights in `init` get wrong, and their line in words."""
    points = Points.of(fields)
    neuron = _neuron(fields, 1)
    neuron.reset(2 + points.product)
    return _judgement(neuron, points)


def _judgement(neuron: Perceptron, points: Points) -> dict[str, Any]:
    outputs = neuron.predict(points.rows)
    weights, level = _floats(neuron.weights), float(neuron.bias - neuron.threshold)
    if any(weights[2:]):
        line = f"{linear([*zip(weights, _SYMBOLS, strict=True), (level, '')])} = 0"
    else:
        line = line_equation(weights[:2], level, _SYMBOLS) or ""
    return {
        "wrong": [row for row, output in enumerate(outputs) if output != points.targets[row]],
        "line": line,
    }


def prove(fields: Fields) -> dict[str, Any]:
    """A plane that splits the points, or the few that no plane can and where their mixes meet."""
    points = Points.of(fields)
    if len(set(points.targets)) < 2:
        return {"separable": True}
    proof = separability(points.rows, points.targets, seconds=_PROOF_SECONDS)
    if proof.separable is None:
        return {"separable": None, "reason": proof.reason}
    if proof.separable:
        assert proof.weights is not None and proof.bias is not None
        return {"separable": True, "plane": _floats([*proof.weights, proof.bias])}
    shares = zip(proof.fractions, proof.rows, strict=True)
    mix = [(share, points.rows[row]) for share, row in shares if points.targets[row]]
    meeting = [float(sum(share * row[axis] for share, row in mix)) for axis in (0, 1)]
    return {"separable": False, "rows": proof.rows, "meeting": meeting}


def load_solver() -> None:
    """Import SciPy before the first proof is asked for, so that it comes at once."""
    separability([[0], [1], [2]], [0, 1, 0])


def centre(fields: Fields) -> dict[str, Any]:
    """The points about the origin, moved by round numbers and scaled by powers of ten."""
    points = Points.of(fields)
    if not points.places:
        raise RosenblattError("There are no points to centre. Place some first.")
    columns, names = [], fields.texts("names", _SYMBOLS[:2])
    for axis in (0, 1):
        values = [row[axis] for row in points.rows]
        spread = statistics.pstdev(map(float, values)) or 1
        unit = Fraction(10) ** round(math.log10(spread))
        middle = round(10 * Fraction(sum(values)) / len(values) / unit) * unit / 10
        columns.append([float((value - middle) / unit) for value in values])
        names[axis] = linear([(1, names[axis]), (-middle, "")])
        if unit != 1:
            names[axis] = f"({names[axis]}) / {spell(unit)}"
    return {"points": list(zip(*columns, points.targets, strict=True)), "names": names}


def points_csv(fields: Fields) -> bytes:
    points = Points.of(fields)
    classes = fields.texts("classes", ["0", "1"])
    cells = [
        [*(spell(value) for value in row[:2]), classes[target]]
        for row, target in zip(points.rows, points.targets, strict=True)
    ]
    names = _headings(fields)
    text = io.StringIO()
    write_csv(pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row"), text, header=True)
    return text.getvalue().encode()


def trace_csv(fields: Fields) -> bytes:
    """What `rosenblatt trace --csv` prints for these points."""
    points = Points.of(fields)
    x, y, target = _headings(fields)
    inputs = [x, y, f"{x}×{y}"] if points.product else [x, y]
    table = Table("points", inputs, target, ["0", "1"], points.rows, points.targets)
    return as_csv(Story(_trace(fields, points), table)).encode()


def _headings(fields: Fields) -> list[str]:
    """Three different names: the two inputs, and the label."""
    headings: list[str] = []
    for name in [*fields.texts("names", ["x1", "x2"]), "label"]:
        while name in headings or not name:
            name += "_"
        headings.append(name)
    return headings


def _trace(fields: Fields, points: Points) -> Trace:
    count = len(points.rows)
    if not count:
        raise RosenblattError("There are no points to learn from. Place some first.")
    fewest, most = _USUAL_EPOCHS
    epochs = int(fields.number("epochs", 0)) or min(max(_USUAL_STEPS // count, fewest), most)
    if epochs * count > MAX_STEPS:
        raise RosenblattError(
            f"{epochs:,} epochs of {count:,} points is over the limit of {MAX_STEPS:,} steps. "
            "Use fewer of either."
        )
    return record(_neuron(fields, epochs), points.rows, points.targets)


def _neuron(fields: Fields, epochs: int) -> Perceptron:
    if isinstance(fields.given.get("init"), list):
        init = [number(weight, "A weight", _MAX_WEIGHT) for weight in fields.items("init", 4)]
    else:
        init = fields.choice("init", ["zeros", "random"])
    return Perceptron(
        fields.number("rate", 0.1),
        epochs,
        threshold=fields.number("threshold", 0),
        fires=fields.choice("fires", [">=", ">"]),
        init=init,
        seed=int(fields.number("seed", 0)),
        exact=True,
    )


def _floats(numbers: Sequence[Number]) -> list[float]:
    return list(map(float, numbers))
