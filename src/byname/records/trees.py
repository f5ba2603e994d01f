"""Records from a family tree."""

import os

import polars as pl

from byname.distinct import gathered
from byname.errors import BynameError
from byname.files import PathLike
from byname.names import OWNER, ROLE, parse_column
from byname.places import REGIONS, resolve_column
from byname.records.cells import first_known
from byname.records.dates import parse_date_column
from byname.records.events import births_from_ages, date_columns, first_dated, place_columns, read_dates
from byname.records.gedcom import read_gedcom
from byname.records.model import EVENTS, KIN, PIECES, Records, people_frame
from byname.records.naming import implied_surnames, in_order, whole_name, with_role
from byname.records.rows import first_of_run, place_in_run, places_of

# The columns of a tree that make its `table`.
READABLE = (
    *("id", "given", "surname", "sex", "birth_year", "birth_place"),
    *("birth_date", "death_date", "death_place"),
    *("marriage_date", "marriage_place", "father", "mother", "spouse"),
)
_REGION = pl.Enum(list(REGIONS))
_LAST_NAME = 65_535


def tree_records(path: PathLike, source: str) -> Records:
    """The people of a GEDCOM file."""
    tree = read_gedcom(os.fspath(path))
    people, notes = tree.people, list(tree.notes)
    kin = tree.kin.select(KIN.names()).cast(KIN)
    columns = {name: people[name].cast(pl.String) for name in ("id", "sex", "uid")}
    columns |= date_columns(_dates(people, source, notes))
    columns |= place_columns({event: people[f"{event}_place"] for event in EVENTS})
    columns |= _regions(columns["regions"], people["other_places"], kin)
    try:
        cells, own = _names(tree.names, columns["relatives_region"])
    except BynameError as error:
        raise BynameError(f"{source}: {error}") from None
    columns |= cells | {"sex": first_known([columns["sex"], cells["sex"]])}
    columns |= _relatives_shown(kin, cells["name"])
    pieces = pl.concat([own.filter(pl.col("owner") == "self"), _relatives_pieces(own, kin)])
    frame = people_frame(columns, source=source)
    return Records(
        frame, in_order([pieces, implied_surnames(pieces, frame["sex"])]), kin, frame[READABLE], notes
    )


def _dates(people: pl.DataFrame, source: str, notes: list[str]) -> dict[str, pl.DataFrame]:
    """Each event's dates. Who has no date of birth gets one from an age at another event."""
    dates = {event: read_dates(people[f"{event}_date"], f"{event} date", source, notes) for event in EVENTS}
    if people["age"].count():
        births = births_from_ages(people["age"], parse_date_column(people["age_date"]), source, notes)
        dates["birth"] = first_dated([dates["birth"], births])
    return dates


def _by_row(found: pl.DataFrame, height: int) -> pl.DataFrame:
    """The columns of `found`, which has some of the rows, for every row."""
    return gathered(
        found.drop("row"), places_of(found["row"], pl.int_range(found.height, eager=True), height)
    )


def _regions(of_events: pl.Series, other_places: pl.Series, kin: pl.DataFrame) -> dict[str, pl.Series]:
    def listed(lists: pl.Series) -> pl.DataFrame:
        return lists.to_frame("region").with_row_index("row").explode("region").drop_nulls()

    def each_once(found: list[pl.DataFrame]) -> pl.DataFrame:
        pair = pl.col("row").cast(pl.UInt64) * len(REGIONS) + pl.col("region").to_physical()
        return pl.concat(found).cast({"region": _REGION}).filter(pair.is_first_distinct())

    others = listed(other_places)
    others = others.with_columns(resolve_column(others["region"])["region"]).drop_nulls()
    own = each_once([listed(of_events), others])
    # The owners are listed in the order in which a person most likely shares their region.
    closest_first = kin.select("row", "other", pl.col("relation").cast(OWNER))
    closest_first = closest_first.sort("relation", maintain_order=True)
    theirs = closest_first.join(own, left_on="other", right_on="row", maintain_order="left_right")
    every = each_once([own, theirs.select("row", "region")]).cast({"region": pl.String})
    height = len(of_events)
    regions = _by_row(every.group_by("row").agg("region"), height)["region"].fill_null([])
    return {
        "region": _by_row(own.unique("row", keep="first"), height)["region"].cast(pl.String),
        "relatives_region": regions.list.first(),
        "regions": regions,
    }


def _names(names: pl.DataFrame, regions: pl.Series) -> tuple[dict[str, pl.Series], pl.DataFrame]:
    """Each person's first name as written, and the pieces of all their names."""
    names = names.with_columns(
        pl.col("row").cast(pl.UInt32),
        pl.col("name").clip(0, _LAST_NAME).cast(pl.UInt16),
        pl.col("role").cast(pl.String).cast(ROLE),
    )
    # Without slashes, a nickname is a given name, and a married name of one word a surname.
    text, role = pl.col("text"), pl.col("role")
    bare = ~text.str.contains("/", literal=True)
    marked = (
        pl.when(bare & (role == "nickname"))
        .then(text + " //")
        .when(bare & role.is_in(["married", "birth"]) & ~text.str.contains(" ", literal=True))
        .then("/" + text + "/")
        .otherwise(text)
    )
    parsed = parse_column(names.select(marked).to_series(), regions=regions.gather(names["row"]))
    lines = names.select("row", "name", typed="role")[parsed.pieces["cell"]]
    pieces = with_role(parsed.pieces.hstack(lines), pl.col("typed")).select(PIECES.names())

    written = parsed.cells.with_columns(
        names["row"], name=whole_name(*parsed.cells.select("given", "patronymic", "surname", "suffix"))
    )
    first = written.filter(pl.col("name").is_not_null() | pl.col("sex").is_not_null()).unique(
        "row", keep="first"
    )
    cells = _by_row(first.drop("patronymic"), len(regions))
    return cells.to_dict(), pieces


def _relatives_shown(kin: pl.DataFrame, names: pl.Series) -> dict[str, pl.Series]:
    named = kin.with_columns(name=names.gather(kin["other"])).drop_nulls("name")
    shown = {}
    for relation in ("father", "mother", "spouse"):
        related = named.filter(pl.col("relation") == relation)
        if relation == "spouse":
            related = related.group_by("row").agg("name").with_columns(pl.col("name").list.join("; "))
        shown[relation] = _by_row(related.unique("row", keep="first"), len(names))["name"]
    return shown


def _relatives_pieces(pieces: pl.DataFrame, kin: pl.DataFrame) -> pl.DataFrame:
    """Each relative's first name, and relatives named within a person's own name where the tree has none."""
    is_own = pl.col("owner") == "self"
    first_names = pieces.filter(is_own).filter(pl.col("name") == first_of_run(pl.col("row"), pl.col("name")))
    group = pl.col("row").cast(pl.UInt64) * len(OWNER.categories) + pl.col("owner").to_physical()
    numbered = (
        kin.select("row", "other", owner=pl.col("relation").cast(OWNER))
        .sort(group, maintain_order=True)
        .with_columns(name=place_in_run(group).clip(0, _LAST_NAME).cast(pl.UInt16))
    )
    linked = numbered.join(
        first_names.drop("owner", "name"), left_on="other", right_on="row", maintain_order="left_right"
    ).select(PIECES.names())
    in_names = pieces.filter(~is_own).join(linked, on=["row", "owner"], how="anti", maintain_order="left")
    return pl.concat([linked, in_names])
