"""A run's pairs and clusters as users take them home: with dates and places, and with their own columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from byname.distinct import gathered
from byname.linkage.decisions.table import SIDES
from byname.linkage.propensity import inverse_probability_weights
from byname.records import Records
from byname.records.own_columns import Keep, beside, kept_headers, known_columns, mentions_of, own_columns
from byname.records.roles import SELF

if TYPE_CHECKING:
    from byname.linkage.duplicates import Duplicates
    from byname.linkage.outcome import Linkage

LINK_COLUMNS = ("left_id", "right_id", "probability", "weight", "left_name", "right_name")
# Shown for both records of a pair, and then those of the rest that a file has.
_ALWAYS = ("birth_year", "birth_place")
_IF_KNOWN = (
    "birth_date",
    *(f"{event}_{part}" for event in ("death", "marriage", "event") for part in ("date", "place")),
)
_EVENT_WORDS = {"birth": "born", "marriage": "married", "event": "recorded", "death": "died"}
MENTION = ["source", "id", "role"]


def files_of(found: "Linkage") -> dict[str, Records]:
    return {"left": found.left.records, "right": found.right.records}


def distinct_files(found: "Linkage") -> dict[str, Records]:
    """`files_of`, with only the left side where duplicates were looked for."""
    return {"left": found.left.records} if found.left is found.right else files_of(found)


def has_roles(*files: Records) -> bool:
    return any((file.people["role"] != SELF).any() for file in files)


def rows_of(pairs: pl.DataFrame, records: Records, side: str) -> pl.Series:
    """The row of `records.people` on this side of each pair."""
    rows = pl.int_range(len(records), dtype=pl.UInt32, eager=True)
    return mentions_of(pairs, records, f"{side}_").replace_strict(records.chosen, rows, default=None)


def linked_records(found: "Linkage", side: str) -> pl.Series:
    """Whether each record of a side has a link. Among duplicates it may stand on either side of it."""
    records, links = files_of(found)[side], found.in_polars().links()
    ends = [rows_of(links, records, one) for one in (SIDES if found.left is found.right else [side])]
    return (
        pl.int_range(len(records), dtype=pl.UInt32, eager=True)
        .is_in(pl.concat(ends).implode())
        .alias("linked")
    )


def alone(records: Records, side: str) -> pl.DataFrame:
    """Each record as one side of a pair."""
    return records.people.select(pl.col(*MENTION, "name", "birth_year").name.prefix(f"{side}_"))


def with_unlinked(found: "Linkage", pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs, then each record that has no link and is in none of them."""
    parts = [pairs]
    for side, records in distinct_files(found).items():
        unlinked = alone(records, side).filter(~linked_records(found, side))
        for listed in SIDES if found.left is found.right else [side]:
            keys = [[f"{one}_{key}" for key in MENTION] for one in (side, listed)]
            unlinked = unlinked.join(
                pairs, left_on=keys[0], right_on=keys[1], how="anti", maintain_order="left"
            )
        parts.append(unlinked)
    return pl.concat(parts, how="diagonal")


def dates_and_places(found: "Linkage", pairs: pl.DataFrame) -> pl.DataFrame:
    """What it takes to judge each pair, the left record's beside the right's."""
    shown: dict[str, pl.Series] = {}
    for side, records in files_of(found).items():
        telling = records.people.select(*_ALWAYS, *known_columns(records.people, _IF_KNOWN))
        people = gathered(telling, rows_of(pairs, records, side))
        shown |= {f"{side}_{column.name}": column for column in people}
    order = (f"{side}_{name}" for name in (*_ALWAYS, *_IF_KNOWN) for side in SIDES)
    return pl.DataFrame({name: shown[name] for name in order if name in shown})


def _in_words(lives: pl.DataFrame) -> pl.Series:
    """Such as "born 3 May 1840, Dayton | born 1840, Ohio"."""

    def joined(parts: list[pl.Expr], separator: str) -> pl.Expr:
        return pl.concat_str(parts, separator=separator, ignore_nulls=True).replace("", None)

    def life(side: str) -> pl.Expr:
        def cell(name: str) -> pl.Expr:
            return (
                pl.col(f"{side}_{name}").cast(pl.String)
                if f"{side}_{name}" in lives
                else pl.lit(None, pl.String)
            )

        events = [
            f"{word} "
            + joined([cell(f"{event}_date").fill_null(cell(f"{event}_year")), cell(f"{event}_place")], ", ")
            for event, word in _EVENT_WORDS.items()
        ]
        return joined(events, "; ")

    both = pl.format("{}  |  {}", *(life(side).fill_null("-") for side in SIDES))
    return lives.select(lives=both.replace("-  |  -", None)).to_series()


def pair_table(
    found: "Linkage",
    pairs: pl.DataFrame,
    *,
    first: Sequence[str] = LINK_COLUMNS,
    keep: Keep = None,
    unlinked: bool = False,
    ipw: bool = False,
    by: Keep = None,
    lives: Literal["columns", "words", None] = "columns",
) -> pl.DataFrame:
    """Some of a run's `pairs` as they are shown.

    The `first` columns are followed by the roles where there are any, `ipw`, the dates and places, and the columns
    to `keep`. A column of the user's takes the place of a date or a place of the same name. `lives` says how
    the dates and places are shown; as words they are one column of that name.
    """
    files = files_of(found)
    headers = kept_headers(keep, list(files.values()))
    pairs = with_unlinked(found, pairs) if unlinked else pairs
    table = pairs.select(*first, *(f"{side}_role" for side in SIDES if has_roles(*files.values())))
    if ipw:
        weights = inverse_probability_weights(files["left"], linked_records(found, "left"), by)
        table = table.with_columns(ipw=weights.gather(rows_of(pairs, files["left"], "left")))
    own = [own_columns(pairs, records, headers, f"{side}_") for side, records in files.items()]
    taken = {name for frame in (table, *own) for name in frame.columns}
    if lives == "words":
        table = table.with_columns(_in_words(dates_and_places(found, pairs)))
    elif lives:
        table = table.with_columns(
            column for column in dates_and_places(found, pairs) if column.name not in taken
        )
    return beside(beside(table, own[0]), own[1])


def link_table(found: "Linkage", *, explain: bool, **options: Any) -> pl.DataFrame:
    """`pair_table` for the accepted links, with a column `why` to `explain` them."""
    first = (*LINK_COLUMNS, "why") if explain else LINK_COLUMNS
    return pair_table(found, found.in_polars().links(explain=explain), first=first, **options)


def cluster_table(found: "Duplicates", keep: Keep = None) -> pl.DataFrame:
    """The clusters as they are shown: with a role only where there are any, and with the columns to `keep`."""
    records, clusters = found.left.records, found.in_polars().clusters()
    own = own_columns(clusters, records, kept_headers(keep, [records]))
    return beside(clusters if has_roles(records) else clusters.drop("role"), own)
