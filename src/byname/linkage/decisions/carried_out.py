"""Decisions that a merge has carried out. One of their records is gone, and that is no cause for a note."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from byname.linkage.decisions.descriptions import Description, Roster, name_key, uid_in
from byname.linkage.decisions.table import SAME, SIDES
from byname.names import parse_name
from byname.names.normalize import MAX_NAME_LENGTH
from byname.records.reading import TREES


def carried_out(rows: pl.DataFrame, placed: pl.Series, roster: Roster) -> list[int]:
    """The `end` of each "same" whose two records are now one person of a tree.

    That person has both UIDs; or, for a row that is not among the `placed`, both names.
    """
    trees = [source for source in roster.sources if source.lower().endswith(TREES)]
    in_one_tree = pl.col("left_meant").is_in(trees) & (pl.col("left_meant") == pl.col("right_meant"))
    rows = rows.filter(in_one_tree, decision=SAME)
    if rows.is_empty() or (records := roster.records) is None:
        return []
    uids = records.facts.filter(kind="uid").select("mention", uid="value")
    asked = rows.select("end", uid=pl.concat_list(uid_in(f"{side}_record") for side in SIDES))
    asked = asked.explode("uid").unique()
    by_uid = asked.join(uids.unique(), on="uid").filter(pl.struct("end", "mention").is_duplicated())
    lost = rows.filter(~pl.col("end").is_in(placed.implode()), *map(_is_told, SIDES))
    return [*by_uid["end"], *(_by_names(lost, roster, records.pieces) if len(lost) else ())]


def _is_told(side: str) -> pl.Expr:
    """Whether the row has the record's name, or else shows that it had none."""
    return pl.col(f"{side}_name").is_not_null() | pl.col(f"{side}_record").is_not_null()


def _pieces(name: str | None) -> list[str]:
    """Without its slashes, a byname runs into the surname: Margaret of Richmond /Beaufort/. So it is left out."""
    return [one.text for one in parse_name((name or "")[:MAX_NAME_LENGTH]).pieces if one.role != "byname"]


def _by_names(rows: pl.DataFrame, roster: Roster, pieces: pl.DataFrame) -> Iterator[int]:
    counts = {(source, key): n for source, key, n in roster.keyed.group_by("source", "key").len().rows()}
    own = pieces.filter(owner="self")
    own = own.with_columns(source=roster.people["source"].gather(own["row"]))
    bearers = {(source, text): at for source, text, at in own.group_by("source", "text").agg("row").rows()}

    def has_left(row: dict[str, Any], side: str) -> bool:
        namesakes = Description.parse(row[f"{side}_record"] or "").namesakes
        return bool(counts.get((row["left_meant"], row[f"{side}_key"]), 0) < namesakes)

    keyed = rows.with_columns(name_key(pl.col(f"{side}_name")).alias(f"{side}_key") for side in SIDES)
    for row in keyed.iter_rows(named=True):
        texts = [text for side in SIDES for text in _pieces(row[f"{side}_name"])]
        having = [set(bearers.get((row["left_meant"], text), ())) for text in texts]
        was_merged = row["left_source"] != row["right_source"] or any(has_left(row, side) for side in SIDES)
        if was_merged and (not having or set.intersection(*having)):
            yield row["end"]
