"""Values that go together in these files: Johann with Georg, a saint's name with its day, a surname with its village.

Where a pair agrees in both, the second agreement is worth only what it is rare among those who have the first.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from byname.arrays import Floats, Ids, distinct, pack, sums, unpack
from byname.evidence.chance import Counts, Tally, evident_share
from byname.evidence.collection import Collection
from byname.evidence.levels import Comparison, Level, Observed, Relation
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.view import View
from byname.evidence.years import DAY_WIDE, day_of_year

ORDER = 70
LINKAGE_ONLY = True


class Joint(NamedTuple):
    label: str
    # The keys of two comparisons.
    first: str
    second: str
    # One person's records all give the same two values, so only holders who differ in this field are counted.
    witness: str


JOINTS = (
    Joint("these given names", "given", "second given", "surname"),
    Joint("this given name and birthplace", "given", "birth place", "surname"),
    Joint("this given name and birthday", "given", "birth date", "surname"),
    Joint("this surname and birthplace", "surname", "birth place", "given"),
    Joint("this surname and residence", "surname", "residence", "given"),
    Joint("this surname and address", "surname", "address", "given"),
)
_COMPARISONS = [
    Comparison(
        f"{joint.first} with {joint.second}",
        joint.label,
        (Level("common", "often go together in these files", 1.0),),
        # What relatives share, they share with its discount.
        dict.fromkeys(Relation, 1.0),
        fixed=True,
    )
    for joint in JOINTS
]
# A tally's key holds the two values and the witness, in this many bits each.
_BITS, _WITNESS_BITS = 24, 14
# Less than this is noise.
LEAST_BITS = 1.0


def _values(profiles: Profiles, key: str, rows: Ids | slice = slice(None)) -> Ids | None:
    """The first value that each of these profiles has for a comparison; -1 for none."""
    if (values := profiles.values.get(key.removeprefix("second "))) is None:
        return None
    first = values.start[:-1][rows]
    has = values.start[1:][rows] > first
    parts = values.parts.take(first, 1, mode="clip")
    if key == "birth date":
        has &= parts[1] - parts[0] <= DAY_WIDE
        parts[0, has] = day_of_year(parts[1, has])
    piece = 1 if key.startswith("second ") else 0
    return np.where(has, parts[piece], -1)


def read(view: View) -> Fields:
    return {}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    counted = {}
    for joint, comparison in zip(JOINTS, _COMPARISONS, strict=True):
        if (second := _values(profiles, joint.second)) is None or not (second >= 0).any():
            continue
        first, witness = _values(profiles, joint.first), _values(profiles, joint.witness)
        if first is None or witness is None:
            continue
        known = (first >= 0) & (second >= 0) & (witness >= 0)
        both = first[known].astype(np.int64) << _BITS | second[known]
        keys = distinct(both << _WITNESS_BITS | witness[known] % (1 << _WITNESS_BITS))
        counted[comparison.key] = Counts(keys, np.ones(len(keys)))
    return counted


def _excess(collection: Collection, key: str) -> Counts:
    """For the pairs of values that go together, how many bits commoner the second is among holders of the first."""
    keys = collection.counts(key).keys >> _WITNESS_BITS
    both, holders = Counts.of(pack(keys >> _BITS, keys & (1 << _BITS) - 1), np.ones(len(keys)))
    first, second = unpack(both)
    # Less a standard deviation, so that a few holders show nothing.
    surely = np.maximum(holders - np.sqrt(holders), 0)
    among_first = evident_share(surely, sums(first, holders).take(first))
    of_second = np.bincount(second, holders).take(second)
    bits = np.log2(np.maximum(among_first * len(keys) / of_second, 1))
    return Counts(both[bits > LEAST_BITS], bits[bits > LEAST_BITS])


def observe(pairs: Pairs) -> Iterator[Observed]:
    for joint, comparison in zip(JOINTS, _COMPARISONS, strict=True):
        if joint.first not in pairs.seen or joint.second not in pairs.seen:
            continue
        if not len((excess := pairs.collection.derived(_excess, comparison.key)).keys):
            continue
        first, second = pairs.seen[joint.first], pairs.seen[joint.second]
        gain = np.minimum(first.plain_weights(), second.plain_weights())
        at, bits = np.flatnonzero(gain > 0), []
        for side, rows, firsts, seconds in (
            (pairs.evidence.left, pairs.a, first.left, second.left),
            (pairs.evidence.right, pairs.b, first.right, second.right),
        ):
            # A comparison of dates does not keep the values that it compared.
            y = _values(side.profiles, joint.second, rows.take(at)) if seconds is None else seconds.take(at)
            assert firsts is not None and y is not None
            bits.append(excess.at(pack(firsts.take(at), np.maximum(y, 0))) * (y >= 0))
        discount = np.minimum(np.maximum(*bits), gain.take(at))
        yield Observed.of(comparison, len(pairs), at[discount > 0], 1, -discount[discount > 0])
