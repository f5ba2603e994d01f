"""Putting a person's name together from cells."""

from collections.abc import Callable, Hashable
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.cores import column_by_column, side_by_side
from byname.names import ROLE, Name, ParsedColumn, parse_name
from byname.names.column import DistinctNames, parse_distinct, pieces_of_rows
from byname.names.customs import Customs
from byname.names.layout import MAX_POSITION
from byname.names.written import in_name_order, shown_names
from byname.records.cells import FEW_ROWS, first_known, joined
from byname.records.rows import marked, row_numbers
from byname.records.schemas import PIECES, REGION

# The field of each part of a name, and the role that its column gives to ordinary pieces.
PARTS: dict[str, tuple[str | None, str | None]] = {
    "name": (None, None),
    "given": ("given", None),
    "nickname": ("given", "nickname"),
    "patronymic": ("surname", "patronymic"),
    "surname": ("surname", None),
    "birth_surname": ("surname", "birth"),
    "married_surname": ("surname", "married"),
    "alias": (None, "alias"),
}
_WRITTEN = ("given", "surname", "sex", "suffix")
# Names in these roles are no part of the name as it is shown.
_APART = ("nickname", "alias")


class NameColumn(NamedTuple):
    """A column with the one of the `PARTS` that it holds, and the customs that it shows."""

    part: str
    cells: pl.Series
    customs: Customs = frozenset()


class Names(NamedTuple):
    """One name for each row: its written `cells` (given, surname, name, sex, suffix) and its `pieces`."""

    cells: dict[str, pl.Series]
    pieces: pl.DataFrame

    def slice(self, start: int, height: int) -> "Names":
        first, end = self.pieces["row"].to_numpy().searchsorted(np.array([start, start + height], np.uint32))
        pieces = self.pieces[first:end]
        return Names(
            {key: column.slice(start, height) for key, column in self.cells.items()},
            pieces.with_columns(pl.col("row") - start) if start else pieces,
        )


def read_names(roles: list[list[NameColumn]], regions: list[pl.Series | None]) -> list[Names]:
    """The names of each role. Roles with like columns are read as one, since their names are much the same."""
    alike: dict[Hashable, list[int]] = {}
    for at, columns in enumerate(roles):
        alike.setdefault(tuple((column.part, column.customs) for column in columns), []).append(at)
    found = {}
    for members in alike.values():
        heights = {at: len(roles[at][0].cells) for at in members}
        stacked = [
            columns[0]._replace(cells=pl.concat([column.cells for column in columns]))
            for columns in zip(*(roles[at] for at in members), strict=True)
        ]
        where = None
        if any(regions[at] is not None for at in members):
            unknown = pl.Series(dtype=REGION)
            where = pl.concat(
                [unknown.clear(heights[at]) if (own := regions[at]) is None else own for at in members]
            )
        names, start = _read_names(stacked, where), 0
        for at, height in heights.items():
            found[at], start = names.slice(start, height), start + height
    return [found[at] for at in range(len(roles))]


def _read_names(parts: list[NameColumn], regions: pl.Series | None) -> Names:
    """The names whose parts are in these columns. Several columns for one field follow one another."""
    height = len(parts[0].cells)
    columns = column_by_column(lambda column: _read_part(column, regions), parts, height)
    kinds = [PARTS[column.part] for column in parts]

    def cells() -> dict[str, pl.Series]:
        own = [
            (field, names) for (field, role), names in zip(kinds, columns, strict=True) if role not in _APART
        ]
        every = [names for _, names in own]
        found = {key: _merged(every, key, _each_once, height) for key in ("given", "surname")}
        found |= {key: _merged(every, key, first_known, height) for key in ("sex", "suffix")}
        shown = (
            _merged([names for field, names in own if field == wanted], "shown", _each_once, height)
            for wanted in (None, "given", "surname")
        )
        return found | {"name": _whole_name(*shown)}

    def pieces() -> pl.DataFrame:
        placed: list[DistinctNames] = []
        for (field, role), names in zip(kinds, columns, strict=True):
            earlier = {field for field, _ in kinds[: len(placed)]}
            follows = placed and role != "nickname" and (field is None or earlier & {field, None})
            placed.append(_following(names, placed) if follows else names)
        found = pieces_of_rows(placed).rename({"cell": "row"})
        return found.with_columns(name=pl.lit(0, pl.UInt16)).select(PIECES.names())

    return Names(*side_by_side(cells, pieces, height))


def _read_part(column: NameColumn, regions: pl.Series | None) -> DistinctNames:
    """A column's names with the role of its part, and with the cell `shown`: a name as written, if it is one."""
    field, role = PARTS[column.part]
    written, (parsed, pieces), numbers = _parse(column.cells, field, regions, column.customs)
    shown = shown_names(written.set(~marked(pieces["cell"], parsed.height), None)).alias("shown")
    pieces = with_role(pieces, pl.lit(role, ROLE)) if role else pieces
    return DistinctNames(written, ParsedColumn(parsed.hstack([shown]), pieces), numbers)


