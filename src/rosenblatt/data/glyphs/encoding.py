"""The grid that a model sees pictures on: a feature for each pixel."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from rosenblatt.data.glyphs import damage, fitting
from rosenblatt.data.glyphs.damage import P
from rosenblatt.data.glyphs.picture import Picture, Shape
from rosenblatt.data.options import FeatureOptions
from rosenblatt.data.protocol import Batch, Encoding
from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes

MAX_SIDE = 128
FEW_GLYPHS = 1000

_OWN_GRID_SIDE = 64
_FILLS = 0.85
_WITHOUT_MARGINS = 0.7


@dataclass(frozen=True)
class GlyphEncoding(Encoding):
    kind = "glyphs"

    shape: Shape
    aligned: bool
    """The training glyphs came on this grid and filled it. Others that do so are not moved, since
    a missing stroke would otherwise displace all that remain."""
    stretch: float
    """How far scaling may change a glyph's proportions."""
    light_ink: bool
    """How to take an image that does not show which shade is the paper."""

    @classmethod
    def choose(cls, sample: Sequence[Picture], grid: str | None, light_ink: bool) -> Self:
        """The grid that suits these pictures: their own, if they share a small one and fill it."""
        sample = [picture for picture in sample if picture.ink.any()]
        asked = None if grid is None else parse_grid(grid)
        own = asked or _usual_shape(sample)
        inks = [ink for picture in sample if (ink := _padded(picture, own)).shape == own]
        if len(inks) > len(sample) / 2 and (asked or max(own) <= _OWN_GRID_SIDE):
            spans = fitting.span(np.stack(inks))
            if spans.max(axis=1).mean() >= _FILLS:
                fills_both_ways = spans.min(axis=1).mean() >= _FILLS
                return cls(own, True, P["stretch"] if fills_both_ways else 1.0, light_ink)
        return cls(asked or (P["side"], P["side"]), False, P["stretch"], light_ink)

    def place(self, picture: Picture) -> np.ndarray:
        """A picture on the grid."""
        return self.place_all(_padded(picture, self.shape)[None])[0]

    def place_all(self, pictures: np.ndarray) -> np.ndarray:
        """Pictures of one size on the grid."""
        if self.aligned and pictures.shape[1:] == self.shape:
            placed = pictures.astype(np.float32)
            moving = np.flatnonzero(fitting.span(pictures).max(axis=1) < _WITHOUT_MARGINS)
        else:
            placed = np.empty((len(pictures), *self.shape), np.float32)
            moving = np.arange(len(pictures))
        for index in moving:
            placed[index] = fitting.fit(pictures[index], self.shape, self.stretch)
        return placed

    @property
    def layout(self) -> GlyphLayout:
        return GlyphLayout(self)

    @property
    def width(self) -> int:
        return self.shape[0] * self.shape[1]

    def describe(self) -> str:
        return f"pixels of a {self.shape[1]}×{self.shape[0]} grid"

    def feature_names(self) -> list[str]:
        return [f"row {row + 1}, column {column + 1}" for row, column in np.ndindex(self.shape)]

    def encode(self, batch: Batch, notes: Notes) -> np.ndarray:
        return ink_of(batch).reshape(len(batch), self.width)

    def extra_rows(
        self, batches: Iterable[Batch], options: FeatureOptions, seed: int
    ) -> Iterator[tuple[np.ndarray, pl.Series]]:
        if not options.augment:
            return
        few: list[Batch] = []
        for batch in batches:
            few.append(batch)
            if sum(map(len, few)) > FEW_GLYPHS:
                return
        glyphs = np.concatenate([ink_of(batch) for batch in few])
        labels = pl.concat([batch.labels for batch in few if batch.labels is not None])
        rng = np.random.default_rng(seed)
        originals = np.resize(np.arange(len(glyphs)), P["rows"])
        copies = glyphs[originals]
        if min(self.shape) >= 6:
            copies = damage.distort(copies, rng)
        copies = damage.flip_pixels(copies, P["flip"], rng)
        yield copies.reshape(len(copies), self.width), labels.gather(originals)

    def to_json(self) -> dict[str, Any]:
        return {
            "height": self.shape[0],
            "width": self.shape[1],
            "aligned": self.aligned,
            "stretch": self.stretch,
            "light_ink": self.light_ink,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        shape = saved["height"], saved["width"]
        return cls(shape, saved["aligned"], saved["stretch"], saved["light_ink"])


@dataclass(frozen=True)
class GlyphLayout:
    """The first pictures settle the grid, so the rest have nothing to add to it."""

    encoding: GlyphEncoding
    learning: bool = False
    """Whether the rows are to be learnt from, in which case blank pictures are left out."""
    target: str = "label"

    def summarise(self, batch: Batch) -> Self:
        return self

    def merge(self, other: Self) -> Self:
        return self

    def fit(self, summary: Self, notes: Notes) -> GlyphEncoding:
        return self.encoding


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
            f"--grid must be a width and a height from 1 to {MAX_SIDE}, such as 16x16, "
            f"not {text!r}."
        )
    return height, width


def _usual_shape(sample: Sequence[Picture]) -> Shape:
    shapes = Counter(picture.ink.shape for picture in sample)
    height, width = max(shapes, key=shapes.__getitem__, default=(1, 1))
    if any(picture.ragged for picture in sample):
        width = max(across for down, across in shapes if down == height)
    return height, width


def _padded(picture: Picture, shape: Shape) -> np.ndarray:
    """Give back the blank columns that a ragged glyph does not show."""
    height, width = picture.ink.shape
    if picture.ragged and height == shape[0] and width < shape[1]:
        return np.pad(picture.ink, ((0, 0), (0, shape[1] - width)))
    return picture.ink
