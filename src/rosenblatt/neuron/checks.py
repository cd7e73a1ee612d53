"""Turn what the caller gave into plain numbers, or say what is wrong with it."""

import math
import random
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any, TypeAlias

from rosenblatt.errors import RosenblattError, listing

Number: TypeAlias = float | Fraction
Row: TypeAlias = tuple[Number, ...]


def number(value: Any, name: str, exact: bool) -> Number:
    """A float, or the fraction that its shortest decimal spelling stands for.

    >>> number(0.1, "x", exact=True)
    Fraction(1, 10)
    """
    if exact and isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    try:
        rounded = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        rounded = math.nan
    if not math.isfinite(rounded):
        raise RosenblattError(f"{name} must be a finite number, not {value!r}.")
    if exact:
        return Fraction(str(value if isinstance(value, Real | Decimal) else rounded))
    return rounded


def finite(value: Number) -> Number:
    if isinstance(value, float) and not math.isfinite(value):
        raise RosenblattError(
            "The weights or their sum overflowed. Scale the inputs down, or use exact=True."
        )
    return value


def parameters(learning_rate: Any, epochs: Any, fires: Any, seed: Any, exact: Any) -> None:
    if number(learning_rate, "learning_rate", exact=True) <= 0:
        raise RosenblattError(f"learning_rate must be above 0, not {learning_rate}.")
    if isinstance(epochs, bool) or not isinstance(epochs, Integral) or epochs < 1:
        raise RosenblattError(f"epochs must be a whole number from 1, not {epochs!r}.")
    if fires not in (">=", ">"):
        raise RosenblattError(f"fires must be '>=' or '>', not {fires!r}.")
    if not isinstance(seed, Integral):
        raise RosenblattError(f"seed must be a whole number, not {seed!r}.")
    if exact not in (True, False):
        raise RosenblattError(f"exact must be True or False, not {exact!r}.")


def init(given: Any, exact: bool) -> str | Row:
    if isinstance(given, str):
        if given in ("zeros", "random"):
            return given
    elif len(weights := row(given, "init", exact)) > 1:
        return weights
    raise RosenblattError(
        f"init must be 'zeros', 'random', or a weight for each input and then the bias weight, "
        f"not {given!r}."
    )


def starting_weights(init: str | Row, inputs: int, seed: int, exact: bool) -> list[Number]:
    """A weight for each input, then the bias weight."""
    if isinstance(init, str):
        chance, most = random.Random(int(seed)), 50 if init == "random" else 0
        return [number(chance.randint(-most, most) / 100, "init", exact) for _ in range(inputs + 1)]
    if len(init) != inputs + 1:
        raise RosenblattError(
            f"init has {len(init)} numbers, but needs {inputs + 1}: "
            "a weight for each input, then the bias weight."
        )
    return list(init)


def row(x: Any, name: str, exact: bool, width: int = 0) -> Row:
    """The numbers of one row. A `width` of 0 allows any."""
    values = _items(x, name, "a list of numbers, such as [0, 1]")
    if not values:
        raise RosenblattError(f"{name} is empty. Give at least one number.")
    if width and len(values) != width:
        raise RosenblattError(f"{name} must have {width} inputs, not {len(values)}.")
    return tuple(number(value, f"{name}[{at}]", exact) for at, value in enumerate(values))


def rows(X: Any, exact: bool, width: int = 0) -> list[Row]:
    checked: list[Row] = []
    for at, x in enumerate(_items(X, "X", "a list of rows, such as [[0, 1], [1, 0]]")):
        checked.append(row(x, f"X[{at}]", exact, width))
        width = len(checked[0])
    return checked


def targets(y: Any, count: int) -> tuple[tuple[Any, Any], list[int]]:
    """The two labels, the one that fires last, and each row's target as 0 or 1."""
    given = _items(y, "y", "a list of labels, such as [0, 1]")
    if not count:
        raise RosenblattError("X has no rows. Give at least one to learn from.")
    if len(given) != count:
        raise RosenblattError(f"X has {count} rows and y has {len(given)} labels. Give one a row.")
    try:
        given = [label.item() if hasattr(label, "item") else label for label in given]
        found = sorted(set(given))
    except (TypeError, ValueError):
        found = [None]
    if any(label is None or label != label for label in found):
        raise RosenblattError("y must hold one label a row, none missing: all numbers or all text.")
    if found in ([0], [1]):
        found = [type(found[0])(bit) for bit in (0, 1)]
    if len(found) != 2:
        remedy = "Use PerceptronClassifier for more." if found[1:] else "Add rows of the other."
        raise RosenblattError(f"One neuron learns two labels, but y has {listing(found)}. {remedy}")
    return (found[0], found[1]), [found.index(label) for label in given]


def target(label: Any, labels: tuple[Any, Any]) -> int:
    if label not in labels:
        raise RosenblattError(f"target must be {labels[0]!r} or {labels[1]!r}, not {label!r}.")
    return labels.index(label)


def _items(given: Any, name: str, expected: str) -> list[Any]:
    for as_array in ("to_numpy", "toarray"):  # a frame would otherwise give its columns
        if hasattr(given, as_array):
            given = getattr(given, as_array)()
    if isinstance(given, str | bytes | Mapping | set) or not isinstance(given, Iterable):
        raise RosenblattError(f"{name} must be {expected}, not {given!r:.60}.")
    return list(given)
