"""Truth and links as users hand them over: pairs of ids, or a cluster for each id."""

from typing import Any

import polars as pl
import polars.selectors as cs

from byname.errors import BynameError
from byname.files import file_name
from byname.linkage.decisions.table import DIFFERENT, SAME, verdict_column, verdict_headers
from byname.reconstitution.groupings import group_numbers, with_file_names
from byname.records import Records
from byname.records.layout import column_key, counted
from byname.records.tables import label_of, text_table

PAIR = ["left_id", "right_id"]
ROLES = {"left_id": "left_role", "right_id": "right_role", "id": "role"}
# Each column, and what other tools and data sets call it.
_HEADERS = {
    "left_id": ("left_id", "unique_id_l", "id_l", "id_left"),
    "right_id": ("right_id", "unique_id_r", "id_r", "id_right"),
    "probability": ("probability", "match_probability"),
    "id": ("id", "unique_id"),
    "cluster_id": ("cluster_id", "cluster", "person", "person_id"),
    "source": ("source", "source_dataset"),
    **{role: (role,) for role in ROLES.values()},
}


def read_matches(data: Any, label: str, *, is_truth: bool = True) -> pl.DataFrame:
    """Pairs `left_id, right_id[, probability]` or clusters `id, cluster_id[, source]`, from a file or frame.

    A record without a cluster gets one of its own. `source` keeps only the name of the file, without folders.
    Roles come last, where there are any. Pairs that are labelled as different are left out.
    """
    matches = read_labelled(data, label, is_truth=is_truth)
    return matches.filter("same").drop("same") if "same" in matches.columns else matches


def _labels(table: pl.DataFrame, label: str, *, is_truth: bool, scored: bool) -> pl.Series:
    """Whether each pair is said to be the same; null where it is undecided."""
    # A tool's scored links may carry anything beside them, the truth too.
    if not is_truth and (scored or not verdict_headers(table)):
        return pl.repeat(True, len(table), eager=True)
    return verdict_column(table, label).replace_strict({SAME: True, DIFFERENT: False}, default=None)


def read_labelled(data: Any, label: str, *, is_truth: bool = True) -> pl.DataFrame:
    """`read_matches`, with the pairs that are labelled as different too. Pairs end in the column `same`."""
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
        named = table.rename({found[name].name: name for name in PAIR}).drop("probability", strict=False)
        same = _labels(named, label, is_truth=is_truth, scored="probability" in found)
        # A record that is listed as having no match needs no label.
        found["same"] = same | found["right_id"].is_null()
        pairs = taken(*PAIR, "probability", "left_role", "right_role", "same").drop_nulls("same")
        return _with_probabilities(pairs, label)
    if {"id", "cluster_id"} <= found.keys():
        return _numbered_clusters(taken("id", "cluster_id", "source", "role"), label)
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
        left, _, value = pairs.filter(bad).row(0)[:3]
        raise BynameError(
            f'{label}: the probability for "{left}" is "{value or ""}". '
            "Give every link a number from 0 to 1, or leave the column out."
        )
    return pairs.with_columns(numbers)


def _numbered_clusters(clusters: pl.DataFrame, label: str) -> pl.DataFrame:
    if "source" in clusters.columns:
        clusters = with_file_names(clusters)
    clusters = clusters.unique(maintain_order=True)
    if (twice := clusters.drop("cluster_id").is_duplicated()).any():
        raise BynameError(
            f'{label}: the id "{clusters.filter(twice)["id"][0]}" is in two clusters. '
            "List each record once, and add a source column if files share ids."
        )
    return clusters.with_columns(group_numbers("cluster_id"))


def with_roles_in_ids(*tables: pl.DataFrame) -> list[pl.DataFrame]:
    """The tables without their columns of roles, and with ids that tell a bride from her groom instead.

    Where a table gives no roles, the others' pairs are known by their ids alone.
    """
    in_all = all(set(ROLES.values()) & set(table.columns) for table in tables)

    def joined(table: pl.DataFrame) -> pl.DataFrame:
        for own, role in ROLES.items():
            if role in table.columns and (in_all or (own == "id" and _shares_ids(table))):
                in_role = pl.col(role).fill_null("self") != "self"
                table = table.with_columns(
                    pl.when(in_role).then(pl.format("{} {}", own, role)).otherwise(own).alias(own)
                )
        return table.drop(ROLES.values(), strict=False)

    return list(map(joined, tables))


def _shares_ids(mentions: pl.DataFrame) -> bool:
    return bool(
        mentions.select(name for name in ("id", "source") if name in mentions.columns).is_duplicated().any()
    )


def known_pairs(truth: Any, left: Records, right: Records | None) -> tuple[pl.DataFrame, list[str]]:
    """`left, right`: each known pair's rows in the database, which is `left` then `right`; and notes."""
    label = label_of(truth, "truth")
    sides = [
        file.people.select(cs.by_name("id", "source", "role", require_all=False))
        for file in (left, right)
        if file is not None
    ]
    matches, *sides = with_roles_in_ids(read_matches(truth, label), *sides)
    lefts = sides[0].with_row_index("row")
    rights = lefts if right is None else sides[1].with_row_index("row", len(left))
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
