"""A trained model: raw rows in, labels out. It needs neither Numba nor scikit-learn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.features.dataset import read_labelled
from rosenblatt.features.encoding import Encoding, Matrix
from rosenblatt.features.kinds import encoding_from_json
from rosenblatt.model import file
from rosenblatt.model.atomic import replacing
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.report import Report
from rosenblatt.notes import Notes
from rosenblatt.reading.labels import Classes, count_labels
from rosenblatt.reading.opening import open_source
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.source import Batch, Source

BLANK = "(blank)"
"""The prediction for a picture with no ink."""

_TENSORS = ("weights", "bias", "mean", "deviation", "nonzero")
_SUMS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Answers:
    """What a model says about some rows. Classes are positions in `Model.answer_names`."""

    guess: np.ndarray
    runner_up: np.ndarray
    score: np.ndarray
    """With two classes, the weighted sum: the second class when above 0. With more, the winner's
    lead over the runner-up. Either way it grows with distance from the boundary."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` returns and `load` opens.

    `weights` has a row for each class, or one row for two classes, and a column for each of
    `feature_names`. With `bias` it applies to unscaled features, whose `mean`, `deviation` and
    count of `nonzero` values over the training rows are kept.
    """

    encoding: Encoding
    classes: Classes
    weights: np.ndarray
    bias: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    nonzero: np.ndarray
    report: Report

    def __repr__(self) -> str:
        classes = listing(self.classes.names, 4)
        return f"<Model of {self.report.target!r}: {self.encoding.width:,} features; {classes}>"

    @property
    def feature_names(self) -> list[str]:
        return self.encoding.feature_names()

    @property
    def answer_names(self) -> list[str]:
        return [*self.classes.names, BLANK]

    def predict(self, data: Any, **reading: Any) -> np.ndarray:
        """A label for each row of a path, a pandas or Polars frame, or an array.

        Keywords say how to read a file, as the command's flags do.
        """
        guess = np.concatenate([np.empty(0, int), *(a.guess for a in self._answers(data, reading))])
        labels = self.classes.values()
        if (guess == len(labels)).any():
            labels = np.array([*labels.tolist(), BLANK], object)
        return labels[guess]

    def decision_function(self, data: Any, **reading: Any) -> np.ndarray:
        """Each row's `score`, as `rosenblatt predict` gives it."""
        return np.concatenate([np.empty(0), *(a.score for a in self._answers(data, reading))])

    def evaluate(self, data: Any, y: Any = None, **reading: Any) -> Evaluation:
        """Compare predictions with the labels in `data`, or with `y` for an array."""
        source = self.open(data, ReadOptions(**reading), y)
        evaluation = self.assess(read_labelled(source, self.encoding.schema), source)
        source.notes.issue_warnings()
        return evaluation

    def save(self, path: str | PathLike[str]) -> None:
        with replacing(Path(path)) as opened:
            opened.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        contents = {
            "encoding": {"kind": self.encoding.kind, **self.encoding.to_json()},
            "classes": self.classes.to_json(),
            "report": asdict(self.report),
        }
        return file.to_bytes("model", {name: getattr(self, name) for name in _TENSORS}, contents)

    def open(self, data: Any, options: ReadOptions, y: Any = None) -> Source:
        """Open data of the kind that this model was trained on."""
        source = open_source(data, options, y=y, kind=self.encoding.kind)
        source.classes, source.learning = self.classes, False
        return source

    def answer_batches(
        self,
        source: Source,
        keep: Sequence[str] = (),
        on_rows: Callable[[int], None] = lambda rows: None,
    ) -> Iterator[tuple[Batch, Answers]]:
        for batch in source.batches(self.encoding.schema, labelled=False, keep=keep):
            on_rows(len(batch))
            yield batch, self.answer(batch, source.notes)

    def answer(self, batch: Batch, notes: Notes) -> Answers:
        features = self.encoding.encode(batch, notes)
        answers = self.decide(features)
        overflowed = np.flatnonzero(~np.isfinite(answers.score))
        if len(overflowed):
            raise RosenblattError(
                f"{batch.place(overflowed[0])}: the values are so large that the score overflows. "
                "Check that they are in the units that the model was trained on."
            )
        if self.encoding.kind == "table" and features.shape[0]:
            self._warn_of_strangers(features, notes)
        if batch.blank is not None:
            answers.guess[batch.blank] = len(self.classes.names)
            answers.score[batch.blank] = np.nan
        return answers

    def decide(self, features: Matrix) -> Answers:
        """Answer encoded rows. A tie goes to the earlier class."""
        return decide(features, self.weights, self.bias)

    def assess(self, batches: Iterable[Batch], source: Source) -> Evaluation:
        """Evaluate on labelled batches. A label that the model lacks counts as a mistake."""
        evaluation, found = Evaluation(self.classes.names), set[str]()
        for batch in batches:
            assert batch.labels is not None
            found.update(count_labels(batch))
            truth, names = self.classes.codes(batch.labels), self.answer_names
            unknown = batch.labels.filter(truth < 0).to_numpy()
            strangers, which = np.unique(unknown, return_inverse=True)
            truth[truth < 0] = len(names) + which
            evaluation.add(truth, self.answer(batch, source.notes).guess, [*names, *strangers])
        self._check_labels(evaluation, sorted(found), source)
        return evaluation

    def _warn_of_strangers(self, features: Matrix, notes: Notes) -> None:
        """None of n rows can lie more than √n deviations from their mean."""
        reach = max(self.report.rows + self.report.earlier_rows, 400) ** 0.5 * self.deviation
        ends = (
            each.toarray() if hasattr(each, "toarray") else each
            for each in (features.min(axis=0), features.max(axis=0))
        )
        low, high = map(np.ravel, ends)
        with np.errstate(over="ignore"):
            far = (reach > 0) & ((low < self.mean - 2 * reach) | (high > self.mean + 2 * reach))
        names = self.feature_names if far.any() else []
        for position in np.flatnonzero(far)[:3]:
            notes.warn(
                f"{names[position]!r} has values far beyond any in training. Check their units."
            )

    def _check_labels(self, evaluation: Evaluation, found: list[str], source: Source) -> None:
        if not evaluation.rows:
            raise RosenblattError(
                f"{source.name} has no rows with a label. Use `predict` for unlabelled rows."
            )
        strangers = sorted({truth for truth, _ in evaluation.pairs} - set(self.classes.names))
        if not any(map(self.classes.knows, found)):
            raise RosenblattError(
                f"{source.name}: its labels ({listing(found)}) match none of the model's "
                f"({listing(self.classes.names)}). Spell them as in the training data."
            )
        if strangers:
            source.notes.warn(
                f"{source.name} has labels that the model never learnt, which count as mistakes: "
                f"{listing(strangers)}."
            )

    def _answers(self, data: Any, reading: dict[str, Any]) -> Iterator[Answers]:
        source = self.open(data, ReadOptions(**reading))
        for _, answers in self.answer_batches(source):
            yield answers
        source.notes.issue_warnings()


