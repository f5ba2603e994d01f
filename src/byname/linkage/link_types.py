"""The two link types, between two files and within one pool. Each has its own prior and its own rule for rivals."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from byname.arrays import Floats, Ids, numbered, pack, sums
from byname.linkage import rivals
from byname.linkage.priors import Prior, count_strata

# The weight of a pair whose housemates are linked across the same two households. The surname and the place
# that the household shares have been counted already, so this is far less than the rarity of a household.
TOGETHER = 5.0
# And of a pair whose housemates are linked, but elsewhere. People do leave home.
APART = -2.5
# Messages passed between rivals in each round of fitting, and at the end.
MESSAGES, LAST_MESSAGES = 3, 25
# Before anything is fitted, a record has this many duplicates, or so many pairs are duplicates if that is fewer.
FIRST_DUPLICATES = 0.2
# Whatever the other pairs show, a pool is believed to hold this many pairs of duplicates. That is also the most
# strangers that it is then expected to merge, so a file without duplicates stays nearly untouched.
BELIEVED_PAIRS = 0.25
# The pairs are counted as if among this many more records, or a handful would be taken for one person's.
MORE_RECORDS = 12


def _group_totals(groups: Ids, probability: Floats) -> Floats:
    """For each edge, the probabilities of all the edges in its group."""
    return sums(groups, probability).take(groups)


def household_weights(a: Ids, b: Ids, homes: tuple[Ids, Ids], probability: Floats) -> Floats:
    """Households move together: a pair is likelier when the others of both households are linked to each other.

    For the edges (a, b) with their `probability` so far. `homes` numbers each record's household, or is -1.
    """
    weights = np.zeros(len(a), np.float32)
    housed = np.flatnonzero((homes[0][a] >= 0) & (homes[1][b] >= 0))
    a, b, chance = a[housed], b[housed], probability[housed]
    home_a, home_b = homes[0][a], homes[1][b]

    def links_between(left: Ids, right: Ids) -> Floats:
        return _group_totals(numbered(pack(left, right))[1], chance)

    def links_of_housemates(home: Ids, record: Ids) -> Floats:
        return _group_totals(home, chance) - _group_totals(record, chance)

    # Links of either record itself are rivals, not support.
    together = links_between(home_a, home_b) - links_between(a, home_b) - links_between(home_a, b) + chance
    linked = np.maximum(links_of_housemates(home_a, a), links_of_housemates(home_b, b))
    support, elsewhere = np.clip(together, 0, 1), np.clip(linked - together, 0, 1)
    share_together = np.minimum(together / np.maximum(linked, 1), 1)
    weights[housed] = TOGETHER * support * share_together + APART * elsewhere * (1 - support)
    return weights


class LinkType(Protocol):
    """What fitting asks of a link type. The edges (a, b) are the candidate pairs."""

    # The number of records among which a record's match is sought.
    population: int
    # The number of records whose relatives fitting gets to see. It turns a count of pairs into a rate for a record.
    records_seen: float

    def prior(self, a: Ids, b: Ids) -> Floats:
        """The log odds of pairs before they are compared, as last counted."""

    def matches(self, a: Ids, b: Ids, probability: Floats) -> Floats:
        """The matches that are expected among these edges, by kind of record."""

    def count(self, matches: Floats) -> None:
        """Take in the `matches` of all edges."""

    def households(self, a: Ids, b: Ids, probability: Floats) -> Floats | None:
        """What the links of their housemates add to the edges' weights, if the records have households."""

    def probabilities(self, a: Ids, b: Ids, bits: Floats, *, last: bool = False) -> Floats:
        """From the edges' log odds. The `last` round of fitting takes more care."""

    def votes(self, a: Ids, b: Ids, probability: Floats) -> Floats:
        """How much each edge counts towards `equivalents`: its probability, shared among one person's edges."""


