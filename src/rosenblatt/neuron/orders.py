"""The books' orders. Each gives the rows that the next epoch visits."""

from collections.abc import Callable, Sequence
from random import Random

IsWrong = Callable[[int], bool]


def cyclic(rows: range, is_wrong: IsWrong, chance: Random) -> Sequence[int]:
    """Every row in turn."""
    return rows


def restart(rows: range, is_wrong: IsWrong, chance: Random) -> Sequence[int]:
    """As far as the first wrong row, so that each update is followed by row 1."""
    return range(next(filter(is_wrong, rows), rows[-1]) + 1)


def random(rows: range, is_wrong: IsWrong, chance: Random) -> Sequence[int]:
    """One of the wrong rows. When there is none, all the rows, to show it."""
    wrong = list(filter(is_wrong, rows))
    return [chance.choice(wrong)] if wrong else rows


# A batch visits every row too, but `train` holds its corrections back until the last.
ORDERS = {"cyclic": cyclic, "restart": restart, "random": random, "batch": cyclic}
