"""Probabilities and a cut, from the scores of rows that were held out."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rosenblatt.model.decision import OTHER_F1, Calibration, Goal
from rosenblatt.model.metrics import sweep

_CUTS_KEPT = 400
_LEAST_SLOPE = 1e-3
"""In deviations of the score. Scores that tell nothing still must not rank rows backwards."""
_MOST_OFFSETS = 50
_RIDGE = 0.01
_WORTH_AN_OFFSET = 1.0
"""The gain in log likelihood for each class that chance passes about one time in twenty."""
_LEAST_RECALL = 0.1


class Fit(NamedTuple):
    slope: float
    offsets: np.ndarray
    losses: np.ndarray
    """Each row's log loss."""


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    scores: np.ndarray
    """Rows × classes."""
    truth: np.ndarray
    weights: np.ndarray

    @cached_property
    def right(self) -> np.ndarray:
        return self.scores.argmax(axis=1) == self.truth

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.weights))

    def take(self, rows: np.ndarray) -> "HeldOutScores":
        return HeldOutScores(self.scores[rows], self.truth[rows], self.weights[rows])

    def fit(self, with_offsets: bool) -> Fit:
        """The softmax of slope × scores + offsets that has the least log loss, by Newton's method.

        As Platt (1999) does, it aims a little short of certainty, so that clean scores stay finite.
        """
        classes, rows = self.scores.shape[1], np.arange(len(self.truth))
        centred = self.scores - self.scores.mean(axis=1, keepdims=True)
        spread = float(np.sqrt(np.square(centred).mean())) or 1.0
        scores, weights = (
            np.ascontiguousarray(centred.T) / spread,
            self.weights / self.weights.mean(),
        )
        alike = (
            np.bincount(self.truth)[self.truth] if classes == 2 else np.full(len(rows), len(rows))
        )
        targets = np.repeat(1 / (alike[None] + 2) / (classes - 1), classes, axis=0)
        targets[self.truth, rows] = 1 - 1 / (alike + 2)
        free = classes if with_offsets and classes <= _MOST_OFFSETS else 0
        aims = np.append((weights * targets * scores).sum(), (weights * targets[:free]).sum(axis=1))
        ridge = np.append(1e-9, np.full(free, _RIDGE))

        def measure(point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            logits = point[0] * scores
            logits[:free] += point[1:, None]
            top = logits.max(axis=0)
            chances = np.exp(logits - top)
            total = chances.sum(axis=0)
            normal = top + np.log(total)
            loss = (weights * normal).sum() + (point * (ridge * point / 2 - aims)).sum()
            return loss, np.divide(chances, total, chances), normal - logits[self.truth, rows]

        point = np.append(2.0, np.zeros(free))
        loss, chances, losses = measure(point)
        for _ in range(50):
            weighted = chances * scores
            means = np.vstack([weighted.sum(axis=0), chances[:free]])
            sums = (means * weights).sum(axis=1)
            hessian = np.diag(sums + ridge)
            hessian[0, 0] = (weighted * scores * weights).sum() + ridge[0]
            hessian[0, 1:] = hessian[1:, 0] = (weighted[:free] * weights).sum(axis=1)
            hessian -= np.einsum("in,jn->ij", means * weights, means)
            gradient = sums - aims + ridge * point
            if point[0] <= _LEAST_SLOPE and gradient[0] > 0:
                gradient[0] = hessian[0, 1:] = hessian[1:, 0] = 0
            step = np.linalg.solve(hessian, gradient)
            if (step * gradient).sum() < 1e-3:
                break
            for shrink in 0.5 ** np.arange(30):
                trial = point - shrink * step
                trial[0] = max(trial[0], _LEAST_SLOPE)
                if (found := measure(trial))[0] <= loss:
                    point, (loss, chances, losses) = trial, found
                    break
            else:
                break
        return Fit(float(point[0] / spread), point[1:] if free else np.zeros(classes), losses)


def calibrate(
    held_out: HeldOutScores, event: int, may_shift: bool, reweighted: bool
) -> Calibration:
    """The learnt boundary is taken to lie at even odds, unless it was learnt with class
    weights, or the rows clearly say otherwise and it `may_shift`."""
    fit, classes = held_out.fit(with_offsets=False), held_out.scores.shape[1]
    if may_shift:
        free = held_out.fit(with_offsets=True)
        gain = held_out.mean(fit.losses - free.losses) * len(fit.losses)
        fit = free if reweighted or gain > _WORTH_AN_OFFSET * classes else fit
    if classes > 2:
        return Calibration(fit.slope, 0.0, event, np.empty((0, 3)), fit.offsets / fit.slope)
    slope, intercept = 2 * fit.slope, float(fit.offsets[1] - fit.offsets[0])
    odds = (slope * held_out.scores[:, 1] + intercept) * (1 if event else -1)
    odds, hits, alarms = sweep(
        odds, held_out.truth == event, held_out.weights / held_out.weights.sum()
    )
    cuts = np.append((odds[:-1] + odds[1:]) / 2, odds[-1] - 1)
    # Kept evenly along the ROC curve, and more closely where the events are.
    along = 3 * hits / hits[-1] + alarms / alarms[-1]
    kept = np.unique([*along.searchsorted(np.linspace(0, along[-1], _CUTS_KEPT)), len(cuts) - 1])
    curve = np.vstack([[odds[0] + 1e-6, 0, 0], np.column_stack([cuts, hits, alarms])[kept]])
    return Calibration(slope, intercept, event, curve, np.zeros(1))


def usual_goal(calibration: Calibration) -> Goal:
    """The most accurate cut, unless that would all but ignore a class."""
    accurate = Goal("accuracy")
    event, other, _ = calibration.aimed_at(accurate).outcome()
    if min(event, other) >= _LEAST_RECALL:
        return accurate
    return Goal("f1" if event <= other else OTHER_F1)
