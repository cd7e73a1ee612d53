"""Picture files, folders and arrays as batches of glyphs on a grid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.data.glyphs import idx, images, text
from rosenblatt.data.glyphs.arrays import as_pictures
from rosenblatt.data.glyphs.encoding import GlyphEncoding, GlyphLayout, parse_grid, to_levels
from rosenblatt.data.glyphs.files import File, find_files, recognises
from rosenblatt.data.glyphs.picture import Picture, Shape
from rosenblatt.data.options import FeatureOptions, ReadOptions
from rosenblatt.data.protocol import Batch, Source
from rosenblatt.errors import RosenblattError, listing
from rosenblatt.notes import Notes

__all__ = ["GlyphSource", "recognises"]

_SAMPLE = 100
_PIXELS_AT_ONCE = 2**22


class GlyphSource(Source):
    kind = "glyphs"

    def __init__(self, name: str, paths: list[Path], options: ReadOptions) -> None:
        self.name, self.options, self.notes = name, options, Notes()
        self._files = find_files(paths, options.format, self.notes)
        self.paths = [file.path for file in self._files]
        if options.labels:
            self.paths.append(Path(options.labels))
        # Standard input and built-in examples are known by their names, not by where they are.
        self._alone = paths == [file.path for file in self._files] and len(paths) == 1

    @staticmethod
    def from_array(images: Any, y: Any = None, name: str = "the array") -> GlyphSource:
        """A stack or list of pictures, one picture, or flat rows. Higher numbers are ink."""
        return _ArraySource(name, images, y)

    def layout(self, options: FeatureOptions) -> GlyphLayout:
        unused = {"--target": options.target, "--features": options.features}
        unused |= {"--ignore": options.ignore}
        for flag in [flag for flag, given in unused.items() if given] + ["--degree"] * (
            options.degree != 1
        ):
            raise RosenblattError(f"{flag} is for tables, and {self.name} holds pictures. Omit it.")
        shape = None if options.grid is None else parse_grid(options.grid)
        sample = self._sample(shape, light_ink=False)
        seen = [picture.light_ink for picture in sample]
        light_ink = seen.count(True) > seen.count(False)
        if light_ink and None in seen:
            sample = self._sample(shape, light_ink=True)
        return GlyphLayout(GlyphEncoding.choose(sample, options.grid, light_ink), learning=True)

    def batches(
        self, layout: GlyphLayout, *, labelled: bool, keep: Sequence[str] = ()
    ) -> Iterator[Batch]:
        if keep:
            raise RosenblattError(f"--keep is for tables, and {self.name} holds pictures. Omit it.")
        encoding, blanks, rows, labels = layout.encoding, list[str](), 0, 0
        pictures = self._pictures(encoding.shape, encoding.light_ink, labelled)
        placed = (_Row(picture, encoding) for picture in pictures)
        while lot := list(islice(placed, _PIXELS_AT_ONCE // max(encoding.width, 256))):
            batch = self._batch(lot, rows, labelled)
            rows, labels = rows + len(lot), labels + sum(row.label is not None for row in lot)
            if labelled and batch.blank is not None and batch.blank.any():
                blanks += [lot[index].name for index in np.flatnonzero(batch.blank)]
                batch = batch.take(np.flatnonzero(~batch.blank)) if layout.learning else batch
            if len(batch):
                yield batch
        if labelled and not labels:
            raise RosenblattError(
                f"{self.name} has no labels. Put a [label] line above each glyph, or each class's "
                "files in a subfolder named after it; for an array, give y."
            )
        if blanks and layout.learning and len(blanks) == rows:
            raise RosenblattError(f"Every picture in {self.name} is blank. Check the files.")
        if blanks:
            fate = "left out" if layout.learning else "counted as mistakes"
            self.notes.warn(f"Blank pictures, {fate}: {listing(blanks)}.")

    def _batch(self, lot: list[_Row], before: int, labelled: bool) -> Batch:
        levels = np.stack([row.levels for row in lot])
        return Batch(
            inputs=levels,
            labels=pl.Series([row.label for row in lot], dtype=pl.String) if labelled else None,
            file=self.name,
            lines=np.arange(1, len(lot) + 1) + before,
            unit="glyph",
            kept=pl.DataFrame({"glyph": [row.name for row in lot]}),
            blank=~levels.any(axis=(1, 2)),
        )

    def _sample(self, shape: Shape | None, light_ink: bool) -> list[Picture]:
        """Pictures from all through the files, so that no one class decides the grid."""
        files = self._files[:: -(-len(self._files) // _SAMPLE) or 1]
        each = 5 * _SAMPLE // max(len(files), 5)
        return [
            picture
            for file in files
            for picture in islice(self._read(file, shape, light_ink, labelled=False), each)
        ]

    def _pictures(self, shape: Shape, light_ink: bool, labelled: bool) -> Iterator[Picture]:
        for done, file in enumerate(self._files):
            self.fraction_read = done / len(self._files)
            yield from self._read(file, shape, light_ink, labelled)
        self.fraction_read = 1.0

    def _read(
        self, file: File, shape: Shape | None, light_ink: bool, labelled: bool
    ) -> Iterator[Picture]:
        name = self.name if self._alone else str(file.path)
        if file.format == "idx":
            yield from self._read_idx(file.path, name, labelled)
            return
        pictures: Iterable[Picture]
        try:
            if file.format == "image":
                with file.path.open("rb") as opened:
                    pictures = [images.read_image(opened, name, light_ink)]
            else:
                typed = file.path.read_text("utf-8-sig")
                pictures = text.read_glyphs(typed, name, shape[0] if shape else None)
        except OSError as error:
            raise RosenblattError(f"Cannot read {name}: {error.strerror}.") from error
        for picture in pictures:
            yield picture if picture.label else replace(picture, label=file.label)

    def _read_idx(self, path: Path, name: str, labelled: bool) -> Iterator[Picture]:
        labels, done = None, 0
        for pictures, count in idx.read_pictures(path):
            if labelled and labels is None:
                given = self.options.labels
                labels = idx.read_labels(Path(given or idx.labels_beside(path)), path, count)
            for levels in pictures:
                label = None if labels is None else str(labels[done])
                done += 1
                yield Picture(levels / np.float32(levels.max() or 1), f"{name}:{done}", label)


class _Row:
    """A picture once placed, which lets go of the full-sized original."""

    def __init__(self, picture: Picture, encoding: GlyphEncoding) -> None:
        self.name, self.label = picture.name, picture.label
        self.levels = to_levels(encoding.place(picture))


class _ArraySource(GlyphSource):
    def __init__(self, name: str, images: Any, y: Any) -> None:
        super().__init__(name, [], ReadOptions())
        self._images = images
        self._labels = None if y is None else [None if v is None else str(v) for v in y]

    def _sample(self, shape: Shape | None, light_ink: bool) -> list[Picture]:
        return list(islice(self._pictures(shape, light_ink, labelled=False), 5 * _SAMPLE))

    def _pictures(self, shape: Shape | None, light_ink: bool, labelled: bool) -> Iterator[Picture]:
        labels = self._labels
        arrays = as_pictures(self._images, None if labels is None else len(labels), shape)
        for index, levels in enumerate(arrays):
            picture = images.from_levels(levels, str(index + 1))
            yield picture if labels is None else replace(picture, label=labels[index])
