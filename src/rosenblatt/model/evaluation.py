"""How a model's answers compare with the truth."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class ClassScore:
    """Precision is None for a class never predicted, and recall for one that never occurred."""

    rows: int
    precision: float | None
    recall: float | None


@dataclass
class Evaluation:
    """`pairs` counts each (truth, guess) of class names. It grows batch by batch."""

    classes: list[str]
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, truth: np.ndarray, guess: np.ndarray, names: list[str]) -> None:
        """Count rows whose truth and guess are given as positions in `names`."""
        cells, counts = np.unique(truth.astype(np.int64) * len(names) + guess, return_counts=True)
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            self.pairs[names[cell // len(names)], names[cell % len(names)]] += count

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
            "classes": {name: vars(score) for name, score in self.per_class().items()},
            "confusion": confusion,
        }

    def _totals(self, side: int) -> Counter[str]:
        totals = Counter[str]()
        for pair, count in self.pairs.items():
            totals[pair[side]] += count
        return totals
