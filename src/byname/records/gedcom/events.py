"""Each person's birth, death, marriage and other places."""

import polars as pl

from byname.distinct import gathered
from byname.records.gedcom.lines import Lines
from byname.records.gedcom.tags import BIRTH, DEATH, MARRIAGE, OTHER_EVENTS
from byname.records.rows import places_of

FIELDS = {"DATE": "date", "PLAC": "place"}


def read_events(lines: Lines, members: pl.DataFrame, count: int) -> pl.DataFrame:
    """One row per person: the columns of `Tree.people` that come from events."""
    own = lines.facts("INDI", BIRTH + DEATH + MARRIAGE + OTHER_EVENTS, [*FIELDS, "AGE"])
    shared = lines.facts("FAM", MARRIAGE + OTHER_EVENTS, FIELDS).rename({"row": "family"})
    partners = members.filter(~pl.col("is_child")).select("family", "row")
    shared = shared.join(partners, on="family", maintain_order="left")
    events = pl.concat([frame.select("row", "tag", *FIELDS) for frame in (own, shared)])

    columns = {}
    for event, tags in {"birth": BIRTH, "death": DEATH, "marriage": MARRIAGE}.items():
        for detail, field in FIELDS.items():
            stated = events[detail].is_not_null()
            ranked = pl.concat([((events["tag"] == tag) & stated).arg_true() for tag in tags])
            first = first_per_row(events.select("row").with_row_index()[ranked], "index", count)
            columns[f"{event}_{field}"] = events[detail].gather(first)

    # Unlike a birth and a baptism, two residences cannot lend each other a date or a place.
    others = events.filter(pl.col("tag").is_in(OTHER_EVENTS))
    others = others.sort(*(pl.col(tag).is_null() for tag in FIELDS), maintain_order=True)
    for tag, field in FIELDS.items():
        columns[f"event_{field}"] = first_per_row(others, tag, count)

    aged = own.drop_nulls(["AGE", "DATE"])
    columns |= {"age": first_per_row(aged, "AGE", count), "age_date": first_per_row(aged, "DATE", count)}

    places = events.select("row", "PLAC").drop_nulls()
    for name, shown in columns.items():
        if name.endswith("_place"):
            places = places.filter(places["PLAC"].ne_missing(shown.gather(places["row"])))
    listed = places.unique(maintain_order=True).group_by("row").agg(other_places="PLAC")
    people = pl.DataFrame(columns).with_row_index("row")
    people = people.join(listed, on="row", how="left", maintain_order="left").drop("row")
    return people.with_columns(pl.col("other_places").fill_null([]))


def first_per_row(facts: pl.DataFrame, column: str, count: int) -> pl.Series:
    """For each of `count` people, the value in the first of their facts."""
    first = facts["row"].is_first_distinct().arg_true()
    return gathered(facts.select(column), places_of(facts["row"].gather(first), first, count)).to_series()
