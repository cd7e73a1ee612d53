"""`TableEncoding` as a graph. Numbers are doubles, since a float cannot hold a timestamp."""

import math
import operator
from functools import reduce

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.export import spellings
from rosenblatt.export.graph import Graph, Value, side_by_side
from rosenblatt.features.columns import CYCLES, CategoryColumn, DateColumn, NumberColumn
from rosenblatt.features.table import TableEncoding
from rosenblatt.reading.tables.cells import any_numbers

_ABOUT = {
    "number": "a number; NaN if missing",
    "date": "days since 1970-01-01 (0 if no date) plus the time as a fraction; NaN if missing",
    "category": "a category; empty if missing",
}
_DAYS_IN_400_YEARS = 146_097
_DAYS_BEFORE_1970 = 719_468 + _DAYS_IN_400_YEARS
"""From Wednesday 1 March of the year -400, so that no count of days is negative."""


def weighted_sums(graph: Graph, encoding: TableEncoding, weights: np.ndarray) -> Value:
    """`weights` has a row for each feature and a column for each neuron."""
    if refused := [column.name for column in encoding.columns if column.kind not in _ABOUT]:
        raise RosenblattError(
            f"ONNX cannot split free text into words as this model does, in {listing(refused)}. "
            "Train without it (--ignore) or on whole cells (--categories), or deploy with "
            "`rosenblatt predict` or `rosenblatt.load`."
        )
    numbers: list[tuple[NumberColumn, int, Value]] = []
    choices: list[tuple[range, Value]] = []
    for column, start in zip(encoding.columns, encoding.starts, strict=False):
        dtype = np.float64 if isinstance(column, NumberColumn) else object
        cells = graph.input(column.name, dtype, ["rows", 1], _ABOUT[column.kind])
        if isinstance(column, NumberColumn):
            numbers.append((column, start, cells))
        if isinstance(column, DateColumn):
            choices += _cycles(column, start, cells)
        if isinstance(column, CategoryColumn):
            choice = _category(column, cells, encoding.reading.missing)
            choices.append((range(start, start + column.width), choice))

    terms, factors, places = [], [], []
    if numbers:
        values, gaps = _numbers(numbers, encoding.reading.missing)
        places = [start for _, start, _ in numbers]
        terms, factors = [values @ weights[places]], [values]
        if any(column.gaps for column, _, _ in numbers):
            flags = [weights[at + 1] if c.gaps else 0 * weights[at] for c, at, _ in numbers]
            terms.append(gaps.cast(np.float64) @ np.array(flags))
    multiplied = {position for pair in encoding.pairs for position in pair}
    for features, choice in choices:
        table = graph.constant(np.pad(weights[features], ((1, 0), (0, 0))), np.float64)
        terms.append(table.op("Gather", choice.columns(0)))
        if multiplied.intersection(features):
            factors.append(choice.equals(np.arange(len(features)) + 1).cast(np.float64))
            places += features
    if encoding.pairs:
        centred = side_by_side(factors) - [encoding.centres.get(place, 0) for place in places]
        among = {place: index for index, place in enumerate(places)}
        left, right = ([among[at] for at in side] for side in zip(*encoding.pairs, strict=True))
        products = centred.columns(left) * centred.columns(right)
        terms.append(products @ weights[encoding.starts[-1] :])
    return reduce(operator.add, terms)


def _numbers(
    numbers: list[tuple[NumberColumn, int, Value]], missing: list[str]
) -> tuple[Value, Value]:
    """The values with their gaps filled, and where those were."""
    values = side_by_side([cells for _, _, cells in numbers])
    gaps = ~values.equals(values)
    for code in any_numbers(pl.Series(missing, dtype=pl.String).str.strip_chars()).drop_nulls():
        gaps |= values.equals([code if c.kind == "number" else np.nan for c, _, _ in numbers])
    return values.unless(gaps, [column.fill for column, _, _ in numbers]), gaps


def _category(column: CategoryColumn, cells: Value, missing: list[str]) -> Value:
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


def _cycles(column: DateColumn, start: int, days: Value) -> list[tuple[range, Value]]:
    """Each cycle's features, and each row's step in it counted from 1, or 0 for no date."""
    if not column.cycles:
        return []
    absent = ~((days - days).equals(0))
    seconds = (days.unless(absent, 0) * 86400).op("Round").cast(np.int64)
    hours = (seconds + _DAYS_BEFORE_1970 * 86400) // 3600
    steps = {
        "weekday": lambda: (hours // 24 + 2) % 7,
        "month": lambda: _month(hours // 24),
        "hour": lambda: hours % 24,
    }
    choices, first = [], start + 1 + column.gaps
    for cycle in column.cycles:
        features = range(first, first + len(CYCLES[cycle]))
        choices.append((features, (steps[cycle]() + 1).unless(absent, 0)))
        first = features.stop
    return choices


def _month(days: Value) -> Value:
    """0 for January. Years are taken to start in March, which puts the leap day last."""
    day = days % _DAYS_IN_400_YEARS
    year = (day - day // 1460 + day // 36524 - day // 146_096) // 365
    day_of_year = day - (year * 365 + year // 4 - year // 100)
    return ((day_of_year * 5 + 2) // 153 + 2) % 12
