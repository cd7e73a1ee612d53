"""Learning from parts of a stream, whose statistics and classes are found on the way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.engine.blocks import Blocks
from rosenblatt.engine.rule import scaling
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.trainer import Trainer


def carry_on(
    trainer: Trainer | None, settings: Settings, classes: Sequence[Any], data: Blocks
) -> Trainer:
    """A trainer that is ready for `data`. The old one is left as it was, in case `data` is bad."""
    moments = data.moments()
    if trainer is None:
        return Trainer.start(settings, classes, moments, data)
    if trainer.moments is not None:
        moments = trainer.moments.merge(moments)
    state = trainer.state.rescaled(*scaling(settings, moments, data.width), data.sparse)
    totals, pocket = trainer.totals, trainer.pocket
    if len(classes) > len(trainer.classes):
        positions = np.array([classes.index(label) for label in trainer.classes])
        state = state.with_classes(positions, len(classes))
        totals, pocket = np.bincount(positions, totals, len(classes)), None
    totals = totals + data.totals(len(classes))
    return Trainer(settings, classes, moments, totals, state, replace(trainer.history), pocket)
