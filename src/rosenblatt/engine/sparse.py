"""What kernels do with a row of a CSR matrix.

The table has a record for each feature: its weights, its scale, then its lagging sums. An update
thus finds most of what it needs in the cache lines that scoring has just fetched.
"""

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
            sums[0, neuron] = _dot(rows, start, stop, weights, neuron)
    else:
        coming = _bounds(rows, order, position + 1)[0]
        for neuron in range(0, neurons, 6 * LANES):
            _dot_with_many(rows, start, stop, coming, weights, neuron, sums)


def add_row(
    rows: Any, order: Any, position: int, net: Any, rule: Any, neuron: int, step: float, age: float
) -> None:
    """Add `step` times the scaled row to a neuron's weights, and `age` times that to `lagging`."""
    table, neurons = net.table, len(net.bias)
    start, stop = _bounds(rows, order, position)
    if age and neurons > 1:
        for entry in range(start, stop):
            prefetch(table, item(rows.columns, entry) * table.shape[1] + neurons + 1 + neuron)
    for entry in range(start, stop):
        _add(table, item(rows.columns, entry), neuron, neurons, item(rows.values, entry), step, age)
    # Centred columns are mostly non-zero, so there are at most twice as many as a row has entries.
    shift = 0.0
    for index in range(len(rule.centred)):
        column = item(rule.centred, index)
        _add(table, column, neuron, neurons, -item(rule.centre, column), step, age)
        shift += item(table, column * table.shape[1] + neuron) * item(rule.centre, column)
    net.shift[neuron] = shift


@inline
def _add(
    table: np.ndarray, column: int, neuron: int, neurons: int, value: float, step: float, age: float
) -> None:
    record = column * table.shape[1]
    scale = item(table, record + neurons)
    change = value * scale * (scale * step)
    add(table, record + neuron, change)
    if age:
        add(table, record + neurons + 1 + neuron, change * age)


@inline
def _bounds(rows: Any, order: np.ndarray, position: int) -> tuple[int, int]:
    row = row_at(order, position)
    return item(rows.starts, row), item(rows.starts, row + 1)


@inline
def _dot(rows: Any, entry: int, stop: int, weights: np.ndarray, neuron: int) -> float:
    values, columns, record = rows.values, rows.columns, weights.shape[1]
    even = odd = 0.0
    while entry + 1 < stop:
        even += item(values, entry) * item(weights, item(columns, entry) * record + neuron)
        odd += item(values, entry + 1) * item(weights, item(columns, entry + 1) * record + neuron)
        entry += 2
    if entry < stop:
        even += item(values, entry) * item(weights, item(columns, entry) * record + neuron)
    return even + odd


@inline
def _dot_with_many(
    rows: Any, start: int, stop: int, coming: int, weights: np.ndarray, neuron: int, sums: Any
) -> None:
    """A row times up to 24 neurons, in six vectors that overlap where there are fewer.

    The weights of the entries from `coming` on are fetched on the way.
    """
    neurons, last_entry = sums.shape[1], len(rows.columns) - 1
    last, record = neurons - LANES, weights.shape[1]
    a, b, c = min(neuron, last), min(neuron + 4, last), min(neuron + 8, last)
    d, e, f = min(neuron + 12, last), min(neuron + 16, last), min(neuron + 20, last)
    sum_a = sum_b = sum_c = sum_d = sum_e = sum_f = repeat(0.0)
    for entry in range(start, stop):
        later = item(rows.columns, min(coming + entry - start, last_entry)) * record
        prefetch(weights, later + a)
        prefetch(weights, later + c)
        prefetch(weights, later + e)
        prefetch(weights, later + f + 3)
        value, first = repeat(item(rows.values, entry)), item(rows.columns, entry) * record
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
