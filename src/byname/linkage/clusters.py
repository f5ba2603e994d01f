"""From weighed pairs to people. Groups join when they agree as wholes, so unlike records are never chained."""

from typing import NamedTuple

import numpy as np

from byname.linkage.rivals import odds_of
from byname.nets.ranges import Flags, Floats, Ids, distinct, find, numbered, pack, ranks, spread, unpack
from byname.nets.spellings import POWERS

# Two records that both resemble a third are compared with each other, for this many of its best edges.
MOST_NEIGHBOURS = 10
# A record's log odds of joining a group are this much its best pair's, and for the rest the mean of its pairs.
# Records with little in them pull the mean towards nothing, and the best pair alone would chain. The larger
# both groups are, the likelier is one good pair by chance, and the less it counts.
# This, `MOST_CLASHING` and the weight of a clash were chosen on synthetic archives.
BEST_PART = 0.1
# In that mean, no pair counts for more or less than this, and a pair that was never weighed for the third.
MOST_BITS, LEAST_BITS, UNWEIGHED_BITS = 15.0, -15.0, -4.0
# Groups stay apart when this share of their pairs clash, however alike the others are.
MOST_CLASHING = 0.3
# Two groups that both resemble a third are rivals when their own log odds are below this.
UNLIKE_BITS = -6.0


def _best_first(a: Ids, b: Ids, weight: Floats, tiebreak: Ids) -> tuple[Ids, Ids, Ids]:
    """Each edge from both its ends, by record and then by falling weight: the record, the other one, the edge."""
    # Whole numbers sort many times quicker than several keys do.
    steps = ((weight.max(initial=0) - weight) * 2**16).astype(np.int64)
    falling = np.argsort(pack(steps, tiebreak))
    rows, place = unpack(np.sort(pack(np.r_[a[falling], b[falling]], np.tile(np.arange(len(a)), 2))))
    edge = falling.take(place)
    return rows, a.take(edge) + b.take(edge) - rows, edge


def closing_pairs(a: Ids, b: Ids, weight: Floats) -> Ids:
    """The sorted, packed pairs of records that have a neighbour in common through the edges (a, b)."""
    rows, others, _ = _best_first(a, b, weight, np.arange(len(a)))
    rank = ranks(rows)
    others, rank = others[rank < MOST_NEIGHBOURS], rank[rank < MOST_NEIGHBOURS]
    x, y = np.repeat(others, rank), others[spread(np.arange(len(rank)) - rank, rank)]
    return distinct(pack(np.minimum(x, y), np.maximum(x, y)))


class _Ties(NamedTuple):
    """What the edges between each two groups say. A group goes by its first record, and `a < b`."""

    a: Ids
    b: Ids
    best: Floats
    total: Floats
    weighed: Floats
    clashing: Floats
    barred: Flags

    def between(self, groups: Ids) -> "_Ties":
        """The same for the larger `groups`, without those that have nothing left to join."""
        x, y = groups[self.a], groups[self.b]
        hopeful, open_ = (x != y) & ~self.barred & (self.best > UNLIKE_BITS), np.zeros(len(groups), bool)
        open_[x[hopeful]] = open_[y[hopeful]] = True
        kept = np.flatnonzero((x != y) & open_[x] & open_[y])
        pairs, place = numbered(pack(np.minimum(x, y), np.maximum(x, y))[kept])
        best = np.full(len(pairs), -np.inf)
        np.maximum.at(best, place, self.best[kept])
        total, count, clashing, barred = (np.bincount(place, values[kept], len(pairs)) for values in self[3:])
        return _Ties(*unpack(pairs), best, total, count, clashing, barred > 0)

    def bits(self, sizes: Ids) -> Floats:
        pairs = sizes[self.a] * sizes[self.b]
        mean = (self.total + UNWEIGHED_BITS * (pairs - self.weighed)) / pairs
        part = BEST_PART / np.sqrt(np.minimum(sizes[self.a], sizes[self.b]))
        mixed = np.where(pairs == 1, self.best, part * self.best + (1 - part) * mean)
        return np.where(self.barred | (self.clashing >= MOST_CLASHING * pairs), -np.inf, mixed)


def _choices(ties: _Ties, bits: Floats, least: float) -> tuple[Ids, Ids, Floats]:
    """Each group's best other group, and the probability of that choice against its rivals and against none."""
    likely = np.flatnonzero(bits > UNLIKE_BITS)
    a, b, strength = ties.a[likely], ties.b[likely], bits[likely]
    # Equal edges are taken in a scrambled order, or a thousand copies of one record would take a thousand rounds.
    scrambled = pack(a, b).astype(np.uint64) * POWERS[0]
    scrambled = (scrambled ^ scrambled >> np.uint64(32)) * POWERS[0] >> np.uint64(33)
    rows, others, edge = _best_first(a, b, strength, scrambled.astype(np.int64))
    odds = odds_of(strength).take(edge)
    rank = ranks(rows)
    first, starts = np.arange(len(rows)) - rank, np.flatnonzero(rank == 0)
    mutual = find(
        pack(ties.a, ties.b), pack(np.minimum(others, others[first]), np.maximum(others, others[first]))
    )
    unlike = np.where(mutual >= 0, 1 / (1 + odds_of(bits[mutual] - UNLIKE_BITS)), 0)
    chance = odds[starts] / (1 + odds[starts] + np.bincount(first, odds * unlike, len(rows))[starts])
    sure = chance >= least
    return rows[starts][sure], others[starts][sure], chance[sure]


def _connected(a: Ids, b: Ids, size: int) -> Ids:
    groups = np.arange(size)
    while (groups[a] != groups[b]).any():
        x, y = groups[a], groups[b]
        np.minimum.at(groups, np.maximum(x, y), np.minimum(x, y))
        while (groups[groups] != groups).any():
            groups = groups[groups]
    return groups


def cluster(
    size: int, a: Ids, b: Ids, bits: Floats, *, same: Flags, clashing: Flags, barred: Flags, least: float
) -> tuple[Ids, Floats]:
    """Each record's group, named by its first record; and the probability of each join that was made.

    The edges (a, b) have the log odds `bits`. In each round, the groups that are each other's best choice join,
    if that is at `least` so probable. Nothing passes between components that no edge connects.
    """
    groups, joins = _connected(a[same], b[same], size), []
    joins.append(np.ones(np.count_nonzero(groups != np.arange(size))))
    ties = _Ties(a, b, bits, np.clip(bits, LEAST_BITS, MOST_BITS), np.ones(len(a)), clashing, barred).between(
        groups
    )
    while len(ties.a):
        chooser, chosen, chance = _choices(ties, ties.bits(np.bincount(groups, minlength=size)), least)
        back = find(chooser, chosen)
        mutual = np.flatnonzero((back >= 0) & (chosen[back] == chooser) & (chooser < chosen))
        if not len(mutual):
            break
        joins.append(np.minimum(chance[mutual], chance[back[mutual]]))
        merged = np.arange(size)
        merged[chosen[mutual]] = chooser[mutual]
        groups, ties = merged[groups], ties.between(merged)
    return groups, np.concatenate(joins)
