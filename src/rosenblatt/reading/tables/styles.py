"""How each number or date column is written: as the user says, as training had it, as it shows.

A new file may bring its own decimal mark. Where anything else contradicts training, the cells that
could then mean two things are refused, so that no row has two answers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.reading.tables.cells import is_missing, numbers, trimmed, units, written
from rosenblatt.reading.tables.dates import first_year_of, has_minutes, possible_orders
from rosenblatt.reading.tables.grid import Cells
from rosenblatt.reading.tables.values import Style

# What a column's cells show, as bits.
_POINT, _COMMA, _DOUBT, _DRESSED = 1, 2, 4, 8
_EITHER = _POINT | _COMMA
_MARKS = {_POINT: ".", _COMMA: ","}
_GROUPED = r"^[^.,0-9]*[1-9][0-9]{0,2}\.[0-9]{3}[^.,0-9]*$"


@dataclass(frozen=True)
class Setting:
    """What is known beside the cells."""

    given: str | None = None
    """The user's decimal mark or order of dates."""
    decimal: str | None = "."
    """The mark that files of this sort usually have, if there is one."""
    alike: bool = True
    """Whether the table is of the same sort as the training data."""
    whole: bool = False
    """Whether it was written by one program in one locale, as a frame's cells need not be."""


def learn_styles(sample: Cells, at: Sequence[int], kind: str, setting: Setting) -> list[Style]:
    """Only what the cells show or the user says has a form. What was assumed is not handed on."""
    if kind == "date":
        orders = _orders(sample, at, [None] * len(at), setting)
        return [_date_style(sample.column(i), order) for i, order in zip(at, orders, strict=True)]
    shown = _marks_shown(sample, at)
    marks = _with_the_rest(shown & _EITHER).tolist()
    plain = {bits: Style(setting.given or _MARKS.get(bits)) for bits in range(4)}
    styles = [plain[bits] for bits in marks]
    for position in np.flatnonzero(shown & _DRESSED).tolist():
        styles[position] = styles[position]._replace(unit=_unit(sample.column(at[position])))
    return styles


def settle_styles(
    sample: Cells, at: Sequence[int], kind: str, trained: Sequence[Style], setting: Setting
) -> list[Style]:
    """How to read one table, given each column's style in training."""
    if setting.given:
        declared = {each: each._replace(form=setting.given, declared=True) for each in set(trained)}
        return [declared[each] for each in trained]
    if kind == "date":
        orders = _orders(sample, at, [each.form for each in trained], setting)
        return [each._replace(form=order) for each, order in zip(trained, orders, strict=True)]
    shown = _marks_shown(sample, at)
    if setting.whole:
        shown = _with_the_rest(shown & _EITHER) | shown & _DOUBT
    cases = list(zip(trained, shown.tolist(), strict=True))
    settled = {case: case[0]._replace(form=_mark(*case, setting)) for case in set(cases)}
    return [settled[case] for case in cases]


def saved(styles: Mapping[str, Style]) -> tuple[str | None, dict[str, dict[str, Any]]]:
    """The form that the columns share, and whatever sets any of them apart."""
    forms = {style.form for style in set(styles.values())}
    usual = Style(forms.pop() if len(forms) == 1 else None)
    return usual.form, {
        name: {key: value for key, value in style._asdict().items() if value != getattr(usual, key)}
        for name, style in styles.items()
        if style != usual
    }


def _mark(trained: Style, bits: int, setting: Setting) -> str | None:
    assumed = None if bits & _DOUBT else setting.decimal
    if trained.form:
        assumed = trained.form if setting.alike or trained.form == assumed else None
    if not bits & _EITHER:
        return assumed
    shown = _MARKS.get(bits & _EITHER)
    return shown if setting.whole or assumed in (None, shown) else None


def _with_the_rest(shown: np.ndarray) -> np.ndarray:
    """A column that shows nothing follows the others."""
    return np.where(shown, shown, np.bitwise_or.reduce(shown))


def _marks_shown(sample: Cells, at: Sequence[int]) -> np.ndarray:
    """The marks that some cell can only be read with.

    _DRESSED is for a currency or a unit, and _DOUBT for such an amount as 4.500 €.
    """
    shown = np.zeros(len(at), np.int8)
    for positions, stack in sample.stacks(at) if sample.height else ():
        if stack.dtype == pl.String and not stack.str.contains(r"[^-+0-9.eE]").any():
            cells, dressed = stack, None
        elif (text := written(stack)) is None:
            continue
        else:
            dressed = text.str.contains(r"\p{Sc}") | units(text).is_not_null()
            cells = text.str.replace(r"^\pL[^-+−0-9]*|\s?[\pL°][\pL/²³.]*$", "")
        if dressed is not None and cells.str.contains(",", literal=True).any():
            point, comma = (numbers(cells, mark).is_not_null() for mark in ".,")
            point, comma = point & ~comma, comma & ~point
        else:
            comma = cells.str.contains(r"[0-9]\.[0-9]{3}\.[0-9]{3}")
            point = cells.str.contains(r"\.[0-9]") & ~comma & ~cells.str.contains(_GROUPED)
        doubt = None if dressed is None else dressed & cells.str.contains(_GROUPED)
        for bit, found in (_POINT, point), (_COMMA, comma), (_DOUBT, doubt), (_DRESSED, dressed):
            if found is not None:
                some = found.fill_null(False).to_numpy().reshape(len(positions), -1).any(axis=1)
                shown[positions[some]] |= bit
    return shown


def _unit(column: pl.Series) -> str | None:
    """The commonest, if nearly every cell has one. Beside 900, the k of 5k is no unit."""
    cells = trimmed(column)
    found = units(cells.filter(~is_missing(cells) & (cells != "0"))).str.strip_chars()
    if found.null_count() or found.is_empty():
        return None
    return str(found.mode().sort()[0])


def _orders(
    sample: Cells, at: Sequence[int], trained: Sequence[str | None], setting: Setting
) -> list[str | None]:
    if setting.given:
        return [setting.given] * len(at)
    texts = (written(sample.column(index)) for index in at)
    possible = [set() if cells is None else possible_orders(cells) for cells in texts]
    overall = {order for each in possible if len(each) == 1 for order in each}
    orders: list[str | None] = []
    for own, before in zip(possible, trained, strict=True):
        if before:
            cut = own | {"ymd"} if before == "ymd" else own
            orders.append(before if before in cut or not own else None)
        else:
            left = own if len(own) == 1 else (own or overall) & overall
            orders.append(min(left) if len(left) == 1 else None)
    return orders


def _date_style(column: pl.Series, order: str | None) -> Style:
    cells = trimmed(column).drop_nulls()
    return Style(order, None, first_year_of(cells, order or "dmy"), has_minutes(cells))
