"""A run of the library's `trace` on the plot's points. The last few are kept, to be stepped."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from threading import Lock
from typing import Any, Self

import numpy as np

from rosenblatt.errors import RosenblattError, option
from rosenblatt.neuron.loop import State
from rosenblatt.neuron.orders import ORDERS
from rosenblatt.neuron.rules import RULES
from rosenblatt.playground import units
from rosenblatt.playground.fields import Fields, number
from rosenblatt.playground.points import Scatter
from rosenblatt.tracing import BOOKS, Convention, trace

MAX_STEPS = 100_000
MAX_KEPT_WORK = 750_000
"""Updates × points × inputs: the pocket tries every update on the points."""
_MAX_UNIT_STEPS = 20_000
_USUAL_STEPS = 5_000
_USUAL_EPOCHS = (10, 500)
_DELTA_EPOCHS = 30
_MAX_WEIGHT = 1e60

SETTINGS = {
    "rule": "rule",
    "order": "order",
    "learning_rate": "rate",
    "threshold": "threshold",
    "fires": "fires",
    "bias_input": "bias",
}
"""The options of `trace` that a book may set, by their names in the page's address."""


def books() -> dict[str, dict[str, Any]]:
    """The books that the page's controls can follow."""
    return {
        name: {"title": book.title, "settings": _settings(Convention.of(name))}
        for name, book in BOOKS.items()
        if book.options.keys() <= SETTINGS.keys()
    }


def _settings(convention: Convention) -> dict[str, Any]:
    values = {name: getattr(convention, own) for own, name in SETTINGS.items()}
    return {name: float(v) if isinstance(v, Fraction) else v for name, v in values.items()}


@dataclass(frozen=True)
class Setup:
    """All that decides a run."""

    scatter: Scatter
    product: bool
    units: int
    convention: Convention

    @classmethod
    def of(cls, fields: Fields) -> Self:
        scatter = Scatter.of(fields)
        count, wired = len(scatter.places), fields.choice("units", range(units.MOST + 1))
        product = fields.choice("product", [False, True]) and not wired
        options = {
            "learning_rate": fields.number("rate", 0.1),
            "bias_input": fields.choice("bias", [1, 0, -1]),
            "order": fields.choice("order", list(ORDERS)),
            "seed": int(fields.number("seed", 0)),
        }
        several = len(scatter.classes) > 2
        if not several:  # among three classes the highest sum wins, whatever these say
            options["rule"] = fields.choice("rule", list(RULES))
            options["threshold"] = fields.number("threshold", 0)
            options["fires"] = fields.choice("fires", [">=", ">"])
        delta = options.get("rule") == "delta"
        convention = Convention.of(
            init=_init(fields, not (several or wired), bool(options["bias_input"])),
            epochs=_epochs(fields, count, _DELTA_EPOCHS if delta else None, wired),
            # The delta rule's fractions grow at every step, and a unit's output is no fraction.
            exact=not (delta or wired),
            **options,
        )
        return cls(scatter, product, wired, convention)

    @property
    def most_epochs(self) -> int:
        return _most_steps(self.units) // len(self.scatter.places)


def _init(fields: Fields, by_hand: bool, biased: bool) -> Any:
    if not isinstance(fields.given.get("init"), list):
        return fields.choice("init", ["zeros", "random"])
    weights = [number(weight, "A weight", _MAX_WEIGHT) for weight in fields.items("init", 4)]
    return (weights if biased else weights[:-1]) if by_hand else "zeros"


def _epochs(fields: Fields, count: int, cap: int | None, wired: int) -> int:
    fewest, most = _USUAL_EPOCHS
    epochs = int(fields.number("epochs", 0)) or min(max(_USUAL_STEPS // count, fewest), cap or most)
    if epochs * count > MAX_STEPS:
        raise RosenblattError(
            f"{epochs:,} epochs of {count:,} points is over the limit of {MAX_STEPS:,} steps. "
            "Use fewer of either.",
            "limit",
        )
    return min(epochs, _most_steps(wired) // count)


def _most_steps(wired: int) -> int:
    return _MAX_UNIT_STEPS if wired else MAX_STEPS


class Run:
    """Steps count from 1, and step 0 is the start."""

    def __init__(self, setup: Setup) -> None:
        self.setup, scatter = setup, setup.scatter
        places = np.array(scatter.places, float)
        self._units = units.wire(places, setup.units) if setup.units else None
        self.rows = self.inputs(places).tolist() if setup.units else scatter.rows(setup.product)
        try:
            self.trace = trace(self.rows, scatter.targets, **vars(setup.convention))
        except RosenblattError as error:
            if error.message.option != "exact":  # the library's remedy, which the page lacks
                raise
            raise RosenblattError(
                f"The weights grow past any number. Lower {option('learning_rate')}.", "option"
            ) from error
        self.steps = self.trace.steps

    def inputs(self, places: np.ndarray) -> np.ndarray:
        """What the neuron would be given at these places, in floats."""
        if self._units:
            return self._units(places)
        return np.column_stack([places, places.prod(axis=1)]) if self.setup.product else places

    def state(self, step: int) -> State:
        return self.steps[step - 1].state if step else self.trace.start

    @cached_property
    def mistakes(self) -> list[int]:
        """How many there have been by each step."""
        return list(accumulate((step.output != step.target for step in self.steps), initial=0))

    @cached_property
    def losses(self) -> list[float] | None:
        if self.setup.convention.rule != "delta":
            return None
        return np.nan_to_num(np.array(self.trace.squared_errors, float)).tolist()

    @cached_property
    def longest(self) -> float:
        """The greatest length of the weight vector of one neuron with two inputs."""
        tried = [self.trace.start.weights, *(step.weights for step in self.steps if step.updated)]
        return max(math.hypot(*weights) for weights in tried)

    @cached_property
    def kept(self) -> dict[str, list[State]] | None:
        """The pocket's and the averaged weights at each step, unless they would take too long."""
        if self.trace.updates * len(self.rows) * len(self.rows[0]) > MAX_KEPT_WORK:
            return None
        return {name: [self.trace.start, *self.trace.kept(name)] for name in ("pocket", "average")}


_recent = lru_cache(maxsize=3)(Run)


@lru_cache(maxsize=16)
def _lock(setup: Setup) -> Lock:
    return Lock()


def run_of(setup: Setup) -> Run:
    """A request for another step of a run that is under way waits for it, and starts no second."""
    with _lock(setup):
        return _recent(setup)
