"""From the settings and the data's statistics to the numbers that the kernel learns by."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rosenblatt.engine.moments import Moments, length
from rosenblatt.engine.net import Penalty, Rule
from rosenblatt.engine.rows import overflow
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import RosenblattError, listing, option

MARGIN_IN_ROW_LENGTHS = 2.0
ROUNDING_NOISE = 1e-14
_TIE = 1e-9


def has_automatic_margin(settings: Settings) -> bool:
    return settings.margin == "auto" and settings.variant == "averaged"


def needs_moments(settings: Settings) -> bool:
    return settings.standardize or has_automatic_margin(settings)


def scaling(
    settings: Settings, moments: Moments | None, width: int, given: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's centre and scale, chosen from its values and never from their storage.

    A mostly non-zero column is centred and divided by its deviation. A mostly-zero one stays sparse
    and is divided by half the root mean square of its non-zero values, so that rare words are not
    blown up. The two agree on a column that is half ones. A constant column gets the scale 0.
    Columns whose `given` scale is not NaN take that, and are not centred.
    """
    if moments is None or not settings.standardize:
        return np.zeros(width), np.ones(width)
    size = length(moments.mean, moments.deviation)
    centre = np.zeros(width)
    spread = size * np.sqrt(moments.rows / np.maximum(moments.nonzero, 1)) / 2
    full = np.flatnonzero(moments.nonzero > moments.rows / 2)
    if settings.fit_intercept:
        centre[full], spread[full] = moments.mean[full], moments.deviation[full]
    else:
        spread[full] = size[full]
    with np.errstate(over="ignore"):
        scale = np.divide(1, spread, np.zeros(width), where=spread > ROUNDING_NOISE * size)
    if given is None:
        return centre, scale
    return np.where(np.isnan(given), centre, 0), np.where(np.isnan(given), scale, given)


def step_and_margin(settings: Settings) -> tuple[float, float]:
    """Under an automatic margin, the step has yet to be divided by the rows' size."""
    step = float(settings.eta0)
    if isinstance(settings.margin, str):
        return step, step if has_automatic_margin(settings) else 0.0
    return step, float(settings.margin)


def make_rule(
    settings: Settings,
    moments: Moments | None,
    centre: np.ndarray,
    scale: np.ndarray,
    class_weights: np.ndarray,
    sample_weight: float,
    rows: int,
) -> Rule:
    """`sample_weight` is the sum, over `rows` rows, of class weight times sample weight."""
    bias_input, (step, margin) = float(settings.fit_intercept), step_and_margin(settings)
    tie = _TIE * margin
    if moments is not None and needs_moments(settings):
        with np.errstate(over="ignore", invalid="ignore"):
            offsets, deviations = (moments.mean - centre) * scale, moments.deviation * scale
            squared_length = np.square(offsets).sum() + np.square(deviations).sum() + bias_input
        # What an update adds, on average, to the score of the row that caused it.
        gain = float(squared_length or 1) * sample_weight / moments.rows
        if not np.isfinite(gain):
            raise overflow()
        if has_automatic_margin(settings):
            step /= MARGIN_IN_ROW_LENGTHS * gain
        tie = _TIE * (margin or step * gain)
    return Rule(
        steps=step * class_weights,
        margin=margin,
        tie=tie,
        bias_input=bias_input,
        averaged=settings.variant == "averaged",
        scaled=bool((scale != 1).any()),
        scale=scale,
        centre=centre,
        centred=np.flatnonzero(centre),
        penalty=make_penalty(settings, step * sample_weight / rows),
    )


def make_penalty(settings: Settings, step: float) -> Penalty | None:
    """`step` is the size of an average row's update."""
    if settings.penalty is None or not settings.alpha:
        return None
    share = {"l1": 1, "l2": 0, "elasticnet": settings.l1_ratio}[settings.penalty]
    strength = float(settings.alpha * step)
    return Penalty(strength * float(share), strength * float(1 - share))


def compute_class_weight(
    settings: Settings, classes: Sequence[Any], totals: np.ndarray
) -> np.ndarray:
    """Each class's weight. `totals` is the summed sample_weight of its rows."""
    if settings.class_weight is None:
        return np.ones(len(classes))
    if isinstance(settings.class_weight, str):
        present = totals > 0
        return np.divide(totals.sum() / present.sum(), totals, np.ones(len(totals)), where=present)
    return np.array([settings.class_weight.get(label, 1.0) for label in classes], np.float64)


def check_class_weight(settings: Settings, classes: Sequence[Any]) -> None:
    """A key that is no class, while some class has no key, is taken to be a misspelling."""
    if isinstance(settings.class_weight, dict):
        unknown = [label for label in settings.class_weight if label not in classes]
        if unknown and any(label not in settings.class_weight for label in classes):
            raise RosenblattError(
                f"{option('class_weight')} names {listing(unknown)}, but the classes are "
                f"{listing(classes)}. Give each with the spelling and the type that y has.",
                "option",
            )
