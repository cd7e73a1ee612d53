"""Look for a proof on a few rows, and add the rows that its plane gets wrong until one holds."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.separability import floating, lifting, simplex
from rosenblatt.separability.points import Equations, Plane, Points, first_twins, fraction
from rosenblatt.separability.proof import Deadline, Proof, Undecided

_MOST_CELLS_TO_WIDEN = 500_000
_ROUNDS_TO_WIDEN = 20


def decide(X: Any, y: Any, seconds: float) -> Proof:
    if not isinstance(seconds, Real) or not seconds >= 0:
        raise RosenblattError(f"seconds must be 0 or more, not {seconds!r}.")
    deadline = Deadline(seconds)
    try:
        with np.errstate(all="ignore"):  # an overflow spoils a suggestion, never a verdict
            points = Points(X, y)
            proof = _contradiction(points)
            return _in_floats(points, deadline) if proof is None else proof
    except Undecided as limit:
        return Proof(None, reason=str(limit))


def _contradiction(points: Points) -> Proof | None:
    """Identical rows with different labels."""
    twins = first_twins(points.floats)
    for row in np.flatnonzero(points.signs != points.signs[twins]).tolist():
        if points.exact(row) == points.exact(twins[row]):
            return _inseparable(np.array([twins[row], row]), np.array([1, 1], object))
    return None


def _in_floats(points: Points, deadline: Deadline) -> Proof:
    count, width = len(points.signs), len(points.columns)
    # Fewer rows than columns can nearly always be split, and descent finds the plane far sooner.
    wide = count < width and points.floats.nnz > _MOST_CELLS_TO_WIDEN
    if wide and (plane := floating.wide_plane(points, deadline)):
        wrong, floor = points.examine(plane, deadline)
        if not len(wrong):
            return _separable(points, plane, floor, deadline)
    rows = nearest = _spread(points, 2 * width + 50)
    for magnify in (False, True):
        while suggestion := floating.nearest_mixes(points, rows, deadline, magnify=magnify):
            nearest = suggestion.nearest
            if suggestion.touching:
                equations = Equations(points, nearest)
                amounts = lifting.solve(equations.matrix, deadline)
                if equations.hold(amounts):
                    return _inseparable(nearest, amounts)
            wrong, floor = points.examine(suggestion.plane, deadline)
            if not len(wrong):
                return _separable(points, suggestion.plane, floor, deadline)
            if np.isin(wrong, rows).any():
                break
            rows = np.union1d(rows, wrong[: len(rows)])
    return _exactly(points, np.union1d(nearest, _spread(points, 1)), deadline)


def _exactly(points: Points, rows: np.ndarray, deadline: Deadline) -> Proof:
    while True:
        equations = Equations(points, rows)
        mixed, evidence = simplex.mix_or_plane(equations.matrix, deadline)
        if mixed:
            if not equations.hold(evidence):
                raise Undecided("the proof that was found did not hold")
            return _inseparable(rows, evidence)
        numbers = np.zeros(len(points.columns) + 1, object)
        numbers[[*equations.columns, -1]] = evidence * np.array([*equations.scales, 1], object)
        plane = Plane.exactly(numbers)
        wrong, floor = points.examine(plane, deadline)
        if not len(wrong):
            return _separable(points, plane, floor, deadline)
        rows = np.union1d(rows, wrong[: len(equations.columns) + 2])


def _spread(points: Points, most: int) -> np.ndarray:
    """Up to `most` rows of each class, from all over the data."""
    sides = (np.flatnonzero(points.signs == sign) for sign in (-1, 1))
    picked = [side[np.linspace(0, len(side) - 1, most).astype(int)] for side in sides]
    return np.union1d(*picked)


def _inseparable(rows: np.ndarray, amounts: np.ndarray) -> Proof:
    used, total = amounts > 0, amounts.sum()
    shares = [Fraction(2 * amount, total) for amount in amounts[used]]
    return Proof(
        False, rows=rows[used].tolist(), coefficients=np.array(shares, float), fractions=shares
    )


def _separable(points: Points, plane: Plane, floor: Fraction, deadline: Deadline) -> Proof:
    """Report a verified plane, or a wider and shorter one if that is verified too."""
    with suppress(Undecided):
        for tidy in _roundings(points, _widened(points, Plane(*plane.rounded()), deadline)):
            wrong, its_floor = points.examine(tidy, deadline)
            if not len(wrong):
                plane, floor = tidy, its_floor
                break
    length = Fraction(math.hypot(*plane.rounded()[0])) * Fraction(1 + 1e-12)
    bound = points.squared_radius() * (length**2 + fraction(plane.bias) ** 2) / floor**2
    weights = np.zeros(points.width, plane.weights.dtype)
    weights[points.columns] = plane.weights
    margin = math.nextafter(min(floor / length, Fraction(np.finfo(float).max)), 0)
    return Proof(True, weights, plane.bias, margin, math.floor(bound))


def _room(points: Points, plane: Plane) -> float:
    """Roughly the margin that Novikoff's bound uses, in which the bias counts as a weight."""
    weights, bias = plane.rounded()
    return points.estimate(plane).min() / math.hypot(*weights, bias)


def _widened(points: Points, plane: Plane, deadline: Deadline) -> Plane:
    """The linear programme's plane is seldom the widest, which would overstate the bound."""
    width, rows, latest = len(points.columns) + 2, np.empty(0, int), plane
    for _ in range(_ROUNDS_TO_WIDEN):
        sums = points.estimate(latest)
        nearest = np.argsort(sums)[: 4 * width + 50]
        rows = np.union1d(rows, nearest[sums[nearest] < sums[rows].min(initial=np.inf)])
        if len(rows) * width > _MOST_CELLS_TO_WIDEN:
            latest = floating.wide_plane(points, deadline) or latest
            break
        if not (len(rows) and deadline.left and (wider := floating.widest_plane(points, rows))):
            break
        latest, sums = wider, points.estimate(wider)
        if sums.min() >= sums[rows].min():
            break
    return latest if _room(points, latest) > _room(points, plane) else plane


def _roundings(points: Points, plane: Plane) -> Iterator[Plane]:
    """The plane in floats with the fewest digits that keep nearly all its room, then with all."""
    weights, bias = plane.rounded()
    numbers = np.r_[weights, bias] / abs(weights).max()
    if not np.isfinite(numbers).all():
        return
    enough = 0.98 * _room(points, plane)
    denoised = np.where(abs(numbers) < 1e-12, 0, numbers)
    for digits in range(1, 17):
        for full in (denoised, numbers):
            *short, bias = (float(f"{number:.{digits}g}") for number in full.tolist())
            if _room(points, rounded := Plane(np.array(short), bias)) >= enough > 0:
                yield rounded
    if enough > 0:
        yield Plane(numbers[:-1], float(numbers[-1]))
