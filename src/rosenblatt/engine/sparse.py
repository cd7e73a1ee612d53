"""What kernels do with a row of a CSR matrix. Each feature's weights lie together."""

from typing import Any

import numpy as np

from rosenblatt.engine.jit import inline
from rosenblatt.engine.order import row_at
from rosenblatt.engine.simd import LANES, add, item, load, prefetch, prefetch_once, repeat, store


@inline
def fetch_ahead(rows: Any, order: np.ndarray, position: int) -> None:
    """Each fetch needs the one before it: a row's bounds, then its entries, then their weights."""
    prefetch(rows.starts, row_at(order, position + 12))
    start, stop = _bounds(rows, order, position + 5)
    for entry in range(start, stop + 15, 64 // rows.columns.itemsize):
        prefetch_once(rows.columns, entry)
    for entry in range(start, stop + 15, 64 // rows.values.itemsize):
        prefetch_once(rows.values, entry)


def dot(rows: Any, order: np.ndarray, position: int, weights: np.ndarray, sums: Any) -> None:
    """Set `sums[0]` to a row's product with each neuron's weights."""
    fetch_ahead(rows, order, position)
    neurons = sums.shape[1]
    start, stop = _bounds(rows, order, position)
    # The weights of as many entries, from the next row's first, are fetched on the way.
    coming = min(_bounds(rows, order, position + 1)[0], len(rows.columns) - (stop - start))
    if neurons == 1:
        sums[0, 0] = _dot(rows, start, stop, coming - start, weights, 0, 1)
    elif neurons < LANES:
        for neuron in range(neurons):
            sums[0, neuron] = _dot(rows, start, stop, coming - start, weights, neuron, neurons)
    else:
        for neuron in range(0, neurons, 5 * LANES):
            _dot_with_many(rows, start, stop, coming - start, weights, neuron, sums)


def add_row(
    rows: Any, order: Any, position: int, table: Any, rule: Any, neuron: int, step: float, sums: Any
) -> float:
    """Add `step` times the scaled row to a neuron. Returns its new product with the centre."""
    neurons = table.shape[1]
    start, stop = _bounds(rows, order, position)
    for entry in range(start, stop):
        column = item(rows.columns, entry)
        scale = item(rule.scale, column) if rule.scaled else 1.0
        add(table, column * neurons + neuron, item(rows.values, entry) * scale * (scale * step))
    # Centred columns are mostly non-zero, so there are at most twice as many as a row has entries.
    shift = 0.0
    for index in range(len(rule.centred)):
        column = item(rule.centred, index)
        scale, centre = item(rule.scale, column), item(rule.centre, column)
        add(table, column * neurons + neuron, -centre * scale * (scale * step))
        shift += item(table, column * neurons + neuron) * centre
    return shift


@inline
def _bounds(rows: Any, order: np.ndarray, position: int) -> tuple[int, int]:
    row = row_at(order, position)
    return item(rows.starts, row), item(rows.starts, row + 1)


@inline
def _dot(
    rows: Any, entry: int, stop: int, ahead: int, weights: np.ndarray, neuron: int, neurons: int
) -> float:
    values, columns = rows.values, rows.columns
    even = odd = 0.0
    while entry + 1 < stop:
        prefetch(weights, item(columns, entry + ahead) * neurons)
        prefetch(weights, item(columns, entry + ahead + 1) * neurons)
        even += item(values, entry) * item(weights, item(columns, entry) * neurons + neuron)
        odd += item(values, entry + 1) * item(weights, item(columns, entry + 1) * neurons + neuron)
        entry += 2
    if entry < stop:
        even += item(values, entry) * item(weights, item(columns, entry) * neurons + neuron)
    return even + odd


@inline
def _dot_with_many(
    rows: Any, start: int, stop: int, ahead: int, weights: np.ndarray, neuron: int, sums: Any
) -> None:
    """A row times up to 20 neurons, in five vectors that overlap where there are fewer."""
    neurons = sums.shape[1]
    last = neurons - LANES
    a, b, c = min(neuron, last), min(neuron + 4, last), min(neuron + 8, last)
    d, e = min(neuron + 12, last), min(neuron + 16, last)
    sum_a = sum_b = sum_c = sum_d = sum_e = repeat(0.0)
    for entry in range(start, stop):
        later = item(rows.columns, entry + ahead) * neurons
        prefetch(weights, later + a)
        prefetch(weights, later + c)
        prefetch(weights, later + e)
        value, first = repeat(item(rows.values, entry)), item(rows.columns, entry) * neurons
        sum_a += value * load(weights, first + a)
        sum_b += value * load(weights, first + b)
        sum_c += value * load(weights, first + c)
        sum_d += value * load(weights, first + d)
        sum_e += value * load(weights, first + e)
    store(sums, a, sum_a)
    store(sums, b, sum_b)
    store(sums, c, sum_c)
    store(sums, d, sum_d)
    store(sums, e, sum_e)
