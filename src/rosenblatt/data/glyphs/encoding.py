"""The grid that a model sees pictures on: a feature for each pixel."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any, Self

import numpy as np
import polars as pl

from rosenblatt.data.glyphs import damage, fitting
from rosenblatt.data.glyphs.picture import Picture, Shape
from rosenblatt.data.options import FeatureOptions
from rosenblatt.data.protocol import Batch, Encoding
from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes

MAX_SIDE = 128
FEW_GLYPHS = 1000

_USUAL_GRID = (16, 16)
_OWN_GRID_SIDE = 28
_ALIGNED_SIDE = 64
_STRETCH = 1.6
_MOST = 0.8
# Shares of the grid that ink reaches across.
_FILLS_BOTH_WAYS = 0.85
WITHOUT_MARGINS = 0.7

_COPIES = 20_000
_COPIED_PIXELS = 2**22
_PIXELS_AT_ONCE = 2**20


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
        """The grid that suits these pictures: their own, if they share a small one."""
        sample = [picture for picture in sample if picture.ink.any()]
        asked = None if grid is None else parse_grid(grid)
        own = asked or _usual_shape(sample)
        inks = [ink for picture in sample if (ink := _padded(picture, own).ink).shape == own]
        shared = len(inks) > len(sample) / 2
        if shared and (asked or max(own) <= _ALIGNED_SIDE):
            spans = fitting.span(np.stack(inks))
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
            return fitting.fit_weight(pictures, self.shape, self.stretch)
        if pictures.shape[1:] != self.shape:
            return fitting.fit_edges(pictures, self.shape, self.stretch)
        placed = pictures.astype(np.float32)
        small = fitting.span(pictures).max(axis=1) < WITHOUT_MARGINS
        if small.any():
            placed[small] = fitting.fit_edges(placed[small], self.shape, self.stretch)
        return placed

    @property
    def layout(self) -> GlyphLayout:
        return GlyphLayout(self)

    @property
    def learning_layout(self) -> GlyphLayout:
        return GlyphLayout(self, learning=True)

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
        """Damaged copies, as many of each glyph, when there are few to learn from."""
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
        each = max(1, min(_COPIES, _COPIED_PIXELS // self.width) // len(glyphs))
        originals = np.tile(np.arange(len(glyphs)), each)
        parts = np.array_split(originals, 1 + len(originals) * self.width // _PIXELS_AT_ONCE)
        copies = np.concatenate([self._damaged(glyphs[part], rng) for part in parts])
        yield copies.reshape(len(copies), self.width), labels.gather(originals)

    def _damaged(self, copies: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.aligned:
            # A glyph that is narrower than the grid comes back wider from an enlarged picture.
            enlarged = rng.random(len(copies)) < 0.25
            copies[enlarged] = fitting.fit_edges(copies[enlarged], self.shape, self.stretch)
        return damage.training_copies(copies, self.aligned, rng)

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
    """A sample of the pictures settles the grid, so the rest have nothing to add to it."""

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


def _padded(picture: Picture, shape: Shape) -> Picture:
    """Give back the blank columns that a ragged glyph does not show."""
    height, width = picture.ink.shape
    if picture.ragged and height == shape[0] and width < shape[1]:
        return replace(picture, ink=np.pad(picture.ink, ((0, 0), (0, shape[1] - width))))
    return picture
