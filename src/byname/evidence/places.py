"""How well two places agree, by their hierarchy and its rarity. Any further column is a place of one level."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from byname.evidence.levels import Comparison, Level, Observed, scattered
from byname.nets.ranges import Floats, Ids, numbered, pack, unpack
from byname.nets.spellings import Hashes

# Country, state, county, parish, farm.
DEPTH = 5
# Before a collection shows otherwise, one record in twenty is from a given country, and a quarter of those
# from each part below it. That belief counts as this many records.
PRIOR_SHARES, PRIOR_RECORDS = 0.05 / 4.0 ** np.arange(DEPTH), 50

SAME, WITHIN, NEARBY, ELSEWHERE = range(1, 5)
# How often two records of one person name wholly different places.
MOVED = {"birth place": 0.04, "death place": 0.05, "marriage place": 0.1, "event place": 0.25}
OTHERWISE_DIFFERENT = 0.25


@cache
def place_comparison(name: str) -> Comparison:
    moved = MOVED.get(name, OTHERWISE_DIFFERENT)
    stayed = 1 - 2 * moved
    levels = Level("same", 0.8 * stayed), Level("one within the other", 0.2 * stayed), Level("nearby", moved)
    return Comparison(name, (*levels, Level("different", moved)))


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) | 1


class Places(NamedTuple):
    """Distinct places as [place, depth], the largest part first and zeros past the smallest."""

    # A node is a part with all the parts above it.
    nodes: Hashes
    parts: Hashes
    shares: Floats

    @classmethod
    def of(cls, keys: Sequence[str], counts: Sequence[Floats] = ()) -> "Places":
        """For keys such as "usa/ohio", and their `counts` in each file.

        A place is as common as it is in the file where it is commonest.
        """
        rows = [key.split("/")[:DEPTH] for key in keys]
        padding = [[0] * (DEPTH - len(row)) for row in rows]
        nodes, parts = (
            np.array(
                [[*map(_hash, texts(row)), *zeros] for row, zeros in zip(rows, padding, strict=True)],
                np.uint64,
            )
            for texts in (lambda row: accumulate(row, "{}/{}".format), iter)
        )
        nodes, parts = nodes.reshape(-1, DEPTH), parts.reshape(-1, DEPTH)
        node, shares = numbered(nodes.ravel())[1], np.zeros(nodes.shape, np.float32)
        for file in counts:
            under = np.bincount(node, np.repeat(file, DEPTH))[node].reshape(nodes.shape)
            # Records that name only the country say nothing of how common its towns are.
            deep_enough = np.minimum(file @ (nodes > 0) * 4, file.sum())
            np.maximum(
                shares, (under + PRIOR_RECORDS * PRIOR_SHARES) / (deep_enough + PRIOR_RECORDS), out=shares
            )
        return cls(nodes, parts, shares)

    def own_shares(self, places: Ids) -> Floats:
        return np.asarray(self.shares[places, np.count_nonzero(self.nodes[places], 1) - 1])


def _agreement(left: Places, a: Ids, right: Places, b: Ids) -> tuple[Ids, Floats]:
    ours, theirs, each = left.nodes[a], right.nodes[b], np.arange(len(a))
    depths = np.count_nonzero(ours, 1), np.count_nonzero(theirs, 1)
    shared = np.count_nonzero((ours == theirs) & (ours > 0), 1)
    level = np.select(
        [shared == np.maximum(*depths), shared == np.minimum(*depths), shared > 0],
        [SAME, WITHIN, NEARBY],
        ELSEWHERE,
    )
    share = np.where(shared > 0, np.maximum(left.shares[a, shared - 1], right.shares[b, shared - 1]), 1)
    # "Dayton" may be "Dayton, Ohio", and "Dayton, Ohio" may be "Dayton, Montgomery, Ohio".
    for one, x, depth, other, y in ((left, a, depths[0], right, b), (right, b, depths[1], left, a)):
        named = other.parts[y] == one.parts[x, depth - 1][:, None]
        found = named.any(1) & (shared == depth - 1) & (level > WITHIN)
        level[found] = WITHIN
        share[found] = np.maximum(one.shares[x, depth - 1], other.shares[y][each, named.argmax(1)])[found]
    return level, -np.log2(share)


def observe_places(name: str, left: Places, a: Ids, right: Places, b: Ids) -> Observed:
    """For pairs whose places are `a` and `b`, -1 if unknown."""
    pairs = np.flatnonzero((a >= 0) & (b >= 0))
    distinct, place = numbered(pack(a[pairs], b[pairs]))
    x, y = unpack(distinct)
    level, surprise = _agreement(left, x, right, y)
    return scattered(place_comparison(name), len(a), pairs, level[place], surprise[place], a[pairs], b[pairs])
