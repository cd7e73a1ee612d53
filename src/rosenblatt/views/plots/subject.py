"""One view of the three things that can be drawn: a model, a textbook neuron and an estimator."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.features.matrices import Matrix
from rosenblatt.features.plan import Multiply
from rosenblatt.model.decision import decide
from rosenblatt.model.explanation import features_of
from rosenblatt.model.model import Model
from rosenblatt.neuron import Perceptron
from rosenblatt.reading.tables.cells import name_key


@dataclass(frozen=True, eq=False)
class Subject:
    learner: Any
    names: list[str]
    classes: list[str]
    weights: np.ndarray
    bias: np.ndarray
    """Less any threshold, so that the boundary is where a sum is 0."""
    target: str | None = None
    mean: np.ndarray | None = None
    deviation: np.ndarray | None = None
    pairs: list[tuple[int, int]] = field(default_factory=list)
    """With `centres`, the products that end the features."""
    centres: dict[int, float] = field(default_factory=dict)
    gaps: dict[int, int] = field(default_factory=dict)
    """For a number that can be missing, the feature that says so."""
    dates: frozenset[int] = frozenset()

    @classmethod
    def of(cls, learner: Any, data: Any = None, names: Any = None) -> "Subject":
        """The features take their `names` from the caller, the learner or a frame's columns."""
        subject = _from_model(learner) if isinstance(learner, Model) else _from_other(learner, data)
        if names is None:
            return subject
        if len(names) != len(subject.names):
            raise RosenblattError(f"Give {len(subject.names):,} names, not {len(names):,}.")
        return replace(subject, names=list(map(str, names)))

    @cached_property
    def inputs(self) -> list[int]:
        """The features that are not worked out from others."""
        flags = set(self.gaps.values())
        return [at for at in range(len(self.names) - len(self.pairs)) if at not in flags]

    def find(self, name: object) -> int:
        keys = {name_key(self.names[at]): at for at in self.inputs}
        for prefix in ("", "column ", "index "):
            if (key := name_key(f"{prefix}{name}")) in keys:
                return keys[key]
        known = listing(self.names[at] for at in self.inputs)
        raise RosenblattError(f"The model has no input {str(name)!r}. Choose from {known}.")

    def guess(self, features: Matrix) -> np.ndarray:
        if isinstance(self.learner, Perceptron):  # it settles rows on the line in its own way
            labels = list(self.learner.labels)
            return np.array([labels.index(each) for each in self.learner.predict(features)])
        return decide(features, self.weights, self.bias).guess


def _from_model(model: Model) -> Subject:
    features = features_of(model)
    dates = frozenset(at for at, each in enumerate(features) if each.kind == "date")
    names = [each.name for each in features]
    target = None if model.report.target.isdigit() else model.report.target
    plane = model.weights, model.bias
    subject = Subject(
        model, names, model.classes.names, *plane, target, model.mean, model.deviation
    )
    gaps = {at - 1: at for at, each in enumerate(features) if each.kind == "gap"}
    pairs, centres = [], {}
    for step in model.encoding.plan():
        if isinstance(step, Multiply):
            pairs = list(map(tuple, step.inputs.tolist()))
            centres = dict(
                zip(step.inputs.ravel().tolist(), step.centres.ravel().tolist(), strict=True)
            )
    return replace(subject, pairs=pairs, centres=centres, gaps=gaps, dates=dates)


def _from_other(learner: Any, data: Any) -> Subject:
    if isinstance(learner, Perceptron) and learner.weights:
        labels, weights, bias = (
            learner.labels,
            [learner.weights],
            [learner.bias - learner.threshold],
        )
    elif hasattr(learner, "coef_") and hasattr(learner, "classes_"):
        labels, weights, bias = learner.classes_, learner.coef_, learner.intercept_
    else:
        raise RosenblattError(
            f"This {type(learner).__name__} has no weights to draw. Give a Model, or a Perceptron "
            "or PerceptronClassifier after its fit."
        )
    names = input_names(getattr(learner, "feature_names_in_", None), data, len(weights[0]))
    plane = np.asarray(weights, float), np.asarray(bias, float)
    return Subject(learner, names, list(map(str, labels)), *plane)


def input_names(given: Any, data: Any, width: int) -> list[str]:
    names = list(getattr(data, "columns", ()) if given is None else given)
    if len(names) == width and all(isinstance(name, str) for name in names):
        return names
    return [f"x{at + 1}" for at in range(width)]
