"""CSV that is safe to open in a spreadsheet."""

from typing import TextIO

import polars as pl

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^\s*[+-]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\s*$"


def write_csv(frame: pl.DataFrame, stream: TextIO, *, header: bool) -> None:
    """Write rows, with an apostrophe before any text that a spreadsheet would run."""
    if header:
        names = _as_text(pl.Series(frame.columns, dtype=pl.String))
        stream.write(pl.DataFrame([names.to_list()], orient="row").write_csv(include_header=False))
    safe = [
        _as_text(column.cast(pl.String))
        if column.dtype in (pl.String, pl.Categorical, pl.Enum)
        else column
        for column in frame
    ]
    stream.write(pl.DataFrame(safe).write_csv(include_header=False))


def _as_text(cells: pl.Series) -> pl.Series:
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    if not runs.any():
        return cells
    return ("'" + cells).zip_with(runs.fill_null(False), cells).alias(cells.name)
