"""From what a reader found to `Records`. Tables and trees share these steps."""

from dataclasses import dataclass, replace

import polars as pl

from byname.distinct import gathered
from byname.records.facts import facts_of, regions_of, stated
from byname.records.model import Records
from byname.records.roles import SELF
from byname.records.rows import first_places, in_order, kept, marked, places_of, row_numbers, taken
from byname.records.schemas import FACTS, MENTIONS, NAMES, TIES, frame_of
from byname.records.surnames import with_implied_surnames

_INVERSE = {"father": "child", "mother": "child", "parent": "child", "spouse": "spouse", "sibling": "sibling"}
_WHEN_AND_WHERE = ("date", "start", "end", "year", "place", "place_key", "region")


@dataclass(frozen=True)
class Found:
    """What a reader found. A mention's number is its row of `mentions`, in any order of the entries."""

    entries: pl.DataFrame
    """id, and any of: event, household, and the date and place columns of a fact."""
    mentions: pl.DataFrame
    """entry, role, principal, sex, given, surname, name, suffix; the three columns of `regions_of` if known."""
    pieces: pl.DataFrame
    """`PIECES`, with the mention as `row`. A relative named within a name has another `owner` than self."""
    facts: pl.DataFrame
    ties: pl.DataFrame
    """In both directions; see `both_ways`."""


def assemble(found: Found, source: str, table: pl.DataFrame, notes: list[str]) -> Records:
    """The records, with relatives named within a name as mentions, `named` facts and implied surnames."""
    found = _with_relatives_in_names(found)
    found = _in_entry_order(found)
    mentions, ties, count = found.mentions, found.ties, found.mentions.height
    entries = found.entries if count == found.entries.height else None
    facts = found.facts
    if entries is None:
        facts = pl.concat([facts, _named(found), _late_spouses(found)])
        shared = [name for name in ("id", "event", "year", "household") if name in found.entries.columns]
        entries = taken(found.entries.select(shared), mentions["entry"])
    columns = {column.name: column for column in entries if column.name != "region"} | mentions.to_dict()
    if "regions" not in columns:
        columns |= regions_of(facts, ties, count)
    mentions = frame_of(MENTIONS, {**columns, "source": source}, count)
    names = frame_of(
        NAMES,
        {**found.pieces.to_dict(), "mention": found.pieces["row"], "implied": False},
        found.pieces.height,
    )
    del found, columns  # so that each table that is replaced below frees its memory
    if ties.height:
        mentions, names = with_implied_surnames(mentions, names, ties, facts)
    return Records(mentions, facts, in_order([names], "mention"), ties, table, notes)


def ties_of(mentions: pl.Series, others: pl.Series, relation: pl.Series | str) -> pl.DataFrame:
    """Each of `others` as the `relation` of the mention beside it, where there are both."""
    ties = frame_of(TIES, {"mention": mentions, "other": others, "relation": relation}, len(mentions))
    return ties.drop_nulls()


def both_ways(ties: pl.DataFrame, sexes: pl.Series) -> pl.DataFrame:
    """The ties of children to parents, spouses and siblings, and their inverses. A parent's sex is told."""
    if ties.is_empty():
        return ties
    relation = pl.col("relation")
    by_sex = pl.lit(sexes.gather(ties["other"])).replace({"M": "father", "F": "mother"})
    told = ties.with_columns(relation=pl.coalesce(pl.when(relation == "parent").then(by_sex), relation))
    return pl.concat(
        [told, ties.select(mention="other", other="mention", relation=relation.replace(_INVERSE))]
    )


def _named(found: Found) -> pl.DataFrame:
    """When and where each person who is no principal was named."""
    others = (~found.mentions["principal"]).arg_true()
    known = [name for name in (*_WHEN_AND_WHERE, "event") if name in found.entries.columns]
    if not {"date", "place"} & set(known):
        return FACTS.to_frame()
    entries = gathered(found.entries.select(known), found.mentions["entry"].gather(others))
    return stated(
        facts_of(others, "named", entries, value=entries.get_column("event", default=None)), "date", "place"
    )