@dataclass
class TwoFiles:
    """Each record has one match at most; or, unless `one_to_one`, each left record has."""

    strata: tuple[Ids, Ids]
    one_to_one: bool
    # A number for each record's household, or -1.
    homes: tuple[Ids, Ids] | None = None
    # The first counts of the whole files, where these records are only a part.
    whole: Prior | None = None
    # The messages of belief propagation, which each round of fitting takes up from the one before.
    _free: Floats | None = None

    def __post_init__(self) -> None:
        self.counted = self.whole or Prior.first(*map(count_strata, self.strata), one_to_one=self.one_to_one)
        ours, theirs = (int(counts.sum()) for counts in self.counted.records)
        self.population = max(ours, theirs) if self.one_to_one else theirs
        self.records_seen = ours * theirs / self.population

    def prior(self, a: Ids, b: Ids) -> Floats:
        return self.counted.weights(self.strata[0].take(a), self.strata[1].take(b))

    def matches(self, a: Ids, b: Ids, probability: Floats) -> Floats:
        left, right = self.strata[0].take(a), self.strata[1].take(b)
        return np.array([count_strata(left, probability), count_strata(right, probability)])

    def count(self, matches: Floats) -> None:
        self.counted = replace(self.counted, matched=(matches[0], matches[1]))

    def households(self, a: Ids, b: Ids, probability: Floats) -> Floats | None:
        return household_weights(a, b, self.homes, probability) if self.homes else None

    def votes(self, a: Ids, b: Ids, probability: Floats) -> Floats:
        return np.asarray(probability / np.maximum(np.bincount(b, probability), 1).take(b))

    def probabilities(self, a: Ids, b: Ids, bits: Floats, *, last: bool = False) -> Floats:
        odds = rivals.odds_of(bits)
        if not self.one_to_one:
            return rivals.many_to_one(a, odds)
        rounds, free = (LAST_MESSAGES, None) if last else (MESSAGES, self._free)
        probability, self._free = rivals.one_to_one(a, b, odds, rounds, free)
        return rivals.with_exchanges(a, b, odds, probability) if last else probability


@dataclass
class OnePool:
    """A record may have any number of duplicates, at a rate for each two `kinds` of record: a file and a role."""

    kinds: Ids
    # The share of the candidate pairs that fitting sees.
    sampled: float = 1.0
    # The records of each kind in the whole pool, where these are only a part.
    whole: Ids | None = None

    def __post_init__(self) -> None:
        sizes = (np.bincount(self.kinds) if self.whole is None else self.whole).astype(float)
        self.population = int(sizes.sum())
        # A pair is seen once, and is of two records.
        self.records_seen = self.sampled * sizes.sum() / 2
        # As [kind, kind]: the number of pairs, and the share of those that are duplicates.
        self._pairs = np.maximum(np.outer(sizes, sizes) - np.diag(sizes * (sizes + 1) / 2), 1)
        self._all_pairs = max(self.population * (self.population - 1) / 2, 1)
        self._shares = np.full(self._pairs.shape, FIRST_DUPLICATES * self.population / 2 / self._all_pairs)

    def of_records(self, kinds: Ids) -> "OnePool":
        """With the same counts, for other records of the pool."""
        other = copy(self)
        other.kinds = kinds
        return other

    def prior(self, a: Ids, b: Ids) -> Floats:
        shares = np.minimum(self._shares, 0.5)
        log_odds = np.log2(shares / (1 - shares), dtype=np.float32)
        return np.asarray(log_odds[self.kinds.take(a), self.kinds.take(b)])

    def matches(self, a: Ids, b: Ids, probability: Floats) -> Floats:
        x, y, count = self.kinds.take(a), self.kinds.take(b), len(self._pairs)
        # `count` needs this. It is that of all edges, since a pool is fitted to a sample, in one part.
        self._surest = probability.max(initial=0)
        return sums(x * count + y, probability, count**2).reshape(count, count) / self.sampled

    def count(self, matches: Floats) -> None:
        found = matches + matches.T - np.diag(matches.diagonal())
        # The surest pair is left out, so that a lone pair does not raise its own prior.
        others = found - np.minimum(found, self._surest)
        overall = (matches.sum() - self._surest + BELIEVED_PAIRS) / self._all_pairs
        # Each two kinds start from one pair of duplicates, at the share of the whole pool.
        smoothed = (others + 1) / (self._pairs + 1 / overall)
        self._shares = smoothed * self.population / (self.population + MORE_RECORDS)

    def households(self, a: Ids, b: Ids, probability: Floats) -> None:
        return None

    def votes(self, a: Ids, b: Ids, probability: Floats) -> Floats:
        links = np.bincount(np.append(a, b), np.tile(probability, 2), len(self.kinds))
        ours, theirs = ((links.take(rows) - probability) / self.sampled + 1 for rows in (a, b))
        return np.asarray(probability / np.maximum(ours * theirs * self.sampled, 1))

    def probabilities(self, a: Ids, b: Ids, bits: Floats, *, last: bool = False) -> Floats:
        return rivals.probability_of(bits)
