"""Choosing the columns of a table for each field, from the headers and from what the user says."""

import difflib
import re
from collections.abc import Mapping, Sequence

import polars as pl

from byname.errors import BynameError
from byname.records.cell_words import sexes_in_headers
from byname.records.cells import as_text
from byname.records.entries.relatives import leaves_relationship_open
from byname.records.fields import (
    ENTRY_PARTS,
    ID_CANDIDATES,
    MAIN_PARTS,
    NAME_PARTS,
    PERSON_PARTS,
    PLACE_PARTS,
    field_of,
    split_field,
)
from byname.records.headers import names_someone, understand
from byname.records.inference import inferred
from byname.records.layout import Table, header_key
from byname.records.owners import column_meanings
from byname.records.roles import SELF, described, is_known, known_roles, principals_among

Column = str | int
Columns = Mapping[str, Column | Sequence[Column] | None]
# For each field, the positions of its columns, from 0.
Choice = dict[str, list[int]]

# A message lists this many headers at most.
LISTED_HEADERS = 20


class NoSuchColumnError(BynameError):
    """The user named a `column` that the table lacks."""

    column: Column = ""


def field_meant(field: str, option: str) -> str:
    """The field that the user means by `field`: its own name, or a header that names it."""
    key = "_".join(field.lower().split())
    role, part = split_field(key)
    if part and part not in ID_CANDIDATES and (role == SELF or is_known(role)):
        return field_of(re.sub(r"(?<=[a-z])1(?![0-9])", "", role), part)
    if (found := understand(field)) and found.exact and found.part not in ID_CANDIDATES:
        return found.field
    # A role of the user's own is welcome, but a slip in a known one is not.
    roles = [SELF, *known_roles()]
    fields = [field_of(role, part) for role in roles for part in PERSON_PARTS] + list(ENTRY_PARTS)
    slips = [word for word in role.split("_") if not is_known(word) and _near(word, roles, cutoff=0.8)]
    if part and not slips and re.fullmatch(r"\w+", role):
        return key
    near = _near(key, fields)
    remedy = f"Did you mean {near}?" if near else "Use one such as id, name, given, surname or birth_year."
    raise BynameError(f'{option}: there is no field "{field}". {remedy}')


def _near(word: str, words: list[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(word, words, 1, cutoff)), None)


def asked_columns(columns: Columns | None) -> dict[str, list[Column]]:
    """The user's choice, as a list of columns for each field. An empty list means that it has none."""
    asked: dict[str, list[Column]] = {}
    for field, given in (columns or {}).items():
        listed = [given] if isinstance(given, str | int) else list(given or ())
        asked.setdefault(field_meant(field, "--column"), []).extend(
            column for column in listed if column != ""
        )
    return asked


def is_position(column: Column) -> bool:
    return isinstance(column, int) or column.strip().isdecimal()


def locate(column: Column, table: Table, source: str) -> int:
    """The position, from 0, of the column that the user names by its header or by its position from 1."""
    if isinstance(column, str):
        key = header_key(column)
        found = [at for at, header in enumerate(table.headers) if header_key(header) == key]
        found = [at for at in found if table.headers[at] == column] or found
        if len(found) > 1:
            positions = " or ".join(str(at + 1) for at in found)
            raise BynameError(
                f'{source}: several columns are headed "{column}". Give a position: {positions}.'
            )
        if found:
            return found[0]
    if is_position(column) and 1 <= int(column) <= table.frame.width:
        return int(column) - 1
    error = NoSuchColumnError(
        f'{source}: there is no column "{column}". Found: {_listed(table)}. '
        f"Give one of those, or a position from 1 to {table.frame.width}."
    )
    error.column = column
    raise error


def choose(table: Table, asked: dict[str, list[Column]], source: str) -> Choice:
    """The columns of each field. What the user asks for wins; then exact headers; then the others."""
    chosen = {
        field: [locate(column, table, source) for column in columns] for field, columns in asked.items()
    }
    found: dict[bool, Choice] = {True: {}, False: {}}
    for at, meaning in column_meanings(table, chosen).items():
        found[meaning.exact].setdefault(meaning.field, []).append(at)
    exact, loose = found[True], found[False]
    named = named_roles(chosen) + named_roles(exact)
    guessed = {
        **{field: at for field, at in loose.items() if _may_guess(field, named, exact, loose)},
        **exact,
    }
    if "key" in exact and "key" in loose:
        guessed["key"] = exact["key"] + loose["key"]
    for field, positions in guessed.items():
        role, part = split_field(field)
        # Told which column holds the whole name, take no other for a part of it.
        whole = asked.get(field_of(role, "name")) and part in ("given", "surname")
        if (
            field not in chosen
            and not whole
            and (
                settled := inferred(
                    ("columns", field), _settle(field, positions, field in exact, table, source)
                )
            )
        ):
            chosen[field] = settled

    roles = named_roles(chosen)
    if not principals_among(roles):
        raise _no_name(table, chosen, source)
    # What is said of a person who is never named is left unread.
    chosen = {field: at for field, at in chosen.items() if at and split_field(field)[0] in (SELF, *roles)}
    if "relationship" not in asked and leaves_relationship_open(roles):
        chosen.pop("relationship", None)
    return chosen