def _late_spouses(found: Found) -> pl.DataFrame:
    """Whoever is named as the spouse of a widow or widower is dead, but for the one whom they marry."""
    count, statuses = found.mentions.height, found.facts.filter(kind="status")
    if statuses.is_empty():
        return statuses
    widowed = statuses.filter(value="widowed").drop("other")
    late = widowed.join(found.ties.filter(relation="spouse"), on="mention", maintain_order="left")
    known = [statuses.filter(value="dead")["mention"], found.facts.filter(kind="marriage")["mention"]]
    is_open = ~(marked(pl.concat(known), count) | found.mentions["principal"])
    late = late.filter(is_open.gather(late["other"]))
    return facts_of(late["other"], "status", late.with_columns(value=pl.lit("dead")).drop("other"))


def _with_relatives_in_names(found: Found) -> Found:
    """Make mentions of such as the husband in "Ann wife of Thomas Hale", unless she is tied to one already."""
    is_own = found.pieces["owner"] == "self"
    if is_own.all():
        return found
    pieces = found.pieces.filter(~is_own).with_columns(relation=pl.col("owner").cast(pl.String))
    pieces = pieces.join(
        found.ties,
        left_on=["row", "relation"],
        right_on=["mention", "relation"],
        how="anti",
        maintain_order="left",
    )
    field, relation = pl.col("field"), pl.col("relation")
    word = pl.col("text").str.to_titlecase()
    is_main = ~pl.col("role").is_in(["reading", "stem", "nickname"])
    new = pieces.group_by("row", "relation", maintain_order=True).agg(
        word.filter(is_main & (field == name)).str.join(" ").replace("", None).alias(name)
        for name in ("given", "surname")
    )
    count = found.mentions.height
    namers = gathered(found.mentions, new["row"])
    new = new.with_columns(mention=row_numbers(new.height, count))
    prefix = pl.when(pl.lit(namers["role"]) != SELF).then(pl.lit(namers["role"]) + "_").otherwise(pl.lit(""))
    opposite = pl.lit(namers["sex"]).replace({"M": "F", "F": "M"})
    by_role = relation.replace_strict({"father": "M", "mother": "F"}, default=None, return_dtype=pl.String)
    added = namers.with_columns(
        new.select(
            *("given", "surname"),
            role=prefix + relation,
            principal=False,
            sex=pl.when(relation == "spouse").then(opposite).otherwise(by_role),
            name=pl.concat_str("given", "surname", separator=" ", ignore_nulls=True),
            suffix=pl.lit(None, pl.String),
        )
    )
    mentions = pl.concat([found.mentions, added])

    fathers, mothers = (new.filter(relation=parent) for parent in ("father", "mother"))
    wives = mothers["mention"].gather(first_places(mothers["row"], count).gather(fathers["row"]))
    ties = [
        ties_of(new["row"], new["mention"], new["relation"]),
        ties_of(fathers["mention"], wives, "spouse"),
    ]
    pieces = pieces.join(
        new.select("row", "relation", "mention"), on=["row", "relation"], maintain_order="left"
    )
    pieces = pieces.with_columns(row="mention", name=pl.lit(0, pl.UInt16)).select(found.pieces.columns)
    return replace(
        found,
        mentions=mentions,
        pieces=pl.concat([kept(found.pieces, is_own), pieces]),
        ties=pl.concat([found.ties, both_ways(pl.concat(ties), mentions["sex"])]),
    )


def _in_entry_order(found: Found) -> Found:
    mentions = found.mentions
    if mentions["entry"].is_sorted():
        return found
    order = mentions.select(pl.arg_sort_by("entry", maintain_order=True)).to_series()
    number = places_of(order, row_numbers(len(order)), len(order))

    def renumbered(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return frame.with_columns(number.gather(frame[name]).alias(name) for name in columns)

    return Found(
        found.entries,
        taken(mentions, order),
        renumbered(found.pieces, "row"),
        renumbered(found.facts, "mention", "other"),
        renumbered(found.ties, "mention", "other"),
    )
