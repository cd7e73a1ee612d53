"""Which inputs matter to a model, and why one row got its answer."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.features.transform import Feature
from rosenblatt.model.model import Model
from rosenblatt.notes import Notes
from rosenblatt.reading.source import Batch, Source
from rosenblatt.reading.spellings import Spellings


def features_of(model: Model) -> list[Feature]:
    """The model's features, named for people: "column 3" for 3, and a lone text's bare words."""
    encoding = model.encoding
    inputs = encoding.input_features()
    if encoding.text_column:
        inputs = [replace(each, name=each.name[len(encoding.text_column) + 2 :]) for each in inputs]
    elif encoding.kind != "glyphs":
        noun = "index" if encoding.kind == "sparse" else "column"
        inputs = [
            replace(each, name=f"{noun} {each.name}") if each.columns[0].isdigit() else each
            for each in inputs
        ]
    return inputs + [feature for each in encoding.derived for feature in each.features(inputs)]


def find_class(names: list[str], label: object) -> int:
    found = Spellings(names).find(str(label))
    if found < 0:
        raise RosenblattError(f"There is no class {str(label)!r}. Choose from {listing(names)}.")
    return found


def class_weights(neurons: np.ndarray, classes: Any) -> np.ndarray:
    """The weights, or the biases, that speak for the classes at these positions.

    Adding one number to every class's weight changes no answer, so their mean is taken away.
    """
    if len(neurons) == 1:
        return np.stack([0 - neurons[0], neurons[0]])[classes]
    return neurons[classes] - neurons.mean(axis=0)


def influence(weights: np.ndarray, deviation: np.ndarray, of: int | None = None) -> np.ndarray:
    """How far one standard deviation of each feature moves a score.

    That is the score `of` one class, or else the gap between the two classes that it moves most.
    """
    if of is not None:
        return np.abs(class_weights(weights, of)) * deviation
    return (np.abs(weights[0]) if len(weights) == 1 else np.ptp(weights, axis=0)) * deviation


def strongest(sizes: np.ndarray, most: int | None = None) -> np.ndarray:
    """Positions, from the greatest size down. Equal ones keep their order."""
    return np.argsort(-np.abs(sizes), kind="stable")[:most]


@dataclass(frozen=True)
class Contribution:
    feature: Feature
    value: float
    missing: bool
    """The cell was empty, so `value` is the training mean."""
    origin: float
    """What the value is measured from: the training mean of a quantity that is seldom 0."""
    weight: float

    @property
    def amount(self) -> float:
        return self.weight * (self.value - self.origin)


@dataclass(frozen=True)
class Explanation:
    """`start` and the `contributions`, strongest first, add up to `score`."""

    place: str
    prediction: str
    score: float
    favoured: int
    """The class that a positive amount speaks for, and `rival` the one that it speaks against."""
    rival: int
    start: float
    """The score of a row with every input at its origin."""
    contributions: list[Contribution]
    values: np.ndarray


def find_row(model: Model, source: Source, number: int) -> Batch:
    """The row of this number, counted from 1 as in the output of `predict`."""
    before = 0
    for batch in source.batches(model.encoding.schema, labelled=False):
        if before < number <= before + len(batch):
            return batch.take(np.array([number - before - 1]))
        before += len(batch)
    remedy = f"Give --row a number from 1 to {before:,}" if before else "It has no rows of data"
    raise RosenblattError(f"{source.name} has no row {number:,}. {remedy}.")


def explain(model: Model, row: Batch, notes: Notes) -> Explanation:
    """Split the score of a batch's only row among its inputs."""
    if row.blank is not None and row.blank[0]:
        raise RosenblattError(f"{row.place(0)} is blank, so it has no score. Choose another --row.")
    answers = model.answer(row, notes)
    matrix = model.encoding.encode(row, Notes())
    values = (matrix if isinstance(matrix, np.ndarray) else matrix.toarray())[0].astype(float)
    if len(model.bias) == 1:
        favoured, rival, weights, bias = 1, 0, model.weights[0], model.bias[0]
    else:
        favoured, rival = int(answers.guess[0]), int(answers.runner_up[0])
        weights, bias = (each[favoured] - each[rival] for each in (model.weights, model.bias))
    features = features_of(model)
    origins, missing = _origins(model, features), _filled_in(features, row)
    amounts = weights * (values - origins)
    active = np.flatnonzero((values != 0) | (origins != 0))
    contributions = [
        Contribution(features[at], values[at], at in missing, origins[at], weights[at])
        for at in active[strongest(amounts[active])].tolist()
    ]
    return Explanation(
        place=row.place(0),
        prediction=model.classes.names[answers.guess[0]],
        score=float(answers.score[0]),
        favoured=favoured,
        rival=rival,
        start=float(bias + weights @ origins),
        contributions=contributions,
        values=values,
    )


def _origins(model: Model, features: list[Feature]) -> np.ndarray:
    """Measured from 0, a year would seem to decide every row, only for the bias to cancel it."""
    report = model.report
    seldom_zero = model.nonzero > (report.rows + report.extra_rows + report.earlier_rows) / 2
    quantity = np.array([each.kind in ("number", "date", "product") for each in features])
    return np.where(seldom_zero & quantity, model.mean, 0)


def _filled_in(features: list[Feature], row: Batch) -> set[int]:
    if not hasattr(row.inputs, "floats"):
        return set()
    return {
        at
        for at, each in enumerate(features)
        if each.kind in ("number", "date") and row.inputs[each.columns[0]].fill_nan(None)[0] is None
    }
