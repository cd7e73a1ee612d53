"""Vowpal Wabbit's lines: `label [weight] ['tag]|namespace name:value name ...`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input

MAX_NAMES = 2_000_000


def survey(files: Iterable[Input]) -> tuple[list[str], bool]:
    """The features' names in the order first met, and whether any row has a weight."""
    names, weighted = pl.Series("name", [], pl.String), False
    for file in files:
        line = 1
        for block in file.blocks(Notes(), sampling=True):
            rows, pairs = _parsed(block, file.name, line)
            names = pl.concat([names, pairs["name"]]).unique(maintain_order=True) + ""
            line, weighted = line + block.count(b"\n"), weighted or (rows["weight"] != 1).any()
            if len(names) > MAX_NAMES:
                raise RosenblattError(
                    f"{file.name} has more than the limit of {MAX_NAMES:,} named features. "
                    "Hash them into svmlight's indices.",
                    "limit",
                )
    return names.to_list(), weighted


def vocabulary(names: list[str]) -> pl.DataFrame:
    return pl.Series("name", names, pl.String).to_frame().with_row_index("feature")


def read_block(
    block: bytes, name: str, first: int, known: pl.DataFrame
) -> tuple[Any, pl.Series, np.ndarray, np.ndarray]:
    """The rows, their labels, lines and weights. An unknown feature gets a further index."""
    from scipy.sparse import csr_array

    rows, pairs = _parsed(block, name, first)
    pairs = pairs.join(known, on="name", how="left", maintain_order="left")
    lines = rows["line"].to_numpy().astype(np.int64)
    at = np.searchsorted(lines, pairs["line"].to_numpy()).astype(np.int32)
    features = pairs["feature"].fill_null(len(known)).cast(pl.Int32).to_numpy()
    matrix = csr_array((pairs["value"].to_numpy(), (at, features)), (len(rows), len(known) + 1))
    return matrix, rows["label"], lines, rows["weight"].to_numpy()


def _parsed(block: bytes, file: str, first: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each row's line, label and weight; and each feature's line, name and value."""

    def refuse(frame: pl.DataFrame, wrong: pl.Expr, cause: str) -> None:
        if len(found := frame.filter(wrong.fill_null(True))):
            raise RosenblattError(f"{file}, line {found['line'][0]}: {cause}.")

    def number(text: pl.Expr) -> pl.Expr:
        return text.fill_null("1").cast(pl.Float64, strict=False)

    text = pl.col("text")
    rows = pl.DataFrame({"text": block[:-1].decode().split("\n")}).with_row_index("line", first)
    rows = rows.filter(text.str.contains(r"\S"))
    refuse(rows, ~text.str.contains("|", literal=True), "it has no |. Write it like 1 | a:0.5 b")
    # A tag starts with an apostrophe, or touches the bar. A lone word that does is the label.
    head = text.str.extract(r"^([^|]*)").str.replace(r"(?:^|\s)'\S*\s*$|\s\S+$", "")
    words = head.str.extract_all(r"\S+")
    rows = rows.with_columns(
        label=words.list.get(0, null_on_oob=True),
        weight=number(words.list.get(1, null_on_oob=True)),
    )
    several = pl.col("label").str.contains("[,:]").fill_null(False)
    refuse(rows, several, "it has several labels, or costs. Give each row one label")
    weight = pl.col("weight")
    refuse(rows, ~weight.is_finite() | (weight < 0), "its weight is not a number of 0 or more")
    spaces = rows.select("line", text.str.split("|").list.slice(1)).explode("text")
    spaces = spaces.select(
        "line",
        space=text.str.extract(r"^([^\s:]+)"),
        scale=number(text.str.extract(r"^[^\s:]*:(\S*)")),
        text=text.str.replace(r"^\S+", "").str.extract_all(r"\S+"),
    )
    pairs = spaces.filter(text.list.len() > 0).explode("text")
    feature = text.str.splitn(":", 2).struct
    pairs = pairs.select(
        "line",
        name=pl.concat_str("space", feature[0], separator="^", ignore_nulls=True),
        value=pl.col("scale") * number(feature[1]),
    )
    refuse(pairs, ~pl.col("value").is_finite(), "what follows a colon is not a finite number")
    return rows.drop("text"), pairs
