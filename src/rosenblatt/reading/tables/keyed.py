"""Rows that name their own cells: JSON objects and Python dictionaries."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.tables.cells import name_key
from rosenblatt.reading.tables.expected import Expected
from rosenblatt.reading.tables.grid import Columns
from rosenblatt.reading.tables.objects import column_of
from rosenblatt.reading.tables.table import SAMPLE_ROWS, Rows, Table, check_width

_PLAIN = frozenset({str, int, float, bool, type(None)})


def flat(row: Mapping[Any, Any], known: Collection[str] = (), prefix: str = "") -> dict[str, Any]:
    """Nested values as columns. Words in a list are one text, unless `known` has their places.

    >>> flat({"user": {"age": 3}, "at": [1.5, 2], "tags": ["a", "b"]})
    {'user.age': 3, 'at.1': 1.5, 'at.2': 2, 'tags': 'a b'}
    """
    if not prefix and _PLAIN.issuperset(map(type, row.values())) and {*map(type, row)} == {str}:
        return dict(row)
    cells: dict[str, Any] = {}
    for key, value in row.items():
        name = f"{prefix}{key}"
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if isinstance(value, Mapping):
            cells |= flat(value, known, f"{name}.")
        elif not isinstance(value, list | tuple):
            cells[name] = value
        elif value and all(isinstance(item, str) for item in value) and f"{name}.1" not in known:
            cells[name] = " ".join(value)
        else:
            cells |= flat(dict(enumerate(value, 1)), known, f"{name}.")
    return cells


class Keys:
    """Gives a row's keys the names that training had. Each row is judged alone."""

    def __init__(self, names: Collection[str], needed: Collection[str]) -> None:
        self._names, self._needed = frozenset(names), frozenset(needed)
        self._loose = {name_key(name): name for name in names}

    def __call__(self, row: Mapping[Any, Any]) -> dict[str, Any]:
        """An absent key is a missing value, unless the row shows that it is misnamed."""
        cells = flat(row, self._names)
        strange = cells.keys() - self._names
        for key in sorted(strange):
            name = self._loose.get(name_key(key))
            if name is not None and name not in cells:
                cells[name] = cells.pop(key)
                strange.remove(key)
        strange = {key for key in strange if cells[key] is not None}
        if strange and (absent := self._needed.difference(cells)):
            if self._names.isdisjoint(cells):
                raise RosenblattError(
                    f"it has {listing(cells)}, but the model needs {listing(sorted(absent))}. "
                    "Name the keys as in the training data."
                )
            for key in sorted(strange):
                if name := _resembled(key, absent):
                    raise RosenblattError(
                        f"it lacks {name!r} and has {key!r}. Correct the key, or give {name!r} "
                        "as null if it has no value."
                    )
        return cells


class Keyed(Table):
    def __init__(
        self,
        name: str,
        unit: str,
        objects: Callable[[bool], Iterator[tuple[int, Any]]],
        expected: Expected,
        notes: Notes,
        file: Input | None = None,
    ) -> None:
        """`objects` gives each row with its place, and is told whether that is for a sample."""
        self.name, self.unit, self._objects, self._file = name, unit, objects, file
        self._named: Callable[[Any], dict[str, Any]] = flat
        self._needed: list[str] = []
        first = next(self._rows(sampling=True), (0, {}))[1]
        if expected.names or (expected.trained and first.keys() <= set(expected.all_names)):
            self._named, self._needed = Keys(expected.all_names, expected.needed), expected.needed
        rows, keys = self._rows(sampling=True), dict.fromkeys(self._needed)
        lasts = Counter[str]()
        for _, row in islice(rows, SAMPLE_ROWS if self._needed else None):
            keys.update(row)
            lasts.update(islice(reversed(row), 1))
            check_width(name, len(keys))
        if not keys:
            raise RosenblattError(f"{name} is empty. Give a file with rows of data.")
        if not self._needed:  # the key that most rows end with is the default target
            last = lasts.most_common(1)[0][0]
            names = sorted(keys, key=lambda key: key == last)
        else:  # the training data's other columns may yet appear
            names = list(keys | dict.fromkeys(expected.all_names if next(rows, None) else ()))
        super().__init__(name, names, len(names), notes)
        self.by_name = bool(self._needed)

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        rows, absent = self._rows(sampling), set(self._needed)
        while part := list(islice(rows, max(20, min(5000, 200_000 // self.width)))):
            absent = {name for name in absent if not any(name in row for _, row in part)}
            columns = [[row.get(name) for _, row in part] for name in self.header or ()]
            self.fraction_read = self._file.fraction_read if self._file else 1.0
            yield Rows(Columns(list(map(column_of, columns))), np.array([at for at, _ in part]))
        if absent and not sampling:
            self.notes.warn(
                f"No row of {self.name} has {listing(sorted(absent))}: read as missing."
            )

    def _rows(self, sampling: bool) -> Iterator[tuple[int, dict[str, Any]]]:
        for at, row in self._objects(sampling):
            try:
                if not isinstance(row, Mapping):
                    raise RosenblattError('it is not an object. Write it like {"x": 1, "y": "a"}.')
                named = self._named(row)
            except (RosenblattError, RecursionError) as error:
                cause = (
                    error.message.template if isinstance(error, RosenblattError) else "too deep."
                )
                raise RosenblattError(f"{self.name}, {self.unit} {at}: {cause}") from None
            yield at, named


@lru_cache(1024)
def _resembled(key: str, names: frozenset[str]) -> str | None:
    """The name that the key is a misspelling of, or a part of as `age.1` is of `age`."""
    if whole := [name for name in names if name_key(key).startswith(f"{name_key(name)}.")]:
        return max(whole)
    close = {name_key(name): name for name in names}
    return next((close[each] for each in get_close_matches(name_key(key), close, 1, 0.8)), None)
