"""Who is whose father, mother, spouse and child."""

import numpy as np
import polars as pl

from byname.errors import BynameError
from byname.records.gedcom.limits import MOST_PARTNERS
from byname.records.gedcom.lines import Lines

# Few pedigrees are longer than twice this; what is left of one that is goes to SciPy, which is slow to load.
PEELING_ROUNDS = 100


def read_members(lines: Lines, notes: list[str]) -> pl.DataFrame:
    """The columns family, row, tag, is_child, and is_foster for a child who was not born to the family.

    A family points to its members and they point back. Either pointer is enough.
    """
    people, families = (
        lines.xrefs(kind).to_frame("value").with_row_index(index).filter(pl.col("value").is_first_distinct())
        for kind, index in (("INDI", "row"), ("FAM", "family"))
    )
    points = pl.col("value") != "@VOID@"
    down = lines.facts("FAM", ["HUSB", "WIFE", "CHIL"]).filter(points).rename({"row": "family"})
    down = down.join(people, on="value", how="left", maintain_order="left")
    up = lines.facts("INDI", ["FAMC", "FAMS"], ["PEDI"]).filter(points)
    up = up.join(families, on="value", how="left", maintain_order="left")
    lost = pl.concat(
        [down.filter(pl.col("row").is_null())["value"], up.filter(pl.col("family").is_null())["value"]]
    )
    if len(lost):
        notes.append(
            f"Links to people or families that the file lacks: {len(lost):,}, the first {lost[0][:40]}."
        )

    is_child = pl.col("tag").is_in(["CHIL", "FAMC"])
    key = (_pair("family", "row") * 2 + is_child).alias("key")
    foster = up.filter(pl.col("PEDI").str.to_lowercase() != "birth").select(key).to_series()
    members = pl.concat([frame.select("family", "row", "tag", key) for frame in (down, up)])
    members = members.drop_nulls().filter(pl.col("key").is_first_distinct())
    members = members.select(
        "family", "row", "tag", is_child=is_child, is_foster=pl.col("key").is_in(foster.implode())
    )
    crowded = np.flatnonzero(np.bincount(members.filter(~is_child)["family"].to_numpy()) > MOST_PARTNERS)
    if len(crowded):
        raise BynameError(
            f"the family {lines.xrefs('FAM')[int(crowded[0])]} has more than {MOST_PARTNERS} husbands and "
            "wives, the limit. Make each couple a family."
        )
    return members


def _pair(high: str, low: str) -> pl.Expr:
    """Two row numbers as one number, which is quicker to compare."""
    return pl.col(high).cast(pl.Int64) * (1 << 30) + pl.col(low)


def read_kin(members: pl.DataFrame, people: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The columns row, other and relation: `other` is the father, mother, spouse or child of `row`.

    Birth parents come before adoptive ones.
    """
    partners = members.filter(~pl.col("is_child"))
    sex = people["sex"].gather(partners["row"])
    partners = partners.select(
        "family",
        other="row",
        is_mother=pl.when(sex.is_null()).then(pl.col("tag") == "WIFE").otherwise(sex == "F"),
    )
    is_new = _pair("row", "other").is_first_distinct()
    is_other = pl.col("row") != pl.col("other")
    linked = members.select("family", "row", "is_child", "is_foster").join(
        partners, on="family", maintain_order="left_right"
    )
    spouses = linked.filter(~pl.col("is_child") & is_other).filter(is_new)
    parents = linked.filter("is_child").sort("is_foster", maintain_order=True).filter(is_new)
    looped = _own_ancestors(parents["row"].to_numpy(), parents["other"].to_numpy(), len(people))
    if len(looped):
        ids = ", ".join(people["id"].gather(looped[:5]))
        notes.append(f"People who are their own ancestors: {len(looped):,} ({ids}). Check their parents.")
    parents = parents.filter(is_other)
    parent = pl.when("is_mother").then(pl.lit("mother")).otherwise(pl.lit("father"))
    return pl.concat(
        [
            parents.select("row", "other", relation=parent),
            spouses.select("row", "other", relation=pl.lit("spouse")),
            parents.select(row="other", other="row", relation=pl.lit("child")),
        ]
    ).sort("row", maintain_order=True)


def _own_ancestors(children: np.ndarray, parents: np.ndarray, count: int) -> np.ndarray:
    """The people on a loop of parents. Peeling off the oldest and youngest empties a sound tree."""
    for _ in range(PEELING_ROUNDS):
        has_parent, has_child = np.zeros((2, count), dtype=bool)
        has_parent[children], has_child[parents] = True, True
        inner = has_parent[parents] & has_child[children]
        if inner.all():
            break
        children, parents = children[inner], parents[inner]
    if not len(children):
        return children

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(children)), (children, parents)), shape=(count, count))
    _, component = connected_components(links, connection="strong")
    return np.unique(children[component[children] == component[parents]])
