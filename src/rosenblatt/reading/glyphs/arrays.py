"""Pictures that a Python caller holds as arrays."""

import math
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.reading.glyphs.picture import Shape


def as_pictures(images: Any, labels: int | None, shape: Shape | None) -> list[np.ndarray]:
    """A stack or list of pictures, one picture, or flat rows, as a list of pictures.

    `labels` is how many labels came with them, and `shape` the grid if there is one yet.
    """
    try:
        if isinstance(images, list | tuple) and images and np.ndim(images[0]) == 2:
            pictures = [np.asarray(image, np.float32) for image in images]
        else:
            pictures = list(_stacked(np.asarray(images, np.float32), labels, shape))
    except (TypeError, ValueError) as error:
        raise RosenblattError(f"The array cannot be read as pictures: {error}.") from error
    for number, picture in enumerate(pictures, 1):
        if picture.ndim != 2 or not picture.size:
            raise RosenblattError(
                f"The array, picture {number}: it must be rows of numbers. "
                "Use 0 for paper and higher numbers for ink."
            )
    if labels not in (None, len(pictures)):
        raise RosenblattError(
            f"There are {len(pictures):,} pictures but {labels:,} labels. Give one for each."
        )
    return pictures


def _stacked(array: np.ndarray, labels: int | None, shape: Shape | None) -> np.ndarray:
    if array.ndim == 3:
        return array
    if array.ndim not in (1, 2):
        raise ValueError(f"it has {array.ndim} dimensions, not (pictures, height, width)")
    pixels = array.shape[-1]
    if shape and pixels == shape[0] * shape[1]:
        return array.reshape(-1, *shape)
    if array.ndim == 2 and labels in (None, 1):
        return array[None]
    if (side := math.isqrt(pixels)) ** 2 == pixels:
        return array.reshape(-1, side, side)
    raise ValueError(f"rows of {pixels:,} values fit no grid; reshape to (pictures, height, width)")
