"""Number and date columns as floats, by the conventions that their file follows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.tables.cells import TRUTHS, any_numbers, is_missing, numbers, stacked
from rosenblatt.reading.tables.dates import days

Place = Callable[[int], str]

_PARSERS = {"number": numbers, "date": days}
_STYLES = {"number": (".", ","), "date": ("dmy", "mdy")}
_QUESTIONS = {
    "number": "its mark could be decimal or could group thousands. "
    "Say which is the decimal mark: --decimal . or --decimal ,",
    "date": "the day or the month could come first. Say which: --dates dmy or --dates mdy",
}


@dataclass(frozen=True)
class Conventions:
    """For each column, its decimal mark or its order of dates; None where the file does not show.

    Most cells can be read in only one way, and need neither.
    """

    styles: dict[str, dict[str, str | None]]
    """By kind, then by column."""
    missing: Sequence[str]

    def floats(
        self, frame: pl.DataFrame, names: list[str], kind: str, place: Place | None
    ) -> np.ndarray:
        """Columns as a C-order array, NaN where a value is missing.

        With no `place` to name in an error, what cannot be read is NaN too.
        """
        if set(frame.dtypes) != {pl.Float64}:
            frame = self._parsed(frame, names, kind, place)
        values = frame.to_numpy(order="c", writable=True)
        if self.missing and kind == "number":
            codes = any_numbers(pl.Series(self.missing, dtype=pl.String).str.strip_chars())
            values[np.isin(values, codes.drop_nulls().to_numpy())] = np.nan
        if np.isinf(values).any():
            if place is None:
                return np.where(np.isinf(values), np.nan, values)
            row, column = np.argwhere(np.isinf(values))[0]
            raise RosenblattError(
                f"{place(row)}: column {names[column]!r} is infinite. "
                "Give a finite number, or leave the cell empty."
            )
        return values

    def _parsed(
        self, frame: pl.DataFrame, names: list[str], kind: str, place: Place | None
    ) -> pl.DataFrame:
        columns = [_typed(column, kind) for column in frame.get_columns()]
        by_style: dict[str | None, list[int]] = {}
        for index, column in enumerate(columns):
            if column.dtype != pl.Float64:
                by_style.setdefault(self.styles[kind][names[index]], []).append(index)
        for style, indices in by_style.items():
            cells = stacked(columns[index] for index in indices)
            values = self._parse(cells, kind, style, [names[index] for index in indices], place)
            for start, index in zip(range(0, len(cells), len(frame)), indices, strict=True):
                columns[index] = values.slice(start, len(frame)).alias(columns[index].name)
        return pl.DataFrame(columns)

    def _parse(
        self, cells: pl.Series, kind: str, style: str | None, names: list[str], place: Place | None
    ) -> pl.Series:
        def refuse(wrong: pl.Series, why: Callable[[str], str]) -> None:
            if place and len(wrong):
                column, row = divmod(wrong[0], len(cells) // len(names))
                found = f"column {names[column]!r} has {cells[wrong[0]][:60]!r}"
                raise RosenblattError(f"{place(row)}: {found}, {why(names[column])}")

        parse, (usual, other) = _PARSERS[kind], _STYLES[kind]
        values = parse(cells, style or usual)
        if style is None and (kind == "date" or cells.str.contains("[.,]").any()):
            rival = parse(cells, other)
            refuse((values != rival).arg_true(), lambda _: f"in which {_QUESTIONS[kind]}")
            values = values.fill_null(rival)
        unread = (values.is_null() & cells.is_not_null()).arg_true()
        unread = unread.filter(~is_missing(cells[unread], self.missing))
        if len(unread) and kind == "number":
            truths = cells[unread].str.to_lowercase().replace_strict(TRUTHS, default=None)
            values = values.scatter(unread, any_numbers(cells[unread]).fill_null(truths))
        refuse(
            unread.filter(values[unread].is_null()),
            lambda name: (
                f"which is not a {kind}. Correct it, take any unit out of the cells, or delete a "
                "row of units or totals. To train, --missing WORD reads a word as no value, "
                f"and --categories {name!r} reads the column as categories."
            ),
        )
        return values


def styles_shown(sample: dict[str, pl.Series], kind: str) -> dict[str, set[str]]:
    """For each column, the styles that some cell of it can only be read in."""
    shown: dict[str, set[str]] = {name: set() for name in sample}
    written = [name for name, column in sample.items() if column.dtype == pl.String and len(column)]
    if written:
        cells = stacked(sample[name] for name in written)
        if kind == "number" and not cells.str.contains(",", literal=True).any():
            # Without a comma anywhere, only 1.234 could be read in two ways.
            thousands = cells.str.contains(r"^[^.0-9]*[1-9][0-9]{0,2}(?:\.[0-9]{3})+[^.0-9]*$")
            points = cells.str.contains(r"\.[0-9]") & ~thousands
            only = [points, thousands & cells.str.contains(r"\..*\.")]
        else:
            read = [_PARSERS[kind](cells, style).is_not_null() for style in _STYLES[kind]]
            only = [read[0] & ~read[1], read[1] & ~read[0]]
        if kind == "date":  # nobody writes the month first with full stops
            only[0] |= cells.str.contains(r"^[0-9]{1,2}\.") & ~only[1]
        for style, found in zip(_STYLES[kind], only, strict=True):
            some = found.fill_null(False).to_numpy().reshape(len(written), -1).any(axis=1)
            for index in np.flatnonzero(some):
                shown[written[index]].add(style)
    return shown


def settle(
    sample: dict[str, pl.Series], kind: str, options: ReadOptions, fallback: str | None
) -> dict[str, str | None]:
    """Each column's style: as the user says, as it shows, as the others show, or `fallback`."""
    given = options.decimal if kind == "number" else options.dates
    if given:
        return dict.fromkeys(sample, given)
    shown = styles_shown(sample, kind)
    overall = set().union(*shown.values())
    if not overall:
        return dict.fromkeys(sample, fallback)
    options_left = {name: styles or overall for name, styles in shown.items()}
    return {name: min(left) if len(left) == 1 else None for name, left in options_left.items()}


def _typed(column: pl.Series, kind: str) -> pl.Series:
    """A column that already has the right type, as floats; any other as it is."""
    dtype = column.dtype
    if dtype == pl.Float64 or dtype == pl.String:
        return column
    if kind == "number" and (dtype.is_numeric() or dtype == pl.Boolean):
        return column.cast(pl.Float64)
    if kind == "date" and dtype in (pl.Date, pl.Datetime):
        clock = column.dt.replace_time_zone(None) if dtype == pl.Datetime else column
        return clock.cast(pl.Datetime("us")).cast(pl.Int64) / 86_400e6
    return column