def decide(features: Matrix, weights: np.ndarray, bias: np.ndarray) -> Answers:
    rows = features.shape[0]
    answers = Answers(np.empty(rows, np.intp), np.empty(rows, np.intp), np.empty(rows))
    step = max(1, _SUMS_AT_ONCE // len(bias))
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, rows, step):
            part = slice(start, start + step)
            sums = (features[part] if rows > step else features) @ weights.T + bias
            answers.guess[part], answers.runner_up[part], answers.score[part] = _rank(sums)
    return answers


def _rank(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if sums.shape[1] == 1:
        fires = sums[:, 0] > 0
        return fires, ~fires, sums[:, 0]
    rows, winner = np.arange(len(sums)), sums.argmax(axis=1)
    best = sums[rows, winner]
    sums[rows, winner] = -np.inf
    runner_up = sums.argmax(axis=1)
    return winner, runner_up, best - sums[rows, runner_up]


def load(path: str | PathLike[str]) -> Model:
    """Open a model that `rosenblatt train` or `Model.save` wrote."""
    tensors, contents = file.read(Path(path), "model")
    # Feature-major, so that scoring sparse rows does not copy the weights for every batch.
    tensors["weights"] = np.asfortranarray(tensors["weights"])
    return Model(
        encoding=encoding_from_json(contents["encoding"]),
        classes=Classes.from_json(contents["classes"]),
        report=Report(**contents["report"]),
        **tensors,
    )
