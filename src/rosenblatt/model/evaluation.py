"""How a model's answers compare with the truth."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rosenblatt.model.metrics import areas, losses

_MOST_SCORES = 2**24


@dataclass(frozen=True)
class ClassScore:
    """Precision is None for a class never predicted, and recall for one that never occurred."""

    rows: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass
class Evaluation:
    """`pairs` counts each (truth, guess) of class names. It grows batch by batch."""

    classes: list[str]
    event: int = 1
    """Of two classes, the one that F1 and average precision speak of."""
    calibrated: bool = False
    """Whether rows are ranked by their probabilities, rather than by their scores."""
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    _ranked: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list, repr=False)
    _share_kept: float = field(default=1.0, repr=False)

    def add(self, truth: np.ndarray, guess: np.ndarray, names: list[str]) -> None:
        """Count rows whose truth and guess are given as positions in `names`."""
        cells, counts = np.unique(truth.astype(np.int64) * len(names) + guess, return_counts=True)
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            self.pairs[names[cell // len(names)], names[cell % len(names)]] += count

    def add_ranks(self, truth: np.ndarray, ranks: np.ndarray) -> None:
        """Keep rows × classes of probabilities or scores. Of very many, a fair sample is kept."""
        rng = np.random.default_rng(self.rows)
        kept = (truth < len(self.classes)) & np.isfinite(ranks).all(axis=1)
        kept &= rng.random(len(truth)) < self._share_kept
        self._ranked.append((truth[kept].astype(np.int16), ranks[kept]))
        if sum(each.size for _, each in self._ranked) > _MOST_SCORES:
            truth, ranks = self.ranked()
            kept = rng.random(len(truth)) < 0.5
            self._ranked, self._share_kept = [(truth[kept], ranks[kept])], self._share_kept / 2

    def ranked(self) -> tuple[np.ndarray, np.ndarray]:
        """The classes, and the probabilities or scores, of the rows that the curves rest on."""
        empty = np.empty(0, np.int16), np.empty((0, len(self.classes)))
        truth, ranks = map(np.concatenate, zip(empty, *self._ranked, strict=True))
        return truth, ranks

    @property
    def roc_auc(self) -> float | None:
        """With more than two classes, this and the next two are means over the classes."""
        return self._mean_area(0)

    @property
    def average_precision(self) -> float | None:
        return self._mean_area(1)

    @property
    def f1(self) -> float | None:
        scores = self.per_class()
        found = [f1 for at in self._spoken_of if (f1 := scores[self.classes[at]].f1) is not None]
        return float(np.mean(found)) if found else None

    @property
    def log_loss(self) -> float | None:
        truth, ranks = self.ranked()
        return float(losses(ranks, truth).mean()) if self.calibrated and len(truth) else None

    def measures(self) -> dict[str, float | None]:
        names = ("roc_auc", "average_precision", "log_loss", "f1")
        return {name: getattr(self, name) for name in names}

    @property
    def rows(self) -> int:
        return self.pairs.total()

    @property
    def accuracy(self) -> float:
        return sum(n for (truth, guess), n in self.pairs.items() if truth == guess) / self.rows

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest class of these rows."""
        return max(self._totals(0).values()) / self.rows

    @property
    def names(self) -> list[str]:
        """The model's classes, then any other label that occurred."""
        return list(dict.fromkeys([*self.classes, *(name for pair in self.pairs for name in pair)]))

    def confusion(self) -> np.ndarray:
        """Counts with a row for each truth and a column for each guess, ordered as `names`."""
        position = {name: index for index, name in enumerate(self.names)}
        matrix = np.zeros((len(position), len(position)), np.int64)
        for (truth, guess), count in self.pairs.items():
            matrix[position[truth], position[guess]] = count
        return matrix

    def per_class(self) -> dict[str, ClassScore]:
        occurred, guessed = self._totals(0), self._totals(1)
        return {
            name: ClassScore(
                occurred[name],
                self.pairs[name, name] / guessed[name] if guessed[name] else None,
                self.pairs[name, name] / occurred[name] if occurred[name] else None,
                2 * self.pairs[name, name] / both
                if (both := occurred[name] + guessed[name])
                else None,
            )
            for name in self.names
        }

    def to_json(self) -> dict[str, Any]:
        confusion: dict[str, dict[str, int]] = {}
        for (truth, guess), count in sorted(self.pairs.items()):
            confusion.setdefault(truth, {})[guess] = count
        return {
            "rows": self.rows,
            "accuracy": self.accuracy,
            "baseline_accuracy": self.baseline,
            **self.measures(),
            "classes": {name: vars(score) for name, score in self.per_class().items()},
            "confusion": confusion,
        }

    @property
    def _spoken_of(self) -> list[int]:
        return [self.event] if len(self.classes) == 2 else list(range(len(self.classes)))

    def _mean_area(self, which: int) -> float | None:
        truth, ranks = self.ranked()
        found = [
            each[which] for at in self._spoken_of if (each := areas(ranks[:, at], truth == at))
        ]
        return float(np.mean(found)) if found else None

    def _totals(self, side: int) -> Counter[str]:
        totals = Counter[str]()
        for pair, count in self.pairs.items():
            totals[pair[side]] += count
        return totals
