"""Truth and links as users hand them over: pairs of ids, or a cluster for each id."""

from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.files import file_name
from byname.records import Records
from byname.records.layout import column_key, counted
from byname.records.tables import label_of, text_table

PAIR = ["left_id", "right_id"]
# Each column, and what other tools and data sets call it.
_HEADERS = {
    "left_id": ("left_id", "unique_id_l", "id_l", "id_left"),
    "right_id": ("right_id", "unique_id_r", "id_r", "id_right"),
    "probability": ("probability", "match_probability"),
    "id": ("id", "unique_id"),
    "cluster_id": ("cluster_id", "cluster", "person", "person_id"),
    "source": ("source", "source_dataset"),
}


def read_matches(data: Any, label: str) -> pl.DataFrame:
    """Pairs `left_id, right_id[, probability]` or clusters `id, cluster_id[, source]`, from a file or frame.

    A record without a cluster gets one of its own. `source` keeps only the name of the file, without folders.
    """
    table = text_table(data, label, [])
    spelled = {column_key(column): column for column in table.columns}
    found = {
        name: table[spelled[header]]
        for name, headers in _HEADERS.items()
        for header in reversed(headers)
        if header in spelled
    }

    def taken(*names: str) -> pl.DataFrame:
        return pl.DataFrame({name: found[name] for name in names if name in found}).drop_nulls(names[0])

    if set(PAIR) <= found.keys():
        return _with_probabilities(taken(*PAIR, "probability"), label)
    if {"id", "cluster_id"} <= found.keys():
        return _numbered_clusters(taken("id", "cluster_id", "source"), label)
    raise BynameError(
        f"{label}: these are neither pairs nor clusters. Found: {', '.join(table.columns)}. "
        "Name the columns left_id and right_id, or id and cluster_id."
    )


def _with_probabilities(pairs: pl.DataFrame, label: str) -> pl.DataFrame:
    if "probability" not in pairs.columns:
        return pairs
    numbers = pairs["probability"].str.replace(",", ".").cast(pl.Float64, strict=False)
    bad = ~numbers.is_between(0, 1).fill_null(False) & pairs["right_id"].is_not_null()
    if bad.any():
        left, _, value = pairs.filter(bad).row(0)
        raise BynameError(
            f'{label}: the probability for "{left}" is "{value or ""}". '
            "Give every link a number from 0 to 1, or leave the column out."
        )
    return pairs.with_columns(numbers)


def _numbered_clusters(clusters: pl.DataFrame, label: str) -> pl.DataFrame:
    if "source" in clusters.columns:
        names = {source: file_name(source) for source in clusters["source"].drop_nulls().unique()}
        if len(set(names.values())) == len(names):
            clusters = clusters.with_columns(pl.col("source").replace(names))
    clusters = clusters.unique(maintain_order=True)
    if (twice := clusters.drop("cluster_id").is_duplicated()).any():
        raise BynameError(
            f'{label}: the id "{clusters.filter(twice)["id"][0]}" is in two clusters. '
            "List each record once, and add a source column if files share ids."
        )
    number = pl.col("cluster_id").rank("dense").cast(pl.Int64).fill_null(-1 - pl.int_range(pl.len()))
    return clusters.with_columns(cluster_id=number)


def known_pairs(truth: Any, left: Records, right: Records | None) -> tuple[pl.DataFrame, list[str]]:
    """`left, right`: each known pair's rows in the database, which is `left` then `right`; and notes."""
    label = label_of(truth, "truth")
    matches = read_matches(truth, label)
    lefts = left.people.select("id", "source").with_row_index("row")
    rights = lefts if right is None else right.people.select("id", "source").with_row_index("row", len(left))
    if "cluster_id" in matches.columns:
        pairs, unknown = _cluster_pairs(matches, lefts, rights, label)
    else:
        listed = matches.select(PAIR).drop_nulls().unique(maintain_order=True)
        pairs = listed.join(lefts.select(left_id="id", left="row"), on="left_id", maintain_order="left")
        pairs = pairs.join(rights.select(right_id="id", right="row"), on="right_id", maintain_order="left")
        unknown = listed.height - pairs.height
    pairs = pairs.select("left", "right").filter(pl.col("left") != pl.col("right"))
    if pairs.is_empty():
        raise BynameError(
            f"{label}: it names no pair of these records. Check that its ids are those of the files, "
            "and that the file of the left ids comes first."
        )
    notes = (
        [f"{label}: {counted(unknown, 'row')} left out, for ids that the records lack."] if unknown else []
    )
    return pairs, notes


def _cluster_pairs(
    clusters: pl.DataFrame, lefts: pl.DataFrame, rights: pl.DataFrame, label: str
) -> tuple[pl.DataFrame, int]:
    """A left and a right record of one cluster are a pair; within one file, any two records are."""
    people = lefts if rights is lefts else pl.concat([lefts, rights])
    keys = ["id"]
    if people["id"].n_unique() < people.height:
        if "source" not in clusters.columns:
            shared = people.filter(pl.col("id").is_duplicated()).join(clusters, on="id")["id"]
            if len(shared):
                raise BynameError(
                    f'{label}: the id "{shared[0]}" is in both files. Add a source column with file names.'
                )
        else:
            keys, listed = ["id", "source"], set(clusters["source"].unique())
            names = {path: file_name(path) for path in people["source"].unique() if path not in listed}
            people = people.with_columns(pl.col("source").replace(names))
    members = people.join(clusters, on=keys).select("row", "cluster_id")
    queries = members.filter(pl.col("row") < lefts.height).rename({"row": "left"})
    others = members if rights is lefts else members.filter(pl.col("row") >= lefts.height)
    pairs = queries.join(others.rename({"row": "right"}), on="cluster_id")
    pairs = pairs.filter(pl.col("left") < pl.col("right")).sort("left", "right")
    return pairs, clusters.height - members.height
