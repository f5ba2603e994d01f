"""Putting a person's name together from cells, and adding the surnames that relatives imply."""

from typing import NamedTuple

import polars as pl

from byname.distinct import gathered
from byname.names import OWNER, ROLE, Name, ParsedColumn, parse_column, parse_name
from byname.names.column import usual_sexes
from byname.records.cells import FEW_ROWS, first_known, joined
from byname.records.model import PIECES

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
# The surnames that pass to a wife or a child. A patronymic or a byname is one person's own.
_HANDED_ON = ["surname", "birth", "stem"]
_WRITTEN = ("given", "patronymic", "surname", "sex", "suffix")
_LAST_POSITION = 255


class Names(NamedTuple):
    """One name for each row: its written `cells` (given, surname, name, sex, suffix) and its `pieces`."""

    cells: dict[str, pl.Series]
    pieces: pl.DataFrame


def read_names(parts: list[tuple[str, pl.Series]], regions: pl.Series | None) -> Names:
    """The names whose parts are in these columns. Several columns for one field follow one another."""
    written: dict[str, list[pl.Series]] = {key: [] for key in _WRITTEN}
    pieces: list[pl.DataFrame] = []
    fields: set[str | None] = set()
    for part, cells in parts:
        field, role = PARTS[part]
        parsed = _parse(cells, field, regions)
        found = parsed.pieces.rename({"cell": "row"})
        if role:
            found = with_role(found, pl.lit(role, ROLE))
        if pieces and role != "nickname" and (field is None or fields & {field, None}):
            found = _after(found, pl.concat(pieces))
        pieces.append(found)
        fields.add(field)
        for key, columns in written.items():
            if role not in ("nickname", "alias") and parsed.cells[key].null_count() < len(cells):
                columns.append(parsed.cells[key])

    nothing = parts[0][1].clear(len(parts[0][1]))
    result = {key: _each_once(written[key] or [nothing]) for key in ("given", "patronymic", "surname")}
    result |= {key: first_known(written[key] or [nothing]) for key in ("sex", "suffix")}
    result["name"] = whole_name(result["given"], result["patronymic"], result["surname"], result["suffix"])
    del result["patronymic"]
    found = pl.concat(pieces)
    first = pl.Series("name", [0], pl.UInt16).new_from_index(0, found.height)
    return Names(result, found.insert_column(PIECES.names().index("name"), first))


def whole_name(given: pl.Series, patronymic: pl.Series, surname: pl.Series, suffix: pl.Series) -> pl.Series:
    """The name as it is shown. A Nordic patronymic is among the surnames already; an East Slavic one is not."""
    if patronymic.count():
        patronymic = patronymic.set(
            pl.select(pl.lit(surname).str.contains(pl.lit(patronymic), literal=True))
            .to_series()
            .fill_null(False),
            None,
        )
    if suffix.count():
        suffix = suffix.str.to_uppercase().replace({"JR": "Jr.", "SR": "Sr."})
        suffix = suffix.set(given.is_null() & surname.is_null(), None)
    return joined([cells for cells in (given, patronymic, surname, suffix) if cells.count()] or [given])


def _parse(cells: pl.Series, field: str | None, regions: pl.Series | None) -> ParsedColumn:
    """`parse_column`, or for a few cells the same from `parse_name`, which has no cost of setting up."""
    if 0 < len(cells) <= FEW_ROWS:
        where = [None] * len(cells) if regions is None else regions.to_list()
        return _as_column(
            [parse_name(cell or "", field=field, region=at) for cell, at in zip(cells, where, strict=True)]
        )
    return parse_column(cells, field=field, regions=regions)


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


def _after(pieces: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """Those `pieces` that are new, numbered on from the `earlier` ones of the same person and field."""
    keys = ["row", "owner", "field"]
    ends = earlier.group_by(keys).agg(start=pl.col("position").max().cast(pl.UInt16) + 1)
    position = (pl.col("position") + pl.col("start").fill_null(0)).clip(0, _LAST_POSITION).cast(pl.UInt8)
    new = pieces.join(earlier, on=[*keys, "text"], how="anti", maintain_order="left")
    return (
        new.join(ends, on=keys, how="left", maintain_order="left")
        .with_columns(position=position)
        .drop("start")
    )


def owned_by(pieces: pl.DataFrame, owner: str, number: int = 0) -> pl.DataFrame:
    """People's own pieces as those of somebody's relative."""
    own = pieces.filter(pl.col("owner") == "self")
    return own.with_columns(owner=pl.lit(owner, OWNER), name=pl.lit(number, pl.UInt16))


def implied_surnames(pieces: pl.DataFrame, sexes: pl.Series) -> pl.DataFrame:
    """New pieces: the father's surname for a child that has none, and a wife's husband's."""
    row = pl.col("row")
    related = pieces.filter(pl.col("owner").is_in(["father", "spouse"])).select(row.unique()).to_series()
    pieces = pieces.filter(pl.col("owner").is_in(["self", "father", "spouse"]), row.is_in(related.implode()))
    surnames = pieces.filter(pl.col("field") == "surname")
    own = surnames.filter(pl.col("owner") == "self")
    handed_on = surnames.filter(pl.col("role").is_in(_HANDED_ON))

    def taken(relatives: pl.DataFrame, role: str) -> pl.DataFrame:
        stays = pl.col("role") == "stem" if role == "married" else pl.lit(False)
        return relatives.unique(["row", "text"], keep="first", maintain_order=True).with_columns(
            owner=pl.lit("self", OWNER),
            name=pl.lit(0, pl.UInt16),
            role=pl.when(stays).then("role").otherwise(pl.lit(role, ROLE)),
        )

    fathers = handed_on.filter(pl.col("owner") == "father", pl.col("name") == 0)
    inferred = taken(fathers.join(own, on="row", how="anti", maintain_order="left"), "inferred")
    husbands = handed_on.filter(pl.col("owner") == "spouse")
    husbands = husbands.filter(_with_usual(sexes, pieces, husbands["row"]).gather(husbands["row"]) == "F")
    # Each husband's surname gets positions of its own.
    place = pl.col("name").cast(pl.UInt32) * (_LAST_POSITION + 1) + pl.col("position")
    husbands = husbands.with_columns(
        position=(place.rank("dense").over("row") - 1).clip(0, _LAST_POSITION).cast(pl.UInt8)
    )
    first_name = pl.concat([own.filter(pl.col("name") == 0), inferred])
    return pl.concat([inferred, _after(taken(husbands, "married"), first_name)])


def _with_usual(sexes: pl.Series, pieces: pl.DataFrame, rows: pl.Series) -> pl.Series:
    """The stated sexes and, where one of these `rows` states none, that of the first given name."""
    unstated = rows.filter(sexes.gather(rows).is_null())
    if unstated.is_empty():
        return sexes
    given = pieces.filter(pl.col("row").is_in(unstated.implode()), owner="self", role="given")
    first = given.unique("row", keep="first")
    return sexes.clone().scatter(first["row"], usual_sexes(first["text"]))


def in_order(pieces: list[pl.DataFrame]) -> pl.DataFrame:
    """All pieces, person by person."""
    every = pl.concat(pieces, rechunk=False)
    if every["row"].is_sorted():
        return every
    # Sorting one column and gathering the others takes half the memory of sorting the frame.
    order = every.select(pl.arg_sort_by("row", maintain_order=True)).to_series()
    return gathered(every, order)
