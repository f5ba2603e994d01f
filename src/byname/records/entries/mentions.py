"""The mentions, facts and ties in a table's rows."""

import polars as pl

from byname.records.assembling import Found, both_ways
from byname.records.cells import first_known, joined
from byname.records.entries.events import (
    Event,
    entry_event,
    entry_events,
    read_events,
    with_ages_apart,
    with_events_named,
)
from byname.records.entries.facts import age_facts, attribute_facts, event_facts
from byname.records.entries.roles import InRole, people_by_role
from byname.records.entries.ties import opposite_sexes, role_ties, spouses_by_role, tell_sexes
from byname.records.facts import facts_of, stated
from byname.records.fields import Parts
from byname.records.households import (
    are_numbered_by,
    as_used,
    household_ties,
    households_from_heads,
    read_relationships,
    told_apart,
    with_household_cells,
)
from byname.records.inference import inferred
from byname.records.layout import counted
from byname.records.owners import Hints
from byname.records.roles import SELF, principals_among
from byname.records.rows import first_places
from byname.records.schemas import FACTS

_TWO_CHILDREN = r"^\w+\.? (?:&|and|und|et|och|og) \p{Lu}"


def found_in(
    parts: dict[str, Parts], roles: list[str], ids: pl.Series, hints: Hints, source: str, notes: list[str]
) -> Found:
    """Everyone in the `roles`, whose columns are `parts`. Those of self are the entry's too."""
    principals = principals_among(roles)
    shared = with_ages_apart(parts.get(SELF, {}))
    kinds = entry_events(shared, roles, hints, source, notes)
    register = kinds if isinstance(kinds, str) else None
    if register == "census" and "relationship" in shared:
        shared = with_household_cells(shared)
    shared = with_events_named(shared, kinds)
    events = read_events(shared, source, notes)
    entry = entry_event(events, kinds)
    parts = {**parts, SELF: shared}
    if register in ("birth", "baptism"):
        parts = _with_parents_share(parts, roles)
    if register in ("birth", "baptism", "burial", "death"):
        _note_twins(shared, ids, source, notes)
    people = people_by_role(parts, events, roles, principals, len(ids), source, notes)

    entries = pl.DataFrame({"id": ids}).with_columns(event=pl.lit(kinds, pl.String))
    entries = entries.hstack([column for frame in entry if frame is not None for column in frame])
    if "household" in shared:
        entries = entries.with_columns(
            household=_households(shared, entry if register == "census" else Event())
        )
    ties, facts = role_ties(people, principals), [FACTS.to_frame()]
    tell_sexes(people, source, notes)
    if "relationship" in shared and SELF in people:
        entries = _add_households(people[SELF], entries, ties, facts, is_census=register == "census")

    spouses = spouses_by_role(people, principals)
    for role, own in people.items():
        at, lived = entry.at(own.rows), own.events
        spouse = spouses[role].gather(own.rows) if role in spouses else None
        if role not in principals and spouse is not None and "marriage" in events:
            lived = {"marriage": events["marriage"].at(own.rows)} | lived
        own_kinds = kinds.gather(own.rows) if isinstance(kinds, pl.Series) else kinds
        facts += event_facts(own.numbers, lived, own_kinds, spouse)
        # A child's age in a register of births is not its age at birth.
        stating = {} if role in principals and register == "birth" else {"entry": at}
        facts += age_facts(own.numbers, own.parts, lived | stating, source, notes)
        facts += attribute_facts(own.numbers, own.parts, at)

    mentions = pl.concat(
        pl.DataFrame({"entry": own.rows, **own.names.cells}).with_columns(
            role=pl.lit(role), principal=role in principals
        )
        for role, own in people.items()
    )
    pieces = pl.concat([own.names.pieces for own in people.values()])
    return Found(entries, mentions, pieces, pl.concat(facts), both_ways(pl.concat(ties), mentions["sex"]))


def _note_twins(parts: Parts, ids: pl.Series, source: str, notes: list[str]) -> None:
    for cells in parts.get("given") or parts.get("name", []):
        if len(rows := cells.str.contains(_TWO_CHILDREN).arg_true()):
            notes.append(
                f'{source}: "{cells[rows[0]][:60]}" (id {ids[rows[0]]}) is read as one person. If they are twins, '
                f"give each a row. Such names stand in {counted(len(rows), 'row')}."
            )


def _households(shared: Parts, census: Event) -> pl.Series:
    """Each entry's household. One file may hold several censuses or districts, which each number theirs from 1."""
    households = joined(shared["household"], "/")
    if census.dates is not None and inferred("censuses", census.dates["year"].drop_nulls().n_unique() > 1):
        households = first_known([households + "/" + census.dates["year"].cast(pl.String), households])
    areas = [] if census.places is None else [census.places["place"]]
    for area in (*areas, *shared.get("enumeration_district", [])):
        if inferred("numbered by area", are_numbered_by(households, area)):
            households = first_known([households + "/" + area, households])
    return households


def _with_parents_share(parts: dict[str, Parts], roles: list[str]) -> dict[str, Parts]:
    """At a child's baptism, "Occupation" is the father's, and "Abode" is the parents' too."""
    child = dict(parts[SELF])
    for parent in (role for role in ("father", "mother") if role in roles):
        shared: Parts = {
            part: child[part] for part in ("residence", "street", "house_number") if part in child
        }
        if "occupation" in child and "occupation" not in parts[parent] and parent == "father":
            shared["occupation"] = child.pop("occupation")
        parts = {**parts, parent: shared | parts[parent]}
    return {**parts, SELF: child}


def _add_households(
    lines: InRole,
    entries: pl.DataFrame,
    ties: list[pl.DataFrame],
    facts: list[pl.DataFrame],
    *,
    is_census: bool,
) -> pl.DataFrame:
    """Add what a column of relationships says to the lines' sexes, `ties` and `facts`, and to the entries."""
    relationships = as_used(read_relationships(first_known(lines.parts["relationship"])), lines.names.pieces)
    facts.append(
        stated(facts_of(lines.numbers, "relationship", value=relationships["relationship"]), "value")
    )
    sexes = first_known([lines.names.cells["sex"], relationships["sex"]])
    households = entries.get_column("household", default=None)
    if households is not None:
        households = told_apart(households, relationships)
    elif is_census:
        households = households_from_heads(relationships)
    if households is not None:
        ties.append(household_ties(relationships, households, sexes, lines.names.cells["surname"]))
        couples = ties[-1].filter(relation="spouse")
        partners = first_places(couples["other"], len(sexes), couples["mention"])
        sexes = first_known([sexes, opposite_sexes(sexes).gather(partners)])
        entries = entries.with_columns(household=households)
    lines.names.cells["sex"] = sexes
    return entries
