"""Watch the textbook neuron learn: every step, why it stopped, and what it learnt in words."""

from rosenblatt.tracing.record import Cycles, Trace, record
from rosenblatt.tracing.wording import formula, line_equation, linear, spell

__all__ = ["Cycles", "Trace", "formula", "line_equation", "linear", "record", "spell"]
