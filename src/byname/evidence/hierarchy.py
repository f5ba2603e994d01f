"""Values that lie within one another, as a town does in its county, and how two of them agree.

A key names the parts from the largest on: "usa/ohio/dayton", "high street/12", "labourer/farm labourer".
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from byname.arrays import Floats, Ids, best_of_runs, numbered, sums
from byname.evidence.chance import NO_COUNTS, Counts, Tally, evident_share
from byname.evidence.collection import Collection
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.pairs import Both, Pairs
from byname.evidence.profiles import Profiles
from byname.evidence.remembering import Remembering, Weigher
from byname.nets.spellings import Hashes
from byname.nets.weights import Kinds

# Country, state, county, parish, farm.
DEPTH = 5
# Before a collection shows otherwise, one record in twenty has a given largest part, and a quarter of those each
# part below it. That belief counts as this many records.
PRIOR_SHARES, PRIOR_RECORDS = 0.05 / 4.0 ** np.arange(DEPTH), 50

AGREEMENTS = ("same", "within", "nearby", "different")
SAME, WITHIN, NEARBY, ELSEWHERE = range(4)
# A value's second part is its year, or this. Values that change with time are compared by how far apart they lie.
NO_YEAR = -1
_YEARS_APART = {"at one time": 2, "within twelve years": 12, "years apart": 10**6}
# Values without a year are taken to be this many years apart.
_USUALLY_APART = 10


def levels_of(labels: Sequence[str], changed: Sequence[float], nearby: float = 0.5) -> tuple[Level, ...]:
    """`changed` is how often one person's records disagree: one figure, or one for each of `_YEARS_APART`.

    Of those that disagree, the share `nearby` still have a larger part in common.
    """
    cases = list(_YEARS_APART) if len(changed) > 1 else [""]
    levels = []
    for case, rate in zip(cases, changed, strict=True):
        # Of the records that agree, one pair in five gives the value in more detail on one side.
        m = 0.8 * (1 - rate), 0.2 * (1 - rate), nearby * rate, (1 - nearby) * rate
        levels += [Level(*level, case) for level in zip(AGREEMENTS, labels, m, strict=True)]
    return tuple(levels)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) | 1


class Hierarchy(NamedTuple):
    """A vocabulary's keys as [key, depth], with zeros past the smallest part."""

    # A node is a part with all the parts above it.
    nodes: Hashes
    parts: Hashes

    @classmethod
    def of(cls, keys: Sequence[str]) -> "Hierarchy":
        rows = [key.split("/")[:DEPTH] for key in keys]

        def hashed(texts: Callable[[list[str]], list[str]]) -> Hashes:
            numbers = [[*map(_hash, texts(row)), *[0] * (DEPTH - len(row))] for row in rows]
            return np.array(numbers, np.uint64).reshape(-1, DEPTH)

        return cls(hashed(lambda row: list(accumulate(row, "{}/{}".format))), hashed(list))


def hierarchy_of(collection: Collection, vocabulary: str) -> Hierarchy:
    return Hierarchy.of(list(collection.vocabularies[vocabulary]))


def shares_of(collection: Collection, vocabulary: str, field: str) -> Floats:
    """As [key, depth]. A value is as common as it is in the file where it is commonest."""
    nodes = collection.derived(hierarchy_of, vocabulary).nodes
    node, shares = numbered(nodes.ravel())[1], np.zeros(nodes.shape, np.float32)
    for tally in collection.tallies:
        if not len((counts := tally.get(field, NO_COUNTS)).keys):
            continue
        file = counts.dense(len(nodes))
        under = sums(node, np.repeat(file, DEPTH))[node].reshape(nodes.shape)
        # Records that name only the country say nothing of how common its towns are.
        deep_enough = np.minimum(file @ (nodes > 0) * 4, file.sum())
        believed = (under + PRIOR_RECORDS * PRIOR_SHARES) / (deep_enough + PRIOR_RECORDS)
        np.maximum(shares, np.maximum(believed, evident_share(under, file.sum())), out=shares)
    return np.where(shares > 0, np.minimum(shares, 1), PRIOR_SHARES).astype(np.float32)


