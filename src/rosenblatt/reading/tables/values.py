"""Number and date columns as floats. Typed cells keep their values; text is read by a `Style`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, NoReturn

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, option
from rosenblatt.reading.tables.cells import (
    TRUTHS,
    any_numbers,
    is_missing,
    numbers,
    seconds,
    trimmed,
)
from rosenblatt.reading.tables.dates import FIRST_YEAR, NEEDS_ORDER, ORDERS, days, is_date
from rosenblatt.reading.tables.grid import Cells

Place = Callable[[int], str]

_QUESTIONS = {
    "number": "in which the mark could be decimal or could group thousands. Say which is the "
    f"decimal mark: {option('decimal', '.')} or {option('decimal', ',')}",
    "date": "in which the day, the month or the year could come first. Say which: "
    f"{option('dates', 'dmy')}, {option('dates', 'mdy')} or {option('dates', 'ymd')}",
}

_ADVICE = (
    "Correct it, take any unit out of the cells, or delete a row of units or totals. To train, "
    f"{option('missing')} reads a word as no value, and {option('categories')} reads the column "
    "as categories."
)


class Style(NamedTuple):
    """How a column's numbers or dates are written."""

    form: str | None = None
    """The decimal mark, or the order of a date. With None, a cell that needs one is refused."""
    unit: str | None = None
    first_year: int = FIRST_YEAR
    minutes: bool = False
    declared: bool = False
    """The user gave the form, so a cell that contradicts it is refused."""


class _Unread(Exception):
    """The position of a cell, and the cause if there is more to say than that it is no value."""


class Parser:
    def __init__(
        self, kind: str, columns: Mapping[str, int], styles: Sequence[Style], missing: Sequence[str]
    ) -> None:
        """`columns` gives each one's position among the cells, and `styles` is in their order."""
        self.advice = _ADVICE
        self._kind, self._names, self._missing = kind, list(columns), missing
        self._indices = np.fromiter(columns.values(), np.intp, len(columns))
        groups: dict[Style, list[int]] = {}
        for position, style in enumerate(styles):
            groups.setdefault(style, []).append(position)
        self._groups = {style: np.array(positions) for style, positions in groups.items()}
        self._codes = missing_codes(missing) if kind == "number" else []

    def plain(self) -> np.ndarray:
        """The columns in which 1.5 is one and a half."""
        chosen = [positions for style, positions in self._groups.items() if style.form == "."]
        return self._indices[np.concatenate([np.empty(0, np.intp), *chosen])]

    def __call__(self, cells: Cells, place: Place) -> np.ndarray:
        """A C-order array, NaN where a value is missing."""
        values = cells.floats(self._indices) if self._kind == "number" and self._names else None
        if values is None:
            values = np.empty((cells.height, len(self._names)))
            for style, group in self._groups.items():
                for positions, stack in cells.stacks(self._indices[group]):
                    at = group[positions]
                    try:
                        values[:, at] = self._floats(stack, style).reshape(len(at), -1).T
                    except _Unread as unread:
                        self._refuse(unread, stack, at, place)
        if self._codes:
            values[np.isin(values, self._codes)] = np.nan
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0]
            raise RosenblattError(
                f"{place(row)}: column {self._names[column]!r} is infinite. "
                "Give a finite number, or leave the cell empty."
            )
        return values

    def _refuse(self, unread: _Unread, stack: pl.Series, at: np.ndarray, place: Place) -> NoReturn:
        index, cause = unread.args
        column, row = divmod(index, len(stack) // len(at))
        name, cell = self._names[at[column]], trimmed(stack[index : index + 1]).item()[:60]
        ambiguous = cause in _QUESTIONS.values()
        cause = cause or f"which is not a {self._kind}. {self.advice}"
        message = f"{place(row)}: column {name!r} has {cell!r}, {cause}"
        raise RosenblattError(message, "ambiguous" if ambiguous else "input") from None

    def _floats(self, cells: pl.Series, style: Style) -> np.ndarray:
        dtype = cells.dtype
        if self._kind == "date":
            if dtype == pl.Duration:
                return seconds(cells).to_numpy() / 86400
            if dtype in (pl.Date, pl.Datetime):
                clock = cells.dt.replace_time_zone(None) if dtype == pl.Datetime else cells
                return clock.cast(pl.Datetime("us")).cast(pl.Int64).to_numpy() / 86_400e6
            return self._dates(trimmed(cells), style).to_numpy()
        if dtype.is_numeric() or dtype in (pl.Boolean, pl.Null):
            return cells.cast(pl.Float64).to_numpy()
        values = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
        if dtype == pl.Struct:
            values = cells.struct.field("value")
        elif dtype == pl.String and style.form == ".":
            values = cells.cast(pl.Float64, strict=False)
        if not values.has_nulls():
            return values.to_numpy()
        left, found = values.is_null().arg_true(), values.to_numpy(writable=True)
        try:
            found[left.to_numpy()] = self._numbers(trimmed(cells.gather(left)), style).to_numpy()
        except _Unread as unread:
            raise _Unread(left[unread.args[0]], unread.args[1]) from None
        return found

    def _numbers(self, cells: pl.Series, style: Style) -> pl.Series:
        cells = cells.set(is_missing(cells, self._missing), None)
        if cells.null_count() == len(cells):
            return cells.cast(pl.Float64)
        if style.unit:
            unit = re.escape(style.unit)
            unit = unit.removesuffix("s") + "s?" if len(style.unit) > 2 else unit  # 1 day, 2 days
            cells = cells.str.replace(rf"(?i)^{unit}\s?([-+−0-9].*)$|\s?{unit}$", "${1}")
        values = numbers(cells, style.form or ".")
        if style.form is None or values.null_count() > cells.null_count():
            rival = numbers(cells, "." if style.form == "," else ",")
            if style.form is None:
                _check(values != rival, _QUESTIONS["number"])
            elif style.declared:
                against = (
                    f"which goes against {option('decimal', style.form)}. Correct one of them."
                )
                _check(values.is_null() & rival.is_not_null(), against)
            truths = cells.str.to_lowercase().replace_strict(TRUTHS, default=None)
            values = values.fill_null(rival).fill_null(truths)
            _check(values.is_null() & cells.is_not_null(), "")
        return values

    def _dates(self, cells: pl.Series, style: Style) -> pl.Series:
        cells = cells.set(is_missing(cells, self._missing), None)
        values = days(cells, style.form or "dmy", style.first_year, style.minutes)
        if style.form is None and cells.str.contains(NEEDS_ORDER).any():
            for order in ORDERS[1:]:
                rival = days(cells, order, style.first_year, style.minutes)
                _check(values != rival, _QUESTIONS["date"])
                values = values.fill_null(rival)
        unread = values.is_null() & cells.is_not_null()
        if unread.any() and is_date(first := cells.filter(unread).head(1)).item():
            if not style.first_year and days(first, style.form or "dmy").item() is not None:
                _check(unread, "whose century is unclear. Write the year with four digits.")
            if style.form and first.str.contains(NEEDS_ORDER).item():
                order = option("dates", style.form)
                _check(unread, f"which is not a date by {order}. Write all dates in one order.")
        _check(unread, "")
        return values


def missing_codes(missing: Sequence[str]) -> list[float]:
    """Those of the user's words for "no value" that are numbers."""
    if not missing:
        return []
    return any_numbers(pl.Series(missing, dtype=pl.String).str.strip_chars()).drop_nulls().to_list()


def _check(wrong: pl.Series, cause: str) -> None:
    if wrong.any():
        raise _Unread(wrong.arg_true()[0], cause)
