"""What a table's columns say of the person in one role, as facts."""

import re

import polars as pl

from byname.records.cell_words import read_statuses
from byname.records.cells import first_known, joined
from byname.records.dates import parse_date
from byname.records.entries.events import Event, whole_place
from byname.records.facts import births_from_ages, facts_of, first_dated, read_places, stated
from byname.records.fields import Parts
from byname.records.schemas import FACTS, frame_of

# The events at which each age may have been stated, the likeliest first. "entry" is the entry's own.
AGE_EVENTS = {
    "age": ("entry", "event", "death", "burial", "marriage", "baptism"),
    "death_age": ("death", "burial", "event"),
    "marriage_age": ("marriage", "event"),
}
# A spreadsheet takes the age 6/12 for a date: 12-Jun, Jun-12, 2024-06-12, 6/12/2024.
_LIKE_DATE = (
    r"^(?:\d\d?[-./] ?\p{L}{3,}\.?(?:-\d+)?|\p{L}{3,}\.?-\d\d|\d{4}-\d\d-\d\d|\d+[-./]\d+[-./]\d{4})$"
)
# What stands for "none" in a column of ids or occupations.
_NOTHING = r"(?i)^(?:[\W0]*|n\W?a\W?|none|null|nil|nan|unknown|unk)$"


def event_facts(
    mentions: pl.Series,
    events: dict[str, Event],
    entry_kinds: pl.Series | str | None,
    spouses: pl.Series | None,
) -> list[pl.DataFrame]:
    """A person's own events. One whose header names none is the census, or else just an "event"."""
    facts = []
    for kind, (dates, places) in events.items():
        found = facts_of(mentions, kind, dates, places, other=spouses if kind == "marriage" else None)
        if kind == "event":
            entry = pl.lit(entry_kinds, pl.String)
            is_dated = entry.is_in(["event"]) | pl.col("date").is_not_null()
            named = pl.when(entry == "census").then(entry).when(is_dated).then("kind")
            found = found.with_columns(kind=named.otherwise(pl.lit("residence")))
        facts.append(stated(found, "date", "place"))
    return facts


def age_facts(
    mentions: pl.Series, parts: Parts, events: dict[str, Event], source: str, notes: list[str]
) -> list[pl.DataFrame]:
    facts, parts = [], _with_ages_whole(parts, source, notes)
    for age, kinds in AGE_EVENTS.items():
        if age not in parts:
            continue
        dated = [dates for kind in kinds if kind in events and (dates := events[kind].dates) is not None]
        if not dated:
            dated = [frame_of(FACTS, {}, len(mentions)).select("start", "end", "year", "date")]
            note = f"{source}: ages give birth years only with a date. Add one, as in --set event_year=1861."
            if note not in notes and ("birth" not in events or events["birth"].dates is None):
                notes.append(note)
        births = births_from_ages(first_known(parts[age]), first_dated(dated), source, notes)
        facts.append(stated(facts_of(mentions, "age", births), "value"))
    return facts


def _with_ages_whole(parts: Parts, source: str, notes: list[str]) -> Parts:
    """The parts, with an age in years, months and days as one, and no age that a spreadsheet made a date of."""
    parts = dict(parts)
    if units := [(cells, unit[0]) for unit in ("months", "days") for cells in parts.get(f"age_{unit}", [])]:
        age = next((age for age in AGE_EVENTS if age in parts), "age")
        amounts = [(cells, "y") for cells in parts.get(age, [])[:1]] + units
        parts[age] = [joined([cells.str.replace(r"^([0-9]+)$", "${1}" + unit) for cells, unit in amounts])]
    for age in [age for age in AGE_EVENTS if age in parts]:
        cells = first_known(parts[age])
        texts = cells.filter(cells.str.len_bytes() > len("6/12")).unique()
        if dates := [text for text in texts.filter(texts.str.contains(_LIKE_DATE)) if _is_date(text)]:
            notes.append(
                f'{source}: counted as missing: ages that a spreadsheet made dates of, such as "{min(dates)}". '
                "Format the column as text, and type them again."
            )
            parts[age] = [cells.set(cells.is_in(dates).fill_null(False), None)]
    return parts


def _is_date(text: str) -> bool:
    word = re.search(r"[^\W\d]+", text)
    return word is None or parse_date(f"1 {word[0]} 1900") is not None


def attribute_facts(mentions: pl.Series, parts: Parts, entry: Event) -> list[pl.DataFrame]:
    """Residences, occupations, statuses and unique ids, at the date of the `entry`."""
    facts = []
    if parts.keys() & {"residence", "street", "house_number"}:
        places = read_places(whole_place(parts["residence"])) if "residence" in parts else entry.places
        street = [*parts.get("street", []), *parts.get("house_number", [])]
        address = _said(joined(street)) if street else None
        residences = facts_of(mentions, "residence", entry.dates, places, value=address)
        facts.append(stated(residences, "value", *["place"] * ("residence" in parts)))
    values = [("occupation", _said(cells)) for cells in parts.get("occupation", [])]
    if statuses := [read_statuses(cells) for cells in parts.get("status", [])]:
        for dead in (False, True):
            found = [status.set(status.eq_missing("dead") != dead, None) for status in statuses]
            values.append(("status", first_known(found)))
    facts += [stated(facts_of(mentions, kind, entry.dates, value=cells), "value") for kind, cells in values]
    return facts + [
        stated(facts_of(mentions, "uid", value=_said(cells)), "value") for cells in parts.get("uid", [])
    ]


def _said(cells: pl.Series) -> pl.Series:
    return cells.set(cells.str.contains(_NOTHING).fill_null(False), None)
