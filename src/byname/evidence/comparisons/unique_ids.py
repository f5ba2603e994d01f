"""Ids that are meant to follow a person from file to file, and a tree's own word that two people are one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, pack, unpack
from byname.evidence.chance import Counts, Tally
from byname.evidence.collection import Collection
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View

ORDER = 22
LINKAGE_ONLY = True
# Programs give one person different ids, so only agreement counts.
UID = Comparison("uid", "unique id", (Level("same", "same", 1.0),), fixed=True)
UID_BITS = 30.0
# As a UUID is. A shorter id may be a row's number, which another file gives to someone else.
_RANDOM = r"^(?:alias .*|[1-9][0-9]{31}|.*[0-9].*[A-Fa-f].*[0-9].*[A-Fa-f].*)$"
SHORTEST_RANDOM = 16
# An id that so many differently named people have is a filler.
MOST_NAMES = 4
# Where this share of the repeated ids go with several names, the ids are only rows' numbers.
MOST_RENAMED = 0.7


def read(view: View) -> Fields:
    ids = view.facts("uid").select("row", "value").drop_nulls()
    if (same := view.by_row(view.records.ties.filter(pl.col("relation") == "same"))).height:
        own_id = view.records.mentions.select(pl.concat_str("source", "id", separator=" ")).to_series()
        ends = [pl.lit(own_id.gather(same[end])) for end in ("mention", "other")]
        both = pl.format("alias of {} and {}", pl.min_horizontal(ends), pl.max_horizontal(ends))
        ids = pl.concat([ids, same.select("row", value=both)])
    if not ids.height:
        return {}
    texts = ids["value"]
    random = (texts.str.contains(_RANDOM) & (texts.str.len_bytes() >= SHORTEST_RANDOM)).to_numpy()
    rows, words = ids["row"].to_numpy(), view.numbered("uid", texts)
    return {"uid": Values.of(view.size, rows, [words], tag=random, vocabulary="uid")}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    """How many records have each id together with each given name, or else surname."""
    names = profiles.values.get("given") or profiles.values.get("surname")
    if (ids := profiles.values.get("uid")) is None or names is None:
        return {}
    return {"uid": Counts.of(pack(ids.parts[0], names.first()[ids.rows()] + 1), np.ones(len(ids)))}


def _trusted(collection: Collection) -> tuple[Flags, bool]:
    """Which ids are no fillers; and whether the records that share an id mostly share a name too."""
    keys, counts = collection.counts("uid")
    ids, size = unpack(keys)[0], len(collection.vocabularies["uid"])
    names, records = np.bincount(ids, minlength=size), np.bincount(ids, counts, size)
    follow_people = np.count_nonzero(names > 1) < np.count_nonzero(records > 1) * MOST_RENAMED
    return names < MOST_NAMES, bool(follow_people)


def observe(pairs: Pairs) -> Iterator[Observed]:
    if (both := pairs.both("uid")) is None:
        return
    meant, follow_people = pairs.collection.derived(_trusted)
    ours, theirs = both.parts(0)
    is_random, _ = both.tags()
    same = (ours == theirs) & meant.take(ours) & (follow_people | (is_random > 0))
    yield Observed.of(UID, len(pairs), both.picks.pair[same], 1, UID_BITS)
