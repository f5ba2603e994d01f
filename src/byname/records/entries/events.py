"""The events in a table's columns: what an entry records, dates split over columns, and places by level."""

from functools import partial
from typing import NamedTuple

import polars as pl

from byname.cores import side_by_side
from byname.distinct import for_each_text, gathered
from byname.records.cell_words import read_event_types
from byname.records.cells import first_known, joined
from byname.records.dates.ages import are_ages
from byname.records.facts import first_dated, read_dates, read_places
from byname.records.fields import DATE_PARTS, PLACE_PARTS, TABLE_EVENTS, Parts
from byname.records.inference import inferred
from byname.records.owners import Hints

# The events that a register is kept of. Of two that are as often dated, an entry records the later.
REGISTERS = ("burial", "death", "marriage", "baptism")
# Beside a date of birth or death, a bare "Town" may as well be where the person lived.
_HELD_IN_PLACE = ("baptism", "burial", "marriage", "census", "event")
_ASPECTS = (*DATE_PARTS, *PLACE_PARTS)


class Event(NamedTuple):
    """One kind of event in every row, as `read_dates` and `read_places` give them."""

    dates: pl.DataFrame | None = None
    places: pl.DataFrame | None = None

    def at(self, rows: pl.Series) -> "Event":
        """The event in these rows, which are in order."""
        return Event(
            *(one if one is None or one.height == len(rows) else gathered(one, rows) for one in self)
        )


def entry_events(
    parts: Parts, roles: list[str], hints: Hints, source: str, notes: list[str]
) -> pl.Series | str | None:
    """What the entries record: for each row if a column says, and None for a plain list of people."""
    event = inferred("event", _table_event(parts, roles, hints.roles))
    if event == "event" and hints.title and "event" not in parts:
        event = hints.title
        notes.append(f"{source}: going by its name, each row is a {event}. If not, add --set event=other.")
    if "event" not in parts:
        return event
    return read_event_types(first_known(parts["event"])).fill_null(pl.lit(event, pl.String))


def _table_event(parts: Parts, roles: list[str], hint: str | None) -> str | None:
    dated = {
        event: max(cells.count() for columns in found for cells in columns)
        for event in TABLE_EVENTS
        if (found := [parts[key] for part in ("date", "year") if (key := f"{event}_{part}") in parts])
    }
    dated = {event: count for event, count in dated.items() if count} or dated
    has_parents = bool({"father", "mother"} & set(roles))
    if hint == "marriage" or (hint == "baptism" and "baptism" in dated):
        return hint
    began, ended = dated.keys() & {"birth", "baptism"}, dated.keys() & {"death", "burial"}
    is_whole_life = began and ended and ("marriage" in dated or not (has_parents or "burial" in dated))
    if is_whole_life and not hint:
        return "event" if "event" in dated else None
    if registers := [event for event in REGISTERS if event in dated]:
        if "burial" in registers and "death" in registers and 2 * dated["burial"] >= dated["death"]:
            registers.remove("death")
        event = max(registers, key=dated.__getitem__)
        # A death or marriage noted beside a few of the people is not what the table records.
        usual = max(dated.get("birth", 0), dated.get("event", 0))
        if 2 * dated[event] > usual or event == "baptism" or not usual:
            return event
    if "household" in parts or "relationship" in parts:
        return "census"
    if hint and ("event" in dated or "birth" not in dated or hint != "baptism"):
        return hint
    return "event" if "event" in dated else "birth" if "birth" in dated and has_parents else None


