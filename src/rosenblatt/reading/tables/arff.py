"""Weka's ARFF, with quoted strings and sparse rows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.tables.grid import Cells, Columns, Grid
from rosenblatt.reading.tables.table import Rows, Table

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M"}
_JAVA |= {"ss": "%S", "'": ""}
_KINDS = {
    **dict.fromkeys(["numeric", "real", "integer"], "number"),
    "{": "category",
    "date": "date",
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str | None
    zero: str | None
    """What a sparse row means by leaving it out."""
    pattern: str | None


class Arff(Table):
    unit = "line"
    typed = False

    def __init__(self, file: Input, notes: Notes) -> None:
        self._file = file
        self._attributes: list[_Attribute] = []
        for line, tokens in self._tokens(Notes(), sampling=True):
            if tokens[0].lower() == "@data" and self._attributes:
                self._data_line = line
                break
            if tokens[0].lower() != "@relation":
                self._attributes.append(self._attribute(line, tokens))
        else:
            raise RosenblattError(f"{file.name} has no @data line. Put one above its rows.")
        self.declared = {i: each.kind for i, each in enumerate(self._attributes) if each.kind}
        self._zeros = [each.zero for each in self._attributes]
        super().__init__(
            file.name, [each.name for each in self._attributes], len(self._zeros), notes
        )

    def read(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        lines = self._tokens(Notes() if sampling else self.notes, sampling)
        rows = ((line, self._row(line, row)) for line, row in lines if line > self._data_line)
        while part := list(islice(rows, max(1, 500_000 // self.width))):
            text = pl.Series([cell for _, row in part for cell in row], dtype=pl.String)
            self.fraction_read = self._file.fraction_read
            yield Rows(self._dated(Grid(text, self.width)), np.array([line for line, _ in part]))

    def _dated(self, cells: Cells) -> Cells:
        """Dates that follow their declared pattern are spelt as ISO's."""
        if not any(each.pattern for each in self._attributes):
            return cells
        columns = [cells.column(index) for index in range(self.width)]
        for index, each in enumerate(self._attributes):
            if each.pattern:
                try:
                    dates = columns[index].str.to_datetime(each.pattern, strict=False)
                except pl.exceptions.PolarsError:
                    continue
                columns[index] = dates.cast(pl.String).fill_null(columns[index])
        return Columns(columns)

    def _tokens(self, notes: Notes, sampling: bool) -> Iterator[tuple[int, list[str]]]:
        blocks = self._file.blocks(notes, sampling=sampling)
        texts = (text for block in blocks for text in block[:-1].decode().split("\n"))
        for line, text in enumerate(texts, 1):
            tokens = _TOKEN.findall(text)
            if tokens := tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens:
                yield line, tokens

    def _attribute(self, line: int, tokens: list[str]) -> _Attribute:
        declared = tokens[2].lower() if len(tokens) > 2 else ""
        if tokens[0].lower() != "@attribute" or declared not in (*_KINDS, "string"):
            raise self._fault(line, "write @attribute, a name, and numeric, string, date or {a,b}")
        kind, detail = _KINDS.get(declared), _value(tokens[3]) if tokens[3:] else None
        zero = {"number": "0", "category": detail, "date": "1970-01-01"}.get(kind or "")
        pattern = None
        if kind == "date" and detail:
            pattern = re.sub("|".join(_JAVA), lambda found: _JAVA[found[0]], detail)
        return _Attribute(_value(tokens[1]) or "?", kind, zero, pattern)

    def _row(self, line: int, tokens: list[str]) -> list[str | None]:
        if "{" in tokens[1:]:
            raise self._fault(line, "a row's weight in braces is not read. Make it an attribute")
        if tokens[0] != "{":
            cells = [token for token in tokens if token != ","]
            if len(cells) != self.width:
                raise self._fault(
                    line,
                    f"{len(cells):,} values where there are {self.width:,} attributes. Write ? for "
                    "a missing one, and quote any that holds a space or a comma",
                )
            return list(map(_value, cells))
        row, pairs = list(self._zeros), [token for token in tokens[1:-1] if token != ","]
        known = all(i.isdecimal() and len(i) < 9 and int(i) < self.width for i in pairs[::2])
        if tokens[-1] != "}" or len(pairs) % 2 or not known:
            raise self._fault(line, "write a sparse row like {0 1.5, 3 yes}, counting from 0")
        for index, token in zip(pairs[::2], pairs[1::2], strict=True):
            row[int(index)] = _value(token)
        return row

    def _fault(self, line: int, cause: str) -> RosenblattError:
        return RosenblattError(f"{self._file.name}, line {line}: {cause}.")


def _value(token: str) -> str | None:
    if token[0] in "'\"" and len(token) > 1 and token[-1] == token[0]:
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return None if token == "?" else token
