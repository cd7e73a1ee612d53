"""Columns that give the label away, as far as the sample shows."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from rosenblatt.errors import option
from rosenblatt.features.dataset import Dataset
from rosenblatt.reading.tables.cells import is_missing

_MOST_NAMED = 5
_PURE = 0.97
_BY_CHANCE = 1e-9


def warn_of_leaks(dataset: Dataset[Any], codes: np.ndarray) -> None:
    """`codes` are the classes of the sample's rows."""
    if dataset.encoding.kind == "table":
        for finding in islice(_findings(dataset, codes), _MOST_NAMED):
            dataset.notes.warn(
                f"{finding} Unless it is known before the label is, leave it out with "
                f"{option('ignore')}."
            )


def _findings(dataset: Dataset[Any], codes: np.ndarray) -> Iterator[str]:
    schema, sample = dataset.encoding.schema, dataset.sample
    blocks = [
        (names, sample.floats(names, kind))
        for kind in ("number", "date")
        if (names := schema.of_kind(kind))
    ]
    for name in schema.of_kind("category", "text"):
        cells = sample.cells(name)
        blocks.append(([name], np.where(is_missing(cells), np.nan, cells.hash())[:, None]))
    _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
    for names, values in blocks:
        likely = np.flatnonzero((values[:64] == values[firsts[groups[:64]]]).all(axis=0))
        for at in likely if len(codes) >= 5 * len(firsts) else ():
            own = values[firsts, at]
            if len(set(own)) == len(own) and (values[:, at] == own[groups]).all():
                yield (
                    f"Column {names[at]!r} is {schema.target!r} under another name: it has one "
                    "value for each class."
                )
        gaps = np.isnan(values)
        for at in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
            for state, rows in (("filled", ~gaps[:, at]), ("empty", gaps[:, at])):
                if (code := _telling(rows, codes)) is not None:
                    yield (
                        f"Column {names[at]!r} gives the label away: where it is {state}, "
                        f"{np.mean(codes[rows] == code):.0%} of the rows are "
                        f"{dataset.classes.names[code]!r}."
                    )
                    break


def _telling(rows: np.ndarray, codes: np.ndarray) -> int | None:
    """The class that nearly all these rows have, if the other rows are far from it."""
    counts = np.bincount(codes[rows])
    code, hits = int(counts.argmax()), counts.max()
    here, elsewhere = hits / counts.sum(), np.mean(codes[~rows] == code)
    unlikely = np.mean(codes == code) ** hits < _BY_CHANCE
    return code if here >= _PURE and here - elsewhere > 0.3 and unlikely else None
