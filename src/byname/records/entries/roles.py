"""The people in one role of a table: the rows that name one, and their names, events and cells."""

from dataclasses import dataclass, replace

import polars as pl

from byname.cores import column_by_column
from byname.records.cell_words import statuses_in_names
from byname.records.cells import first_known
from byname.records.entries.events import Event, read_events, with_ages_apart
from byname.records.entries.names import name_columns, with_affixes
from byname.records.fields import MAIN_PARTS, Parts
from byname.records.naming import Names, read_names
from byname.records.roles import SELF
from byname.records.rows import first_places, marked, places_of, row_numbers


@dataclass(frozen=True)
class _Rows:
    """Some `rows` of a table, with one role's cells and events in those."""

    rows: pl.Series
    parts: Parts
    events: dict[str, Event]

    def at(self, kept: pl.Series) -> "_Rows":
        if len(kept) == len(self.rows):
            return self
        parts = {part: [cells.gather(kept) for cells in columns] for part, columns in self.parts.items()}
        return _Rows(self.rows.gather(kept), parts, {kind: one.at(kept) for kind, one in self.events.items()})


@dataclass(frozen=True)
class InRole(_Rows):
    """The mentions in one role. `rows` are their entries, and `numbers` their own."""

    numbers: pl.Series
    names: Names
    by_entry: pl.Series
    """For every entry, the number of its mention in this role."""


def people_by_role(
    parts: dict[str, Parts],
    events: dict[str, Event],
    roles: list[str],
    principals: list[str],
    height: int,
    source: str,
    notes: list[str],
) -> dict[str, InRole]:
    """The principals, and then the other `roles`. The `events` and the parts of self are the entry's.

    Every entry keeps its principals. Anyone else is there only if they have a name.
    """
    found, columns, regions = {}, [], []
    for role in [*principals, *(role for role in roles if role not in principals)]:
        own = parts[role] if role == SELF else with_ages_apart(parts[role])
        own_events = {} if role == SELF else read_events(own, source, notes)
        if role in principals:
            rows = _Rows(row_numbers(height), parts[SELF] | own, events | own_events)
        else:
            is_named = first_known(
                [cells for part in MAIN_PARTS for cells in own.get(part, [])]
            ).is_not_null()
            rows = _Rows(row_numbers(height), own, own_events).at(is_named.arg_true())
        rows = found[role] = replace(rows, parts=_with_remarks_as_statuses(rows.parts))
        father = parts.get("father" if role == SELF else f"{role}_father", {})
        columns.append(name_columns(rows.parts, is_principal=role in principals, father=father))
        entry_events = [] if role == SELF else [event.at(rows.rows) for event in events.values()]
        regions.append(_regions([*rows.events.values(), *entry_events]))

    people, first = {}, 0
    for (role, rows), written in zip(found.items(), read_names(columns, regions), strict=True):
        names = with_affixes(written, rows.parts)
        kept, (cells, pieces) = (rows, names) if role in principals else _without_nameless(rows, names)
        numbers = row_numbers(len(kept.rows), first)
        names = Names(cells, pieces.with_columns(pl.col("row") + first) if first else pieces)
        by_entry = numbers if len(numbers) == height else places_of(kept.rows, numbers, height)
        people[role] = InRole(kept.rows, kept.parts, kept.events, numbers, names, by_entry)
        first += len(numbers)
    return people


def _regions(events: list[Event]) -> pl.Series | None:
    """The region whose customs each name is read by."""
    found = [event.places["region"] for event in events if event.places is not None]
    return first_known(found) if found else None


def _without_nameless(rows: _Rows, names: Names) -> tuple[_Rows, Names]:
    """Leave out those whose cells hold no name. "N." and "N." in two columns are nomen nescio."""
    cells, pieces = names
    is_named = marked(pieces["row"].filter(pieces["text"] != "n"), len(rows.rows))
    if is_named.all():
        return rows, names
    kept, pieces = is_named.arg_true(), pieces.filter(is_named.gather(pieces["row"]))
    pieces = pieces.with_columns(row=first_places(kept, len(is_named)).gather(pieces["row"]))
    return rows.at(kept), Names({key: column.gather(kept) for key, column in cells.items()}, pieces)


def _with_remarks_as_statuses(parts: Parts) -> Parts:
    parts = dict(parts)
    firsts = {part: parts[part][0] for part in ("name", "given", "surname") if part in parts}
    found = column_by_column(statuses_in_names, [*firsts.values()], max(map(len, firsts.values()), default=0))
    for part, (names, statuses) in zip(firsts, found, strict=True):
        if statuses is not None:
            parts |= {part: [names, *parts[part][1:]], "status": [*parts.get("status", []), statuses]}
    return parts
