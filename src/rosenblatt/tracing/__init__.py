"""Watch the textbook neuron learn: every step, why it stopped, and what it learnt in words."""

from rosenblatt.tracing.record import Cycles, Trace, record
from rosenblatt.tracing.wording import for_json, formula, line_equation, linear, spell

__all__ = ["Cycles", "Trace", "for_json", "formula", "line_equation", "linear", "record", "spell"]
