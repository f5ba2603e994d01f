"""Whose each column is, where its header alone does not say, and what its cells show it to hold."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

import polars as pl

from byname.data import rows
from byname.records.cell_words import read_event_types, read_statuses, sexes_of_statuses, word_key
from byname.records.cells import as_text
from byname.records.entries.relatives import first_words_sexes
from byname.records.fields import ENTRY_PARTS, ID_CANDIDATES, MAIN_PARTS, NAME_PARTS, split_field
from byname.records.headers import Header, understand
from byname.records.households import read_relationships
from byname.records.inference import inferred
from byname.records.layout import Table, header_key
from byname.records.roles import SELF, described, principals_among, unnumbered

# The filled cells from which a column's contents are judged.
SAMPLE_CELLS = 2_000
# How R and pandas head the numbers of the rows.
_INDEX_HEADERS = ("", "Unnamed: 0", "...1")
# What is a person's own, though its header names nobody. Any other date or place is the entry's.
_PERSONAL = (
    *NAME_PARTS,
    "sex",
    "age",
    "age_months",
    "age_days",
    "marriage_age",
    "occupation",
    "status",
    "residence",
    "street",
)


def column_meanings(table: Table, asked: dict[str, list[int]]) -> dict[int, Header]:
    """The meaning of each column that has one, but for those that the user has `asked` for."""
    told = {at: Header(*split_field(name), exact=True) for name, places in asked.items() for at in places}
    meanings = {}
    for at, header in enumerate(table.headers):
        if at in told:
            continue
        if header in table.fields:
            if table.fields[header]:
                meanings[at] = Header(*split_field(table.fields[header]), exact=True)
        elif at == 0 and header in _INDEX_HEADERS and any(table.headers):
            if as_text(table.frame.to_series(0).head(SAMPLE_CELLS)).str.contains("^[0-9]+$").all():
                meanings[at] = Header(SELF, "number", exact=True)
        elif (meaning := understand(header)) and (
            meaning := inferred(("contents", at), _by_contents(meaning, table.frame.to_series(at)))
        ):
            meanings[at] = meaning
    meanings = _with_subject_as_self(meanings, list(told.values()))
    meanings = meanings if told else _with_unlabelled_couple(meanings, table)
    return _by_position(meanings, told, table.headers)


class Hints(NamedTuple):
    """The event that a table's `roles` point to, and the one that it has in its `title`."""

    roles: str | None = None
    title: str | None = None


def hinted_events(table: Table, roles: list[str], source: str) -> Hints:
    titled = (_event_in_title(title) for title in (table.sheet, PurePath(source).name))
    return Hints(_event_of_roles(table.headers, roles), next(filter(None, titled), None))


def _event_in_title(title: str) -> str | None:
    """The one kind of register that a name such as "Yielden_Burials1813.csv" tells of."""
    words = set(re.findall(r"[^\W\d_]+", word_key(re.sub(r"[. _]|(?<=[a-z])(?=[A-Z])", "-", title))))
    events = [
        event for event, names in rows("records/registers.tsv") if words & set(map(word_key, names.split()))
    ]
    return events[0] if len(events) == 1 else None


def _event_of_roles(headers: list[str], roles: list[str]) -> str | None:
    """The event that the roles point to: a groom to a marriage, "Deceased" to a death, godparents to a baptism."""
    meanings = [found for found in map(understand, headers) if found]
    principals = principals_among(roles)
    # A husband and wife may stand in a tax roll, but not with witnesses, their parents or a day of their own.
    is_wedding = any(found.field == "event_date" or found.part.startswith("marriage") for found in meanings)
    is_wedding |= any(role.endswith(("father", "mother", "witness")) for role in roles)
    if len(principals) > 1 and is_wedding:
        return "marriage"
    subjects = [found.role for found in meanings if _is_subject(found.role)]
    others = [role for role in roles if not described(role).relation]
    return next(filter(None, (described(role).event for role in (*principals, *subjects, *others))), None)


def _is_subject(role: str) -> bool:
    return "_" not in role and role == unnumbered(role) and "subject" in described(role).kinds


def _by_contents(meaning: Header, column: pl.Series) -> Header | None:
    """ "Status", "Type" and "Relation" head all kinds of things, so the cells must bear the header out."""

    def share(read: Callable[[pl.Series], pl.Series]) -> float:
        cells = as_text(column.drop_nulls().head(SAMPLE_CELLS))
        cells = cells.filter(cells.str.contains(r"\w") & (cells.str.to_lowercase() != "n/a"))
        return read(cells).count() / len(cells) if len(cells) else 0.0

    match meaning.part:
        case "status":
            return meaning if share(read_statuses) or share(sexes_of_statuses) else None
        case "event":
            return meaning if share(read_event_types) > 0.5 else None
        case "relationship":
            return meaning if share(lambda cells: read_relationships(cells)["relationship"]) > 0.25 else None
        case "household" if header_key(column.name) == "serial" and 1 < column.n_unique() == len(column):
            return meaning._replace(part="key")  # a soldier's, where IPUMS has the household's
        case "event_state" if share(read_statuses) > 0.25:
            return meaning._replace(part="status")
    return meaning


