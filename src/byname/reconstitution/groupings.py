"""Tables that say which mentions are one person: a result, another tool's, or the truth."""

from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.files import short_names
from byname.linkage.tables import MENTION
from byname.records.layout import column_key
from byname.records.tables import text_table

_PERSON_HEADERS = ("person_id", "person", "cluster_id")


def read_grouping(data: Any, label: str) -> pl.DataFrame:
    """`source, id, role, person, probability` from a file or frame. Sources lose their folders."""
    table = text_table(data, label, [])
    spelled = {column_key(column): column for column in table.columns}
    person = next((spelled[header] for header in _PERSON_HEADERS if header in spelled), None)
    if person is None or not spelled.keys() >= set(MENTION):
        raise BynameError(
            f"{label}: these are not mentions of people. Found: {', '.join(table.columns)}. "
            "Name the columns source, id, role and person."
        )
    written = pl.col(spelled["probability"]) if "probability" in spelled else pl.lit(None, pl.String)
    mentions = table.select(
        **{name: pl.col(spelled[name]).fill_null("") for name in MENTION},
        person=pl.col(person),
        probability=written.str.replace(",", ".").cast(pl.Float64, strict=False),
    )
    mentions = with_file_names(mentions)
    mentions = mentions.unique([*MENTION, "person"], maintain_order=True)
    if (twice := mentions.select(MENTION).is_duplicated()).any():
        source, entry, role = mentions.filter(twice).select(MENTION).row(0)
        raise BynameError(
            f'{label}: the {role} of "{entry}" in {source} is two people. List each mention once.'
        )
    return mentions


def with_file_names(mentions: pl.DataFrame) -> pl.DataFrame:
    """The sources without their folders, unless two would then be alike."""
    return mentions.with_columns(
        pl.col("source").replace(short_names(mentions["source"].drop_nulls().unique()))
    )


def group_numbers(column: str) -> pl.Expr:
    """A number for each group in a column. A row without a group gets a number of its own."""
    return pl.col(column).rank("dense").cast(pl.Int64).fill_null(-1 - pl.int_range(pl.len()))


def listed_in(grouping: pl.DataFrame, mentions: pl.DataFrame, label: str) -> pl.DataFrame:
    """The `person` and `probability` that a grouping gives each of these mentions, or nulls."""
    named = with_file_names(mentions.select(pl.col(MENTION).cast(pl.String)))
    listed = named.join(grouping, on=MENTION, how="left", maintain_order="left")
    if listed["person"].is_null().all():
        raise BynameError(f"{label}: it has none of these mentions. Check that its files had the same names.")
    return listed.select("person", "probability")
