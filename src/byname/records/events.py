"""The dates, places and regions of people's events."""

from collections.abc import Mapping

import polars as pl

from byname.places import resolve_column
from byname.records.cells import first_known
from byname.records.dates import parse_age_column, parse_date_column
from byname.records.dates.ages import YEAR
from byname.records.layout import counted
from byname.records.model import EVENTS

# A summary shows this many of the values that could not be read.
EXAMPLES = 3
# As a spreadsheet shows a date, and so saves it: 4/13/50, 3-Mar-50.
_TWO_DIGIT_YEAR = r"^\d\d?[ ./-]\w+[ ./-]\d\d$"
_RANGE = ["start", "end", "year"]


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
    """When people were born who had these `ages` at these `dates`."""
    lived = parse_age_column(ages)
    notes += unread_note(ages, lived["min_days"].is_null() & ages.str.contains(r"\w"), "age", source)
    start, end = pl.col("start") - pl.col("max_days"), pl.col("end") - pl.col("min_days")
    # Genealogists subtract whole years from the year; an age in months or days points to a date.
    by_years = pl.col("year") - (pl.col("min_days") / YEAR).round().cast(pl.Int32)
    by_days = ((start + end) // 2).cast(pl.Date).dt.year()
    in_years = (pl.col("max_days") - pl.col("min_days")).is_between(360, 370)
    year = pl.when(in_years).then(by_years).otherwise(pl.coalesce(by_days, by_years))
    return dates.hstack(lived).select(
        start=start, end=end, year=year.cast(pl.Int32), date=pl.lit(None, pl.String)
    )


def first_dated(choices: list[pl.DataFrame]) -> pl.DataFrame:
    """For each row, the first of the `choices` that gives a date."""
    best, *others = choices
    for other in others:
        keep = best["year"].is_not_null() | (other["year"].is_null() & best["date"].is_not_null())
        best = pl.DataFrame([column.zip_with(keep, other[column.name]) for column in best])
    return best


def date_columns(dates: Mapping[str, pl.DataFrame]) -> dict[str, pl.Series]:
    """The columns of `people` that hold these events' dates."""
    columns: dict[str, pl.Series] = {}
    for event, found in dates.items():
        columns |= {
            f"{event}_date": found["date"],
            f"{event}_from": found["start"],
            f"{event}_to": found["end"],
        }
        if event in ("birth", "death"):
            columns[f"{event}_year"] = found["year"]
    return columns


def place_columns(places: Mapping[str, pl.Series]) -> dict[str, pl.Series]:
    """The columns of `people` that hold these events' places, and the regions that they lie in."""
    columns: dict[str, pl.Series] = {}
    regions = []
    for event in EVENTS:
        if event in places:
            resolved = resolve_column(places[event])
            columns |= {f"{event}_place": places[event], f"{event}_place_key": resolved["key"]}
            regions.append(resolved["region"].cast(pl.String))
    if not regions:
        return {}
    region = first_known(regions)
    frame = pl.DataFrame({str(at): column for at, column in enumerate(regions)})
    # There are few combinations of regions, so each list is made once.
    lists = frame.unique().with_columns(
        regions=pl.concat_list(pl.all()).list.drop_nulls().list.unique(maintain_order=True)
    )
    listed = frame.join(lists, on=frame.columns, how="left", nulls_equal=True, maintain_order="left")
    return {**columns, "region": region, "relatives_region": region, "regions": listed["regions"]}
