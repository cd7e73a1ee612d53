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
_ROWS_FOR_EACH_INPUT = 20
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

    flat = _plane(dataset, trials, settings)
    plane = flat.outcome
    if asked == "plane" or (asked == "auto" and not (plane and _may_curve(dataset))):
        return flat
    wiring = Wiring.of(trials.inputs, np.random.default_rng(settings.random_state))
    if not len(wiring.inputs):
        if asked == "auto":
            return flat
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
        return replace(flat, figures=figures)
    return Choice(
        wired(kind, dataset.rows), outcome, _LONGEST if epochs == _STAGES[-1] else epochs, figures
    )


def _plane(dataset: Dataset[Any], trials: Trials, settings: Settings) -> Choice:
    """With few rows for its inputs a plane learns noise too, and may do better stopped early."""
    encoding, most = dataset.encoding, settings.max_iter
    few = LEAST_ROWS / 2 <= dataset.rows < _ROWS_FOR_EACH_INPUT * encoding.width
    # A truth table is to be learnt in full, however badly its rows foretell each other.
    measured = trials.records is not None and all(each.curves for each in encoding.sensors)
    usual = settings.variant == "averaged" and most == Settings.max_iter and not encoding.derived
    stages = [_STAGES[0]] * (few and measured and usual)
    stages.append(most if dataset.sample.whole else min(most, _EPOCHS_FOR_A_PART))
    learner = from_zero(settings, dataset.classes.names, encoding.scales(), stages)
    found = trials.run(expander(encoding, trials.inputs), learner)
    if len(found) > 1:
        early, late = found
        if early.cost < late.cost - _LEAST_GAIN and early.right.sum() > late.right.sum():
            return Choice(encoding, early, stages[0])
    return Choice(encoding, found[-1] if found else None)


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
