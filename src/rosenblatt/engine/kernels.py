"""The perceptron rule, compiled. Dense and sparse rows go through the same loop."""

import math
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine import dense, sparse
from rosenblatt.engine.jit import by_storage, inline, kernel
from rosenblatt.engine.order import row_at, shuffle
from rosenblatt.engine.simd import item, prefetch

weigh = by_storage(dense.weigh, sparse.weigh)
add_row = by_storage(dense.add_row, sparse.add_row)


class Net(NamedTuple):
    """The neurons: one for two classes, else one for each.

    A score is `weights · (row - centre) + bias`. Rows are never scaled or centred in memory: the
    scale is folded into each update, and `shift` holds `weights · centre`.
    """

    table: np.ndarray
    """The weights, and beside them their lagging sums: each update times the number of rows seen
    before it. The average of all the weights so far is `weights - lagging / seen`, so a row that is
    right costs nothing."""
    bias: np.ndarray
    lagging_bias: np.ndarray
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


@inline
def learn(
    rows: Any,
    labels: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    net: Net,
    rule: Rule,
    seen: int,
) -> tuple[int, int]:
    """Visit rows in `order`. Returns mistakes and updates, or -1 updates on NaN or infinity."""
    mistakes = updates = 0
    scores, binary = net.sums[0], len(net.bias) == 1
    for position in range(len(order)):
        prefetch(labels, row_at(order, position + 12))
        row = row_at(order, position)
        truth = item(labels, row)
        weigh(rows, order, position, net.table, net.sums)
        for neuron in range(len(scores)):
            scores[neuron] += net.bias[neuron] - net.shift[neuron]

        if binary:
            sign, rival = 2.0 * truth - 1.0, 1 - truth
            lead = sign * scores[0]
        else:
            sign, rival = 1.0, best_rival(scores, truth, rule.tie)
            lead = scores[truth] - scores[rival]
        if not math.isfinite(lead):
            return mistakes, -1
        if lead > rule.margin + rule.tie:
            continue

        step = rule.steps[truth] * (importance[row] if len(importance) else 1.0)
        if step == 0:
            continue
        updates += 1
        mistakes += lead < -rule.tie or (lead <= rule.tie and rival < truth)
        age = float(seen + position) if rule.averaged else 0.0
        # The one neuron moves toward the row or away; of many, the truth rises and its rival falls.
        neuron, step = 0 if binary else truth, sign * step
        for _ in range(1 if binary else 2):
            add_row(rows, order, position, net, rule, neuron, step, age)
            net.bias[neuron] += step * rule.bias_input
            net.lagging_bias[neuron] += step * rule.bias_input * age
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
def run_passes(
    rows: Any,
    labels: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    seeding: tuple[int, int, int],
    net: Net,
    rule: Rule,
    seen: int,
    tallies: np.ndarray,
) -> int:
    """Fill each row of `tallies` with the mistakes and updates of a pass over `order`.

    Unless the seed is negative, each pass has a new order. Returns the number of passes made:
    none follows one without updates.
    """
    run, seed, first_epoch = seeding
    for done in range(len(tallies)):
        if seed >= 0:
            shuffle(order, run, seed, first_epoch + done)
        mistakes, updates = learn(rows, labels, importance, order, net, rule, seen)
        tallies[done, 0], tallies[done, 1] = mistakes, updates
        seen += len(order)
        if updates <= 0:
            return done + 1
    return len(tallies)


@kernel
def score_rows(
    rows: Any, order: np.ndarray, weights: np.ndarray, bias: np.ndarray, sums: Any, scores: Any
) -> bool:
    """Fill `scores` for the rows in `order`. Returns whether all are finite."""
    finite = True
    for position in range(len(order)):
        weigh(rows, order, position, weights, sums)
        for neuron in range(len(bias)):
            scores[position, neuron] = sums[0, neuron] + bias[neuron]
            finite &= math.isfinite(scores[position, neuron])
    return finite
