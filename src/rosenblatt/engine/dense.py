"""What kernels do with a row of a C-ordered array.

The table has a row of weights for each neuron, then a row of lagging sums for each.
"""

from typing import Any

import numpy as np

from rosenblatt.engine.jit import inline
from rosenblatt.engine.order import row_at
from rosenblatt.engine.simd import LANES, add, item, load, prefetch, repeat, store, total

_BYTES_AHEAD = 3200


def weigh(rows: Any, order: np.ndarray, position: int, weights: np.ndarray, sums: Any) -> None:
    """Set `sums[0]` to a row's product with each neuron's weights.

    Many neurons' weights take longer to fetch than to multiply, so rows go in pairs, and `sums[1]`
    keeps the second one's products until its turn.
    """
    width, neurons = rows.shape[1], sums.shape[1]
    start = row_at(order, position) * width
    ahead = 1 + _BYTES_AHEAD // (width * rows.itemsize)
    if neurons == 1:
        coming = row_at(order, position + ahead) * width
        sums[0, 0] = _dot(rows, start, coming, weights, 0)
    elif position % 2:
        for neuron in range(neurons):
            sums[0, neuron] = sums[1, neuron]
    else:
        second = row_at(order, position + 1) * width
        for neuron in range(0, neurons, 5):
            coming = row_at(order, position + 1 + ahead + min(neuron, 1)) * width
            _dot_pair_with_five(rows, start, second, coming, weights, neuron, sums)


def add_row(
    rows: Any, order: Any, position: int, net: Any, rule: Any, neuron: int, step: float, age: float
) -> None:
    """Add `step` times the scaled row to a neuron's weights, and `age` times that to `lagging`."""
    width = rows.shape[1]
    start, first, whole = row_at(order, position) * width, neuron * width, width - width % LANES
    lags, shifts = first + len(net.bias) * width, repeat(0.0)
    for column in range(0, whole, LANES):
        change = load(rows, start + column) * repeat(step)
        weights = load(net.table, first + column)
        if rule.scaled:
            scale, centre = load(rule.scale, column), load(rule.centre, column)
            change = (load(rows, start + column) - centre) * scale * (scale * repeat(step))
            shifts += (weights + change) * centre
        if age:
            lagging = load(net.table, lags + column) + change * repeat(age)
            store(net.table, lags + column, lagging)
        store(net.table, first + column, weights + change)
    shift = total(shifts)
    for column in range(whole, width):
        scale, centre = item(rule.scale, column), item(rule.centre, column)
        change = (item(rows, start + column) - centre) * scale * (scale * step)
        add(net.table, first + column, change)
        add(net.table, lags + column, change * age)
        shift += item(net.table, first + column) * centre
    net.shift[neuron] = shift
    if len(net.bias) > 1 and position % 2 == 0:
        second = row_at(order, position + 1) * width
        net.sums[1, neuron] = _dot(rows, second, second, net.table, first)


@inline
def _dot(rows: Any, start: int, coming: int, weights: np.ndarray, first: int) -> float:
    """One row times one neuron. The `coming` row is fetched on the way."""
    width, column = rows.shape[1], 0
    a = b = c = d = repeat(0.0)
    while column + 16 <= width:  # four sums, so that no addition waits for the one before
        prefetch(rows, coming + column)
        if rows.itemsize == 8:
            prefetch(rows, coming + column + 8)
        a += load(rows, start + column) * load(weights, first + column)
        b += load(rows, start + column + 4) * load(weights, first + column + 4)
        c += load(rows, start + column + 8) * load(weights, first + column + 8)
        d += load(rows, start + column + 12) * load(weights, first + column + 12)
        column += 16
    prefetch(rows, coming + column)
    prefetch(rows, coming + width - 1)
    while column + LANES <= width:
        a += load(rows, start + column) * load(weights, first + column)
        column += LANES
    return total((a + b) + (c + d)) + _dot_tail(rows, start, weights, first)


@inline
def _dot_tail(rows: Any, start: int, weights: np.ndarray, first: int) -> float:
    """The columns that do not fill a vector."""
    width, result = rows.shape[1], 0.0
    for column in range(width - (width & (LANES - 1)), width):
        result += item(rows, start + column) * item(weights, first + column)
    return result


@inline
def _dot_pair_with_five(
    rows: Any, start: int, second: int, coming: int, weights: np.ndarray, neuron: int, sums: Any
) -> None:
    """Ten products fill the vector registers. The last neuron stands in for any beyond it."""
    width, last = rows.shape[1], sums.shape[1] - 1
    a, b, c = neuron * width, min(neuron + 1, last) * width, min(neuron + 2, last) * width
    d, e = min(neuron + 3, last) * width, min(neuron + 4, last) * width
    a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = e0 = e1 = repeat(0.0)
    for column in range(0, width - LANES + 1, LANES):
        prefetch(rows, coming + column)
        one, two = load(rows, start + column), load(rows, second + column)
        a0, a1 = a0 + one * load(weights, a + column), a1 + two * load(weights, a + column)
        b0, b1 = b0 + one * load(weights, b + column), b1 + two * load(weights, b + column)
        c0, c1 = c0 + one * load(weights, c + column), c1 + two * load(weights, c + column)
        d0, d1 = d0 + one * load(weights, d + column), d1 + two * load(weights, d + column)
        e0, e1 = e0 + one * load(weights, e + column), e1 + two * load(weights, e + column)
    firsts = (total(a0), total(b0), total(c0), total(d0), total(e0))
    seconds = (total(a1), total(b1), total(c1), total(d1), total(e1))
    for offset in range(min(5, last + 1 - neuron)):
        first = (neuron + offset) * width
        sums[0, neuron + offset] = firsts[offset] + _dot_tail(rows, start, weights, first)
        sums[1, neuron + offset] = seconds[offset] + _dot_tail(rows, second, weights, first)
