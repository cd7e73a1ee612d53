"""Telling ink from paper in shades of grey, from 0 for black to 1 for white."""

import numpy as np

from rosenblatt.reading.glyphs.picture import Picture

_THUMBNAIL = 28
"""A picture no larger than this has too little paper to show shading or grain."""
_LEAST_CONTRAST = 0.05
_GRAIN_DEVIATIONS = 4
_MEDIAN_TO_DEVIATION = 1.48


def from_grey(grey: np.ndarray, name: str, light_ink: bool) -> Picture:
    """Take the paper away, and bring the ink to full strength.

    `light_ink` decides where the picture does not show which shade is the paper.
    """
    is_large = min(grey.shape) > _THUMBNAIL
    if is_large and (page := _as_page(grey, name)):
        return page
    seen = has_light_ink(grey)
    ink = grey if (light_ink if seen is None else seen) else -grey
    ink = ink - ink.min()
    if seen is not None:
        paper = np.median(_border(ink))
        ink = np.maximum(ink - paper - _grain(_border(ink) - paper), 0)
        ink = _without_clutter(ink * (ink > _LEAST_CONTRAST)) if is_large else ink
    if ink.max() < _LEAST_CONTRAST:
        return Picture(np.zeros_like(ink), name)
    return Picture(ink / ink.max(), name, light_ink=seen)


def has_light_ink(grey: np.ndarray) -> bool | None:
    """Paper is the shade all round the edge, or most of the edge and most of the picture."""
    if min(grey.shape) < 6:
        return None
    light = grey > (grey.min() + grey.max()) / 2
    edge, whole = _border(light).mean(), light.mean()
    for light_ink, paper_edge, paper in ((True, 1 - edge, 1 - whole), (False, edge, whole)):
        if paper_edge > 0.96 or (paper_edge > 0.5 and paper > 0.78):
            return light_ink
    return None


def _as_page(grey: np.ndarray, name: str) -> Picture | None:
    """Read a scan or photo, or give None if it is not mostly paper."""
    marks = grey - _shading(grey)
    # Differences between near pixels show the grain even where the shading has been misjudged.
    grain = min(_grain(marks), _grain(grey[:, 3:] - grey[:, :-3]))
    is_paper = np.abs(marks) <= max(grain, _LEAST_CONTRAST)
    if is_paper.mean() < (0.55 if _border(is_paper).mean() > 0.96 else 0.78):
        return None
    light_ink = bool(marks[~is_paper].sum() > 0)
    ink = np.maximum((marks if light_ink else -marks) - grain / 2, 0)
    ink = _without_clutter(ink * ~is_paper)
    if not ink.any():
        return Picture(ink, name)
    return Picture(np.minimum(ink / np.quantile(ink[ink > 0], 0.75), 1), name, light_ink=light_ink)


def _without_clutter(ink: np.ndarray) -> np.ndarray:
    """Rub out frames and shadows along the edges, and small marks far from the largest."""
    from scipy import ndimage

    marks, count = ndimage.label(ink, np.ones((3, 3)))
    sizes = np.bincount(marks.ravel())
    sizes[0] = 0
    for side in (marks[0], marks[-1], marks[:, 0], marks[:, -1]):
        sizes[np.bincount(side, minlength=count + 1) > 0.9 * len(side)] = 0
    inside = np.ones(count + 1, bool)
    inside[_border(marks)] = False
    if not (sizes * inside).max() >= 4:
        # With nothing else on the page, what runs along its edge is a closely cropped glyph.
        sizes = np.bincount(marks.ravel()) * (np.arange(count + 1) > 0)
    if sizes.max() < max(4, sizes.sum() / 40):
        return np.zeros_like(ink)  # only dust
    rows, columns = np.nonzero(marks == sizes.argmax())
    reach = max(np.ptp(rows), np.ptp(columns)) // 2 + 1
    near = marks[
        max(rows.min() - reach, 0) : rows.max() + reach,
        max(columns.min() - reach, 0) : columns.max() + reach,
    ]
    kept = sizes > sizes.max() / 4
    kept[near] = sizes[near] > 0
    return ink * kept[marks]


def _shading(grey: np.ndarray) -> np.ndarray:
    """Uneven light, as a smooth surface through the shade that covers most of the picture."""
    down, across = (np.vander(np.linspace(-1, 1, side), 3) for side in grey.shape)
    rows, columns = (slice(None, None, max(1, side // 40)) for side in grey.shape)
    terms, shades = np.kron(down[rows], across[columns]), grey[rows, columns].ravel()
    misses = np.abs(shades - np.median(shades))
    for _ in range(6):
        near = misses <= np.median(misses) + 1e-4
        surface = np.linalg.lstsq(terms[near].T @ terms[near], shades[near] @ terms[near])[0]
        misses = np.abs(shades - terms @ surface)
    return (down @ surface.reshape(3, 3) @ across.T).astype(np.float32)


def _grain(differences: np.ndarray) -> float:
    """How far paper strays from its usual shade, given that most of these are paper."""
    return _GRAIN_DEVIATIONS * _MEDIAN_TO_DEVIATION * float(np.median(np.abs(differences)))


def _border(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[1:-1, 0], picture[1:-1, -1]])
