"""JSON: an object on each line, an array of objects or of rows, or one object that holds them."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading import files
from rosenblatt.reading.files import Input
from rosenblatt.reading.tables.expected import Expected
from rosenblatt.reading.tables.frames import Frame
from rosenblatt.reading.tables.keyed import Keyed
from rosenblatt.reading.tables.table import Table

_BETWEEN = re.compile(r"[\s,]*")
_UNREAD = object()


def open_json(file: Input, expected: Expected, notes: Notes) -> Table:
    start = "".join(_start(file).split())

    def values(sampling: bool) -> Iterator[tuple[int, Any]]:
        whole_lines = not start.startswith("[") and _is_whole(file.head.lstrip().partition("\n")[0])
        read = _lines if whole_lines else _stream
        return read(file, Notes() if sampling else notes, sampling)

    if start.startswith("[") and not start.startswith("[{"):
        rows = [row if isinstance(row, list) else [row] for _, row in values(False)]
        if not rows:
            raise RosenblattError(f"{file.name} is empty. Give a file with rows of data.")
        return Frame(rows, file.name, expected, notes)
    first = list(islice(values(True), 2))
    if len(first) == 1 and (held := _rows_within(first[0][1], expected)):
        return Keyed(file.name, "row", lambda _: enumerate(held, 1), expected, notes)
    return Keyed(file.name, "line", values, expected, notes, file)


def _rows_within(whole: Any, expected: Expected) -> list[Any]:
    """Those of a table that is one object: pandas' ways, or a list under a key such as "data"."""
    if not isinstance(whole, dict) or not whole:
        return []
    if any(name.partition(".")[0] in whole for name in expected.needed if "." in name):
        return []  # it is one row, with nested values as in training
    if all(isinstance(each, dict) and all(map(str.isdecimal, each)) for each in whole.values()):
        index = dict.fromkeys(key for column in whole.values() for key in column)
        return [{name: column.get(key) for name, column in whole.items()} for key in index]
    if all(map(str.isdecimal, whole)) and all(isinstance(each, dict) for each in whole.values()):
        return list(whole.values())
    lists = [each for each in whole.values() if isinstance(each, list) and each]
    if whole.keys() - {"index"} == {"columns", "data"} and len(lists) == len(whole):
        names = whole["columns"]
        if all(isinstance(row, list) and len(row) == len(names) for row in whole["data"]):
            return [dict(zip(map(str, names), row, strict=True)) for row in whole["data"]]
    records = [each for each in lists if isinstance(each[0], dict)]
    return records[0] if len(records) == 1 and whole.keys().isdisjoint(expected.needed) else []


def _start(file: Input) -> str:
    return next(file.utf8(Notes(), sampling=True), b"")[:4096].decode(errors="ignore")


def _is_whole(line: str) -> bool:
    return line.rstrip().endswith("}") or not line.startswith("{")


def _lines(file: Input, notes: Notes, sampling: bool) -> Iterator[tuple[int, Any]]:
    blocks = file.blocks(notes, sampling=sampling)
    texts = (text for block in blocks for text in block[:-1].decode().split("\n"))
    for line, text in enumerate(texts, 1):
        if text.strip():
            try:
                yield line, json.loads(text)
            except (ValueError, RecursionError) as error:
                raise _fault(file, line) from error


def _stream(file: Input, notes: Notes, sampling: bool) -> Iterator[tuple[int, Any]]:
    """Values one after another, in an array or not, however they are spread over lines."""
    blocks = (block.decode() for block in file.utf8(notes, sampling) if block)
    decode, text, line = json.JSONDecoder().raw_decode, next(blocks, ""), 1
    in_array = text.lstrip().startswith("[")
    counted, position = 0, text.index("[") + 1 if in_array else 0
    while True:
        position = _BETWEEN.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        if in_array and text.startswith("]", position):
            if (text[position + 1 :] + next(blocks, "")).strip():
                raise _fault(file, line)
            return
        try:
            value, end = decode(text, position)
        except (ValueError, RecursionError):
            value, end = _UNREAD, len(text)
        if end == len(text) and (more := next(blocks, "")):  # the value may go on
            if len(text) - position > files.MAX_LINE_BYTES:
                raise _fault(file, line)
            text, counted, position = text[position:] + more, 0, 0
        elif value is not _UNREAD:
            yield line, value
            position = end
        elif in_array or position < len(text):
            raise _fault(file, line)
        else:
            return


def _fault(file: Input, line: int) -> RosenblattError:
    return RosenblattError(
        f"{file.name}, line {line}: this is not one whole JSON object. Write each row like "
        '{"x": 1, "y": "a"}, on a line of its own or in one array.'
    )
