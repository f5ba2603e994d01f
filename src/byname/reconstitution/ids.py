"""Ids that follow from what the entries say, and so stay the same from run to run."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

import polars as pl

from byname.errors import BynameError
from byname.reconstitution.groupings import listed_in, read_grouping
from byname.records.tables import label_of

# Of a million ids of five bytes, about one pair is alike and has to be numbered.
ID_BYTES = 5
_IDENTIFYING = ("event", "day", "role", "name", "born", "household", "about")
_EARLIEST = pl.col("day").eq_missing(pl.min("day").over("person"))
# Those whose first mentions are alike go by the others in that entry, then by their own later mentions.
NAMESAKE_ORDER = ("company", "later", "text", "id", "source")


class Earlier(NamedTuple):
    """The id that each mention's person had in an earlier result, and all the ids that it used."""

    of_mentions: pl.Series
    used: pl.Series


def digests(letter: str, texts: Iterable[str]) -> pl.Series:
    """An id for each text. The letter keeps a spreadsheet from taking it for a number."""
    return pl.Series(
        [letter + blake2b(text.encode(), digest_size=ID_BYTES).hexdigest().upper() for text in texts],
        dtype=pl.String,
    )


def numbered(ids: pl.Expr) -> pl.Expr:
    """The ids, with -2, -3... after those that came before."""
    count = ids.cum_count().over(ids)
    return pl.when(count > 1).then(pl.format("{}-{}", ids, count)).otherwise(ids)


def identified(some: pl.DataFrame, mentions: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Some of the mentions, each with the `text` that an id is a digest of."""
    entries = mentions.filter("principal").group_by("entry").agg(about=pl.col("name").sort().str.join("|"))
    own = facts.filter(pl.col("kind").is_in(["birth", "baptism", "death", "age"])).group_by("mention")
    some = some.join(entries, on="entry", how="left", maintain_order="left").join(
        own.agg(born=pl.min("start")), on="mention", how="left", maintain_order="left"
    )
    # Whether a household is the first of its number, 12, or a later one, 12/2, depends on the rest of the file.
    written = some.with_columns(pl.col("household").cast(pl.String).str.replace(r"/\d+$", ""))
    said = (pl.col(part).cast(pl.String).fill_null("") for part in _IDENTIFYING)
    return some.hstack(written.select(text=pl.concat_str(said, separator="|")))


def first_mentions(identified: pl.DataFrame) -> pl.DataFrame:
    """Each person's first mention, with its digest as `person_id`."""
    first = identified.filter(_EARLIEST).select("person", "id", "source", "entry", "text")
    first = first.sort("text", "id", "source").unique("person", keep="first", maintain_order=True)
    return first.with_columns(person_id=digests("P", first["text"]))


def person_ids(mentions: pl.DataFrame, facts: pl.DataFrame, earlier: Earlier | None) -> pl.DataFrame:
    """`person, person_id`. The id is a digest of the person's first mention: its date, role and names.

    Names of files and ids of entries have no part in it, as they change when files are sorted or exported.
    """
    first = first_mentions(identified(mentions.filter(_EARLIEST), mentions, facts))
    alike = first.filter(pl.col("person_id").is_duplicated())
    if alike.height:
        first = with_company(first, alike, mentions).sort(NAMESAKE_ORDER)
    first = first.select("person", numbered(pl.col("person_id")).alias("person_id"))
    return first if earlier is None else _carried_over(first, mentions, earlier)


def with_company(first: pl.DataFrame, alike: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """The first mentions, with the columns of `NAMESAKE_ORDER` for those that are `alike`."""
    line = pl.concat_str("day", "role", "name", separator="|", ignore_nulls=True).sort().str.join("|")
    company = mentions.join(alike, on="entry", how="semi").group_by("entry").agg(company=line)
    later = mentions.join(alike, on="person", how="semi").group_by("person").agg(later=line)
    return first.join(company, on="entry", how="left").join(later, on="person", how="left")


def tied_with(ties: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """`person, tied_with`, from the `person, rival` of each tie and the `person, person_id` of everyone."""
    both = pl.concat([ties, ties.select(person="rival", rival="person")]).unique()
    named = both.filter(pl.col("person") != pl.col("rival")).join(ids, left_on="rival", right_on="person")
    return named.group_by("person").agg(tied_with=pl.col("person_id").sort().str.join(" "))


def read_earlier(result: Any, mentions: pl.DataFrame) -> Earlier:
    """The ids in an earlier table of mentions, a file or a frame."""
    label = label_of(result, "ids")
    grouping = read_grouping(result, label)
    used = grouping["person"].drop_nulls().unique(maintain_order=True)
    if len(odd := used.filter(~used.str.contains(r"^P[0-9A-F]{10}(-\d{1,6})?$"))):
        raise BynameError(f'{label}: "{odd[0]}" is not an id that `reconstitute` gave. Use its own result.')
    return Earlier(listed_in(grouping, mentions, label)["person"], used)


def _carried_over(ids: pl.DataFrame, mentions: pl.DataFrame, earlier: Earlier) -> pl.DataFrame:
    """An earlier id goes to whoever has most of its mentions, and is given to nobody else."""
    shared = mentions.select("person", person_id=earlier.of_mentions).drop_nulls().group_by(pl.all()).len()
    shared = shared.join(ids.rename({"person_id": "fresh"}), on="person")
    kept = (
        shared.sort("len", pl.col("person_id") == pl.col("fresh"), "person_id", "fresh", descending=True)
        .unique("person_id", keep="first", maintain_order=True)
        .unique("person", keep="first")
        .select("person", "person_id")
    )
    others, used = ids.join(kept, on="person", how="anti").sort("person_id"), earlier.used.implode()
    while (taken := others["person_id"].is_in(used) | ~others["person_id"].is_first_distinct()).any():
        others = others.with_columns(
            others["person_id"].scatter(taken.arg_true(), digests("P", others.filter(taken)["person_id"]))
        )
    return pl.concat([kept, others])
