"""Watch a book's perceptron learn: every step, why it stopped, and what it learnt in words."""

from rosenblatt.tracing.convention import BOOKS, Convention
from rosenblatt.tracing.record import Trace, record, trace
from rosenblatt.tracing.wording import for_json, formula, line_equation, linear, spell
from rosenblatt.tracing.working import Working

__all__ = [
    "BOOKS",
    "Convention",
    "Trace",
    "Working",
    "for_json",
    "formula",
    "line_equation",
    "linear",
    "record",
    "spell",
    "trace",
]
