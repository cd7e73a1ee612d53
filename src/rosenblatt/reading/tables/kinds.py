"""What a column holds, judged from the table's first rows."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from rosenblatt.notes import Notes
from rosenblatt.reading.tables.cells import (
    MISSING,
    TRUTHS,
    any_numbers,
    is_missing,
    name_key,
    stacked,
    trimmed,
)
from rosenblatt.reading.tables.dates import is_date
from rosenblatt.reading.tables.words import is_prose, word_counts

_SURELY_ID = re.compile(r"^(id|uuid|guid)\b|\b(id|uuid|guid|identifier)$")
_PERHAPS_ID = re.compile(
    r"(id|\b(no|nr|num|number|index|idx|row|rownames|key|serial|obs|record)|#)\W*$"
    r"|^$|^unnamed|^ ?index level"
)
_COUNTED = re.compile(r"n|s ?no|sr|seq|line|case|item|entry|sample|subject|patient|respondent")
_POSTAL = re.compile(r"\b(zip|plz|(zip|post|postal) ?code)$")
_PERSONAL = re.compile(r"(full|first|last|sur|user|customer|patient|passenger|student)? ?name")


def guess_kinds(sample: pl.DataFrame, missing: Sequence[str], notes: Notes) -> dict[str, str]:
    """Each column's kind: number, date, category, text, or unknown if it has no value yet."""
    kinds = dict.fromkeys(sample.columns, "unknown")
    if sample.is_empty():
        return kinds
    cells = stacked(sample)
    values = any_numbers(cells)
    frame = pl.DataFrame({"text": cells, "number": values.is_not_null(), "part": values % 1 > 0})
    frame = frame.with_columns(column=pl.int_range(pl.len()) // len(sample))
    frame = frame.filter(~is_missing(cells, missing))
    others = frame["text"].set(frame["number"], None)
    text, number, date = pl.col("text"), pl.col("number"), pl.col("date")
    word = ~number & ~date
    frame = frame.with_columns(
        date=is_date(others),
        truth=others.str.to_lowercase().is_in(list(TRUTHS)),
        unit=others.str.extract(r"^-?[0-9][0-9.,]* ?([\pL°][\pL/²³]*)$"),
        length=word_counts(others).fill_null(1),
    )
    profiles = frame.group_by("column", maintain_order=True).agg(
        cells=pl.len(),
        numbers=number.sum(),
        fractions=pl.col("part").sum(),
        dates=date.sum(),
        truths=pl.col("truth").sum(),
        distinct=text.n_unique(),
        distinct_words=text.filter(word).n_unique(),
        length=pl.col("length").mean(),
        one_unit=(pl.col("unit").n_unique() == 1) & pl.col("unit").first().is_not_null(),
        example=text.filter(word).first(),
    )
    names = sample.columns
    for index, *profile, example in profiles.iter_rows():
        name, (count, numbers, *_) = names[index], profile
        kinds[name] = _kind(*profile)
        if kinds[name] == "category" and numbers >= count / 2:
            notes.remark(
                f"Column {name!r} mixes numbers with words such as {example!r}, so it is not read "
                "as numbers. --numbers overrules that, and --missing reads a word as no value."
            )
    return kinds


def _kind(
    cells: int,
    numbers: int,
    fractions: int,
    dates: int,
    truths: int,
    distinct: int,
    distinct_words: int,
    length: float,
    one_unit: bool,
) -> str:
    """A few words among values are slips, to be refused at their line; many are the data."""
    words, distinct_values = cells - numbers - dates, distinct - distinct_words
    if numbers + truths == cells or (one_unit and distinct >= 20):  # "71.5 kg" is no identifier
        return "number"
    codes = distinct_words >= 10 and words > cells / 10 and fractions <= words / 2
    levels = distinct_values <= 10 and words >= max(3 * distinct_words, cells / 20)
    if not codes and not levels and (words < cells / 2 or distinct_values > 3 * distinct_words):
        return "date" if dates > numbers else "number"
    return "text" if is_prose(length, distinct, cells) else "category"


def identifier(cells: pl.Series, name: str, kind: str, first: bool) -> str | None:
    """Why a column only tells rows apart, if it does. `name` is empty where it has none."""
    key = _words_of(name)
    surely, perhaps = _SURELY_ID.search(key), _PERHAPS_ID.search(key) and (name or first)
    personal = kind in ("category", "text") and _PERSONAL.fullmatch(key)
    counted = first and _COUNTED.fullmatch(key)
    if not (surely or perhaps or personal or counted):
        return None
    cells = trimmed(cells).drop_nulls()
    rows = len(cells)
    distinct = cells.n_unique() / max(rows, 1)
    if kind != "number":
        named = (surely and kind != "date") or (personal and rows >= 10)
        return "an identifier" if named and rows > 2 and distinct > 0.9 else None
    values = any_numbers(cells).drop_nulls().to_numpy()
    if len(values) < 3 or not (np.abs(values) < 1e30).all() or (values % 1).any():
        return None
    steps = np.diff(values)
    if counts_rows(cells) and rows >= (5 if name and perhaps else 30):
        return "the row number"
    if surely:
        return "an identifier" if distinct > 0.5 else None
    if not perhaps or rows < 20:
        return None
    digits = np.log10(np.maximum(values, 1)).astype(int) + 1
    long = digits.min() >= 5 and np.bincount(digits).max() > 0.7 * rows and (values % 10).any()
    if name:
        found = distinct == 1 and (long or np.ptp(values) < 2 * rows)
    else:  # serial numbers are long, and mostly in the order they were issued
        found = distinct > 0.85 and long and (steps > 0).mean() > 0.65
    return "an identifier" if found else None


def counts_rows(cells: pl.Series) -> bool:
    values = any_numbers(trimmed(cells)).drop_nulls().to_numpy()
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def is_code(cells: pl.Series, name: str) -> bool:
    """Whether numbers name a few things, as in `store_id`, rather than measure them."""
    if not any(pattern.search(_words_of(name)) for pattern in (_SURELY_ID, _POSTAL)):
        return False
    values = any_numbers(trimmed(cells)).drop_nulls()
    return bool((values == values.floor()).all())


def no_label_words(labels: pl.Series) -> list[str]:
    """The words that mean "no label" in this target, rather than naming a class."""
    labels = trimmed(labels).drop_nulls()
    others = labels.filter(~is_missing(labels))
    classes = set()
    if any_numbers(others).is_null().any() or others.n_unique() < 2:
        classes |= {"none", "nil", "missing"}
        counts = labels.str.to_lowercase().alias("label").value_counts()
        common = {word for word, count in counts.iter_rows() if count >= len(labels) / 10}
        classes |= common & {"na", "n/a", "null"}
        if others.str.contains(r"^\p{Lu}{2,4}$|^\p{Lu}\p{Ll}?$").all() and others.n_unique() > 2:
            classes.add("na")
        if others.str.contains(r"^\p{Lu}{2}$").all():
            classes.add("na")
        if others.str.contains(r"^\W+$").any():
            classes |= {word for word in MISSING if not re.search(r"\w", word)}
    return sorted(MISSING - classes - {""})


def _words_of(name: str) -> str:
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", " ", name))
