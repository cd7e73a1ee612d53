"""Open whatever the user calls data."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.reading.examples import example_names, open_example
from rosenblatt.reading.files import STANDARD_INPUT, Input
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.source import Source
from rosenblatt.reading.svmlight import SparseSource, is_svmlight
from rosenblatt.reading.tables.source import TableSource

_FORMATS = {
    **dict.fromkeys(["csv", "xlsx", "parquet", "jsonl"], "table"),
    "svmlight": "sparse",
    **dict.fromkeys(["glyphs", "image", "idx"], "glyphs"),
}
_KINDS = {"table": "a table", "sparse": "sparse rows (svmlight)", "glyphs": "glyphs or images"}
_NOT_DATA = re.compile(r"[._]|~\$|readme|licen[cs]e|.*\.(model|md|names)$", re.IGNORECASE)


def open_source(
    data: Any, options: ReadOptions, *, y: Any = None, kind: str | None = None
) -> Source:
    """Open a path, a glob, "-", an example, a frame, an array or a sparse matrix.

    `y` holds the labels of data in memory. `kind` is that of the model that will read the rows.
    """
    for flag, allowed in ("format", _FORMATS), ("decimal", ".,"), ("dates", ("dmy", "mdy")):
        given = getattr(options, flag)
        if given is not None and given not in list(allowed):
            raise RosenblattError(f"--{flag} cannot be {given!r}. Choose from {listing(allowed)}.")
    if not isinstance(data, str | os.PathLike):
        source = _in_memory(data, y, options, kind)
    elif y is None:
        source = _named(os.fspath(data), options, kind)
    else:
        raise RosenblattError("A file holds its own labels: name their column with target, not y.")
    if kind not in (None, source.kind):
        raise RosenblattError(
            f"{source.name} holds {_KINDS[source.kind]}, but the model was trained on "
            f"{_KINDS[kind]}. Give it data of that kind, or name the format with --format."
        )
    return source


def _in_memory(data: Any, y: Any, options: ReadOptions, kind: str | None) -> Source:
    if hasattr(data, "map_partitions"):
        raise RosenblattError(
            "A Dask frame can only be trained on. Give frame.compute() here, or predict with "
            "frame.map_partitions(model.predict)."
        )
    if hasattr(data, "tocsr"):
        return SparseSource.from_matrix(data, y)
    if hasattr(type(data), "columns") and kind in (None, "table"):
        return TableSource.from_frame(data, options, y)
    if kind == "glyphs" or _depth(data) >= 3:
        from rosenblatt.reading.glyphs.source import GlyphSource

        return GlyphSource.from_array(data, y)
    if kind == "sparse":
        return SparseSource.from_matrix(data, y)
    return TableSource.from_frame(data, options, y)


def _depth(data: Any) -> int:
    if isinstance(data, list | tuple):
        return 1 + (_depth(data[0]) if data else 0)
    return np.ndim(data)


def _named(name: str, options: ReadOptions, kind: str | None) -> Source:
    if name == "-":
        return _from_paths(STANDARD_INPUT, [None], options, kind)
    pattern = os.path.expanduser(name)  # noqa: PTH111
    if os.path.exists(pattern):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        paths = [Path(pattern)]
    elif example := open_example(name, options):
        return example
    else:
        paths = sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    if not paths:
        raise RosenblattError(f"No file or folder matches the path {name!r}. {_advice(name, kind)}")
    return _from_paths(name, paths, options, kind)


def _advice(name: str, kind: str | None) -> str:
    if "://" in name:
        return "Download it first: only local files are read."
    if re.fullmatch("[01]+", name):
        return "A truth table has 2, 4, 8, 16 or more outputs, such as 0110."
    if kind == "table" and re.search("[ ,]", name) and not re.search(r"/|\.[a-z]+$", name):
        return "If it is a row, pipe it in and give - as DATA, or in Python put it in a list."
    examples = ", ".join(example_names())
    return f"Check it. Or try an example: {examples}, or a truth table's outputs, such as 0110."


def _from_paths(
    name: str, paths: Sequence[Path | None], options: ReadOptions, kind: str | None
) -> Source:
    """None stands for standard input."""
    if _are_glyphs(paths[0], options, kind):
        from rosenblatt.reading.glyphs.source import GlyphSource

        return GlyphSource(name, list(paths), options)
    files = dict.fromkeys(file for path in paths for file in _files_in(path))
    inputs = [Input(file, options.encoding) for file in files]
    if not inputs:
        raise RosenblattError(f"{name} holds no data files. Check the path.")
    if options.format:
        sparse = options.format == "svmlight"
    else:
        sparse = not options.separator and is_svmlight(inputs[0], expected=kind == "sparse")
    return SparseSource(name, inputs) if sparse else TableSource(name, inputs, options)


def _are_glyphs(path: Path | None, options: ReadOptions, kind: str | None) -> bool:
    if options.format:
        return _FORMATS[options.format] == "glyphs"
    if kind == "glyphs":
        return path is None or path.suffix.lower()[1:] not in ("csv", "xlsx", "parquet", "jsonl")
    if options.separator or path is None or not (path.is_file() or path.is_dir()):
        return False  # a look at a pipe would drain it
    from rosenblatt.reading.glyphs.files import recognises

    return recognises(path)


def _files_in(path: Path | None) -> list[Path | None]:
    if path is None or not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(map(_NOT_DATA.match, file.relative_to(path).parts))
    ]
