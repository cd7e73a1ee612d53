"""What a column holds, judged from its first values."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from rosenblatt.errors import option
from rosenblatt.notes import Notes
from rosenblatt.reading.spellings import as_number
from rosenblatt.reading.tables.cells import MISSING, TRUTHS, any_numbers, is_missing, trimmed, units
from rosenblatt.reading.tables.dates import is_date
from rosenblatt.reading.tables.grid import Cells
from rosenblatt.reading.tables.words import is_prose, word_counts


def guess_kinds(
    sample: Cells, columns: Mapping[str, int], missing: Sequence[str], notes: Notes
) -> dict[str, str]:
    """Number, date, category or text, for each of the columns that has a type or a value."""
    names, indices = list(columns), np.fromiter(columns.values(), np.intp, len(columns))
    kinds: dict[str, str] = {}
    unclear: list[int] = []
    for positions, cells in sample.stacks(indices):
        kind, sure = "number", np.ones(len(positions), bool)
        if cells.dtype in (pl.Date, pl.Datetime, pl.Time):
            kind = "date"
        elif cells.dtype == pl.String:
            values = cells.cast(pl.Float64, strict=False)
            odd = (values.is_null() & cells.is_not_null()).arg_true()
            odd = odd.filter(~is_missing(cells.gather(odd)))
            sure = ~np.isnan(values.to_numpy().reshape(len(positions), -1)).all(axis=1)
            sure[odd.to_numpy() // sample.height] = False
        elif not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Duration)):
            sure[:] = False
        kinds |= dict.fromkeys((names[at] for at in positions[sure].tolist()), kind)
        unclear += positions[~sure].tolist()
    for positions, cells in sample.stacks(indices[unclear]):
        for index, *profile, example in _profiles(trimmed(cells), sample.height, missing):
            name, (count, numbers, *_) = names[unclear[positions[index]]], profile
            kinds[name] = _kind(*profile)
            if kinds[name] == "category" and numbers >= count / 2:
                notes.remark(
                    f"Column {name!r} mixes numbers with words such as {example!r}, so it is not "
                    f"read as numbers. {option('numbers')} overrules that, and "
                    f"{option('missing')} reads a word as no value."
                )
    return kinds


def _profiles(cells: pl.Series, height: int, missing: Sequence[str]) -> list[tuple]:
    values = any_numbers(cells)
    frame = pl.DataFrame({"text": cells, "number": values.is_not_null(), "part": values % 1 > 0})
    frame = frame.with_columns(column=pl.int_range(pl.len()) // height)
    frame = frame.filter(~is_missing(cells, missing))
    others = frame["text"].set(frame["number"], None)
    text, number, date, unit = map(pl.col, ("text", "number", "date", "unit"))
    word = ~number & ~date
    frame = frame.with_columns(
        date=is_date(others),
        truth=others.str.to_lowercase().is_in(list(TRUTHS)),
        unit=units(others),
        length=word_counts(others).fill_null(1),
    )
    # Seats such as 12A have many letters and no space. Amounts in a few units are still amounts.
    few = unit.drop_nulls().n_unique() <= 1 + 3 * unit.str.contains(r"^\s|..").all()
    profiles = frame.group_by("column", maintain_order=True).agg(
        cells=pl.len(),
        numbers=number.sum(),
        fractions=pl.col("part").sum(),
        dates=date.sum(),
        truths=pl.col("truth").sum(),
        distinct=text.n_unique(),
        distinct_words=text.filter(word).n_unique(),
        length=pl.col("length").mean(),
        units=(few & (unit.count() > 0.9 * word.sum())) * unit.drop_nulls().n_unique(),
        example=text.filter(word).first(),
    )
    return profiles.rows()


def _kind(
    cells: int,
    numbers: int,
    fractions: int,
    dates: int,
    truths: int,
    distinct: int,
    distinct_words: int,
    length: float,
    units: int,
) -> str:
    """A few words among values are slips, to be refused at their line; many are the data."""
    words, distinct_values = cells - numbers - dates, distinct - distinct_words
    # "36 months" is one of a few terms, but "71.5 kg" is no identifier.
    amounts = (units and distinct >= 20) or (units == 1 and distinct > max(4, 0.8 * cells))
    if numbers + truths == cells or amounts:
        return "number"
    codes = distinct_words >= 10 and words > cells / 10 and fractions <= words / 2
    levels = distinct_values <= 10 and words >= max(3 * distinct_words, cells / 20)
    if not codes and not levels and (words < cells / 2 or distinct_values > 3 * distinct_words):
        return "date" if dates > numbers else "number"
    return "text" if is_prose(length, distinct, cells) else "category"


def no_label_words(labels: pl.Series) -> list[str]:
    """The words that mean "no label" in this target, rather than naming a class."""
    counts = dict(trimmed(labels).drop_nulls().alias("label").value_counts().iter_rows())
    others = [label for label in counts if label.lower() not in MISSING]
    classes = set()
    if len(others) < 2 or any(as_number(label) is None for label in others):
        classes |= {"none", "nil", "missing"}
        for word in ("na", "n/a", "null"):
            found = sum(count for label, count in counts.items() if label.lower() == word)
            if found and 10 * found >= sum(counts.values()):
                classes.add(word)
        codes = all(
            label.isalpha() and (len(label) <= 4 if label.isupper() else _is_symbol(label))
            for label in others
        )
        if codes and (len(others) > 2 or all(len(each) == 2 and each.isupper() for each in others)):
            classes.add("na")
        if any(not any(map(str.isalnum, label)) for label in others):
            classes |= {word for word in MISSING if not any(map(str.isalnum, word))}
    return sorted(MISSING - classes - {""})


def _is_symbol(label: str) -> bool:
    """As of an element, beside which Na is sodium."""
    return len(label) == 2 and label.istitle()