def tally_keys(profiles: Profiles, weights: Floats, *fields: str) -> Tally:
    held = {field: profiles.values[field] for field in fields if field in profiles.values}
    return {field: Counts.of(values.parts[0], weights.take(values.rows())) for field, values in held.items()}


def _agreement(left: Hierarchy, a: Ids, right: Hierarchy, b: Ids, shares: Floats) -> tuple[Floats, Kinds]:
    """The rarity of each pair of keys, and which of the `AGREEMENTS` it has."""
    ours, theirs = left.nodes[a], right.nodes[b]
    depths = np.count_nonzero(ours, 1), np.count_nonzero(theirs, 1)
    shared = np.count_nonzero((ours == theirs) & (ours > 0), 1)
    agreement = np.select(
        [shared == np.maximum(*depths), shared == np.minimum(*depths), shared > 0],
        [SAME, WITHIN, NEARBY],
        ELSEWHERE,
    )
    share = np.where(shared > 0, shares[b, shared - 1], 1)
    # "Dayton" may be "Dayton, Ohio", and "Dayton, Ohio" may be "Dayton, Montgomery, Ohio".
    for one, x, depth, other, y in ((left, a, depths[0], right, b), (right, b, depths[1], left, a)):
        named = other.parts[y] == one.parts[x, depth - 1][:, None]
        found = np.flatnonzero(named.any(1) & (shared == depth - 1) & (agreement > WITHIN))
        # The depth of that part on the left and on the right. Only the right side's shares are always known.
        own_depth, other_depth = depth[found] - 1, named[found].argmax(1)
        on_left, on_right = (own_depth, other_depth) if x is a else (other_depth, own_depth)
        agreement[found], share[found] = WITHIN, shares[b[found], on_right]
        if left is right:
            share[found] = np.maximum(share[found], shares[a[found], on_left])
    return -np.log2(share), agreement.astype(np.uint8)


def _weigher(right: Collection, vocabulary: str, field: str, left: Collection | None = None) -> Weigher:
    """For keys of the `right` collection, or for a query's, from the `left` one, against those."""
    ours, theirs = (side.derived(hierarchy_of, vocabulary) for side in (left or right, right))
    shares = right.derived(shares_of, vocabulary, field)

    def weigher(a: Ids, b: Ids) -> tuple[Floats, Kinds]:
        return _agreement(ours, a, theirs, b, shares)

    return weigher if left else Remembering(weigher, len(shares))


def observe_keys(pairs: Pairs, comparison: Comparison, both: Both, field: str) -> Observed:
    """For the levels of `levels_of`. The right side's values are those of `field`."""
    if pairs.evidence.is_search:
        weigher = _weigher(pairs.collection, both.right.vocabulary, field, pairs.evidence.left.collection)
    else:
        weigher = pairs.collection.derived(_weigher, both.right.vocabulary, field)
    ours, theirs = both.parts(0)
    rarity, agreement = weigher(ours, theirs)
    level, rarity = agreement.astype(np.intp) + 1, np.maximum(rarity + pairs.costs(both), 0)
    if len(comparison.levels) > len(AGREEMENTS):
        # The comparison has a case for each of the `_YEARS_APART`.
        years = both.parts(1)
        apart = np.where(
            (years[0] == NO_YEAR) | (years[1] == NO_YEAR), _USUALLY_APART, np.abs(years[0] - years[1])
        )
        level += len(AGREEMENTS) * sum(apart > most for most in _YEARS_APART.values())
    best = best_of_runs(both.picks.pair, np.log2(comparison.m).take(level) + rarity)
    arrays = level, rarity, pairs.support(both), ours, theirs
    return Observed.of(
        comparison, len(pairs), both.picks.pair.take(best), *(array.take(best) for array in arrays)
    )
