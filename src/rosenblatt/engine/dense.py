"""What kernels do with a row of a C-ordered array. Each neuron's weights lie together."""

from typing import Any

import numpy as np

from rosenblatt.engine.jit import inline
from rosenblatt.engine.order import row_at
from rosenblatt.engine.simd import LANES, add, item, load, prefetch, repeat, store, total

_BYTES_AHEAD = 1600


def dot(rows: Any, order: np.ndarray, position: int, weights: np.ndarray, sums: Any) -> None:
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
    rows: Any, order: Any, position: int, table: Any, rule: Any, neuron: int, step: float, sums: Any
) -> float:
    """Add `step` times the scaled row to a neuron. Returns its new product with the centre.

    A product that is waiting in `sums[1]` is brought up to date.
    """
    width = rows.shape[1]
    start, first, whole = row_at(order, position) * width, neuron * width, width - width % LANES
    shifts = repeat(0.0)
    for column in range(0, whole, LANES):
        values, weights = load(rows, start + column), load(table, first + column)
        if rule.scaled:
            scale, centre = load(rule.scale, column), load(rule.centre, column)
            weights += (values - centre) * scale * (scale * repeat(step))
            shifts += weights * centre
        else:
            weights += values * repeat(step)
        store(table, first + column, weights)
    shift = total(shifts)
    for column in range(whole, width):
        scale, centre = item(rule.scale, column), item(rule.centre, column)
        add(table, first + column, (item(rows, start + column) - centre) * scale * (scale * step))
        shift += item(table, first + column) * centre
    if sums.shape[1] > 1 and position % 2 == 0:
        second = row_at(order, position + 1) * width
        sums[1, neuron] = _dot(rows, second, second, table, first)
    return shift


def fetch_ahead(rows: Any, order: np.ndarray, position: int) -> None:
    width = rows.shape[1]
    coming = row_at(order, position + 1 + _BYTES_AHEAD // (width * rows.itemsize)) * width
    for column in range(0, min(width, 512), 64 // rows.itemsize):
        prefetch(rows, coming + column)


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
