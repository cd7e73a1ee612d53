"""Choosing between the plane and each kind of association unit, on held-out rows."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rosenblatt.engine.settings import Settings
from rosenblatt.errors import RosenblattError, option
from rosenblatt.features.dataset import Dataset
from rosenblatt.features.encoding import Encoding
from rosenblatt.features.transform import every
from rosenblatt.features.units import MOST_INPUTS, Units, Wiring
from rosenblatt.features.waves import Waves
from rosenblatt.training.expansion import expander
from rosenblatt.training.trials import Outcome, Trials, from_zero, lead_in_errors

BOUNDARIES = ("auto", "plane", "curved")
LEAST_ROWS = 200
MOST_CLASSES = 100
_STAGES = [3, 8, 20]
"""Units can learn any noise in the end, so held-out rows also choose among these epochs."""
_LONGEST = 40
_EPOCHS_FOR_A_PART = 10
_CLEAR_LEAD = 1.5
"""In standard errors: more than one, because it is the best of several that is compared."""
_LEAST_GAIN = 0.003
"""Less is not worth a model that is harder to read."""


@dataclass(frozen=True)
class Choice:
    encoding: Encoding
    outcome: Outcome | None
    """None if there were too few rows for trials."""
    epochs: int | None = None
    figures: dict[str, dict[str, float]] = field(default_factory=dict)


def choose(dataset: Dataset[Any], trials: Trials, settings: Settings, asked: str) -> Choice:
    encoding, names = dataset.encoding, dataset.classes.names

    def wired(kind: type[Units], rows: int) -> Encoding:
        units = kind.wire(wiring, rows, np.random.default_rng([settings.random_state, 1]))
        return replace(encoding, derived=[*encoding.derived, units])

    def outcomes(candidate: Encoding, stages: list[int]) -> list[Outcome]:
        learner = from_zero(settings, names, candidate.scales(), stages)
        return trials.run(expander(candidate, trials.inputs), learner)

    most = settings.max_iter if dataset.sample.whole else min(settings.max_iter, _EPOCHS_FOR_A_PART)
    plane = outcomes(encoding, [most])[0] if trials.splits else None
    if asked == "plane" or (asked == "auto" and not (plane and _may_curve(dataset))):
        return Choice(encoding, plane)
    wiring = Wiring.of(trials.inputs, np.random.default_rng(settings.random_state))
    if not len(wiring.inputs):
        if asked == "auto":
            return Choice(encoding, plane)
        raise RosenblattError(
            f"No input varies, so {option('boundary', 'curved')} has nothing to bend."
        )
    if plane is None:
        return Choice(wired(Waves, dataset.rows), None)

    stages = sorted({min(each, settings.max_iter) for each in _STAGES})
    best = {}
    for kind in sorted(every(Units), key=lambda each: each.kind):
        found = zip(outcomes(wired(kind, len(trials.codes)), stages), stages, strict=True)
        best[kind] = min(found, key=lambda each: each[0].cost)
    figures = {"plane": plane.figures()} | {
        kind.kind: each.figures() for kind, (each, _) in best.items()
    }
    kind = min(best, key=lambda each: best[each][0].cost)
    outcome, epochs = best[kind]
    lead = lead_in_errors(plane.costs - outcome.costs, plane.tested.weights)
    if asked == "auto" and (lead < _CLEAR_LEAD or plane.cost - outcome.cost < _LEAST_GAIN):
        return Choice(encoding, plane, figures=figures)
    return Choice(
        wired(kind, dataset.rows), outcome, _LONGEST if epochs == _STAGES[-1] else epochs, figures
    )


def _may_curve(dataset: Dataset[Any]) -> bool:
    encoding = dataset.encoding
    columns = sum(len(each.sources) for each in encoding.sensors)
    return (
        dataset.rows >= LEAST_ROWS
        and not encoding.derived
        and all(each.curves for each in encoding.sensors)
        and columns <= MOST_INPUTS
        and len(dataset.classes.names) <= MOST_CLASSES
    )