def named_roles(fields: Choice) -> list[str]:
    """The roles that have a name column, in the order of the columns."""
    named = [(at[0], *split_field(field)) for field, at in fields.items() if at]
    return list(dict.fromkeys(role for _, role, part in sorted(named) if part in MAIN_PARTS))


def _may_guess(field: str, named: list[str], exact: Choice, loose: Choice) -> bool:
    """Whether a header with unknown words in it may still give `field`."""
    role, part = split_field(field)
    if role == SELF and SELF not in named and part in MAIN_PARTS and len(principals_among(named)) > 1:
        return False  # the entry is a couple's
    if part == "name":
        return role not in named and not any(field_of(role, other) in loose for other in ("given", "surname"))
    if part in ("given", "surname") and field_of(role, "name") in exact:
        # "Name" beside "Given name of the soldier" is a surname; beside two such columns it is not needed.
        return False
    return part not in ("title", "suffix", "particle", "alias")


def _settle(field: str, positions: list[int], exact: bool, table: Table, source: str) -> list[int]:
    """Those of several columns for one field that are read."""
    if len(positions) == 1 or field in (*ID_CANDIDATES, "uid"):
        return positions
    if field == "age" and sexes_in_headers([table.headers[at] for at in positions]):
        return positions
    distinct: dict[int, pl.Series] = {}
    for at in positions:
        cells = as_text(table.frame[:, at])
        if cells.null_count() < len(cells) and not any(cells.equals(other) for other in distinct.values()):
            distinct[at] = cells
    positions = list(distinct) or positions[:1]
    part = split_field(field)[1]
    unalike = len({header_key(table.headers[at]) for at in positions}) == len(positions)
    combines = part != "name" and part.endswith(
        (*NAME_PARTS, *PLACE_PARTS, "residence", "street", "status", "household")
    )
    if len(positions) == 1 or (exact and unalike and combines):
        return positions
    own = [at for at in positions if header_key(table.headers[at]).replace(" ", "_") == field]
    if len(own) == 1:
        return own
    headers = " and ".join(f'"{table.headers[at]}" (column {at + 1})' for at in positions[:LISTED_HEADERS])
    remedy = f"Say which with --column {field}={positions[0] + 1}."
    if field in MAIN_PARTS or (exact and field.startswith(("birth_", "sex", "age"))):
        raise BynameError(f"{source}: {headers} could each be the {field}. {remedy}")
    table.notes.append(f"{source}: {headers} could each be the {field}, so none was read. {remedy}")
    return []


def _listed(table: Table) -> str:
    headers = [f'"{header[:40]}"' for header in table.headers if header]
    more = ", ..." if len(headers) > LISTED_HEADERS else ""
    return ", ".join(headers[:LISTED_HEADERS]) + more if headers else "no header"


def _no_name(table: Table, chosen: Choice, source: str) -> BynameError:
    names = {at: split_field(field) for field, positions in chosen.items() for at in positions}
    if others := [
        at for at, (role, part) in names.items() if part in MAIN_PARTS and described(role).relation
    ]:
        return BynameError(
            f"{source}: every name column is a relative's. Found: {_listed(table)}. "
            f'Say whose record a row is, as in --column name="{table.frame.columns[others[0]]}".'
        )
    if not any(table.headers):
        first = [f'"{str(cell)[:40]}"' for row in table.frame.head(1).rows() for cell in row if cell]
        return BynameError(
            f"{source}: no column holds a name, for the table has no header. Its first row is: "
            f"{', '.join(first[:LISTED_HEADERS])}. Name the columns by position: --column given=1 --column surname=2."
        )
    texts = [
        header for header in table.headers if header and (names_someone(header) or not understand(header))
    ]
    example = f'name="{texts[0][:40]}"' if texts else "name=1"
    return BynameError(
        f"{source}: no column holds a name. Found: {_listed(table)}. Say which with --column {example}, "
        "or by position if there is no header: --column given=1 --column surname=2."
    )
