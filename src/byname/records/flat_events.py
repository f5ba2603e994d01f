"""The events in a table's columns: dates split over several, ages, and places by level."""

import polars as pl

from byname.distinct import for_each_text
from byname.records.cells import first_known, joined
from byname.records.dates.ages import are_ages
from byname.records.events import births_from_ages, date_columns, first_dated, read_dates
from byname.records.headers import DATE_PARTS, PLACE_PARTS, TABLE_EVENTS

Fields = dict[str, list[pl.Series]]

# The events of a table that give each event of a record, best first. A baptism stands in for a birth, and
# a burial for a death.
SOURCES = {
    "birth": ("birth", "baptism"),
    "death": ("death", "burial"),
    "marriage": ("marriage",),
    "event": ("event",),
}
# The events at which each age may have been stated, the likeliest first.
AGE_EVENTS = {
    "age": ("event", "death", "burial", "marriage", "baptism"),
    "death_age": ("death", "burial", "event"),
    "marriage_age": ("marriage", "event"),
}


def table_dates(fields: Fields, source: str, notes: list[str]) -> dict[str, pl.Series]:
    """The date columns of `people`."""
    fields = _with_ages_apart(fields)
    dated = {}
    for event in TABLE_EVENTS:
        parts = {
            part: first_known(fields[key]) for part in DATE_PARTS if (key := f"{event}_{part}") in fields
        }
        if texts := _date_texts(parts):
            what = f"{event} {'date' if 'date' in parts or 'month' in parts else 'year'}"
            dated[event] = read_dates(texts[0], what, source, notes)
            for cells in texts[1:]:
                needed = cells.set(dated[event]["year"].is_not_null(), None)
                dated[event] = first_dated([dated[event], read_dates(needed, what, source, notes)])
    choices = {event: [dated[one] for one in sources if one in dated] for event, sources in SOURCES.items()}
    for age, events in AGE_EVENTS.items():
        if age not in fields:
            continue
        if at := [dated[event] for event in events if event in dated]:
            births = births_from_ages(first_known(fields[age]), first_dated(at), source, notes)
            # A stated age is better than a baptism, which may be an adult's.
            choices["birth"].insert(len(choices["birth"]) - ("baptism" in dated), births)
        elif "birth" not in dated:
            notes.append(
                f"{source}: ages give birth years only with a date. Add one, as in --set event_year=1861."
            )
    return date_columns({event: first_dated(found) for event, found in choices.items() if found})


def _with_ages_apart(fields: Fields) -> Fields:
    """Move to the ages what a clerk wrote in place of a date of birth: "3 days", "2 months"."""
    if "birth_date" not in fields:
        return fields
    cells = first_known(fields["birth_date"])
    is_age = for_each_text(cells, lambda texts: are_ages(texts).to_frame()).to_series().fill_null(False)
    if not is_age.any():
        return fields
    ages = [*fields.get("age", []), cells.set(~is_age, None)]
    return {**fields, "birth_date": [cells.set(is_age, None)], "age": ages}


def _date_texts(parts: dict[str, pl.Series]) -> list[pl.Series]:
    """Whole dates from the columns that hold their parts, the most exact first."""
    if "year" not in parts:
        return [parts["date"]] if "date" in parts else []
    years = parts["year"]
    if years.str.len_bytes().gt(4).any():
        # A spreadsheet may have shown the year 1840 as 1840.0 or as 1,840.
        plain = pl.first().str.replace("^([0-9])[., \u00a0\u202f']?([0-9]{3})(?:[.,]0{1,2})?$", "${1}${2}")
        years = for_each_text(years, lambda texts: texts.to_frame().select(plain)).to_series()
    if len(parts) == 1:
        return [years]
    if "month" in parts and "date" in parts and parts["date"].str.contains("^[0-9]{1,2}$").all():
        parts = {"day": parts["date"], **parts}  # "birthday" beside "birthmonth"
        del parts["date"]
    frame = pl.DataFrame({**parts, "year": years})
    year, texts = pl.col("year"), []
    if "date" in parts:
        date = pl.col("date")
        lacks_year = date.str.contains(r"^[0-9]{1,2}\.? ?\p{L}+\.?$|^\p{L}+\.? ?[0-9]{0,2}$")
        texts.append(pl.when(lacks_year).then(date + " " + year).otherwise(date))
    if "month" in parts:
        month = pl.col("month").str.strip_suffix(".0")
        day = pl.col("day").str.strip_suffix(".0") if "day" in parts else pl.lit(None, pl.String)
        # 0 and 99 are the usual codes for a day or month that is not known.
        day = pl.when(~day.str.contains("^(?:0+|99|[?-]+)$")).then(day)
        numeric = pl.concat_str(year, month.str.zfill(2), day.str.zfill(2), separator="-", ignore_nulls=True)
        named = pl.concat_str(day, month, year, separator=" ", ignore_nulls=True)
        known = year.is_not_null() & ~month.str.contains("^(?:0+|99|[?-]+)$")
        texts.append(
            pl.when(known).then(pl.when(month.str.contains("^[0-9]+$")).then(numeric).otherwise(named))
        )
    return [*(frame.select(text).to_series() for text in texts), years]


def table_places(fields: Fields) -> dict[str, pl.Series]:
    """Each event's place, with its levels joined from the smallest to the largest."""
    places = {}
    for event, sources in SOURCES.items():
        levels = [_levels(fields, one) for one in sources]
        if found := [_whole_place(columns) for columns in levels if columns]:
            places[event] = first_known(found)
    return places


def _levels(fields: Fields, event: str) -> list[pl.Series]:
    """An event's place columns. A town and a parish add up, but of two counties the first counts."""
    larger = [first_known(fields[key]) for part in PLACE_PARTS[1:] if (key := f"{event}_{part}") in fields]
    return [*fields.get(f"{event}_place", []), *larger]


def _whole_place(levels: list[pl.Series]) -> pl.Series:
    """The levels joined, with a part that several cells name only once, and none that is just a dash."""
    if len(levels) == 1:
        return levels[0]
    parts = pl.first().str.split(",").list.eval(pl.element().str.strip_chars())
    parts = parts.list.filter(pl.element().str.contains(r"\w")).list.reverse()
    text = parts.list.unique(maintain_order=True).list.reverse().list.join(", ").replace("", None)
    return for_each_text(joined(levels, ", "), lambda texts: texts.to_frame().select(text)).to_series()
