"""Encoded batches become blocks that fit in memory, each a fair sample of all the rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rosenblatt.data.dataset import size_of, stack
from rosenblatt.data.labels import Classes
from rosenblatt.data.options import FeatureOptions
from rosenblatt.data.protocol import Batch, Encoding
from rosenblatt.data.spool import Spool
from rosenblatt.engine.blocks import Block, Blocks, Rows
from rosenblatt.engine.rows import usable
from rosenblatt.engine.settings import Settings
from rosenblatt.notes import Notes

BLOCK_BYTES = 48 * 2**20
_PILES = 128


@dataclass(frozen=True)
class Corpus:
    """Rows that are ready to be learnt."""

    encoding: Encoding
    classes: Classes
    data: Rows
    own: Rows
    """The user's rows: `data` without the made-up ones."""


def encode(
    batches: Iterable[Batch], encoding: Encoding, classes: Classes, notes: Notes
) -> Iterator[Block]:
    for batch in batches:
        assert batch.labels is not None
        yield Block(usable(encoding.encode(batch, notes)), classes.codes(batch.labels))


def made_up(
    batches: Iterable[Batch],
    encoding: Encoding,
    classes: Classes,
    options: FeatureOptions,
    seed: int,
) -> list[Block]:
    extra = encoding.extra_rows(batches, options, seed)
    return [Block(usable(matrix), classes.codes(labels)) for matrix, labels in extra]


def pack(blocks: Iterable[Block], settings: Settings) -> Blocks:
    """Store rows for training. When they fill more than one block, they are dealt out at random,
    so that a file sorted by class is learnt as well as a shuffled one."""
    store, rows = Spool[Block](), 0
    rng = np.random.default_rng(settings.random_state)
    for block in _dealt(iter(blocks), rng) if settings.shuffle else _in_order(iter(blocks)):
        store.append(block, size(block))
        rows += len(block.labels)
    return Blocks(rows, block.matrix.shape[1], not isinstance(block.matrix, np.ndarray), store)


def size(block: Block) -> int:
    return size_of(block.matrix) + block.labels.nbytes


def join(blocks: Sequence[Block]) -> Block:
    labels = np.concatenate([block.labels for block in blocks])
    return Block(stack(block.matrix for block in blocks), labels)


def deal(block: Block, piles: int, rng: np.random.Generator) -> list[Block]:
    """Send each row to one of so many piles, at random."""
    chosen = (rng.random(len(block.labels)) * piles).astype(np.uint16)
    order = np.argsort(chosen, kind="stable")
    cuts = np.cumsum(np.bincount(chosen, minlength=piles))[:-1]
    return [Block(block.matrix[rows], block.labels[rows]) for rows in np.split(order, cuts)]


def _take(blocks: Iterator[Block], nbytes: int) -> tuple[list[Block], bool]:
    """Blocks until they pass `nbytes`, and whether they did."""
    taken = []
    for block in blocks:
        taken.append(block)
        nbytes -= size(block)
        if nbytes < 0:
            return taken, True
    return taken, False


def _in_order(blocks: Iterator[Block]) -> Iterator[Block]:
    while taken := _take(blocks, BLOCK_BYTES)[0]:
        yield join(taken)


def _dealt(blocks: Iterator[Block], rng: np.random.Generator) -> Iterator[Block]:
    first, more = _take(blocks, BLOCK_BYTES)
    if not more or sum(len(block.labels) for block in first) == 1:
        yield from _in_order(chain(first, blocks))
        return
    pieces, piles = Spool[Block](), [list[int]() for _ in range(_PILES)]
    rows, total = np.zeros(_PILES, int), 0
    for block in chain(first, blocks):
        total += size(block)
        for pile, piece in enumerate(deal(block, _PILES, rng)):
            if len(piece.labels):
                piles[pile].append(len(pieces))
                pieces.append(piece, size(piece))
                rows[pile] += len(piece.labels)
    first.clear()
    # Piles are joined into blocks with room to spare. One that is still too big is dealt again.
    together = max(1, int(0.8 * _PILES * BLOCK_BYTES / total))
    for group in np.array_split(np.flatnonzero(rows), -(-np.count_nonzero(rows) // together)):
        yield from _dealt((pieces[index] for pile in group for index in piles[pile]), rng)
