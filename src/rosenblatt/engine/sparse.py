"""What kernels do with a row of a CSR matrix. Weights lie feature after feature."""

from typing import Any

import numpy as np

from rosenblatt.engine.jit import inline
from rosenblatt.engine.order import row_at
from rosenblatt.engine.simd import LANES, add, item, load, prefetch, repeat, store


def weigh(rows: Any, order: np.ndarray, position: int, weights: np.ndarray, sums: Any) -> None:
    """Set `sums[0]` to a row's product with each neuron's weights.

    Each fetch needs the one before it: a row's bounds, then its entries, then their weights.
    """
    prefetch(rows.starts, row_at(order, position + 12))
    start, stop = _bounds(rows, order, position + 4)
    for entry in range(start, stop + 7, 8):
        prefetch(rows.columns, entry)
        prefetch(rows.values, entry)

    neurons = sums.shape[1]
    start, stop = _bounds(rows, order, position)
    if neurons < LANES:
        for neuron in range(neurons):
            sums[0, neuron] = _dot(rows, start, stop, weights, neuron, neurons)
    else:
        coming = _bounds(rows, order, position + 1)[0]
        for neuron in range(0, neurons, 6 * LANES):
            _dot_with_many(rows, start, stop, coming, weights, neuron, sums)


def add_row(
    rows: Any, order: Any, position: int, net: Any, rule: Any, neuron: int, step: float, age: float
) -> None:
    """Add `step` times the scaled row to a neuron's weights, and `age` times that to `lagging`."""
    neurons = len(net.bias)
    start, stop = _bounds(rows, order, position)
    if age:
        for entry in range(start, stop):
            column = item(rows.columns, entry)
            prefetch(rule.scale, column)
            prefetch(net.lagging, column * neurons + neuron)
    for entry in range(start, stop):
        column = item(rows.columns, entry)
        scale = item(rule.scale, column) if rule.scaled else 1.0
        change = item(rows.values, entry) * scale * (scale * step)
        add(net.weights, column * neurons + neuron, change)
        if age:
            add(net.lagging, column * neurons + neuron, change * age)
    # Centred columns are mostly non-zero, so there are at most twice as many as a row has entries.
    shift = 0.0
    for index in range(len(rule.centred)):
        column = item(rule.centred, index)
        scale, centre = item(rule.scale, column), item(rule.centre, column)
        change = -centre * scale * (scale * step)
        add(net.weights, column * neurons + neuron, change)
        shift += item(net.weights, column * neurons + neuron) * centre
        if age:
            add(net.lagging, column * neurons + neuron, change * age)
    net.shift[neuron] = shift


@inline
def _bounds(rows: Any, order: np.ndarray, position: int) -> tuple[int, int]:
    row = row_at(order, position)
    return item(rows.starts, row), item(rows.starts, row + 1)


@inline
def _dot(rows: Any, entry: int, stop: int, weights: np.ndarray, neuron: int, neurons: int) -> float:
    values, columns = rows.values, rows.columns
    even = odd = 0.0
    while entry + 1 < stop:
        even += item(values, entry) * item(weights, item(columns, entry) * neurons + neuron)
        odd += item(values, entry + 1) * item(weights, item(columns, entry + 1) * neurons + neuron)
        entry += 2
    if entry < stop:
        even += item(values, entry) * item(weights, item(columns, entry) * neurons + neuron)
    return even + odd


@inline
def _dot_with_many(
    rows: Any, start: int, stop: int, coming: int, weights: np.ndarray, neuron: int, sums: Any
) -> None:
    """A row times up to 24 neurons, in six vectors that overlap where there are fewer.

    The weights of the entries from `coming` on are fetched on the way.
    """
    neurons, last_entry = sums.shape[1], len(rows.columns) - 1
    last = neurons - LANES
    a, b, c = min(neuron, last), min(neuron + 4, last), min(neuron + 8, last)
    d, e, f = min(neuron + 12, last), min(neuron + 16, last), min(neuron + 20, last)
    sum_a = sum_b = sum_c = sum_d = sum_e = sum_f = repeat(0.0)
    for entry in range(start, stop):
        later = item(rows.columns, min(coming + entry - start, last_entry)) * neurons
        prefetch(weights, later + a)
        prefetch(weights, later + c)
        prefetch(weights, later + e)
        prefetch(weights, later + f + 3)
        value, first = repeat(item(rows.values, entry)), item(rows.columns, entry) * neurons
        sum_a += value * load(weights, first + a)
        sum_b += value * load(weights, first + b)
        sum_c += value * load(weights, first + c)
        sum_d += value * load(weights, first + d)
        sum_e += value * load(weights, first + e)
        sum_f += value * load(weights, first + f)
    store(sums, a, sum_a)
    store(sums, b, sum_b)
    store(sums, c, sum_c)
    store(sums, d, sum_d)
    store(sums, e, sum_e)
    store(sums, f, sum_f)