def with_events_named(parts: Parts, events: pl.Series | str | None) -> Parts:
    """The parts, with the dates and places whose headers name no event given to the entry's own."""
    kinds = events.unique().drop_nulls().sort().to_list() if isinstance(events, pl.Series) else [events]
    parts = dict(parts)
    for kind in kinds:
        if kind in (None, "event", "census"):
            continue
        is_other = events.ne_missing(kind) if isinstance(events, pl.Series) and len(kinds) > 1 else None
        # Beside the event's own date, another is that of its registration.
        has_own = is_other is None and any(f"{kind}_{part}" in parts for part in ("date", "year"))
        aspects = (*(() if has_own else DATE_PARTS), *(PLACE_PARTS if kind in _HELD_IN_PLACE else ()))
        for aspect in aspects:
            if columns := parts.pop(f"event_{aspect}", None):
                moved = columns if is_other is None else [cells.set(is_other, None) for cells in columns]
                parts[f"{kind}_{aspect}"] = parts.get(f"{kind}_{aspect}", []) + moved
                if is_other is not None:
                    parts[f"event_{aspect}"] = [cells.set(~is_other, None) for cells in columns]
    return parts


def read_events(parts: Parts, source: str, notes: list[str]) -> dict[str, Event]:
    """The events that these columns give a date or a place."""
    kinds = [kind for kind in TABLE_EVENTS if any(f"{kind}_{aspect}" in parts for aspect in _ASPECTS)]
    rows = max((len(cells) for columns in parts.values() for cells in columns), default=0)
    return {
        kind: Event(
            *side_by_side(partial(_dates, parts, kind, source, notes), partial(_places, parts, kind), rows)
        )
        for kind in kinds
    }


def entry_event(events: dict[str, Event], kinds: pl.Series | str | None) -> Event:
    """The date and place of what each entry records."""

    def of_kind(kind: str | None, aspect: int) -> pl.DataFrame | None:
        # An entry whose own event is not dated or placed has the date or place that its row has.
        near = {"baptism": "birth", "burial": "death", "death": "burial"}.get(kind or "")
        found = [events[one][aspect] for one in (kind, "event", near) if one in events]
        return next((frame for frame in found if frame is not None), None)

    if not isinstance(kinds, pl.Series):
        return Event(of_kind(kinds, 0), of_kind(kinds, 1))
    aspects: list[pl.DataFrame | None] = [None, None]
    for kind in kinds.unique():
        for aspect, so_far in enumerate(aspects):
            if (frame := of_kind(kind, aspect)) is not None:
                others = frame.clear(frame.height) if so_far is None else so_far
                is_kind = kinds.eq_missing(kind)
                aspects[aspect] = pl.DataFrame([one.zip_with(is_kind, others[one.name]) for one in frame])
    return Event(*aspects)


def _dates(fields: Parts, event: str, source: str, notes: list[str]) -> pl.DataFrame | None:
    parts = {part: first_known(fields[key]) for part in DATE_PARTS if (key := f"{event}_{part}") in fields}
    if not (texts := _date_texts(parts)):
        return None
    what = f"{event} {'date' if 'date' in parts or 'month' in parts else 'year'}"
    dates = read_dates(texts[0], what, source, notes)
    for cells in texts[1:]:
        needed = cells.set(dates["year"].is_not_null(), None)
        dates = first_dated([dates, read_dates(needed, what, source, notes)])
    return dates


def with_ages_apart(fields: Parts) -> Parts:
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
    if {"month", "date"} <= parts.keys() and inferred(
        "days", parts["date"].str.contains("^[0-9]{1,2}$").all()
    ):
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


def _places(fields: Parts, event: str) -> pl.DataFrame | None:
    """From an event's place columns. A town and a parish add up, but of two counties the first counts."""
    larger = [first_known(fields[key]) for part in PLACE_PARTS[1:] if (key := f"{event}_{part}") in fields]
    levels = [*fields.get(f"{event}_place", []), *larger]
    return read_places(whole_place(levels)) if levels else None


def whole_place(levels: list[pl.Series]) -> pl.Series:
    """The levels joined, with a part that several cells name only once, and none that is just a dash."""
    if len(levels) == 1:
        return levels[0]
    parts = pl.first().str.split(",").list.eval(pl.element().str.strip_chars())
    parts = parts.list.filter(pl.element().str.contains(r"\w")).list.reverse()
    text = parts.list.unique(maintain_order=True).list.reverse().list.join(", ").replace("", None)
    return for_each_text(joined(levels, ", "), lambda texts: texts.to_frame().select(text)).to_series()
