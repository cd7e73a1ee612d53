"""Rows that name their own cells: JSON objects and Python dictionaries."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.reading.tables.cells import name_key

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


@lru_cache(1024)
def _resembled(key: str, names: frozenset[str]) -> str | None:
    close = {name_key(name): name for name in names}
    return next((close[each] for each in get_close_matches(name_key(key), close, 1, 0.8)), None)
