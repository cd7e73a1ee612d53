"""How well scores rank rows. `found` says which rows are of the class that the scores speak for."""

import numpy as np


def sweep(
    scores: np.ndarray, found: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score from the highest down, and the hits and false alarms at or above it."""
    order = np.argsort(-scores, kind="stable")
    scores, found = scores[order], found[order]
    weights = np.ones(len(order)) if weights is None else weights[order]
    last = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    return scores[last], np.cumsum(weights * found)[last], np.cumsum(weights * ~found)[last]


def areas(
    scores: np.ndarray, found: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, float] | None:
    """ROC AUC and average precision, or None unless there are rows of both kinds.

    >>> areas(np.array([0.1, 0.4, 0.35, 0.8]), np.array([False, False, True, True]))[0]
    0.75
    """
    if found.all() or not found.any():
        return None
    _, hits, alarms = sweep(scores, found, weights)
    if not hits[-1] or not alarms[-1]:
        return None
    total = hits[-1] + alarms[-1]
    hits, alarms = hits / total, alarms / total  # products of weights could overflow or vanish
    new_hits, new_alarms = np.diff(hits, prepend=0), np.diff(alarms, prepend=0)
    roc = (new_alarms * (hits - new_hits / 2)).sum() / hits[-1] / alarms[-1]
    return float(roc), float((new_hits * hits / np.maximum(hits + alarms, 1e-300)).sum() / hits[-1])


def losses(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each row's log loss."""
    return -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], 1e-15))
