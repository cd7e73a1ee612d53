"""Iterative parameter mixing (McDonald, Hall and Mann, 2010).

In each epoch every partition starts from the same weights and runs the ordinary kernel. Their
results are then mixed in proportion to their rows, always in the same order.
"""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.engine.blocks import Block, Blocks, Passes, Result, Rows
from rosenblatt.engine.kernels import Rule
from rosenblatt.engine.state import State


@dataclass
class Partitions(Rows):
    client: Any
    blocks: list[Any]

    def each(self, work: Callable[[Block], Result]) -> Iterable[Result]:
        return self.client.gather(self.client.map(work, self.blocks, pure=False))

    def learn(
        self, state: State, rule: Rule, passes: Passes, look: Callable[[], None] | None = None
    ) -> np.ndarray:
        client, count = self.client, len(self.blocks)
        start = client.submit(_Start, state.weights, state.bias, list(rule), pure=False)
        turns = [Passes(passes.done * count + turn, 1, passes.seed) for turn in range(count)]
        results = [
            client.submit(_learn, block, start, turn)
            for block, turn in zip(self.blocks, turns, strict=True)
        ]
        weights, bias, visited, visited_bias, tallies = client.submit(_mix, results).result()

        # The running average takes in every weight that every partition held.
        before, state.seen = state.seen, state.seen + self.rows
        state.lagging += weights * state.seen - state.weights * before - visited
        state.lagging_bias += bias * state.seen - state.bias * before - visited_bias
        if tallies[0, 1]:  # mixing unchanged weights would only round them
            state.weights[:], state.bias[:] = weights, bias
        return tallies


@dataclass(frozen=True)
class _Start:
    weights: np.ndarray
    bias: np.ndarray
    rule: list[Any]


def _learn(block: Block, start: _Start, passes: Passes) -> tuple[State, np.ndarray]:
    # Arrays off the wire may be read-only or unaligned, which would compile another kernel.
    rule = Rule(*map(copy, start.rule))
    weights, bias = start.weights.copy("K"), start.bias.copy()
    state = State(
        weights, bias, np.zeros_like(weights), np.zeros_like(bias), rule.centre, rule.scale
    )
    return state, Blocks.of(block).learn(state, rule, passes)


def _mix(results: list[tuple[State, np.ndarray]]) -> tuple[Any, ...]:
    """The mixed weights and bias, the sums of those held at every row, and the epoch's tallies."""
    states = [state for state, _ in results]
    rows = sum(state.seen for state in states)
    weights = sum(state.weights * state.seen for state in states)
    bias = sum(state.bias * state.seen for state in states)
    visited = weights - sum(state.lagging for state in states)
    visited_bias = bias - sum(state.lagging_bias for state in states)
    return (
        weights / rows,
        bias / rows,
        visited,
        visited_bias,
        sum(tallies for _, tallies in results),
    )
