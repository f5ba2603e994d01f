"""Making facts from cells: dates, places, ages, and the regions that follow from places."""

from functools import reduce
from operator import or_

import polars as pl

from byname.distinct import for_each_text
from byname.places import resolve_column
from byname.records.dates import parse_age_column, parse_date_column
from byname.records.dates.ages import YEAR
from byname.records.layout import counted
from byname.records.rows import first_places, kept, marked, places_of, row_numbers
from byname.records.schemas import FACTS, REGION, frame_of

# A summary shows this many of the values that could not be read.
EXAMPLES = 3
# As a spreadsheet shows a date, and so saves it: 4/13/50, 3-Mar-50.
_TWO_DIGIT_YEAR = r"^\d\d?[ ./-]\w+[ ./-]\d\d$"
_RANGE = ["start", "end", "year"]
# The order in which a person most likely shares a relative's region.
_CLOSEST_FIRST = ("father", "mother", "parent", "spouse", "child", "foster parent", "foster child")


def facts_of(
    mentions: pl.Series, kind: pl.Series | str, *details: pl.DataFrame | None, **more: pl.Series | None
) -> pl.DataFrame:
    """A fact for each of `mentions`, with the columns of `details` (dates, places) and `more` (value, other)."""
    known = {column.name: column for frame in details if frame is not None for column in frame}
    return frame_of(FACTS, {**known, **more, "mention": mentions, "kind": kind}, len(mentions))


def stated(facts: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The facts that have any of these columns."""
    if any(not facts[name].has_nulls() for name in columns):
        return facts
    return kept(facts, reduce(or_, (facts[name].is_not_null() for name in columns)))


def unread_note(cells: pl.Series, unread: pl.Series, what: str, source: str) -> list[str]:
    """A summary of the `unread` cells, if there are any."""
    if not unread.any():
        return []
    bad = cells.filter(unread)
    examples = ", ".join(f'"{cell[:40]}"' for cell in bad.unique(maintain_order=True).head(EXAMPLES))
    return [f"{source}: counted as missing: {counted(len(bad), f'impossible {what}')}, such as {examples}."]


def read_dates(cells: pl.Series, what: str, source: str, notes: list[str]) -> pl.DataFrame:
    """The date, start, end and year of each cell. Those that cannot be dates are summed up in `notes`."""
    dates = parse_date_column(cells)
    for note in unread_note(cells, dates["impossible"], what, source):
        lacks_century = cells.filter(dates["impossible"]).str.contains(_TWO_DIGIT_YEAR).any()
        notes.append(note + (" Write years with their century." if lacks_century else ""))
    return dates[_RANGE].hstack([cells.alias("date")])


def births_from_ages(ages: pl.Series, dates: pl.DataFrame, source: str, notes: list[str]) -> pl.DataFrame:
    """The columns of `age` facts: when people were born who had these `ages` at these `dates`.

    `value` is null for a cell that is no age.
    """
    lived = parse_age_column(ages)
    notes += unread_note(ages, lived["min_days"].is_null() & ages.str.contains(r"\w"), "age", source)
    start, end = pl.col("start") - pl.col("max_days"), pl.col("end") - pl.col("min_days")
    # Genealogists subtract whole years from the year; an age in months or days points to a date.
    by_years = pl.col("year") - (pl.col("min_days") / YEAR).round().cast(pl.Int32)
    by_days = ((start + end) // 2).cast(pl.Date).dt.year()
    in_years = (pl.col("max_days") - pl.col("min_days")).is_between(360, 370)
    year = pl.when(in_years).then(by_years).otherwise(pl.coalesce(by_days, by_years))
    births = dates.hstack(lived).select(start=start, end=end, year=year.cast(pl.Int32))
    is_age = lived["min_days"].is_not_null()
    return births.with_columns(dates["date"], value=pl.when(is_age).then(ages))


def first_dated(choices: list[pl.DataFrame]) -> pl.DataFrame:
    """For each row, the first of the `choices` that gives a date."""
    best, *others = choices
    for other in others:
        keep = best["year"].is_not_null() | (other["year"].is_null() & best["date"].is_not_null())
        best = pl.DataFrame([column.zip_with(keep, other[column.name]) for column in best])
    return best


def read_places(cells: pl.Series) -> pl.DataFrame:
    """The place, place_key and region of each cell."""

    def resolved(texts: pl.Series) -> pl.DataFrame:
        return resolve_column(texts).select(place_key="key", region=pl.col("region").cast(REGION))

    return for_each_text(cells, resolved).with_columns(place=cells)


def regions_of(facts: pl.DataFrame, ties: pl.DataFrame, count: int) -> dict[str, pl.Series]:
    """For each of `count` mentions: the first `region` of its own facts, and all `regions` of its own and
    its relatives' facts, of which `relatives_region` is the first."""
    if not facts["region"].count():
        unknown, none = pl.Series(dtype=pl.String).clear(count), pl.Series([[]], dtype=pl.List(pl.String))
        return {"region": unknown, "relatives_region": unknown, "regions": none.new_from_index(0, count)}
    pair = pl.col("mention").cast(pl.UInt64) * len(REGION.categories) + pl.col("region").to_physical()
    every = own = facts.select("mention", "region").drop_nulls()
    region = first = own["region"].gather(first_places(own["mention"], count))
    if own.height and ties.height:
        own = own.filter(marked(ties["other"], count).gather(own["mention"])).filter(pair.is_first_distinct())
        closeness = pl.col("relation").cast(pl.Enum(_CLOSEST_FIRST), strict=False)
        closest = ties.with_columns(closeness).drop_nulls().sort("relation", maintain_order=True)
        theirs = closest.join(own, left_on="other", right_on="mention", maintain_order="left_right")
        every = pl.concat([every, theirs.select("mention", "region")])
        first = every["region"].gather(first_places(every["mention"], count))

    # Most people have one region or none, and those lists are made once.
    lists = pl.Series([*([name] for name in REGION.categories), []], dtype=pl.List(pl.String))
    which = first.to_physical().cast(pl.UInt32).fill_null(len(lists) - 1)
    moved = every["mention"].filter(every["region"] != first.gather(every["mention"]))
    if len(moved):
        several = every.filter(marked(moved, count).gather(every["mention"])).filter(pair.is_first_distinct())
        several = several.group_by("mention").agg(pl.col("region").cast(pl.String))
        which = places_of(several["mention"], row_numbers(several.height, len(lists)), count).fill_null(which)
        lists = pl.concat([lists, several["region"]], rechunk=True)
    text = REGION.categories.gather(region.to_physical())
    shared = text if first.count() == region.count() else REGION.categories.gather(first.to_physical())
    return {"region": text, "relatives_region": shared, "regions": lists.gather(which)}