def _merged(
    columns: list[DistinctNames], key: str, merge: Callable[[list[pl.Series]], pl.Series], height: int
) -> pl.Series:
    """For each row, the `merge` of its names' cells under `key`. In most rows only one column has such a cell."""
    said = [(cells, names.numbers) for names in columns if (cells := names.parsed.cells[key]).count()]
    if not said:
        return pl.Series(dtype=pl.String).clear(height)
    (usual, numbers), *others = sorted(said, key=lambda one: -one[0].count() / len(one[0]))
    found = usual.gather(numbers)
    if others:
        rows = reduce(or_, (cells.is_not_null().gather(numbers) for cells, numbers in others)).arg_true()
        found.scatter(rows, merge([cells.gather(numbers.gather(rows)) for cells, numbers in said]))
    return found


def _following(names: DistinctNames, earlier: list[DistinctNames]) -> DistinctNames:
    """The names row by row, with their pieces numbered on from those of the `earlier` columns."""
    pieces = numbered_on(pieces_of_rows([names]), pieces_of_rows(earlier), ["cell", "owner", "field"])
    rows = row_numbers(len(names.numbers))
    return DistinctNames(names.written.clear(len(rows)), names.parsed._replace(pieces=pieces), rows)


def _whole_name(whole: pl.Series, given: pl.Series, surname: pl.Series) -> pl.Series:
    """The name as it is shown. A column of whole names is followed by any surname that it lacks."""
    if not whole.count():
        return in_name_order(given, surname)
    name, last = pl.lit(whole), pl.lit(surname)
    lacks = ~name.str.to_lowercase().str.contains(last.str.to_lowercase(), literal=True)
    fuller = pl.coalesce(pl.when(lacks).then(name + " " + last), name, in_name_order(given, surname))
    return pl.select(fuller).to_series() if given.count() or surname.count() else whole


def _parse(cells: pl.Series, field: str | None, regions: pl.Series | None, customs: Customs) -> DistinctNames:
    """`parse_distinct`, or for a few cells the same from `parse_name`, which has no cost of setting up."""
    if 0 < len(cells) <= FEW_ROWS and not customs:
        where = [None] * len(cells) if regions is None else regions.to_list()
        names = [
            parse_name(cell or "", field=field, region=at) for cell, at in zip(cells, where, strict=True)
        ]
        return DistinctNames(cells, _as_column(names), row_numbers(len(cells)))
    return parse_distinct(cells, field=field, regions=regions, shared=customs)


def _as_column(names: list[Name]) -> ParsedColumn:
    written = {
        key: [getattr(name, "generation" if key == "suffix" else key) for name in names] for key in _WRITTEN
    }
    pieces = [
        (cell, owner, piece.field, piece.role, piece.position, piece.text)
        for cell, name in enumerate(names)
        for owner, person in [("self", name), *name.relatives]
        for piece in person.pieces
    ]
    schema = {"cell": PIECES["row"], **{key: PIECES[key] for key in PIECES if key not in ("row", "name")}}
    return ParsedColumn(
        pl.DataFrame(written, schema=dict.fromkeys(_WRITTEN, pl.String)),
        pl.DataFrame(list(zip(*pieces, strict=True)) or None, schema=schema, orient="col"),
    )


def with_role(pieces: pl.DataFrame, role: pl.Expr) -> pl.DataFrame:
    """The pieces with `role`, where it is not null, in place of the ordinary role of the field it is for."""
    ordinary = (
        pl.when(role == "nickname").then(pl.col("role") == "given").otherwise(pl.col("role") == "surname")
    )
    changes = ordinary & role.is_not_null() & (pl.col("owner") == "self")
    return pieces.with_columns(role=pl.when(changes).then(role).otherwise("role"))


def _each_once(columns: list[pl.Series]) -> pl.Series:
    """The cells joined, but for one that only repeats an earlier cell of its row."""
    for at, cells in enumerate(columns[1:], 1):
        for earlier in columns[:at]:
            both = (cells.is_not_null() & earlier.is_not_null()).arg_true()
            same = cells.gather(both).str.to_lowercase() == earlier.gather(both).str.to_lowercase()
            cells = cells.clone().scatter(both.filter(same), None)
        columns[at] = cells
    return joined(columns)


def numbered_on(pieces: pl.DataFrame, earlier: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Those `pieces` that are new, numbered on from the `earlier` ones with the same `keys`."""
    ends = earlier.group_by(keys).agg(start=pl.col("position").max().cast(pl.UInt16) + 1)
    position = (pl.col("position") + pl.col("start").fill_null(0)).clip(0, MAX_POSITION).cast(pl.UInt8)
    new = pieces.filter(~piece_keys(pieces, keys).is_in(piece_keys(earlier, keys).implode()))
    starts = new.select(keys).join(ends, on=keys, how="left", maintain_order="left")["start"]
    return new.with_columns(starts).with_columns(position=position).drop("start")


def piece_keys(pieces: pl.DataFrame, keys: list[str]) -> pl.Series:
    """A number for each piece's text and `keys`, which is quicker to compare than they are."""
    return pieces.select(*keys, "text").hash_rows()
