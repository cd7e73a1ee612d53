"""The points on the plot, and what can be proved of them."""

import math
import statistics
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any, Self

from rosenblatt.errors import RosenblattError
from rosenblatt.neuron import Number, checks
from rosenblatt.playground.fields import MAX_COORDINATE, MAX_POINTS, Fields, number
from rosenblatt.separability import separability
from rosenblatt.tracing import linear, spell

SYMBOLS = ["x₁", "x₂", "x₁x₂"]
_PROOF_SECONDS = 3


@dataclass(frozen=True)
class Scatter:
    places: tuple[tuple[float, float], ...]
    colours: tuple[int, ...]
    """0 is orange, 1 blue and 2 green."""

    @classmethod
    def of(cls, fields: Fields) -> Self:
        places, colours = [], []
        for count, point in enumerate(fields.items("points", MAX_POINTS), 1):
            if not isinstance(point, list) or len(point) != 3 or point[2] not in (0, 1, 2):
                raise RosenblattError(f"Point {count} must be two numbers and a class: 0, 1 or 2.")
            x, y = (number(each, f"Point {count}", MAX_COORDINATE) for each in point[:2])
            places.append((x, y))
            colours.append(int(point[2]))
        if not places:
            raise RosenblattError("There are no points. Place some first.")
        return cls(tuple(places), tuple(colours))

    @property
    def classes(self) -> list[int]:
        """The colour of each target. Until there are three, one neuron tells two apart."""
        present = sorted(set(self.colours))
        return present if len(present) > 1 else [0, present[0] or 1]

    @property
    def targets(self) -> list[int]:
        return list(map(self.classes.index, self.colours))

    def rows(self, product: bool) -> list[list[Number]]:
        """The neuron's inputs, exactly, so that a tie falls as it does on paper."""
        exact = checks.rows(self.places, exact=True)
        return [[x, y, x * y] if product else [x, y] for x, y in exact]


@lru_cache(maxsize=8)
def prove(scatter: Scatter, product: bool) -> dict[str, Any]:
    """Whether a plane splits each pair of colours: the plane, or the few points that none can."""
    inputs, found = scatter.rows(product), {"separable": True}
    for pair in combinations(sorted(set(scatter.colours)), 2):
        own = [row for row, colour in enumerate(scatter.colours) if colour in pair]
        colours = [scatter.colours[row] for row in own]
        proof = separability([inputs[row] for row in own], colours, seconds=_PROOF_SECONDS)
        if proof.separable is None:
            return {"separable": None, "reason": proof.reason}
        if not proof.separable:
            shares = dict(zip((own[at] for at in proof.rows), proof.fractions, strict=True))
            return _refutation(scatter, shares, pair, product)
        if len(own) == len(inputs):
            assert proof.weights is not None and proof.bias is not None
            return found | {"plane": list(map(float, [*proof.weights, proof.bias]))}
    return found


def _refutation(
    scatter: Scatter, shares: dict[int, Fraction], pair: tuple[int, int], product: bool
) -> dict[str, Any]:
    """The mixes of two colours meet. No inputs at all can part two colours on one spot."""
    seen: dict[tuple[float, float], int] = {}
    for row, place in enumerate(scatter.places):
        first = seen.setdefault(place, row)
        if scatter.colours[first] != scatter.colours[row]:
            return {"separable": False, "rows": [first, row], "meeting": place, "one_spot": True}
    exact = scatter.rows(product=False)
    mix = {row: share for row, share in shares.items() if scatter.colours[row] == pair[0]}
    return {
        "separable": False,
        "rows": list(shares),
        "meeting": [
            float(sum(share * exact[row][axis] for row, share in mix.items())) for axis in (0, 1)
        ],
        "product_helps": not product and prove(scatter, True)["separable"] is True,
    }


def load_solver() -> None:
    """Import SciPy before the first proof is asked for, so that it comes at once."""
    separability([[0], [1], [2]], [0, 1, 0])


def centre(fields: Fields) -> dict[str, Any]:
    """The points about the origin, moved by round numbers and scaled by powers of ten."""
    scatter = Scatter.of(fields)
    columns, names = [], fields.texts("names", 2) or SYMBOLS[:2]
    for axis, values in enumerate(zip(*scatter.rows(product=False), strict=True)):
        spread = statistics.pstdev(map(float, values)) or 1
        unit = Fraction(10) ** round(math.log10(spread))
        middle = round(10 * Fraction(sum(values)) / len(values) / unit) * unit / 10
        columns.append([float((value - middle) / unit) for value in values])
        names[axis] = linear([(1, names[axis]), (-middle, "")])
        if unit != 1:
            names[axis] = f"({names[axis]}) / {spell(unit)}"
    return {"points": list(zip(*columns, scatter.colours, strict=True)), "names": names}
