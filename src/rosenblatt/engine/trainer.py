"""The epoch loop. The estimator, the command, streaming and Dask all drive this one trainer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rosenblatt.engine.blocks import Rows
from rosenblatt.engine.history import History
from rosenblatt.engine.moments import Moments
from rosenblatt.engine.passes import Passes
from rosenblatt.engine.rows import overflow
from rosenblatt.engine.rule import compute_class_weight, make_rule, scaling
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.state import Plane, State, neurons_for
from rosenblatt.errors import RosenblattError


@dataclass
class Trainer:
    """`state`, `history` and `pocket` are all that a run needs to go on after an epoch."""

    settings: Settings
    classes: Sequence[Any]
    moments: Moments | None
    totals: np.ndarray
    """The summed sample_weight of each class's rows."""
    state: State
    history: History = field(default_factory=History)
    pocket: Plane | None = None

    @classmethod
    def start(
        cls,
        settings: Settings,
        classes: Sequence[Any],
        moments: Moments | None,
        data: Rows,
        plane: Plane | None = None,
        given_scale: np.ndarray | None = None,
    ) -> "Trainer":
        """Columns whose `given_scale` is not NaN take that scale, and are not centred."""
        centre, scale = scaling(settings, moments, data.width)
        if given_scale is not None and settings.standardize:
            given = ~np.isnan(given_scale)
            centre[given], scale[given] = 0, given_scale[given]
        state = State.zeros(neurons_for(len(classes)), centre, scale, data.sparse)
        if plane is not None:
            state.start_at(plane)
        return cls(settings, classes, moments, data.totals(len(classes)), state)

    def restarted(self, plane: Plane) -> "Trainer":
        """A copy that goes on from other weights, with no average so far."""
        old = self.state
        state = State.zeros(len(old.bias), old.centre, old.scale, old.sparse)
        state.start_at(plane)
        return replace(self, state=state, pocket=None)

    def run(
        self, data: Rows, on_epoch: Callable[["Trainer"], None] = lambda trainer: None
    ) -> tuple[Plane, str]:
        """Train until there is a reason to stop. Returns the result and the reason."""
        advance = self._prepare(data)
        while (reason := self.history.stop_reason(self.settings, data.rows)) is None:
            advance(self.history.allowance(self.settings, data.rows))
            on_epoch(self)
        averaged = self.settings.variant == "averaged"
        faultless = not self.history.kept[-1].mistakes
        if reason == "converged" or (reason == "plateau" and averaged and faultless):
            # The last weights fit every row, but their average, which generalises better, may not.
            for averaging in (1, 0.75, 0.5, 0.25, 0) if averaged else (0,):
                plane = self._finite(self.state.plane(averaging))
                if not self._errors(data, plane):
                    return plane, reason
            reason = "plateau"
        return self._result(), reason

    def step(self, data: Rows) -> Plane:
        """Make one pass over a further part of a stream."""
        self._prepare(data)(1)
        return self._result()

    def _prepare(self, data: Rows) -> Callable[[int], None]:
        """Returns a function that runs up to so many epochs."""
        settings, state, weights = self.settings, self.state, self._class_weights()
        sample_weight = self.totals @ weights
        if not sample_weight > 0:
            raise RosenblattError("Every row has a weight of zero. Give some rows a weight.")
        rule = make_rule(settings, self.moments, state.centre, state.scale, weights, sample_weight)
        seed = settings.random_state if settings.shuffle else None
        pocketed = np.inf if self.pocket is None else self._errors(data, self.pocket)

        def pocket_if_best() -> None:
            nonlocal pocketed
            plane = state.plane(0)
            if (errors := self._errors(data, plane)) <= pocketed:
                self.pocket, pocketed = Plane(plane.weights.copy("K"), plane.bias), errors

        def advance(most: int) -> None:
            look = pocket_if_best if settings.variant == "pocket" else None
            passes = Passes(self.history.epochs, 1 if look else most, seed)
            self.history.record(data.learn(state, rule, passes, look))
            if look:
                look()

        return advance

    def _class_weights(self) -> np.ndarray:
        return compute_class_weight(self.settings, self.classes, self.totals)

    def _errors(self, data: Rows, plane: Plane) -> float:
        return float(data.errors(plane, len(self.classes)) @ self._class_weights())

    def _result(self) -> Plane:
        if self.settings.variant == "pocket" and self.pocket is not None:
            return self.pocket
        return self._finite(self.state.plane(self.settings.variant == "averaged"))

    @staticmethod
    def _finite(plane: Plane) -> Plane:
        if not (np.isfinite(plane.weights).all() and np.isfinite(plane.bias).all()):
            raise overflow()
        return plane
