"""How often each text occurs, as a frame of `value` and `count` in order of first occurrence."""

import polars as pl


def counted(cells: pl.Series) -> pl.DataFrame:
    values = cells.fill_null("").alias("value")
    counts = values.unique_counts().cast(pl.Int64).alias("count")
    return pl.DataFrame([values.unique(maintain_order=True), counts])


def added(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([ours, theirs]).group_by("value", maintain_order=True).sum()
