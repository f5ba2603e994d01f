"""Records on their way to being people: the groups so far, and the weighed pairs of groups."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, distinct, find, pack, run_starts, unpack
from byname.evidence.profiles import Profiles

# Pairs are worked on this many at a time, where all at once would take several times their memory.
SLAB = 1 << 20


def in_order(a: Ids, b: Ids) -> Ids:
    """Pairs packed with the smaller number first."""
    return pack(np.minimum(a, b), np.maximum(a, b))


def connected(a: Ids, b: Ids, size: int) -> Ids:
    """For each of `size` items, the first item that the pairs (a, b) connect it to."""
    groups = np.arange(size)
    while (groups[a] != groups[b]).any():
        x, y = groups[a], groups[b]
        np.minimum.at(groups, np.maximum(x, y), np.minimum(x, y))
        while (groups[groups] != groups).any():
            groups = groups[groups]
    return groups


def counted_from_zero(firsts: Ids) -> Ids:
    """The result of `connected`, with the groups numbered 0, 1, 2 and so on."""
    return np.asarray((np.cumsum(firsts == np.arange(len(firsts))) - 1).take(firsts))


@dataclass(frozen=True)
class Groups:
    # Each record's group.
    of_record: Ids
    # For each group: its profile, its number of records, and its first record.
    profiles: Profiles
    sizes: Ids
    firsts: Ids
    # The sorted, packed pairs of groups that are known to be two people.
    apart: Ids

    @classmethod
    def of(cls, profiles: Profiles, apart: Ids) -> "Groups":
        each = np.arange(profiles.size)
        return cls(each, profiles, np.ones(profiles.size, np.int32), each, apart)

    def __len__(self) -> int:
        return len(self.sizes)

    def merged(self, new: Ids) -> "Groups":
        """With each group in the `new` one that it is part of."""
        size = int(new.max(initial=-1)) + 1
        x, y = unpack(self.apart)
        firsts = np.full(size, len(self.of_record))
        np.minimum.at(firsts, new, self.firsts)
        sizes = np.bincount(new, self.sizes).astype(np.int32)
        apart = distinct(in_order(new.take(x), new.take(y)))
        return Groups(new.take(self.of_record), self.profiles.merged(new, size), sizes, firsts, apart)

    def are_apart(self, a: Ids, b: Ids) -> Flags:
        return find(self.apart, in_order(a, b)) >= 0


class ScoredPairs(NamedTuple):
    """Sorted, packed pairs of groups."""

    pairs: Ids
    # Each pair's log odds before it is compared.
    prior: Floats
    # And afterwards; minus infinity if it cannot be one person.
    bits: Floats
    # The sum of its negative weights.
    against: Floats

    def take(self, kept: Ids | Flags) -> "ScoredPairs":
        return ScoredPairs._make(array[kept] for array in self)

    def adding(self, more: "ScoredPairs") -> "ScoredPairs":
        at = self.pairs.searchsorted(more.pairs)
        return ScoredPairs(*(np.insert(own, at, added) for own, added in zip(self, more, strict=True)))

    def between(self, new: Ids) -> "ScoredPairs":
        """For the `new` groups: the best of the pairs that each is made of, which need weighing again."""
        pairs = np.empty_like(self.pairs)
        for first in range(0, len(pairs), SLAB):
            x, y = (new.take(side) for side in unpack(self.pairs[first : first + SLAB]))
            pairs[first : first + SLAB] = np.where(x == y, -1, in_order(x, y))
        # The pairs within one new group are -1, and so come first.
        order = np.argsort(pairs)[np.count_nonzero(pairs < 0) :]
        starts = run_starts(pairs := pairs.take(order))
        best = (np.maximum.reduceat(own.take(order), starts) for own in (self.prior, self.bits, self.against))
        return ScoredPairs(pairs.take(starts), *best)
