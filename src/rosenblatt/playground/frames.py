"""All that the Points view shows of one step of a run, in one reply, so that it always agrees."""

from copy import deepcopy
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.neuron.loop import State
from rosenblatt.playground import downloads, working
from rosenblatt.playground.fields import Fields, number
from rosenblatt.playground.points import SYMBOLS, prove
from rosenblatt.playground.runs import Run, Setup, run_of
from rosenblatt.tracing import line_equation, linear

_CURVE_SIDE = 56
"""Nodes along the grid on which a curve is drawn. A line needs only the corners."""


def frame(fields: Fields) -> dict[str, Any]:
    setup = Setup.of(fields)
    run = run_of(setup)
    step = min(int(max(number(fields.given.get("step", 0), "step", 2**53), 0)), len(run.steps))
    state, visit = run.state(step), run.steps[step - 1] if step else None
    proof: dict[str, Any] = {} if setup.units else prove(setup.scatter, setup.product)
    field = _Field(run, fields)
    lines, kept = {}, {}
    if fields.choice("kept", [False, True]) and run.kept:
        lines = {name: field.of(states[step]) for name, states in run.kept.items()}
        kept = {name: len(_wrong(run, states[step])) for name, states in run.kept.items()}
    if step == len(run.steps) and run.trace.stop_reason != "converged" and "plane" in proof:
        *weights, bias = proof["plane"]
        lines["solution"] = field.of(State(weights, bias, bias), threshold=0)
    elif visit and visit.updated:
        lines["before"] = field.of(run.state(step - 1))
    return {
        "step": step,
        "epoch": visit.epoch if visit else 0,
        "row": visit and visit.row,
        "moved": bool(visit and visit.updated),
        "count": len(run.rows),
        "colours": setup.scatter.classes,
        "wrong": _wrong(run, state),
        "field": field.of(state),
        "lines": {name: grids for name, grids in lines.items() if grids},
        "kept": kept,
        "mistakes": _bars(run, step),
        "neuron": _neuron(run, step),
        "outcome": working.outcome(visit, setup.convention),
        "working": working.lines(run, step),
        "proof": proof,
        "run": _summary(run, fields),
        **_of_one_neuron(run, state),
    }


def _summary(run: Run, fields: Fields) -> dict[str, Any]:
    trace, convention = run.trace, run.setup.convention
    longer = min(4 * trace.epochs, run.setup.most_epochs)
    last_epoch = run.steps[-len(run.rows) :]
    return {
        "length": len(run.steps),
        "mistakes": trace.errors,
        "losses": run.losses,
        "stop": trace.stop_reason,
        "repeats": trace.repeats,
        "longer": longer if longer > trace.epochs else None,
        "tied": any(step.weighted_sum == convention.threshold for step in last_epoch),
        "start": max(abs(float(convention.threshold)), np.abs(_matrix(trace.start)).max()),
        "command": downloads.command(run.setup, fields),
    }


def _wrong(run: Run, state: State) -> list[int]:
    learner = deepcopy(run.trace.neuron)  # another thread may be reading the run
    learner.restore(state)
    examples = run.trace.problem.examples
    return [each.row for each in examples if learner.respond(each)[1] != each.target]


def _bars(run: Run, step: int) -> list[Any]:
    """The mistakes in each epoch that has begun, or the squared error of each that has ended."""
    epoch = run.steps[step - 1].epoch if step else 0
    if run.losses:
        return run.losses[: step // len(run.rows)]
    ended = run.trace.errors[: max(epoch - 1, 0)]
    return [*ended, run.mistakes[step] - sum(ended)] if step else []


def _matrix(state: State) -> np.ndarray:
    """A row of weights for each neuron, the bias weight last."""
    weights = np.atleast_2d(np.array(state.weights, float))
    return np.column_stack([weights, np.array(state.bias_weight, float, ndmin=1)])


def _neuron(run: Run, step: int) -> dict[str, Any]:
    setup, visit = run.setup, run.steps[step - 1] if step else None
    bias_input = int(setup.convention.bias_input)
    symbols = SYMBOLS[: 2 + setup.product]
    if bias_input and not setup.units:
        symbols = [*symbols, str(bias_input).replace("-", "−")]
    shown = slice(setup.units or len(symbols))
    found = {
        "symbols": symbols,
        "units": setup.units,
        "weights": _matrix(run.state(step))[:, shown].tolist(),
        "test": working.test(setup.convention),
    }
    if visit is None:
        return found | {"inputs": [], "sums": [], "output": None, "guess": None}
    inputs = setup.scatter.places[visit.row] if setup.units else visit.inputs
    undecided = setup.convention.rule == "sign" and visit.output == 0
    return found | {
        "before": _matrix(run.state(step - 1))[:, shown].tolist(),
        "inputs": list(map(float, inputs)),
        "sums": np.array(visit.weighted_sum, float, ndmin=1).tolist(),
        "output": str(visit.output),
        "guess": None if undecided else setup.scatter.classes[max(visit.output, 0)],
    }


def _of_one_neuron(run: Run, state: State) -> dict[str, Any]:
    """The sliders, the equation and the arrow, where the weights are few enough to have them."""
    setup = run.setup
    if setup.units or len(setup.scatter.classes) > 2:
        return {"sliders": None, "line": None, "arrow": None}
    *weights, bias_weight = _matrix(state)[0].tolist()
    level = float(state.bias - setup.convention.threshold)
    if any(weights[2:]):
        line = f"{linear([*zip(weights, SYMBOLS, strict=True), (level, '')])} = 0"
    else:
        line = line_equation(weights[:2], level, SYMBOLS) or ""
    biases = {1: ["bias"], 0: [], -1: ["w₀"]}[int(setup.convention.bias_input)]
    names = ["w₁", "w₂", "w₃"][: len(weights)] + biases
    straight = line and not setup.product
    return {
        "sliders": {"names": names, "weights": [*weights, bias_weight]},
        "line": line,
        "arrow": float(np.hypot(*weights)) / run.longest if straight else None,
    }


class _Field:
    """Scores on a grid over the part of the plane that is in view. They are for drawing only."""

    def __init__(self, run: Run, fields: Fields) -> None:
        window = [number(each, "window", 1e30) for each in fields.items("window", 4)]
        if len(window) not in (0, 4):
            raise RosenblattError("window must be four numbers: left, right, bottom and top.")
        left, right, bottom, top = window or (0, 1, 0, 1)
        side = _CURVE_SIDE if run.setup.product or run.setup.units else 2
        grid = np.meshgrid(np.linspace(left, right, side), np.linspace(bottom, top, side))
        self._run, self._inputs = run, run.inputs(np.column_stack([each.ravel() for each in grid]))

    def of(self, state: State, threshold: Any = None) -> list[list[float]] | None:
        """A grid for each neuron, scaled to ±1; None where the rule gives no answer anywhere."""
        if threshold is None:
            threshold = self._run.setup.convention.threshold
        level = np.array(np.array(state.bias, ndmin=1) - threshold, float)
        weights = np.column_stack([_matrix(state)[:, :-1], level])
        if len(weights) == 1 and not weights.any():  # a tie everywhere
            _, output, _ = self._run.trace.neuron.judge(threshold, 1)
            if output == 0 and self._run.setup.convention.rule == "sign":
                return None
            weights[0, -1] = 1 if output == 1 else -1
        weights /= np.abs(weights).max() or 1
        scores = weights[:, :-1] @ self._inputs.T + weights[:, -1:]
        return (scores / (np.abs(scores).max() or 1)).round(6).tolist()
