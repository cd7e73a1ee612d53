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
    seen, scores = ink_of(batch).reshape(len(drawings), -1), np.nan_to_num(answers.score).tolist()
    fires = (answers.guess == 1).tolist()
    wanted = [*(name == letter for name in alphabet_pixels()), *(it_is for _, it_is in examples)]
    reading = {
        "letter": letter,
        **_in_hundredths(model.weights[0], seen[0], float(model.bias[0]), scores[0]),
        "rescaled": not np.array_equal(seen[0], _pictures([drawing]).ravel()),
        "fires": fires[0],
        "right": sum(guess == truth for guess, truth in zip(fires[1:], wanted, strict=True)),
        "epochs": model.report.epochs,
        "copies": model.report.extra_rows,
        "taught": None,
    }
    if "1" not in drawing:
        reading["score"] = None
    if (it_is := dict(examples).get(drawing)) is not None:
        untaught = _model(letter, tuple(each for each in examples if each[0] != drawing))
        [(_, earlier)] = untaught.answer_batches(untaught.open(_pictures([drawing]), ReadOptions()))
        apart = np.abs(seen[1:] - seen[0]).sum(axis=1)
        rivals = [at for at, truth in enumerate(wanted) if truth != it_is]
        rival = min(rivals, key=apart.__getitem__, default=0)
        reading["taught"] = {
            "it_is": it_is,
            "before": _hundredths(float(earlier.score[0])) / 100,
            "rival": [*alphabet_pixels(), *[None] * len(examples)][rival],
            "apart": int(np.ceil(apart[rival])),
        }
    return reading


def _in_hundredths(
    weights: np.ndarray, ink: np.ndarray, bias: float, score: float
) -> dict[str, Any]:
    """Rounded so that what is shown adds up: the contributions nearest a half go the other way."""
    exact, total = 100 * weights.astype(float) * ink, _hundredths(score) - round(100 * bias)
    shown, inked = exact.round(), np.flatnonzero(ink)
    if lack := total - int(shown.sum()):
        nearest = np.argsort(np.sign(lack) * (shown - exact)[inked], kind="stable")
        shown[inked[nearest[: abs(lack)]]] += np.sign(lack)
    return {
        "weights": (
            np.where(ink == 1, shown, (100 * weights.astype(float)).round()) / 100
        ).tolist(),
        "contributions": (shown / 100).tolist(),
        "ink": shown.sum() / 100,
        "bias": round(100 * bias) / 100,
        "score": _hundredths(score) / 100,
    }


def _hundredths(score: float) -> int:
    """A score that fires never shows as 0."""
    return round(100 * score) or int(score > 0)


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
