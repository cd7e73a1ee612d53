"""Dates and times in their usual spellings, as days since 1970 on the clock that wrote them."""

import polars as pl

_TIME = (
    r"(?i)(?:^|T|,?\s+(?:at )?)(?<hour>[0-9]{1,2}):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:\.[0-9]+)?))?\s*(?<half>[ap])?(?:\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?\s*(?:[+-][0-9]{2}(?::?[0-9]{2})?)?$"
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH_NAME = (
    "(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_PARTS = {
    "Y": "(?<year>[12][0-9]{3})",
    "y": "(?<year>[0-9]{4}|[0-9]{2})",
    "m": "(?<month>[0-9]{1,2})",
    "M": "(?<month>[0-9]{2})",
    "b": _MONTH_NAME,
    "d": "(?<day>[0-9]{1,2})(?:st|nd|rd|th)?",
    "D": "(?<day>[0-9]{2})",
    "/": r"(?:[-/]|\. ?)",
    "-": "[-/]",
    " ": "[-/., ]*",
    "_": "[-/., ]+",
}
_FORMS = ("Y/m/d", "d b y", "b d_y", "Y b d", "Y-M", "m-Y", "b Y", "YMD")
_ORDERED = {"dmy": "d/m/y", "mdy": "m/d/y"}
_LIKELY = (
    r"[0-9][-/.] ?[0-9]{1,2}[-/.] ?[0-9]|[0-9]:[0-9]{2}|^[0-9]{4}[-/][0-9]{2}$|^[0-9]+[-/][0-9]{4}$"
    rf"|(?i-u:{'|'.join(_MONTHS)}).*[0-9]"
)
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"


def days(cells: pl.Series, order: str) -> pl.Series:
    """Trimmed text as days, null where it is not a date. `order` is "dmy" or "mdy".

    >>> days(pl.Series(["1970-01-02", "3 Jan 1970 6:00 pm", "04/01/1970", "x"]), "dmy").to_list()
    [1.0, 2.75, 3.0, None]
    """
    clock = cells.str.extract_groups(_TIME).struct.unnest()
    hour, minute, second = (pl.col(name).cast(pl.Float64) for name in clock.columns[:3])
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    time = clock.select((hour * 3600 + minute * 60 + second.fill_null(0)) / 86400).to_series()
    written = cells.str.replace(_TIME, "").str.to_lowercase().str.replace(_WEEKDAY, "")
    known, left = {"": 0.0}, written.drop_nulls().unique()
    for form in (_FORMS[0], _ORDERED[order], *_FORMS[1:]):
        if len(left):
            found = _in_form(left, form)
            known.update(zip(left.filter(found.is_not_null()), found.drop_nulls(), strict=True))
            left = left.filter(found.is_null())
    return written.replace_strict(known, default=None, return_dtype=pl.Float64) + time.fill_null(0)


def _in_form(cells: pl.Series, form: str) -> pl.Series:
    parts = cells.str.extract_groups(f"^{''.join(map(_PARTS.__getitem__, form))}$").struct.unnest()
    year = pl.col("year").cast(pl.Int32)
    year = pl.when(year < 69).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    month = pl.col("month").str.head(3).replace(_MONTHS, [str(n) for n in range(1, 13)])
    iso = pl.format("{}-{}-{}", year, month, pl.col("day") if "day" in parts else pl.lit("1"))
    dates = iso.str.to_date("%Y-%m-%d", strict=False)
    return parts.select(dates.cast(pl.Int32).cast(pl.Float64)).to_series()


def is_date(cells: pl.Series) -> pl.Series:
    """Whether each cell is a date in either order. Bare digits count as numbers instead."""
    likely = (cells.str.contains(_LIKELY) & (cells.str.len_bytes() < 50)).fill_null(False)
    if not likely.any():
        return likely
    distinct = cells.filter(likely).unique()
    dates = distinct.filter(days(distinct, "dmy").fill_null(days(distinct, "mdy")).is_not_null())
    return cells.is_in(dates.implode()).fill_null(False)
