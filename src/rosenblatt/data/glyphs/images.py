"""Image files and arrays of grey levels, turned into ink on paper."""

import warnings
from typing import IO, TYPE_CHECKING

import numpy as np

from rosenblatt.data.glyphs.picture import Picture
from rosenblatt.errors import RosenblattError

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "BMP", "PPM", "GIF", "TIFF", "WEBP")
MAX_PIXELS = 64_000_000

_WORKING_SIDE = 512
_SCAN_SIDE = 40
"""A smaller picture has too little paper to show shading or grain."""
_LEAST_CONTRAST = 0.06
_GRAIN_DEVIATIONS = 4


def read_image(opened: IO[bytes], name: str, light_ink: bool) -> Picture:
    """`light_ink` decides where the image itself does not show which shade is the paper."""
    from PIL import Image, UnidentifiedImageError

    too_large = f"{name} has more than {MAX_PIXELS:,} pixels. Crop it or scale it down."
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(opened, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            grey, opacity = _shades(image)
    except Image.DecompressionBombError:
        raise RosenblattError(too_large) from None
    except UnidentifiedImageError:
        raise RosenblattError(
            f"{name} is not a readable image. Save it again as PNG, JPEG, BMP or PBM."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise RosenblattError(
            f"{name} is a damaged image ({error}). Copy or save it again."
        ) from error
    if opacity is None:
        return from_grey(grey, name, light_ink)
    solid = grey[opacity >= opacity.max() / 2]
    darkest, lightest = np.quantile(solid, [0.02, 0.98])
    if lightest - darkest < 0.4:
        # One shade on nothing: whatever is opaque is ink, be it black or white.
        return Picture(opacity / max(opacity.max(), _LEAST_CONTRAST), name)
    return from_grey(grey * opacity + np.median(solid) * (1 - opacity), name, light_ink)


def _shades(image: "Image") -> tuple[np.ndarray, np.ndarray | None]:
    """Upright lightness, and opacity if any part is transparent, each from 0 to 1."""
    from PIL import ImageOps

    image.draft("L", (_WORKING_SIDE, _WORKING_SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    factor = -(-max(image.size) // _WORKING_SIDE)

    def levels(band: "Image") -> np.ndarray:
        return np.asarray(band.reduce(factor), np.float32)

    if image.mode[0] in "IF":
        # Deep images seldom fill their range, and Pillow's own conversion clips them at 255.
        deep = np.nan_to_num(levels(image.convert("F")), posinf=0, neginf=0)
        return deep / (np.abs(deep).max() or 1), None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        opacity = levels(image.getchannel("A")) / 255
        if opacity.min() < 0.5:
            shade = levels(image.convert("LA").convert("La").getchannel(0)) / 255
            return np.minimum(shade / np.maximum(opacity, 1e-6), 1), opacity
    return levels(image.convert("L")) / 255, None


def to_full_strength(levels: np.ndarray, name: str) -> np.ndarray:
    """Scale each picture from 0 to 1, whether it came as 0 to 255, 0 to 16, or -1 and 1."""
    levels = levels.astype(np.float32)
    if not np.isfinite(levels).all():
        raise RosenblattError(f"{name} has pixels that are NaN or infinite. Use 0 for paper.")
    levels -= np.minimum(levels.min(axis=(-2, -1), keepdims=True), 0)
    strongest = levels.max(axis=(-2, -1), keepdims=True)
    return levels / np.where(strongest > 0, strongest, 1)


def from_levels(levels: np.ndarray, name: str) -> Picture:
    """An array in which higher means more ink, unless it is plainly a photo of light paper."""
    is_grey = levels.max() > 1
    levels = to_full_strength(levels, name)
    if is_grey and (levels.min() == 1 or _has_light_ink(levels) is False):
        return from_grey(levels, name, light_ink=False)
    return Picture(levels, name)


def from_grey(grey: np.ndarray, name: str, light_ink: bool) -> Picture:
    """Take away the paper, with its shading and grain, and bring the ink to full strength."""
    is_scan = min(grey.shape) >= _SCAN_SIDE
    if is_scan:
        grey = grey - _shading(grey)
    seen = _has_light_ink(grey)
    ink = grey if (light_ink if seen is None else seen) else -grey
    ink = ink - ink.min()
    if seen is not None:
        border = _border(ink)
        paper = np.median(border)
        grain = 1.48 * np.median(np.abs(border - paper))
        ink = np.maximum(ink - paper - _GRAIN_DEVIATIONS * grain, 0)
    if ink.max() < _LEAST_CONTRAST:
        return Picture(np.zeros_like(ink), name)
    # Faint pencil is as much ink as the black speck beside it.
    full = np.median(ink[ink >= ink.max() / 4]) if is_scan else ink.max()
    return Picture(np.minimum(ink / full, 1).astype(np.float32), name, light_ink=seen)


def _border(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[1:-1, 0], picture[1:-1, -1]])


def _has_light_ink(grey: np.ndarray) -> bool | None:
    """Paper is the shade all round the edge, or most of the edge and most of the picture."""
    if min(grey.shape) < 6:
        return None
    light = grey > (grey.min() + grey.max()) / 2
    edge, whole = _border(light).mean(), light.mean()
    for light_ink, paper_edge, paper in ((True, 1 - edge, 1 - whole), (False, edge, whole)):
        if paper_edge > 0.96 or (paper_edge > 0.5 and paper > 0.72):
            return light_ink
    return None


def _shading(grey: np.ndarray) -> np.ndarray:
    """Uneven light, as a smooth surface through the shade that covers most of the picture."""
    down, across = np.meshgrid(*(np.linspace(-1, 1, side) for side in grey.shape), indexing="ij")
    terms = np.stack([np.ones_like(down), down, across, down**2, across**2, down * across], -1)
    step = max(1, min(grey.shape) // _SCAN_SIDE)
    known, shades = terms[::step, ::step].reshape(-1, 6), grey[::step, ::step].ravel()
    misses = np.abs(shades - np.median(shades))
    for _ in range(6):
        near = misses <= np.median(misses)
        surface = np.linalg.lstsq(known[near], shades[near])[0]
        misses = np.abs(shades - known @ surface)
    return (terms @ surface).astype(np.float32)
