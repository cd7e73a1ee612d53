"""The perceptron rule, compiled. Dense and sparse rows go through the same loop."""

import math
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine import dense, sparse
from rosenblatt.engine.jit import by_storage, inline, kernel
from rosenblatt.engine.order import row_at, shuffle
from rosenblatt.engine.simd import item, prefetch

dot = by_storage(dense.dot, sparse.dot)
add_row = by_storage(dense.add_row, sparse.add_row)
fetch_ahead = by_storage(dense.fetch_ahead, sparse.fetch_ahead)


class Net(NamedTuple):
    """The neurons: one for two classes, else one for each.

    A score is `weights · (row - centre) + bias`. Rows are never scaled or centred in memory: the
    scale is folded into each update, and `shift` holds `weights · centre`.
    """

    weights: np.ndarray
    timed_weights: np.ndarray
    """The sum of each update times the number of rows seen before it. The average of all the
    weights so far is `weights - timed_weights / seen`, so a row that is right costs nothing."""
    bias: np.ndarray
    timed_bias: np.ndarray
    shift: np.ndarray
    sums: np.ndarray
    """Room for two rows' scores."""


class Rule(NamedTuple):
    steps: np.ndarray
    """The size of an update, for a row of each class."""
    margin: float
    tie: float
    """Scores this close are equal. Otherwise rounding, and so storage, would break ties."""
    bias_input: float
    averaged: bool
    scaled: bool
    scale: np.ndarray
    centre: np.ndarray
    centred: np.ndarray
    """The columns whose centre is not 0."""


class Log(NamedTuple):
    """The updates of a pass, so that `timed_weights` can be brought up to date on another core."""

    rows: np.ndarray
    neurons: np.ndarray
    """The neuron that the row was added to, and the rival that it was taken from."""
    steps: np.ndarray
    """Each times the number of rows seen before it."""


@inline
def learn(
    rows: Any,
    labels: np.ndarray,
    sample_weight: np.ndarray,
    order: np.ndarray,
    net: Net,
    rule: Rule,
    log: Log,
    seen: int,
) -> tuple[int, int]:
    """Visit rows in `order`. Returns mistakes and updates, or -1 updates on NaN or infinity."""
    mistakes = updates = 0
    scores, binary = net.sums[0], len(net.bias) == 1
    for position in range(len(order)):
        prefetch(labels, row_at(order, position + 12))
        row = row_at(order, position)
        truth = item(labels, row)
        dot(rows, order, position, net.weights, net.sums)
        if binary:
            sign, rival = 2.0 * truth - 1.0, 1 - truth
            lead = sign * (scores[0] + (net.bias[0] - net.shift[0]))
        else:
            for neuron in range(len(scores)):
                scores[neuron] += net.bias[neuron] - net.shift[neuron]
            sign, rival = 1.0, best_rival(scores, truth, rule.tie)
            lead = scores[truth] - scores[rival]
        if not math.isfinite(lead):
            return mistakes, -1
        if lead > rule.margin + rule.tie:
            continue

        step = rule.steps[truth] * (sample_weight[row] if len(sample_weight) else 1.0)
        if step == 0:
            continue
        # The one neuron moves toward the row or away; of many, the truth rises and its rival falls.
        neuron, step, age = 0 if binary else truth, sign * step, float(seen + position)
        if rule.averaged:
            log.rows[updates], log.steps[updates] = row, step * age
            log.neurons[updates, 0], log.neurons[updates, 1] = neuron, rival
        updates += 1
        mistakes += lead < -rule.tie or (lead <= rule.tie and rival < truth)
        for _ in range(1 if binary else 2):
            shift = add_row(rows, order, position, net.weights, rule, neuron, step, net.sums)
            net.shift[neuron] = shift
            net.bias[neuron] += step * rule.bias_input
            net.timed_bias[neuron] += step * rule.bias_input * age
            neuron, step = rival, -step
    return mistakes, updates


@inline
def best_rival(scores: np.ndarray, truth: int, tie: float) -> int:
    """The wrong class with the highest score; the earliest, if several tie."""
    rival = 1 if truth == 0 else 0
    for neuron in range(rival + 1, len(scores)):
        if neuron != truth and scores[neuron] > scores[rival] + tie:
            rival = neuron
    return rival


@kernel
def replay(rows: Any, net: Net, rule: Rule, log: Log, updates: int) -> None:
    """Add the updates in the log to the timed sums, which learning never reads."""
    order, no_sums = log.rows[:updates], net.sums[:, :0]
    for position in range(updates):
        fetch_ahead(rows, order, position)
        step = log.steps[position]
        for side in range(1 if len(net.bias) == 1 else 2):
            neuron = item(log.neurons, 2 * position + side)
            add_row(rows, order, position, net.timed_weights, rule, neuron, step, no_sums)
            step = -step


@kernel
def run_passes(
    rows: Any,
    labels: np.ndarray,
    sample_weight: np.ndarray,
    order: np.ndarray,
    seeding: tuple[int, int, int],
    net: Net,
    rule: Rule,
    log: Log,
    seen: int,
    tallies: np.ndarray,
) -> int:
    """Fill each row of `tallies` with the mistakes and updates of a pass over `order`.

    Unless the seed is negative, each pass has a new order. Returns the number of passes made:
    none follows one without updates. The last is left in the log, for the caller to replay.
    """
    run, seed, first_epoch = seeding
    for done in range(len(tallies)):
        if seed >= 0:
            shuffle(order, run, seed, first_epoch + done)
        mistakes, updates = learn(rows, labels, sample_weight, order, net, rule, log, seen)
        tallies[done, 0], tallies[done, 1] = mistakes, updates
        seen += len(order)
        if updates <= 0:
            return done + 1
        if rule.averaged and done + 1 < len(tallies):
            replay(rows, net, rule, log, updates)
    return len(tallies)


@kernel
def score_rows(
    rows: Any, order: np.ndarray, weights: np.ndarray, bias: np.ndarray, sums: Any, scores: Any
) -> bool:
    """Fill `scores` for the rows in `order`. Returns whether all are finite."""
    finite = True
    for position in range(len(order)):
        dot(rows, order, position, weights, sums)
        for neuron in range(len(bias)):
            scores[position, neuron] = sums[0, neuron] + bias[neuron]
            finite &= math.isfinite(scores[position, neuron])
    return finite
