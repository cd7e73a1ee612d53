"""Columns by name: those of a table, those that a flag means, and those that a model needs."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

from rosenblatt.errors import RosenblattError, listing, option
from rosenblatt.reading.tables.cells import name_key


class Names:
    """A table's columns. One without a name is called by its number, from 1."""

    def __init__(self, file: str, header: list[str] | None, width: int) -> None:
        self.file, self.named = file, header is not None
        header = [name.strip() for name in header or [""] * width]
        self.unnamed = {index for index, name in enumerate(header) if not name}
        taken = set(header)
        self.all = [
            name or (f"column {number}" if str(number) in taken else str(number))
            for number, name in enumerate(header, 1)
        ]
        self._exact = {name: index for index, name in enumerate(self.all)}
        self._distinct = len(self._exact) == width

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        loose: dict[str, list[int]] = {}
        for index, name in enumerate(self.all):
            loose.setdefault(name_key(name), []).append(index)
        return loose

    def refuse_twins(self) -> None:
        for name in () if self._distinct else self.all:
            self.find(name)

    def find(self, name: str) -> int | None:
        if self._distinct and name in self._exact:
            return self._exact[name]
        found = self._loose.get(name_key(name), [])
        found = [index for index in found if self.all[index] == name] or found
        if len(found) > 1:
            raise RosenblattError(
                f"{self.file}: columns {found[0] + 1} and {found[1] + 1} are both named {name!r}. "
                "Rename or delete one of them."
            )
        return found[0] if found else None

    def choose(self, given: object, flag: str) -> int:
        """The column that a user means by a name or a number."""
        text = str(given).strip()
        index = self.find(text)
        if index is None and text.isdecimal() and len(text) < 9 and 0 < int(text) <= len(self.all):
            return int(text) - 1
        if index is None:
            close = get_close_matches(name_key(text), self._loose, 1)
            hint = f" Did you mean {self.all[self._loose[close[0]][0]]!r}?" if close else ""
            raise RosenblattError(
                f"{self.file} has no column {text!r}, given for {option(flag)}.{hint} "
                f"Its columns are {listing(self.all, 20)}.",
                "option",
            )
        return index

    def choose_all(self, given: Iterable[object] | str, flag: str) -> list[int]:
        """Each item is a column, or several with commas between them."""
        items = [given] if isinstance(given, str | int) else given
        parts = [
            part
            for item in map(str, items)
            for part in ([item] if self.find(item.strip()) is not None else item.split(","))
        ]
        return list(dict.fromkeys(self.choose(part, flag) for part in parts))

    def require(self, needed: Sequence[str]) -> dict[str, int]:
        if self._distinct and all(map(self._exact.__contains__, needed)):
            return {name: self._exact[name] for name in needed}
        found = {name: index for name in needed if (index := self.find(name)) is not None}
        # A loose match must not give two of the model's columns, such as x and X, one of ours.
        exact = {index for name, index in found.items() if self.all[index] == name}
        found = {
            n: index for n, index in found.items() if self.all[index] == n or index not in exact
        }
        absent = [name for name in needed if name not in found]
        if absent:
            raise RosenblattError(
                f"{self.file} lacks the {'column' if len(absent) == 1 else 'columns'} "
                f"{listing(absent)}. It has {listing(self.all, 20)}. "
                "Name the columns as in the training data."
            )
        return found
