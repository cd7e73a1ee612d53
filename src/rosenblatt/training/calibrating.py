"""Probabilities and a cut, from the scores of rows that were held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rosenblatt.model.decision import Calibration, Goal
from rosenblatt.model.metrics import sweep

_CUTS_KEPT = 400
_LEAST_SLOPE = 1e-3
"""In deviations of the score. Scores that tell nothing still must not rank rows backwards."""
_WORTH_AN_INTERCEPT = 2.0
"""The gain in log likelihood that chance passes about one time in twenty."""
_LEAST_RECALL = 0.1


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

    def fit(self, with_intercept: bool) -> tuple[float, float, np.ndarray]:
        """The slope and intercept of `Calibration` with the least log loss, and each row's loss.

        As Platt (1999) does, it aims a little short of certainty, so that clean scores stay finite.
        """
        scores, classes = self.scores, self.scores.shape[1]
        weights, rows = self.weights / self.weights.sum(), np.arange(len(self.truth))
        spread = float(scores.std()) or 1.0
        scores = (scores - scores.mean(axis=1, keepdims=True)) / (
            spread * (2 if classes == 2 else 1)
        )
        scores = np.ascontiguousarray(scores.T)
        second = (np.arange(classes) == 1)[:, None] * float(with_intercept and classes == 2)
        counts = np.bincount(self.truth)[self.truth] if classes == 2 else len(rows)
        doubt = np.broadcast_to(1 / (counts + 2), len(rows))
        targets = np.repeat(doubt[None] / (classes - 1), classes, axis=0)
        targets[self.truth, rows] = 1 - doubt
        aims = (targets * scores).sum(axis=0), (targets * second).sum(axis=0)

        def measure(point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            logits = point[0] * scores + point[1] * second
            top = logits.max(axis=0)
            chances = np.exp(logits - top)
            total = chances.sum(axis=0)
            normal = top + np.log(total)
            loss = (weights * (normal - point[0] * aims[0] - point[1] * aims[1])).sum()
            return loss, chances / total, normal - logits[self.truth, rows]

        point = np.array([1.0, 0.0])
        loss, chances, each = measure(point)
        for _ in range(50):  # Newton's method, with halved steps
            weighted = chances * scores
            mean, share = weighted.sum(axis=0), chances[1] * second[1]
            gradient = [(weights * (mean - aims[0])).sum(), (weights * (share - aims[1])).sum()]
            own = (weights * ((weighted * scores).sum(axis=0) - mean * mean)).sum()
            cross = (weights * share * (scores[1] - mean)).sum()
            hessian = np.array([[own, cross], [cross, (weights * share * (1 - share)).sum()]])
            step = np.linalg.solve(hessian + 1e-9 * np.eye(2), gradient)
            if point[0] <= _LEAST_SLOPE and step[0] > 0:
                step = np.array([0, gradient[1] / (hessian[1, 1] + 1e-9)])
            if step @ gradient < 1e-7 * loss:
                break
            for _ in range(30):
                trial = np.maximum(point - step, [_LEAST_SLOPE, -np.inf])
                if (found := measure(trial))[0] <= loss:
                    point, (loss, chances, each) = trial, found
                    break
                step /= 2
            else:
                break
        return float(point[0] / spread), float(point[1]), each


def calibrate(held_out: HeldOutScores, event: int, may_move: bool, reweighted: bool) -> Calibration:
    """A boundary that was learnt without class weights keeps a probability of a half, unless the
    rows clearly say otherwise and it `may_move`."""
    slope, intercept, losses = held_out.fit(with_intercept=False)
    if held_out.scores.shape[1] > 2:
        return Calibration(slope, 0.0, event, np.empty((0, 3)))
    free = held_out.fit(with_intercept=True)
    gain = held_out.mean(losses - free[2]) * len(losses)
    if reweighted or (may_move and gain > _WORTH_AN_INTERCEPT):
        slope, intercept, _ = free
    odds = (slope * held_out.scores[:, 1] + intercept) * (1 if event else -1)
    odds, hits, alarms = sweep(
        odds, held_out.truth == event, held_out.weights / held_out.weights.sum()
    )
    cuts = np.append((odds[:-1] + odds[1:]) / 2, odds[-1] - 1)
    # Kept evenly along the ROC curve, and more closely where the events are.
    along = 3 * hits / hits[-1] + alarms / alarms[-1]
    kept = np.unique([*along.searchsorted(np.linspace(0, along[-1], _CUTS_KEPT)), len(cuts) - 1])
    curve = np.vstack([[odds[0] + 1e-6, 0, 0], np.column_stack([cuts, hits, alarms])[kept]])
    return Calibration(slope, intercept, event, curve)


def usual_goal(calibration: Calibration) -> Goal:
    """The most accurate cut, unless that would all but ignore a class."""
    accurate = Goal("accuracy")
    recalls = calibration.aimed_at(accurate).outcome()[:2]
    return Goal("f1") if min(recalls) < _LEAST_RECALL else accurate
