"""Image files and arrays of grey levels, turned into ink on paper."""

import warnings
from typing import IO, TYPE_CHECKING

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.reading.glyphs.paper import from_grey, has_light_ink
from rosenblatt.reading.glyphs.picture import Picture
from rosenblatt.reading.glyphs.placing import span

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "BMP", "PPM", "GIF", "TIFF", "WEBP", "AVIF")
MAX_PIXELS = 64_000_000
"""As decoded. A JPEG is decoded at down to an eighth of its width and height."""

_WORKING_SIDE = 1024


def read_image(opened: IO[bytes], name: str, light_ink: bool) -> Picture:
    """`light_ink` decides where the image itself does not show which shade is the paper."""
    from PIL import Image, UnidentifiedImageError

    too_large = f"{name} has more than {MAX_PIXELS:,} pixels. Crop it or scale it down."
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(opened, formats=FORMATS) as image:
            image.draft(None, (_WORKING_SIDE, _WORKING_SIDE))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            # A camera's MPO is a JPEG with previews after it.
            has_pages = getattr(image, "is_animated", False) and image.format != "MPO"
            grey, opacity = _shades(image)
    except Image.DecompressionBombError:
        raise RosenblattError(too_large, "limit") from None
    except UnidentifiedImageError:
        raise RosenblattError(
            f"{name} is not a readable image. Save it again as PNG, JPEG, BMP or PBM."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise RosenblattError(
            f"{name} is a damaged image ({error}). Copy or save it again."
        ) from error
    if has_pages:
        raise RosenblattError(f"{name} has several pages or frames. Save each as a file.")
    if opacity is None:
        return from_grey(grey, name, light_ink)
    solid = opacity > opacity.max() / 2
    is_card = solid.any() and solid.mean() > 0.75 * span(solid[None]).prod()
    if is_card and np.ptp(grey[solid]) > 0.3:
        return from_grey(np.where(solid, grey, np.median(grey[solid])), name, light_ink)
    # Whatever is opaque is ink, be it black or white.
    return Picture(to_full_strength(opacity, name), name)


def _shades(image: "Image") -> tuple[np.ndarray, np.ndarray | None]:
    """Upright lightness, and opacity if any part is transparent, each from 0 to 1."""
    from PIL import ImageOps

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
    grey = levels(image.convert("L")) / 255
    if image.mode not in ("1", "L"):
        # Red on green is nearly one shade of grey, but plain in a single colour.
        colour = max((levels(band) / 255 for band in image.convert("RGB").split()), key=np.std)
        grey = colour if colour.std() > 3 * grey.std() else grey
    return grey, None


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
    if is_grey and (levels.min() == 1 or has_light_ink(levels) is False):
        return from_grey(levels, name, light_ink=False)
    return Picture(levels, name)
