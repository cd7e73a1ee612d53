"""Learning from further rows, starting at a saved model."""

from dataclasses import replace

import numpy as np

from rosenblatt.engine.moments import Moments
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.state import Plane, with_classes
from rosenblatt.errors import RosenblattError, listing
from rosenblatt.model.model import Model
from rosenblatt.notes import Notes

_FIXED = ("variant", "margin", "eta0", "standardize", "fit_intercept")
"""These decide what a weight means, so old and new weights mix only if they agree."""
_TELLING_SHARE = 0.05


def settings_after(model: Model, asked: Settings) -> Settings:
    """The model's own settings, where the usual ones are asked for."""
    saved, usual = model.report.settings, Settings()
    for name in _FIXED:
        if getattr(asked, name) not in (getattr(usual, name), saved[name]):
            raise RosenblattError(
                f"--from keeps the model's {name}, {saved[name]!r}. Leave it out, or train afresh."
            )
    weights = asked.class_weight or saved["class_weight"]
    return replace(asked, class_weight=weights, **{name: saved[name] for name in _FIXED})


def moments_of(model: Model) -> Moments:
    report = model.report
    rows = report.rows + report.extra_rows + report.earlier_rows
    return Moments(rows, model.nonzero, model.mean, model.deviation)


def plane_of(model: Model, classes: int) -> Plane:
    known = np.arange(len(model.classes.names))
    return Plane(*(with_classes(each, known, classes) for each in (model.weights, model.bias)))


def mix(earlier: Plane, later: Plane, share: float, old_classes: int) -> Plane:
    """Each counts by its rows, so that a small file does not undo what a large one taught.

    That goes for how the old classes differ from each other. How new ones differ from them is
    known from the later rows alone.
    """

    def mixed(old: np.ndarray, new: np.ndarray) -> np.ndarray:
        undone = (1 - share) * (new - old)
        if len(old) > old_classes:
            undone[:old_classes] -= undone[:old_classes].mean(axis=0)
            undone[old_classes:] = 0
        return new - undone

    return Plane(*map(mixed, earlier, later))


def check_classes(
    name: str, earlier: Model, classes: list[str], totals: np.ndarray, notes: Notes
) -> None:
    """`totals` counts each class's further rows."""
    new = classes[len(earlier.classes.names) :]
    absent = [label for label, total in zip(classes, totals, strict=True) if not total]
    if new and absent:
        raise RosenblattError(
            f"{name} brings {listing(new)} but has no rows of {listing(absent)}, so the model "
            "could not learn to tell them apart, and would forget the old. Add rows of each class."
        )
    if lone := [label for label in new if totals[classes.index(label)] == 1]:
        notes.warn(f"{name} has just one row of {listing(lone)}. Check that it is not a slip.")
    if absent and totals.sum() > _TELLING_SHARE * moments_of(earlier).rows:
        notes.warn(f"{name} has no rows of {listing(absent)}, so the model now predicts that less.")
