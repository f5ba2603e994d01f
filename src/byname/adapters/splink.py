"""Comparison levels and blocking keys for Splink, from the learned net.

`prepare` looks up every distinct name once and stores its variants beside it. The comparisons and rules are
then plain SQL on those columns, so Splink calls no Python and a saved model needs no function of ours.
"""

from typing import Any

import polars as pl

from byname.catalog.shipped import check_field
from byname.columns import frame_like, in_pandas, library_of
from byname.errors import BynameError
from byname.files import PathLike
from byname.nets.model import FIELDS
from byname.nets.pieces import variants
from byname.nets.weights import PLAUSIBLE
from byname.records import Records, read

# The levels of a variant, by the least probability that another record of the person holds the commoner name.
LEVELS = {"likely": 0.1, "possible": 0.01, "remote": 0.0}
# A name is blocked with this many of its commoner variants, the likeliest first.
MOST_KEYS = 4


def _first_pieces(records: Records, field: str) -> pl.Series:
    own = records.pieces.filter(owner="self", field=field, name=0).filter(pl.col("role") != "stem")
    first = own.sort("row", "position", maintain_order=True).unique("row", keep="first", maintain_order=True)
    return first["text"].clear(len(records)).scatter(first["row"], first["text"]).alias(f"{field}_piece")


def _variant_columns(pieces: pl.Series, field: str, model: PathLike | None) -> pl.DataFrame:
    """For each distinct piece, its commoner variants by level, and its keys.

    Of two variants only the rarer lists the other, so Smith does not carry its hundreds of misspellings.
    """
    whole = pieces.filter(pieces.str.len_chars() > 1).alias("name")
    ranked = whole.value_counts().sort("count", "name").with_row_index("rank").drop("count")
    found = (
        variants(whole, field=field, among=whole, top=None, model=model)
        .join(ranked, on="name")
        .join(ranked, left_on="variant", right_on="name")
        .filter(pl.col("rank_right") > pl.col("rank"), pl.col("weight") >= PLAUSIBLE)
        .sort("share", "variant", descending=[True, False])
    )
    variant, share = pl.col("variant"), pl.col("share")
    lists = {f"{field}_{level}": variant.filter(share >= least) for level, least in LEVELS.items()}
    lists[f"{field}_keys"] = variant.filter(share >= LEVELS["possible"]).head(MOST_KEYS)
    listed = found.group_by(pl.col("name").alias(pieces.name)).agg(**lists)
    return (
        pieces.drop_nulls()
        .unique()
        .to_frame()
        .join(listed, on=pieces.name, how="left")
        .with_columns(pl.col(list(lists)).fill_null([]))
        .with_columns(pl.concat_list(pieces.name, f"{field}_keys").alias(f"{field}_keys"))
    )


def prepare(*tables: Any, model: PathLike | None = None, **reading: Any) -> list[Any]:
    """Each file or frame with the columns that `comparison` and `blocking_rules` use.

    Give all the tables of a linkage in one call: a name's variants are sought among the names of them all.
    For `given` and for `surname` the columns are `_piece` (the first piece, folded), the lists `_likely`,
    `_possible` and `_remote`, and the list `_keys`. Where a row has several people in view, as a marriage has,
    it comes once for each, with their `mention_role` and a `mention_id` to serve as Splink's unique id. Other
    options are those of `read`.
    """
    if not tables:
        raise BynameError("There is nothing to prepare. Give at least one table.")
    reading["columns"] = {"id": None, **(reading.get("columns") or {})}
    files = [read(table, **reading) for table in tables]
    frames = [file.chosen_table for file in files]
    mentions = [file.mentions.select("entry", "role")[file.chosen] for file in files]
    if any((chosen["role"] != "self").any() for chosen in mentions):
        number = pl.format("{}-{}", pl.col("entry") + 1, "role")
        frames = [
            frame.with_columns(chosen.select(mention_role="role", mention_id=number))
            for frame, chosen in zip(frames, mentions, strict=True)
        ]
    for field in FIELDS:
        pieces = [_first_pieces(file, field) for file in files]
        columns = _variant_columns(pl.concat(pieces), field, model)
        if taken := [name for frame in frames for name in frame.columns if name in columns.columns]:
            raise BynameError(f'A table has a column "{taken[0]}" already. Rename it, or prepare only once.')
        frames = [
            frame.with_columns(own).join(columns, on=own.name, how="left", maintain_order="left")
            for frame, own in zip(frames, pieces, strict=True)
        ]
    return [_in_kind(*each) for each in zip(frames, tables, files, strict=True)]


def _in_kind(prepared: pl.DataFrame, table: Any, records: Records) -> Any:
    """A pandas frame keeps its own columns and index, so that no value passes through another library's types."""
    if library_of(table) != "pandas" or not hasattr(table, "columns"):
        return frame_like(prepared, table)
    rows = table.iloc[records.mentions["entry"].gather(records.chosen).to_numpy()]
    added = prepared.drop(records.table.columns)
    return rows.assign(**{column.name: in_pandas(column).array for column in added})


def comparison(field: str) -> dict[str, Any]:
    """A comparison for "given" or "surname": same, three levels of variant, initial, different.

    The levels of variant are those of `LEVELS`; a remote one is at least twice as likely in one person's records as
    by chance. They and "same" are adjusted for term frequency.
    """
    piece = f"{check_field(field)}_piece"
    left, right = f"{piece}_l", f"{piece}_r"
    conditions = {"Same": f"{left} = {right}"} | {
        f"{level.title()} variant": f"array_contains({field}_{level}_l, {right}) "
        f"OR array_contains({field}_{level}_r, {left})"
        for level in LEVELS
    }
    if field == "given":
        conditions["Initial"] = f"{left} = substr({right}, 1, 1) OR {right} = substr({left}, 1, 1)"
    levels: list[dict[str, Any]] = [
        {"label_for_charts": label, "sql_condition": condition}
        | ({} if label == "Initial" else {"tf_adjustment_column": piece})
        for label, condition in conditions.items()
    ]
    missing = f"{left} IS NULL OR {right} IS NULL"
    return {
        "output_column_name": f"{field}_name",
        "comparison_levels": [
            {"label_for_charts": "Missing", "sql_condition": missing, "is_null_level": True},
            *levels,
            {"label_for_charts": "Different", "sql_condition": "ELSE"},
        ],
    }


def blocking_rules() -> list[dict[str, Any]]:
    """Rules that pair records whose surnames share a key, and whose given names share one or an initial."""
    surname = "l.surname_keys = r.surname_keys"
    return [
        {
            "blocking_rule": f"{surname} AND substr(l.given_piece, 1, 1) = substr(r.given_piece, 1, 1)",
            "arrays_to_explode": ["surname_keys"],
        },
        {
            "blocking_rule": f"{surname} AND l.given_keys = r.given_keys",
            "arrays_to_explode": ["surname_keys", "given_keys"],
        },
    ]
