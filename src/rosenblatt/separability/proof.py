"""The answer, and the limits on looking for one."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from rosenblatt.errors import RosenblattError

if TYPE_CHECKING:
    import numpy as np

SECONDS = 30.0
MAX_VALUES = 20_000_000
MAX_EXACT_CELLS = 2_000_000
OUT_OF_TIME = "the time allowed ran out"


@dataclass(frozen=True, eq=False)
class Proof:
    """A verified verdict with its evidence, or the reason why there is none."""

    separable: bool | None
    """True, False, or None when undecided. Compare with `is`: None does not mean no."""

    weights: np.ndarray | None = None
    """With `bias`, a plane whose sum is above 0 on the larger label and below 0 on the other.
    Both are floats, or fractions when the gap is too thin for floats."""
    bias: float | Fraction | None = None
    margin: float | None = None
    """No row is nearer to that plane than this."""
    largest: bool = False
    """Whether no plane has a margin larger by 0.01% or more. Of large data, that may be unknown."""

    mistake_bound: int | None = None
    """Novikoff's bound, `(radius / bound_margin)²` rounded down. From a zero start, the textbook
    rule makes at most this many mistakes on these rows, in any order and at any learning rate."""
    radius: float | None = None
    """The length of the longest row, with the bias input as one more of its numbers."""
    bound_margin: float | None = None
    """The margin of the rows with that extra number, by a plane through the origin. The rule
    learns its bias as a weight, so this is what it faces. It is no more than the largest margin."""

    rows: list[int] = field(default_factory=list)
    """At most d + 2 rows, counted from 0, that no plane can split."""
    coefficients: np.ndarray | None = None
    """Positive shares of `rows`, summing to 1 in each class, that mix both into the same point.
    Through the origin, they sum to 1 in all, and mix the rows times their signs into the origin."""
    fractions: list[Fraction] = field(default_factory=list, repr=False)
    """The same shares, exactly."""

    reason: str | None = None
    """Why the question is undecided."""

    def __bool__(self) -> bool:
        if self.separable is None:
            raise RosenblattError(f"Separability is undecided: {self.reason}.")
        return self.separable


class Undecided(Exception):
    """A limit was reached. The message says which."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def check(self) -> None:
        if not self.left:
            raise Undecided(OUT_OF_TIME)
