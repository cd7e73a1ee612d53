"""Glyphs and pictures for the tests to read."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rosenblatt.reading.glyphs.examples import alphabet
from rosenblatt.reading.glyphs.schema import ink_of
from rosenblatt.reading.options import ReadOptions

INKS, NAMES = alphabet()
LETTERS = dict(zip(NAMES, INKS, strict=True))


def typed(ink, on="#", off="."):
    return "".join("".join(on if pixel else off for pixel in row) + "\n" for row in ink)


def page(ink, zoom=12, top=20, left=35, shape=(110, 130)):
    """A glyph enlarged on a page, as ink from 0 to 1."""
    large = np.kron(ink, np.ones((zoom, zoom)))
    whole = np.zeros(shape)
    whole[top : top + large.shape[0], left : left + large.shape[1]] = large
    return whole


def grey(levels):
    return Image.fromarray(np.clip(levels, 0, 255).astype(np.uint8))


def rendered(letter, typeface, size, centre):
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    image = Image.new("L", (80, 80), "white")
    font = ImageFont.truetype(fonts / f"{typeface}.ttf", size)
    ImageDraw.Draw(image).text(centre, letter, "black", font, "mm")
    return image


def seen(model, data):
    """The pictures as they reach the model."""
    batches = model.open(data, ReadOptions()).batches(model.encoding.schema, labelled=False)
    return np.concatenate([ink_of(batch) for batch in batches])


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(contents, Image.Image):
        contents.save(path)
    else:
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path
