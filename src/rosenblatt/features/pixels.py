"""A feature for each pixel."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from rosenblatt.features import damage
from rosenblatt.features.encoding import Encoding
from rosenblatt.notes import Notes
from rosenblatt.reading.glyphs import placing
from rosenblatt.reading.glyphs.schema import GlyphSchema, ink_of
from rosenblatt.reading.options import FeatureOptions
from rosenblatt.reading.source import Batch

FEW_GLYPHS = 1000
_PIXELS_AT_ONCE = 2**20
_COPIES = 20_000
_COPIED_PIXELS = 2**22


class GlyphEncoding(GlyphSchema, Encoding):
    kind = "glyphs"

    @property
    def schema(self) -> GlyphSchema:
        return GlyphSchema(self.shape, self.aligned, self.stretch, self.light_ink)

    @property
    def learning_schema(self) -> GlyphSchema:
        return GlyphSchema(self.shape, self.aligned, self.stretch, self.light_ink, learning=True)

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
            copies[enlarged] = placing.fit_edges(copies[enlarged], self.shape, self.stretch)
        return damage.training_copies(copies, self.aligned, rng)
