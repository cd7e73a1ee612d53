"""The Letters view's questions, put to a model that `rosenblatt.train` makes.

A drawing travels as a string of 0 and 1, row by row.
"""

import re
from functools import cache, lru_cache
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.features.damage import flip_pixels
from rosenblatt.model.model import Model
from rosenblatt.playground.fields import Fields
from rosenblatt.reading.glyphs.examples import alphabet
from rosenblatt.reading.glyphs.schema import ink_of
from rosenblatt.reading.options import ReadOptions

MAX_EXAMPLES = 60
_SHAPE = (5, 4)
_PIXELS = _SHAPE[0] * _SHAPE[1]
_NOISE = 0.05

Examples = tuple[tuple[str, bool], ...]
"""Drawings, each with whether it is the letter."""


@cache
def alphabet_pixels() -> dict[str, str]:
    glyphs, names = alphabet()
    return dict(zip(names, map(_spelt, glyphs), strict=True))


def read(fields: Fields) -> dict[str, Any]:
    """The verdict on `pixels` and the reasons for it, and the verdicts on the training glyphs."""
    letter, examples = _lesson(fields)
    drawing = _checked(fields.given.get("pixels"))
    model = _model(letter, examples)
    drawings = [drawing, *alphabet_pixels().values(), *(pixels for pixels, _ in examples)]
    source = model.open(_pictures(drawings), ReadOptions())
    [(batch, answers)] = model.answer_batches(source)
    seen, weights = ink_of(batch)[0].ravel(), model.weights[0]
    fires, letters = (answers.guess == 1).tolist(), len(alphabet_pixels())
    blank = "1" not in drawing
    return {
        "letter": letter,
        "weights": weights.tolist(),
        "bias": float(model.bias[0]),
        "contributions": (seen * weights + 0).tolist(),
        "ink": float(seen @ weights),
        "rescaled": not np.array_equal(seen, _pictures([drawing]).ravel()),
        "score": None if blank else float(answers.score[0]),
        "fires": fires[0],
        "alphabet": fires[1 : 1 + letters],
        "examples": fires[1 + letters :],
        "epochs": model.report.epochs,
        "copies": model.report.extra_rows,
    }


def model_file(fields: Fields) -> bytes:
    return _model(*_lesson(fields)).to_bytes()


def add_noise(fields: Fields) -> dict[str, str]:
    """The drawing with at least one pixel flipped."""
    noisy = drawing = _checked(fields.given.get("pixels"))
    while noisy == drawing:
        noisy = _spelt(flip_pixels(_pictures([drawing]), _NOISE, np.random.default_rng()))
    return {"pixels": noisy}


@lru_cache(maxsize=64)
def _model(letter: str, examples: Examples) -> Model:
    from rosenblatt.training import train  # loads Numba, which the Points view never needs

    drawings = [*alphabet_pixels().values(), *(pixels for pixels, _ in examples)]
    labels = [*alphabet_pixels(), *(letter if it_is else "other" for _, it_is in examples)]
    return train(_pictures(drawings), labels, positive=letter)


def _lesson(fields: Fields) -> tuple[str, Examples]:
    examples = []
    for example in fields.items("examples", MAX_EXAMPLES):
        if not isinstance(example, list) or len(example) != 2 or example[1] not in (False, True):
            raise RosenblattError("An example must be a drawing and whether it is the letter.")
        if "1" not in _checked(example[0]):
            raise RosenblattError("An example has no ink. Draw something first.")
        examples.append((example[0], bool(example[1])))
    return fields.choice("letter", list(alphabet_pixels())), tuple(examples)


def _checked(pixels: Any) -> str:
    if not isinstance(pixels, str) or not re.fullmatch(f"[01]{{{_PIXELS}}}", pixels):
        raise RosenblattError(f"A drawing must be {_PIXELS} pixels, each 0 or 1.")
    return pixels


def _pictures(drawings: list[str]) -> np.ndarray:
    return np.array([list(map(int, each)) for each in drawings], np.float32).reshape(-1, *_SHAPE)


def _spelt(picture: np.ndarray) -> str:
    return "".join(str(round(ink)) for ink in picture.ravel())
