"""The single-layer perceptron: a library, a command and a playground."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rosenblatt.errors import RosenblattError

# Imported at once, because the function takes the name of its package.
from rosenblatt.separability import separability

if TYPE_CHECKING:
    from rosenblatt.estimators.auto import AutoPerceptron
    from rosenblatt.estimators.classifier import PerceptronClassifier
    from rosenblatt.model.model import Model, load
    from rosenblatt.neuron import Perceptron
    from rosenblatt.tracing import trace
    from rosenblatt.training import train
    from rosenblatt.training.learner import Learner
    from rosenblatt.views import plots

__all__ = [
    "AutoPerceptron",
    "Learner",
    "Model",
    "Perceptron",
    "PerceptronClassifier",
    "RosenblattError",
    "load",
    "plots",
    "separability",
    "trace",
    "train",
]

# The rest load on first use, so that `--help` and `predict` never wait for Numba or scikit-learn.
_MODULES = {
    "AutoPerceptron": "estimators.auto",
    "Learner": "training.learner",
    "Model": "model.model",
    "Perceptron": "neuron",
    "PerceptronClassifier": "estimators.classifier",
    "load": "model.model",
    "trace": "tracing",
    "train": "training",
}
_PACKAGES = {"export": "export", "plots": "views.plots"}


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"rosenblatt.{_PACKAGES[name]}")
    if name not in _MODULES:
        raise AttributeError(f"module 'rosenblatt' has no attribute {name!r}")
    return getattr(import_module(f"rosenblatt.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
