"""L1 and L2 penalties, by dual averaging (Xiao, 2010).

The stored weights stay the plain sum of the updates, and the penalty is applied as they are read:
after `seen` rows, L1 takes `seen * l1` off each scaled weight's size, and L2 divides them all by
`1 + seen * l2`. So a weight is exactly 0 unless its updates have outrun L1, a row costs only its
own entries, and the average of the weights needs nothing new.
"""

from typing import Any

import numpy as np

from rosenblatt.engine.jit import inline
from rosenblatt.engine.net import Rule
from rosenblatt.engine.simd import item


@inline
def shrink(weight: float, amount: float) -> float:
    return weight - min(max(weight, -amount), amount)


def shrink_all(weights: np.ndarray, amounts: np.ndarray | float) -> np.ndarray:
    return weights - np.clip(weights, -amounts, amounts)


def dense_dot(rows: Any, row: int, weights: Any, rule: Rule, neuron: int, amount: float) -> float:
    """A centred row times a neuron's shrunk weights."""
    width, result = rows.shape[1], 0.0
    for column in range(width):
        weight = shrink(item(weights, neuron * width + column), amount * item(rule.scale, column))
        result += weight * (item(rows, row * width + column) - item(rule.centre, column))
    return result


def sparse_dot(rows: Any, row: int, weights: Any, rule: Rule, neuron: int, amount: float) -> float:
    stride, result = weights.shape[1], 0.0
    for entry in range(item(rows.starts, row), item(rows.starts, row + 1)):
        column = item(rows.columns, entry)
        weight = shrink(item(weights, column * stride + neuron), amount * item(rule.scale, column))
        result += weight * item(rows.values, entry)
    for column in rule.centred:
        weight = shrink(item(weights, column * stride + neuron), amount * item(rule.scale, column))
        result -= weight * item(rule.centre, column)
    return result
