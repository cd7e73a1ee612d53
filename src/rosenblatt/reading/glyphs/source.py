"""Picture files, folders and arrays as batches of glyphs on a grid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, listing, option
from rosenblatt.notes import Notes
from rosenblatt.reading.folders import Member, refuse_splits
from rosenblatt.reading.glyphs import idx, images, text
from rosenblatt.reading.glyphs.arrays import as_pictures
from rosenblatt.reading.glyphs.files import File, find_files, recognises
from rosenblatt.reading.glyphs.picture import Picture, Shape
from rosenblatt.reading.glyphs.schema import (
    MAX_SIDE,
    GlyphSchema,
    parse_grid,
    to_levels,
)
from rosenblatt.reading.options import FeatureOptions, ReadOptions
from rosenblatt.reading.source import Batch, Source
from rosenblatt.reading.tables.cells import is_literal, trimmed
from rosenblatt.reading.tables.frames import given_labels

__all__ = ["GlyphSource", "recognises"]

_SAMPLE = 100
_PIXELS_AT_ONCE = 2**22


class GlyphSource(Source):
    kind = "glyphs"
    _literal = False

    def __init__(self, name: str, paths: Sequence[Path | None], options: ReadOptions) -> None:
        """`paths` are files and folders; None is standard input."""
        self.name, self.options, self.notes = name, options, Notes()
        self._files = find_files(paths, options, self.notes)
        self.paths = [file.input.path for file in self._files if file.input.path]
        # A built-in example is known by its name, not by where it is installed.
        self._alone = [file.input.name for file in self._files] == list(map(str, paths[:1]))
        sets = [file for file in self._files if file.format == "idx"]
        self.paths += filter(None, map(self._label_file, sets))
        if options.labels and len(sets) != 1:
            raise RosenblattError(
                f"{option('labels')} goes with one IDX file, which {name} is not. Leave it out.",
                "option",
            )

    @staticmethod
    def from_array(images: Any, y: Any = None, name: str = "the array") -> GlyphSource:
        """A stack or list of pictures, one picture, or flat rows. Higher numbers are ink."""
        return _ArraySource(name, images, y)

    def schema(self, options: FeatureOptions) -> GlyphSchema:
        options.refuse_for(self.kind, self.name)
        refuse_splits(self.name, (file.label for file in self._files if file.label))
        shape = None if options.grid is None else parse_grid(options.grid)
        sample = self._sample(shape, light_ink=False)
        seen = [picture.light_ink for picture in sample]
        light_ink = seen.count(True) > seen.count(False)
        if light_ink and None in seen:
            sample = self._sample(shape, light_ink=True)
        chosen = GlyphSchema.choose(sample, options.grid, light_ink)
        return replace(chosen, learning=True, literal_labels=self._literal)

    def batches(
        self, schema: GlyphSchema, *, labelled: bool, keep: Sequence[str] = ()
    ) -> Iterator[Batch]:
        if keep:
            raise RosenblattError(
                f"{option('keep')} is for tables, and {self.name} holds pictures. Leave it out.",
                "option",
            )
        blanks, rows, labels = list[str](), 0, 0
        pictures = self._pictures(schema.shape, schema.light_ink, labelled)
        placed = schema.place(pictures)
        while lot := list(islice(placed, _PIXELS_AT_ONCE // max(schema.width, 256))):
            batch = self._batch(lot, rows, labelled)
            rows, labels = rows + len(lot), labels + sum(row.label is not None for row in lot)
            if labelled and batch.blank is not None and batch.blank.any():
                blanks += [lot[index].name for index in np.flatnonzero(batch.blank)]
                batch = batch.take(np.flatnonzero(~batch.blank)) if schema.learning else batch
            if len(batch):
                yield batch
        if labelled and not labels:
            raise RosenblattError(
                f"{self.name} has no labels. Put a [label] line above each glyph, or each class's "
                "files in a subfolder named after it; for an array, give y."
            )
        if blanks and schema.learning and len(blanks) == rows:
            raise RosenblattError(f"Every picture in {self.name} is blank. Check the files.")
        if blanks:
            fate = "left out" if schema.learning else "counted as mistakes"
            self.notes.warn(f"Blank pictures, {fate}: {listing(blanks)}.")

    def _batch(self, lot: list[Picture], before: int, labelled: bool) -> Batch:
        levels = to_levels(np.stack([row.ink for row in lot]))
        return Batch(
            inputs=levels,
            labels=_texts(row.label for row in lot) if labelled else None,
            file=self.name,
            lines=np.arange(1, len(lot) + 1) + before,
            unit="glyph",
            kept=_texts(row.name for row in lot).to_frame("glyph"),
            blank=levels.max(axis=(1, 2)) == 0,
        )

    def _sample(self, shape: Shape | None, light_ink: bool) -> list[Picture]:
        """Pictures from all through the files, so that no one class decides the grid."""
        files = self._files[:: -(-len(self._files) // _SAMPLE) or 1]
        each = 5 * _SAMPLE // max(len(files), 1)
        return [
            _outline(picture)
            for file in files
            for picture in islice(self._read(file, shape, light_ink, labelled=False), each)
        ]

    def _pictures(self, shape: Shape, light_ink: bool, labelled: bool) -> Iterator[Picture]:
        if (
            labelled
            and self._files
            and all(f.label == Path(f.input.name).stem for f in self._files)
        ):
            self.notes.remark(f"The files of {self.name} are labelled by their names.")
        for done, file in enumerate(self._files):
            self.fraction_read = done / len(self._files)
            yield from self._read(file, shape, light_ink, labelled)
        self.fraction_read = 1.0

    def _read(
        self, file: File, shape: Shape | None, light_ink: bool, labelled: bool
    ) -> Iterator[Picture]:
        name = self.name if self._alone else file.input.name
        pictures: Iterable[Picture]
        if file.format == "idx":
            pictures = self._read_idx(file, name, labelled)
        elif file.format == "image":
            with file.input.fresh().seekable() as opened:
                pictures = [images.read_image(opened, name, light_ink)]
        else:
            # A pipe can be read again only if every reading of it is a sample.
            blocks = file.input.blocks(self.notes, sampling=not file.input.size)
            lines = (line for block in blocks for line in block.decode().split("\n")[:-1])
            pictures = text.read_glyphs(lines, name, shape[0] if shape else None)
        for picture in pictures:
            yield picture if picture.label or not file.label else replace(picture, label=file.label)

    def _read_idx(self, file: File, name: str, labelled: bool) -> Iterator[Picture]:
        path, label_file = file.input.path, self._label_file(file)
        if path is None or not file.input.size or isinstance(file.input, Member):
            raise RosenblattError(
                f"{name}: IDX cannot be read from a pipe or an archive. Name the file itself."
            )
        labels, done = None, 0
        for pictures, count in idx.read_pictures(path):
            if labelled and labels is None:
                if label_file is None:
                    raise RosenblattError(
                        f"{name} has no label file beside it. Name one with {option('labels')}."
                    )
                labels = idx.read_labels(label_file, path, count)
            for ink in images.to_full_strength(pictures, name):
                label = None if labels is None else str(labels[done])
                done += 1
                self.fraction_read += 1 / count / len(self._files)
                yield Picture(ink, f"{name}:{done}", label)

    def _label_file(self, file: File) -> Path | None:
        if self.options.labels:
            return Path(self.options.labels).expanduser()
        return idx.labels_beside(Path(file.input.name))


def _outline(picture: Picture) -> Picture:
    """Of a picture larger than any grid, keep only its size and whether it has ink."""
    if max(picture.ink.shape) <= MAX_SIDE:
        return picture
    return replace(picture, ink=np.broadcast_to(picture.ink.max(), picture.ink.shape))


def _texts(texts: Iterable[str | None]) -> pl.Series:
    """File names need not be valid Unicode, which Polars requires."""
    spelt = [text and text.encode(errors="backslashreplace").decode() for text in texts]
    return pl.Series("label", spelt, pl.String)


class _ArraySource(GlyphSource):
    def __init__(self, name: str, images: Any, y: Any) -> None:
        super().__init__(name, [], ReadOptions())
        self._images = images
        labels = None if y is None else given_labels(y, np.size(y))
        self._labels = None if labels is None else trimmed(labels).to_list()
        self._literal = labels is not None and is_literal(labels)

    def _sample(self, shape: Shape | None, light_ink: bool) -> list[Picture]:
        pictures = self._pictures(shape, light_ink, labelled=False)
        return list(map(_outline, islice(pictures, 10 * _SAMPLE)))

    def _pictures(self, shape: Shape | None, light_ink: bool, labelled: bool) -> Iterator[Picture]:
        labels = self._labels
        arrays = as_pictures(self._images, None if labels is None else len(labels), shape)
        for index, levels in enumerate(arrays):
            picture = images.from_levels(levels, f"{self.name}:{index + 1}")
            yield picture if labels is None else replace(picture, label=labels[index])
