"""The books' rules. Each turns a row's sum into an output and an error.

Every weight then moves by `learning_rate * error * input`, so an error of 0 means no update.
"""

from collections.abc import Callable
from typing import Protocol

from rosenblatt.neuron.checks import Number


class Unit(Protocol):
    threshold: Number
    margin: Number

    def is_on(self, total: Number) -> bool: ...


def step(unit: Unit, total: Number, target: int) -> tuple[int, Number]:
    """Targets and outputs are 0 and 1."""
    output = 1 if unit.is_on(total) else 0
    return output, target - output


def bipolar(unit: Unit, total: Number, target: int) -> tuple[int, Number]:
    """Targets and outputs are -1 and 1, so an error is -2 or 2."""
    output = 1 if unit.is_on(total) else -1
    return output, target - output


def sign(unit: Unit, total: Number, target: int) -> tuple[int, Number]:
    """A sum within the margin of the threshold outputs 0, which is wrong for both targets."""
    lead = total - unit.threshold
    output = 1 if lead > unit.margin else -1 if lead < -unit.margin else 0
    return output, target if target * lead <= unit.margin else 0


def delta(unit: Unit, total: Number, target: int) -> tuple[int, Number]:
    """Adaline learns from the sum itself, so even a row that is right moves the weights."""
    return 1 if unit.is_on(total) else -1, target - total


RULES: dict[str, Callable[[Unit, Number, int], tuple[int, Number]]] = {
    "step": step,
    "bipolar": bipolar,
    "sign": sign,
    "delta": delta,
}


def targets_of(rule: str) -> tuple[int, int]:
    """What the rule calls the lower label and the higher."""
    return (0, 1) if rule == "step" else (-1, 1)
