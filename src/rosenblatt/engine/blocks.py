"""Training rows, and passes of the kernel over them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Protocol, TypeVar

import numpy as np

from rosenblatt.engine.kernels import Rule, run_passes
from rosenblatt.engine.moments import Moments, measure
from rosenblatt.engine.order import run_length, shuffle
from rosenblatt.engine.rows import PRODUCTS_PER_CALL, ahead, as_rows, not_finite, read_only
from rosenblatt.engine.scoring import guesses
from rosenblatt.engine.state import Plane, State

Result = TypeVar("Result")

_PRODUCTS_PER_VISIT = 30
_LOOKS_PER_EPOCH = 16
_ROWS_WORTH_LOOKS = 20_000


@dataclass(frozen=True)
class Block:
    matrix: Any
    """A float array or a CSR matrix."""
    labels: np.ndarray
    """Positions in the list of classes."""
    importance: np.ndarray | None = None

    @cached_property
    def run(self) -> int:
        return run_length(self.labels)


class Store(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Block: ...


@dataclass(frozen=True)
class Passes:
    """The epochs asked for: at least one and at most `most`, after `done` earlier ones."""

    done: int
    most: int
    seed: int | None
    """None keeps the rows in order."""


@dataclass
class Rows(ABC):
    """Training rows in blocks, wherever those are kept."""

    rows: int
    width: int
    sparse: bool
    threads: int | None = field(default=None, kw_only=True)

    @abstractmethod
    def each(self, work: Callable[[Block], Result]) -> Iterable[Result]:
        """What `work` gives for each block, in a fixed order."""

    @abstractmethod
    def learn(
        self, state: State, rule: Rule, passes: Passes, look: Callable[[], None] | None = None
    ) -> np.ndarray:
        """Run epochs, and return a row of mistakes and updates for each.

        `look` may be called now and then within an epoch, for the pocket.
        """

    def totals(self, classes: int) -> np.ndarray:
        """The summed importance of each class's rows."""
        parts = self.each(lambda block: np.bincount(block.labels, block.importance, classes))
        return reduce(np.add, parts).astype(np.float64)

    def moments(self) -> Moments:
        threads = self.threads
        parts = self.each(lambda block: measure(block.matrix, block.importance, threads))
        return reduce(Moments.merge, parts)

    def errors(self, plane: Plane, classes: int) -> np.ndarray:
        """The summed importance of each class's rows that `plane` gets wrong."""
        threads = self.threads

        def count(block: Block) -> np.ndarray:
            wrong = guesses(block.matrix, plane, threads) != block.labels
            importance = None if block.importance is None else block.importance[wrong]
            return np.bincount(block.labels[wrong], importance, classes)

        return reduce(np.add, self.each(count))


@dataclass
class Blocks(Rows):
    """Rows on this machine: one matrix, or many that are loaded in turn."""

    store: Store
    measured: Moments | None = None

    @classmethod
    def of(cls, block: Block, threads: int | None = None) -> "Blocks":
        rows, width = block.matrix.shape
        return cls(rows, width, not isinstance(block.matrix, np.ndarray), [block], threads=threads)

    def each(self, work: Callable[[Block], Result]) -> Iterable[Result]:
        return map(work, self._load())

    def moments(self) -> Moments:
        return self.measured or super().moments()

    def learn(
        self, state: State, rule: Rule, passes: Passes, look: Callable[[], None] | None = None
    ) -> np.ndarray:
        count = len(self.store)
        if count == 1:
            return _learn_block(self.store[0], state, rule, passes, look)
        turns = np.arange(count)
        if passes.seed is not None:
            np.random.default_rng([passes.seed, passes.done]).shuffle(turns)
        each = (
            _learn_block(block, state, rule, Passes(passes.done * count + turn, 1, passes.seed))
            for turn, block in enumerate(self._load(turns.tolist()))
        )
        return reduce(np.add, each)

    def _load(self, turns: list[int] | None = None) -> Iterator[Block]:
        blocks = map(self.store.__getitem__, turns or range(len(self.store)))
        return ahead(blocks) if len(self.store) > 1 else blocks


def _learn_block(
    block: Block, state: State, rule: Rule, passes: Passes, look: Callable[[], None] | None = None
) -> np.ndarray:
    count = len(block.labels)
    order = np.arange(count, dtype=np.uint32)
    rows, labels, net = (
        as_rows(block.matrix),
        read_only(block.labels, np.int32),
        state.net(),
    )
    importance = read_only(
        np.empty(0) if block.importance is None else block.importance, np.float64
    )

    def run(order: np.ndarray, epochs: int, seed: int | None) -> np.ndarray:
        tallies = np.empty((epochs, 2), np.int64)
        seeding = (block.run, -1 if seed is None else int(seed), passes.done)
        done = run_passes(rows, labels, importance, order, seeding, net, rule, state.seen, tallies)
        if tallies[done - 1, 1] < 0:
            raise not_finite(block.matrix)
        state.seen += done * len(order)
        return tallies[:done]

    products = block.matrix.size * len(state.bias) + _PRODUCTS_PER_VISIT * count
    if count > _ROWS_WORTH_LOOKS:
        look = None
    if products <= PRODUCTS_PER_CALL and look is None:
        return run(order, min(passes.most, PRODUCTS_PER_CALL // products), passes.seed)

    if passes.seed is not None:
        shuffle(order, block.run, int(passes.seed), passes.done)
    tallies = np.zeros((1, 2), np.int64)
    for stretch in np.array_split(order, min(count, _LOOKS_PER_EPOCH)):
        for piece in np.array_split(stretch, 1 + products // _LOOKS_PER_EPOCH // PRODUCTS_PER_CALL):
            tallies += run(piece, 1, None)
        if look is not None:
            look()
    return tallies
