"""A column of dates. The usual forms are read by Polars, the rest one distinct value at a time."""

import polars as pl

from byname.distinct import for_each_text
from byname.records.dates.points import Order
from byname.records.dates.ranges import LATEST_YEAR, MARGINS, parse_date
from byname.records.dates.words import is_missing, meanings
from byname.records.inference import inferred

RANGE = {"start": pl.Int32, "end": pl.Int32, "year": pl.Int32}
# Up to this many distinct dates, reading each is quicker than setting up the expressions below.
FEW_DATES = 150

_ISO = r"^(\d{4}-\d\d-\d\d)(?:[ T]\d\d:\d\d:\d\d(?:\.\d+)?)?$"
_GEDCOM = r"^(?:(?<word>abt|cal|est|bef|aft) )?(?:(?<day>\d\d?) )?(?<month>[a-z]{3} \d{4})$"
_NUMERIC = r"(?<a>\d\d?)[./-] ?(?<b>\d\d?)[./-] ?(?<year>\d{4})"


def parse_date_column(cells: pl.Series) -> pl.DataFrame:
    """`parse_date` for each cell, as the columns start, end, year and impossible.

    A cell is impossible if it says something that is no date. If some numeric dates can only be day first,
    and none only month first (or the reverse), all are read that way.
    """
    dates = for_each_text(cells, lambda texts: _parse_dates(texts, cells.name))
    return dates.with_columns(pl.col("impossible").fill_null(False))


def _parse_dates(texts: pl.Series, header: str) -> pl.DataFrame:
    order = inferred(("order of dates", header), _proven_order(texts))
    usual = _read_usual(texts, order) if len(texts) > FEW_DATES else texts.clear().to_frame()
    others = texts.filter(~texts.is_in(usual["text"].implode()))
    ranges = [parse_date(text, order=order) for text in others]
    impossible = [not found and not is_missing(text) for text, found in zip(others, ranges, strict=True)]
    unusual = pl.DataFrame([tuple(found or [None] * 3) for found in ranges], schema=RANGE, orient="row")
    unusual = unusual.with_columns(impossible=pl.Series(impossible, dtype=pl.Boolean))
    if usual.is_empty():
        return unusual
    known = pl.concat([usual.with_columns(impossible=False), others.to_frame().hstack(unusual)])
    return texts.to_frame().join(known, on="text", how="left", maintain_order="left").drop("text")


def _proven_order(texts: pl.Series) -> Order:
    if not texts.str.contains(_NUMERIC).any():
        return None
    numbers = (
        texts.str.extract_groups(rf"(?:^|[^\d./-]){_NUMERIC}").struct.unnest().cast(pl.Int32, strict=False)
    )
    a, b = pl.col("a"), pl.col("b")
    day_first, month_first = numbers.select(
        (a.is_between(13, 31) & b.is_between(1, 12)).any(), (b.is_between(13, 31) & a.is_between(1, 12)).any()
    ).row(0)
    return None if day_first == month_first else "day first" if day_first else "month first"


def _read_usual(texts: pl.Series, order: Order) -> pl.DataFrame:
    """The ranges of those texts that are valid ISO, GEDCOM or numeric dates with a month."""
    text, part = pl.col("text"), pl.col("parts").struct.field
    frame = texts.to_frame().lazy()
    no_word = pl.lit(None, dtype=pl.String)

    day = text.str.extract(_ISO).str.to_date("%Y-%m-%d", strict=False)
    iso = frame.select(text, first=day, last=day, word=no_word)

    gedcom = (
        frame.with_columns(parts=text.str.to_lowercase().str.extract_groups(_GEDCOM))
        .with_columns(first=_date("%d %b %Y", part("day").fill_null("1"), part("month")))
        .select(
            text,
            "first",
            last=pl.when(part("day").is_null()).then(pl.col("first").dt.month_end()).otherwise("first"),
            word=part("word").replace_strict(meanings(), default=None, return_dtype=pl.String),
        )
    )

    layouts = {"day first": "%d %m %Y", "month first": "%m %d %Y"}
    readings = [
        _date(layout, part("a"), part("b"), part("year"))
        for name, layout in layouts.items()
        if order in (None, name)
    ]
    numeric = frame.with_columns(parts=text.str.extract_groups(f"^{_NUMERIC}$")).select(
        text, first=pl.min_horizontal(readings), last=pl.max_horizontal(readings), word=no_word
    )

    word, year = pl.col("word"), pl.col("first").dt.year()
    days = {name: margin.days for name, margin in MARGINS.items()}
    margin = word.replace_strict(days, default=0, return_dtype=pl.Int32)
    return (
        pl.concat([iso, gedcom, numeric])
        .filter(year.is_between(1, LATEST_YEAR))
        .select(
            text,
            start=pl.when(word.ne_missing("before")).then(pl.col("first").cast(pl.Int32) - margin),
            end=pl.when(word.ne_missing("after")).then(pl.col("last").cast(pl.Int32) + margin),
            year=year.cast(pl.Int32),
        )
        .collect(engine="in-memory")
    )


def _date(layout: str, *parts: pl.Expr) -> pl.Expr:
    return pl.concat_str(parts, separator=" ").str.to_date(layout, strict=False)
