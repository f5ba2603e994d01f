"""The constraints of one possible life, and what each group's entries and relatives say of it."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids, distinct, pack, unpack
from byname.evidence.profiles import Profiles, Trait
from byname.evidence.values import Values, picks
from byname.linkage.bounds import bounds_of, out_of_bounds
from byname.linkage.groups import Groups
from byname.linkage.pool import Pool
from byname.linkage.pooled import pairs_within

_event, _principal, _role = pl.col("event").fill_null(""), pl.col("principal"), pl.col("role").cast(pl.String)
_at_birth, _parent = _event.is_in(["birth", "baptism"]), _role.str.contains(r"(^|_)(father|mother)$")
# The parts that a mention plays. The first that fits counts.
PARTS = {
    "born": _principal & _at_birth,
    "died": _principal & _event.is_in(["death", "burial"]),
    "wed": _principal & (_event == "marriage"),
    "counted": _principal & (_event == "census"),
    "listed": _principal | ~_event.is_in(["birth", "baptism", "marriage", "death", "burial"]),
    "new parent": _at_birth & _role.is_in(["father", "mother"]),
    "parent": _parent,
    "spouse": _role.str.contains(r"(^|_)(spouse|husband|wife)\d*$"),
    "sponsor": pl.lit(True),
}
# A person is the principal of one such entry at the most; of a census, one in each year.
_ONCE = ["birth", "baptism", "death", "burial", "census"]
_STATED_RELATIONS = ("father", "mother", "spouse", "child")
RELATIONS = (*_STATED_RELATIONS, "housemate")
# The people of a larger household, such as a barracks, are no family.
LARGEST_HOUSEHOLD = 16
# Of a person's relatives in one relation, this many are looked at.
MOST_RELATIVES = 10


def _once_in_a_life(mentions: pl.DataFrame) -> Values:
    """For the principal of an entry that a life has only `_ONCE`, a number for that event."""
    census = (
        pl.when(_event == "census")
        .then(pl.coalesce(pl.col("year").cast(pl.String), "source"))
        .otherwise(pl.lit(""))
    )
    once = mentions.select(pl.when(_principal & _event.is_in(_ONCE)).then(_event + census)).to_series()
    # The same number in any part of a pool.
    numbers = {text: zlib.crc32(text.encode()) >> 1 for text in once.unique().drop_nulls()}
    once = once.replace_strict(numbers, default=None, return_dtype=pl.Int32)
    rows = once.is_not_null().arg_true().to_numpy()
    return Values.of(mentions.height, rows, [once.drop_nulls().to_numpy()])


def with_entries(pool: Pool) -> Profiles:
    """The pool's profiles, with the parts that each mention plays and the years of its entry."""
    mentions = pool.records.mentions.select("source", "role", "principal", "event", "year")[pool.mentions]
    mentions, size = mentions.cast({"event": pl.String, "source": pl.String}), len(pool)
    first_fitting = pl.coalesce(pl.when(test).then(at) for at, test in enumerate(PARTS.values()))
    part = mentions.select(first_fitting).to_series().to_numpy()
    traits = {name: Trait((part == at).astype(np.float32), "sum") for at, name in enumerate(PARTS)}
    dated = np.flatnonzero(mentions["year"].is_not_null().to_numpy())
    years = mentions["year"].gather(dated).to_numpy()
    traits |= {
        "first named": Trait.of(size, dated, years, "least"),
        "last named": Trait.of(size, dated, years, "most"),
    }
    statuses = pool.records.facts.filter(pl.col("kind") == "status")
    for name, status, merging in (("last single", "single", "most"), ("first widowed", "widowed", "least")):
        stated = np.isin(pool.mentions.take(dated), statuses.filter(value=status)["mention"].to_numpy())
        traits[name] = Trait.of(size, dated[stated], years[stated], merging)
    bounds, births = bounds_of(pool)
    values = pool.profiles.values | {"once": _once_in_a_life(mentions), "gave birth": births}
    return replace(pool.profiles, values=values, traits=pool.profiles.traits | traits | bounds)


def _sex_by_role(profiles: Profiles, rows: Ids) -> Floats:
    """1 for a woman, -1 for a man, 0 if no role tells. A sex column has slips, but a father is a man."""
    men, women, *parts = (
        profiles.traits[name].numbers.take(rows) for name in ("men", "women", "wed", "new parent", "parent")
    )
    return np.asarray(np.sign(women - men) * (sum(parts) > 0))


def impossible_life(groups: Groups, a: Ids, b: Ids) -> Flags:
    """Which pairs would be born, buried or counted twice, or at no time, or are a man and a woman."""
    found = out_of_bounds(groups.profiles, a, b)
    once = groups.profiles.values["once"]
    pair, x, y = picks(once, a, once, b, most=100)
    found[pair[once.parts[0].take(x) == once.parts[0].take(y)]] = True
    if "men" in groups.profiles.traits and "women" in groups.profiles.traits:
        found |= _sex_by_role(groups.profiles, a) * _sex_by_role(groups.profiles, b) < 0
    return found


Ties = Mapping[str, tuple[Ids, Ids]]


def ties_of(pool: Pool) -> Ties:
    """For each of the `RELATIONS`, the places of mentions and of their relatives."""
    ties = {relation: pool.related(relation) for relation in _STATED_RELATIONS}
    homes = pool.profiles.first("household")
    housed = np.flatnonzero((homes >= 0) & (np.bincount(homes + 1).take(homes + 1) <= LARGEST_HOUSEHOLD))
    a, b = (housed.take(side) for side in unpack(pairs_within(homes.take(housed))))
    return ties | {"housemate": (np.r_[a, b], np.r_[b, a])}


def _of_spouses(groups: Groups, spouses: Values, trait: str, merging: str) -> Trait:
    if (own := groups.profiles.traits.get(trait)) is None:
        return Trait.unknown(len(groups), merging)
    return Trait.of(len(groups), spouses.rows(), own.numbers.take(spouses.parts[0]), merging)


class Families(NamedTuple):
    """Each group's relatives, as groups."""

    groups: Groups
    relatives: dict[str, Values]
    # When a spouse was first known to be dead, and last known to be alive.
    widowed: Trait
    spouse_alive: Trait

    @classmethod
    def of(cls, groups: Groups, ties: Ties) -> "Families":
        relatives = {}
        for relation, (one, other) in ties.items():
            rows, others = unpack(distinct(pack(groups.of_record.take(one), groups.of_record.take(other))))
            relatives[relation] = Values.of(len(groups), rows, [others])
        spouses = relatives["spouse"]
        return cls(
            groups,
            relatives,
            _of_spouses(groups, spouses, "dead by", "least"),
            _of_spouses(groups, spouses, "alive at", "most"),
        )

    def facing(self, relation: str, a: Ids, b: Ids) -> tuple[Ids, Ids, Ids]:
        """Each way to take such a relative of both groups of a pair: the pair, and the two relatives."""
        own = self.relatives[relation]
        pair, x, y = picks(own, a, own, b, MOST_RELATIVES)
        return pair, own.parts[0].take(x), own.parts[0].take(y)