def _with_subject_as_self(meanings: dict[int, Header], told: list[Header]) -> dict[int, Header]:
    """In a register of baptisms the child is the person; beside the person's own name, it is their child."""
    present = {meaning.field for meaning in (*meanings.values(), *told) if meaning.exact}
    has_children = "name" in present or ("given" in present and bool(present & {"child_name", "child_given"}))
    has_children |= {"groom", "bride"} <= {meaning.role for meaning in meanings.values()}
    has_children |= {"husband", "wife", "child2"} <= {meaning.role for meaning in meanings.values()}

    def own(meaning: Header) -> Header:
        is_own = _is_subject(meaning.role) and not (has_children and meaning.role == "child")
        return (
            meaning._replace(role=SELF)
            if is_own or meaning.part in (*ENTRY_PARTS, *ID_CANDIDATES)
            else meaning
        )

    return {at: own(meaning) for at, meaning in meanings.items()}


def _with_unlabelled_couple(meanings: dict[int, Header], table: Table) -> dict[int, Header]:
    """Two people under the same headers, each followed by their parents, are a groom and a bride."""
    names: dict[str, list[int]] = {}
    for at, one in meanings.items():
        if one.exact and one.part in MAIN_PARTS:
            names.setdefault(one.field, []).append(at)
    own = names.get("given") or names.get("name") or []
    parents = [
        places for name, places in names.items() if name.startswith(("father_", "mother_", "parents_"))
    ]
    if len(own) != 2 or not any(len(at) == 2 and own[0] < at[0] < own[1] < at[1] for at in parents):
        return meanings
    sexes = first_words_sexes(as_text(table.frame.to_series(own[0]).drop_nulls().head(SAMPLE_CELLS)))
    is_bride_first = inferred("bride first", (sexes == "F").sum() > (sexes == "M").sum())
    couple = ("bride", "groom") if is_bride_first else ("groom", "bride")
    twice = [names[part] for part in MAIN_PARTS if len(names.get(part, ())) == 2]
    roles = {at: role for places in twice for at, role in zip(places, couple, strict=True)}
    return {at: one._replace(role=roles.get(at, one.role)) for at, one in meanings.items()}


def _by_position(
    meanings: dict[int, Header], told: dict[int, Header], headers: list[str]
) -> dict[int, Header]:
    """A repeated header belongs to the person that it follows, and so does "Age" where a row is a couple's.

    A second column for a witness's name is a second witness's.
    """
    times = Counter(map(header_key, headers))
    every = dict(sorted((meanings | told).items()))
    names = {at: one.role for at, one in every.items() if one.part in MAIN_PARTS and one.exact}
    said_once = [role for at, role in names.items() if times[header_key(headers[at])] == 1]
    principals = principals_among(said_once or list(names.values()))
    passed = _Passed(couple=principals if len(principals) > 1 else [])
    settled = {}
    for at, meaning in every.items():
        if at not in told:
            meaning = settled[at] = _placed(meaning, passed, repeats=times[header_key(headers[at])] > 1)
        if meaning.exact:
            passed.fields.add((meaning.role, meaning.part))
            if meaning.part in MAIN_PARTS:
                passed.person = meaning.role
                passed.partner = meaning.role if meaning.role in passed.couple else passed.partner
    return settled


@dataclass
class _Passed:
    """What stands left of a column: all `fields`, the last `person` named, and the last of the `couple`."""

    couple: list[str]
    fields: set[tuple[str, str]] = field(default_factory=set)
    person: str = ""
    partner: str = ""
    numbered: dict[str, str] = field(default_factory=dict)


def _placed(meaning: Header, passed: _Passed, *, repeats: bool) -> Header:
    role, part, exact = meaning
    if repeats and passed.partner and role in ("father", "mother", "parents"):
        return Header(f"{passed.partner}_{role}", part, exact)
    if repeats and passed.person and role == SELF and part == "event_place":
        return Header(passed.person, "residence", exact)
    is_personal = part in _PERSONAL or part.startswith("birth_")
    if passed.person and is_personal and (repeats or (passed.couple and role == SELF)):
        if (passed.person, part) not in passed.fields and _may_follow(role, passed.person) and exact:
            return Header(passed.person, part, exact)
        if role == SELF and part not in MAIN_PARTS:
            return Header(passed.person, part, exact)
    if "several" in described(role).kinds and "_" not in role:
        passed.numbered[role] = _next_free(passed.numbered.get(role, role), part, passed.fields, repeats)
        return Header(passed.numbered[role], part, exact)
    return meaning


def _may_follow(role: str, current: str) -> bool:
    """Whether a header that names `role` may be a slip for `current`: both are fathers, or both witnesses."""
    return role == SELF or unnumbered(role).rpartition("_")[2] == unnumbered(current).rpartition("_")[2]


def _next_free(role: str, part: str, seen: set[tuple[str, str]], repeats: bool) -> str:
    while (role, part) in seen and (part == "name" or (repeats and part in MAIN_PARTS)):
        base = unnumbered(role)
        role = f"{base}{int(role.removeprefix(base) or 1) + 1}"
    return role
