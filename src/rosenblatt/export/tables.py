"""A table's plan as a graph. Numbers are doubles, since a float cannot hold a timestamp."""

import math
import operator
from functools import reduce

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.export import spellings
from rosenblatt.export.graph import Graph, Value, side_by_side
from rosenblatt.features import plan
from rosenblatt.features.encoding import Encoding
from rosenblatt.reading.tables.cells import any_numbers

_ABOUT = {
    "number": "a number; NaN if missing",
    "date": "days since 1970-01-01 (0 if no date) plus the time as a fraction; NaN if missing",
    "category": "a category; empty if missing",
}
_DAYS_IN_400_YEARS = 146_097
_DAYS_BEFORE_1970 = 719_468 + _DAYS_IN_400_YEARS
"""From Wednesday 1 March of the year -400, so that no count of days is negative."""


def weighted_sums(graph: Graph, encoding: Encoding, weights: np.ndarray) -> Value:
    """`weights` has a row for each feature and a column for each neuron."""
    missing, cells, gaps, parts = encoding.schema.missing, {}, {}, []
    codes = any_numbers(pl.Series(missing, dtype=pl.String).str.strip_chars()).drop_nulls()
    for step in encoding.plan():
        if isinstance(step, plan.Value):
            about = _ABOUT["date" if step.is_date else "number"]
            value = cells[step.column] = graph.input(step.column, np.float64, ["rows", 1], about)
            gaps[step.column] = ~value.equals(value)
            for code in () if step.is_date else codes:
                gaps[step.column] |= value.equals(code)
            parts.append(
                value.at_least(step.low).at_most(step.high).unless(gaps[step.column], step.fill)
            )
        elif isinstance(step, plan.Gap):
            parts.append(gaps[step.column].cast(np.float64))
        elif isinstance(step, plan.Cycle | plan.Lookup):
            if isinstance(step, plan.Cycle):
                choice = _cycle(step.cycle, cells[step.column])
            else:
                choice = _category(
                    step, graph.input(step.column, object, ["rows", 1], _ABOUT["category"]), missing
                )
            parts.append(choice.equals(np.arange(step.width) + 1).cast(np.float64))
        elif isinstance(step, plan.Multiply):
            inputs = side_by_side(parts)
            left, right = (
                inputs.columns(step.inputs[:, at].tolist()) - step.centres[:, at] for at in (0, 1)
            )
            parts.append(left * right)
        else:
            raise RosenblattError(
                f"ONNX cannot split free text into words as this model does, in "
                f"{listing([getattr(step, 'column', '')])}. Train without it (--ignore)."
            )
    return side_by_side(parts) @ weights


def _category(column: plan.Lookup, cells: Value, missing: list[str]) -> Value:
    """Each cell's category counted from 1, or 0.

    That number is found as two digits, with one pattern for each value of each. So n categories
    cost a row about 2√n matches, not n.
    """
    base = math.isqrt(column.width) + 1
    worth: dict[int, list[spellings.Spelling]] = {}
    for position, spelling in spellings.of_categories(column):
        high, low = divmod(position + 1, base)
        for amount in {high * base, low} - {0}:
            worth.setdefault(amount, []).append(spelling)
    found = [_matches(cells, each).cast(np.int64) for each in worth.values()]
    choice = (side_by_side(found) * list(worth)).sum(1)
    if missing:
        is_missing = _matches(cells, [spellings.in_any_case(word) for word in missing])
        choice = choice.unless(is_missing, column.position("") + 1)
    return choice


def _matches(cells: Value, any_of: list[spellings.Spelling]) -> Value:
    return reduce(operator.or_, map(cells.matches, spellings.patterns(any_of)))


def _cycle(cycle: str, days: Value) -> Value:
    """Each row's step in the cycle counted from 1, or 0 for no date."""
    absent = ~((days - days).equals(0))
    seconds = (days.unless(absent, 0) * 86400).op("Round").cast(np.int64)
    hours = (seconds + _DAYS_BEFORE_1970 * 86400) // 3600
    steps = {
        "weekday": lambda: (hours // 24 + 2) % 7,
        "month": lambda: _month(hours // 24),
        "hour": lambda: hours % 24,
    }
    return (steps[cycle]() + 1).unless(absent, 0)


def _month(days: Value) -> Value:
    """0 for January. Years are taken to start in March, which puts the leap day last."""
    day = days % _DAYS_IN_400_YEARS
    year = (day - day // 1460 + day // 36524 - day // 146_096) // 365
    day_of_year = day - (year * 365 + year // 4 - year // 100)
    return ((day_of_year * 5 + 2) // 153 + 2) % 12
