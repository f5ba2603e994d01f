"""Following each household from one census to the next."""

import polars as pl

from byname.linkage.groups import connected
from byname.reconstitution.ids import digests, numbered
from byname.reconstitution.lives import Lives, beside
from byname.reconstitution.naming import name_of

_HOUSEHOLD = ["year", "source", "household"]


def household_table(lives: Lives, names: pl.DataFrame) -> pl.DataFrame:
    """A row for each household in each census. The rows of one household share a `household_id`.

    A household goes on where its head or his wife next keeps house, or where one of its members does with
    another of them. If it splits, or two merge, it goes on in the part with its head, or else the larger part.
    """
    members = _members(lives)
    homes = members.group_by("home").agg(
        pl.first(*_HOUSEHOLD), head=pl.col("person").filter("is_head").first(), members=pl.len()
    )
    homes = homes.sort("home")
    moves = members.sort("year", "home").with_columns(
        pl.col("home", "year", "is_head", "keeps_house").shift(-1).over("person").name.prefix("next_")
    )
    moves = moves.filter(pl.col("next_year") > pl.col("year"))
    links = _successors(moves)
    elsewhere = moves.group_by("home").agg(found=pl.len())
    table = beside(homes, links, elsewhere, on="home").with_columns(pl.col("stayed", "found").fill_null(0))

    def following(column: str) -> pl.Expr:
        return pl.col(column).gather(pl.col("next_home"))

    last = pl.col("year") == pl.max("year")
    fate = (
        pl.when(following("head") == pl.col("head"))
        .then(pl.lit("same head"))
        .when(pl.col("next_home").is_not_null())
        .then(pl.lit("new head"))
        .when(pl.col("found") > 0)
        .then(pl.lit("dispersed"))
        .when(~last)
        .then(pl.lit("not found"))
    )
    table = table.with_columns(head_id=lives.id_of("head"))
    return table.select(
        _chain_ids(table, links),
        *("source", "year", "household", "head_id"),
        head=name_of(names, "head"),
        members="members",
        fate=fate,
        **{f"next_{column}": following(column) for column in ("source", "year", "household")},
        stayed=pl.when(~last).then("stayed"),
        moved=pl.when(~last).then(pl.col("found") - pl.col("stayed")),
        not_found=pl.when(~last).then(pl.col("members") - pl.col("found")),
        joined=following("members") - pl.col("stayed"),
    ).sort(pl.min("year").over("household_id"), "household_id", "year")


def _members(lives: Lives) -> pl.DataFrame:
    """The lines of the censuses' households. Where nobody is called the head, the first line is."""
    lines = lives.mentions.filter("principal", event="census").drop_nulls(["household", "year"])
    standing = lives.facts.filter(kind="relationship").unique("mention").select("mention", standing="value")
    lines = beside(lines.select("mention", "person", *_HOUSEHOLD), standing, on="mention")
    lines = lines.with_columns(home=pl.struct(_HOUSEHOLD).rank("dense") - 1)
    lines = lines.sort(pl.col("standing").ne_missing("head"), "mention")
    is_head = pl.col("home").is_first_distinct()
    return lines.with_columns(
        is_head=is_head, keeps_house=is_head | pl.col("standing").is_in(["wife", "husband"]).fill_null(False)
    )


def _successors(moves: pl.DataFrame) -> pl.DataFrame:
    """`home, next_home, stayed` for the households that are each other's best continuation."""
    pairs = moves.group_by("home", "next_home").agg(
        gap=(pl.col("next_year") - pl.col("year")).first(),
        same_head=(pl.col("is_head") & pl.col("next_is_head")).any(),
        same_couple=(pl.col("keeps_house") & pl.col("next_keeps_house")).any(),
        taken_over=pl.col("next_keeps_house").any(),
        stayed=pl.len(),
    )
    pairs = pairs.filter(pl.col("same_couple") | (pl.col("taken_over") & (pl.col("stayed") > 1)))
    order = ("same_head", "same_couple", -pl.col("gap"), "stayed", "home", "next_home")
    best = pl.col("home").is_first_distinct() & pl.col("next_home").is_first_distinct()
    return pairs.sort(order, descending=True).filter(best).select("home", "next_home", "stayed")


def _chain_ids(homes: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """A household's id comes from its first year and head."""
    chain = connected(links["home"].to_numpy(), links["next_home"].to_numpy(), homes.height)
    homes = homes.with_columns(chain=chain)
    first = homes.unique("chain", keep="first", maintain_order=True)
    first = first.select("chain", household_id=digests("H", first["year"].cast(pl.String) + first["head_id"]))
    first = first.with_columns(household_id=numbered(pl.col("household_id")))
    return beside(homes.select("chain"), first, on="chain")["household_id"]
