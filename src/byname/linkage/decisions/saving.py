"""Adding decisions to a file of them."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from byname.errors import BynameError
from byname.files import PathLike, check_target, locked
from byname.linkage.decisions.descriptions import Roster, name_key
from byname.linkage.decisions.folders import remember
from byname.linkage.decisions.table import (
    COLUMNS,
    DIFFERENT,
    FORMAT,
    SAME,
    SIDES,
    UNDECIDED,
    pairs_table,
    read_decisions,
    verdict_header,
    verdicts_in,
)
from byname.records import Records, read, write_table
from byname.records.appending import append_rows
from byname.records.roles import SELF

Cells = dict[str, str | None]


class Person(NamedTuple):
    """A record. `source` is its file, or the `Records` that hold it where the file needs options to be read.

    A `name` guards against a mistaken id. A `role` tells apart the people of one entry.
    """

    source: PathLike | Records
    id: str
    name: str | None = None
    role: str | None = None


def decide(
    path: PathLike, left: Person | tuple[Any, ...], right: Person | tuple[Any, ...], decision: str
) -> None:
    """Add "same", "different" or "undecided" for two records, each `(source, id)` or `(source, id, role)`.

    It is on disk when this returns, with enough of both records to find them again. All else in the file stays,
    and a pair's last row holds.
    """
    folder = Path(path).resolve().parent
    save(path, [(_cells(Person(*left), folder), _cells(Person(*right), folder), decision)])


def save(path: PathLike, decisions: Sequence[tuple[Cells, Cells, str]]) -> None:
    """`decide` for pairs of records, each as `cells_of` gives it. All are saved, or none."""
    rows = pl.DataFrame([_row(*one) for one in decisions], dict.fromkeys(COLUMNS, pl.String))
    check_target(path, force=True)
    with locked(path):
        # Several files are put in order by this time, and a user changes their mind within a second.
        when = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        rows = rows.with_columns(when=pl.lit(when), format=pl.lit(str(FORMAT)))
        if Path(path).exists() and Path(path).stat().st_size:
            earlier, label = pairs_table(path)
            read_decisions(path)
            header = verdict_header(earlier.drop_nulls(["left_id", "right_id"]), label)
            rows = rows.rename({"decision": header or "decision"})
            append_rows(path, rows, key="left_id", above={} if header else {"decision": SAME})
        else:
            write_table(rows, path, force=True)
    remember(path)


def _row(left: Cells, right: Cells, decision: str) -> Cells:
    if (word := verdicts_in(pl.Series([decision]))[0]) is None:
        raise BynameError(f'"{decision}" is no decision. Give {SAME}, {DIFFERENT} or {UNDECIDED}.')
    sides = zip(SIDES, (left, right), strict=True)
    row = {f"{side}_{part}": text for side, cells in sides for part, text in cells.items()}
    return row | {"decision": word}


def cells_of(roster: Roster, row: int, folder: Path | None) -> Cells:
    """What a decision holds of one record. `folder` is the decisions', unless the source is no path."""
    cells = roster.people.select("source", "id", "name", "role").row(row, named=True)
    source = cells["source"] if folder is None else _from_folder(cells["source"], folder)
    return cells | {"source": source, "record": str(roster.in_full(row))}


def _from_folder(source: str, folder: Path) -> str:
    """The path from the decisions' folder, which stays true when they are moved together."""
    if not os.path.exists(source):  # noqa: PTH110 (a frame's name may be no path at all)
        return source
    path = Path(source).absolute().parent.resolve() / Path(source).name
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


@lru_cache(maxsize=4)
def _roster(source: str | Records, _state: object = None) -> Roster:
    """Kept, as a program decides many pairs of the same two files."""
    return Roster.of(read(source, sheet="all", roles="all"))


def _cells(person: Person, folder: Path) -> Cells:
    own_id, name, role = str(person.id), person.name, person.role
    if isinstance(person.source, Records):
        roster, source = _roster(person.source), None
    else:
        source = os.fspath(person.source)
        try:
            state = Path(source).stat()
            roster = _roster(source, (Path(source).resolve(), state.st_ino, state.st_mtime_ns, state.st_size))
        except (OSError, BynameError):
            # A frame, or a table that needs options: only the id and the name can be kept.
            return {"source": _from_folder(source, folder), "id": own_id, "name": name, "role": role}
    entry = roster.people.filter(id=own_id).with_columns(pl.col("role").cast(pl.String))
    if role is None and name in entry["role"].to_list():
        name, role = None, name
    meant = entry.filter(role=role) if role else entry.filter("principal")
    if name is not None:
        meant = meant.filter(name_key(pl.col("name")) == name_key(pl.lit(name)))
    if len(meant) == 1:
        return cells_of(roster, meant["at"][0], folder)
    if source is not None and meant.is_empty():
        return {"source": _from_folder(source, folder), "id": own_id, "name": name, "role": role}
    roles = ", ".join(meant.filter(pl.col("role") != SELF)["role"].unique(maintain_order=True))
    advice = f"Add one of the roles {roles}." if roles else "Check the id, and give the records of one file."
    raise BynameError(f'{", ".join(roster.sources)}: {len(meant)} people have the id "{own_id}". {advice}')
