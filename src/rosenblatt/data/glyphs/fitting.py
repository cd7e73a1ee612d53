"""Centring and scaling a picture to a grid."""

import numpy as np

from rosenblatt.data.glyphs.picture import Shape

_SPECK = 0.05
"""A mark with less than this share of the largest mark's ink is not part of the glyph."""
_FAINT = 0.3


def span(pictures: np.ndarray) -> np.ndarray:
    """For each picture, the share of its height and of its width that the ink reaches across."""
    inked = pictures > 0
    shares = []
    for lines in (inked.any(axis=-1), inked.any(axis=-2)):
        margins = lines.argmax(axis=-1) + lines[..., ::-1].argmax(axis=-1)
        shares.append(lines.any(axis=-1) * (1 - margins / lines.shape[-1]))
    return np.stack(shares, axis=-1)


def crop(ink: np.ndarray) -> np.ndarray:
    """The smallest box that holds the glyph, leaving out specks. The picture must have ink."""
    from scipy import ndimage

    marks, _ = ndimage.label(ink >= _FAINT * ink.max(), structure=np.ones((3, 3)))
    sizes = np.bincount(marks.ravel())
    sizes[0] = 0
    glyph = (sizes >= _SPECK * sizes.max())[marks]
    rows, columns = np.flatnonzero(glyph.any(axis=1)), np.flatnonzero(glyph.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def fit(ink: np.ndarray, shape: Shape, stretch: float) -> np.ndarray:
    """Crop to the glyph and scale it to fill the grid, changing its proportions by `stretch` at
    most, so that a narrow letter is widened but an I does not become a block."""
    fitted = np.zeros(shape, np.float32)
    if not ink.any():
        return fitted
    glyph = crop(ink)
    zooms = np.divide(shape, glyph.shape)
    zooms = np.minimum(zooms, zooms.min() * stretch)
    height, width = np.maximum(np.rint(zooms * glyph.shape), 1).astype(int)
    scaled = _averaging(glyph.shape[0], height) @ glyph @ _averaging(glyph.shape[1], width).T
    top, left = (shape[0] - height) // 2, (shape[1] - width) // 2
    # Averaging fades strokes that are thinner than a cell, so their tone is restored.
    fitted[top : top + height, left : left + width] = scaled * _tone(glyph) / _tone(scaled)
    return np.minimum(fitted, 1)


def _averaging(old: int, new: int) -> np.ndarray:
    """The share of each new cell that each old cell covers."""
    edges, cells = np.linspace(0, old, new + 1)[:, None], np.arange(old)
    overlap = np.minimum(edges[1:], cells + 1) - np.maximum(edges[:-1], cells)
    return np.maximum(overlap, 0) * new / old


def _tone(ink: np.ndarray) -> float:
    """The strength of a typical drop of ink."""
    return float((ink**2).sum() / ink.sum())
