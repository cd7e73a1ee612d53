"""Pictures of a `Model`, a `Perceptron` or a fitted `PerceptronClassifier`.

Each function but `animate` draws on the Matplotlib axes `ax`, or on a new figure, and returns them.
"""

from rosenblatt.views.plots.animation import animate
from rosenblatt.views.plots.boundaries import boundary
from rosenblatt.views.plots.charts import confusion, mistakes
from rosenblatt.views.plots.curves import effects
from rosenblatt.views.plots.diagram import neuron
from rosenblatt.views.plots.proofs import proof
from rosenblatt.views.plots.ranking import calibration, precision_recall, roc
from rosenblatt.views.plots.style import save
from rosenblatt.views.plots.weighting import weights

__all__ = [
    "animate",
    "boundary",
    "calibration",
    "confusion",
    "effects",
    "mistakes",
    "neuron",
    "precision_recall",
    "proof",
    "roc",
    "save",
    "weights",
]
