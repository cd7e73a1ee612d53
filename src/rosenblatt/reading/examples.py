"""Data that needs no file: gates, truth tables, and scikit-learn's small public tables."""

import re

import numpy as np
import polars as pl

from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.source import Source
from rosenblatt.reading.tables.source import TableSource

GATES = {"and": "0001", "or": "0111", "nand": "1110", "nor": "1000", "xor": "0110", "xnor": "1001"}
_LOADERS = {
    "iris": ("load_iris", "species"),
    "wine": ("load_wine", "cultivar"),
    "breast-cancer": ("load_breast_cancer", "diagnosis"),
}


def example_names() -> list[str]:
    from rosenblatt.reading.glyphs.examples import EXAMPLES

    return [*GATES, *_LOADERS, *EXAMPLES]


def open_example(name: str, options: ReadOptions) -> Source | None:
    """The example of this name, if there is one."""
    name = name.lower()
    outputs = GATES.get(name, name)
    if re.fullmatch("[01]{2,}", outputs) and len(outputs).bit_count() == 1:
        return TableSource.from_frame(truth_table(outputs), options, name=name)
    if name in _LOADERS:
        return TableSource.from_frame(_public_table(*_LOADERS[name]), options, name=name)
    from rosenblatt.reading.glyphs.examples import EXAMPLES

    return EXAMPLES[name](options) if name in EXAMPLES else None


def truth_table(outputs: str) -> pl.DataFrame:
    """The table with this output column, its inputs counting up in binary.

    >>> truth_table("0110").rows()
    [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
    """
    rows, inputs = np.arange(len(outputs)), len(outputs).bit_length() - 1
    columns = {f"x{bit + 1}": rows >> (inputs - 1 - bit) & 1 for bit in range(inputs)}
    return pl.DataFrame({**columns, "y": list(map(int, outputs))})


def _public_table(loader: str, target: str) -> pl.DataFrame:
    from sklearn import datasets

    table = getattr(datasets, loader)()
    names = [str(name).removesuffix(" (cm)").replace(" ", "_") for name in table.feature_names]
    labels = pl.Series(target, table.target_names[table.target].tolist())
    return pl.DataFrame(table.data, schema=names, orient="row").with_columns(labels)
