"""The grid that a model sees pictures on: its size, and how they are put on it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Self

import numpy as np

from rosenblatt.errors import RosenblattError, option
from rosenblatt.reading.glyphs import placing
from rosenblatt.reading.glyphs.picture import Picture, Shape
from rosenblatt.reading.source import Batch

MAX_SIDE = 128

_USUAL_GRID = (16, 16)
_OWN_GRID_SIDE = 28
_ALIGNED_SIDE = 64
_STRETCH = 1.6
_MOST = 0.8
# Shares of the grid that ink reaches across.
_FILLS_BOTH_WAYS = 0.85
WITHOUT_MARGINS = 0.7

_PIXELS_AT_ONCE = 2**20


@dataclass(frozen=True)
class GlyphSchema:
    shape: Shape
    aligned: bool
    """The training glyphs came on this grid and filled it. Others that do so are not moved, since
    a missing stroke would otherwise displace all that remain."""
    stretch: float
    """How far scaling may change a glyph's proportions."""
    light_ink: bool
    """How to take an image that does not show which shade is the paper."""
    learning: bool = False
    """Whether the rows are to be learnt from, in which case blank pictures are left out."""
    target: str = "label"
    literal_labels: bool = False

    @property
    def width(self) -> int:
        return self.shape[0] * self.shape[1]

    @classmethod
    def choose(cls, sample: Sequence[Picture], grid: str | None, light_ink: bool) -> Self:
        """The grid that suits these pictures: their own, if they share a small one."""
        sample = [picture for picture in sample if picture.ink.any()]
        asked = None if grid is None else parse_grid(grid)
        own = asked or _usual_shape(sample)
        inks = [ink for picture in sample if (ink := _padded(picture, own).ink).shape == own]
        shared = len(inks) > len(sample) / 2
        if shared and (asked or max(own) <= _ALIGNED_SIDE):
            spans = placing.span(np.stack(inks))
            if (spans.max(axis=1) == 1).mean() >= _MOST:
                fills_both_ways = spans.min(axis=1).mean() >= _FILLS_BOTH_WAYS
                return cls(own, True, _STRETCH if fills_both_ways else 1.0, light_ink)
        keep = asked or (shared and max(own) <= _OWN_GRID_SIDE)
        return cls(own if keep else _USUAL_GRID, False, _STRETCH, light_ink)

    def place(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        """Each picture on the grid. Neighbours of one size are fitted together, for speed."""
        padded = (_padded(picture, self.shape) for picture in pictures)
        for (height, width), alike in groupby(padded, lambda picture: picture.ink.shape):
            at_once = max(1, _PIXELS_AT_ONCE // max(height * width, self.width))
            while lot := list(islice(alike, at_once)):
                placed = self.place_all(np.stack([picture.ink for picture in lot]))
                for picture, ink in zip(lot, placed, strict=True):
                    yield Picture(ink, picture.name, picture.label)

    def place_all(self, pictures: np.ndarray) -> np.ndarray:
        """Pictures of one size on the grid."""
        if not self.aligned:
            return placing.fit_weight(pictures, self.shape, self.stretch)
        if pictures.shape[1:] != self.shape:
            return placing.fit_edges(pictures, self.shape, self.stretch)
        placed = pictures.astype(np.float32)
        small = placing.span(pictures).max(axis=1) < WITHOUT_MARGINS
        if small.any():
            placed[small] = placing.fit_edges(placed[small], self.shape, self.stretch)
        return placed


def to_levels(ink: np.ndarray) -> np.ndarray:
    """Ink as a batch holds it: a byte for each pixel."""
    return np.rint(ink * 255).astype(np.uint8)


def ink_of(batch: Batch) -> np.ndarray:
    """A batch's pictures on the grid, from 0 to 1."""
    return batch.inputs / np.float32(255)


def parse_grid(text: str) -> Shape:
    """
    >>> parse_grid("4x5")
    (5, 4)
    """
    sides = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×*,]\s*(\d{1,9})\s*)?", str(text))
    height, width = (int(sides[2] or sides[1]), int(sides[1])) if sides else (0, 0)
    if not 1 <= min(height, width) <= max(height, width) <= MAX_SIDE:
        raise RosenblattError(
            f"{option('grid')} must be a width and a height from 1 to {MAX_SIDE}, such as 16x16, "
            f"not {text!r}."
        )
    return height, width


def _usual_shape(sample: Sequence[Picture]) -> Shape:
    shapes = Counter(picture.ink.shape for picture in sample)
    height, width = max(shapes, key=shapes.__getitem__, default=(1, 1))
    if any(picture.ragged for picture in sample):
        width = max(across for down, across in shapes if down == height)
    return height, width


def _padded(picture: Picture, shape: Shape) -> Picture:
    """Give back the blank columns that a ragged glyph does not show."""
    height, width = picture.ink.shape
    if picture.ragged and height == shape[0] and width < shape[1]:
        return replace(picture, ink=np.pad(picture.ink, ((0, 0), (0, shape[1] - width))))
    return picture
