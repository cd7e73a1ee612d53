"""One picture, with what its file says about it."""

from dataclasses import dataclass

import numpy as np

Shape = tuple[int, int]
"""Height, then width."""


@dataclass(frozen=True)
class Picture:
    ink: np.ndarray
    """Rows of float32, from 0 for paper to 1 for full ink."""
    name: str
    label: str | None = None
    ragged: bool = False
    """Typed with no right edge, so that it may be wider than its longest line."""
    light_ink: bool | None = None
    """Whether an image is light on dark, where that is plain to see."""
