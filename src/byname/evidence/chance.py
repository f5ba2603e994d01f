"""Term frequencies: counts of what the files hold, from which u, the chance that strangers agree, follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from byname.arrays import Floats, Ids, find, numbered, spread, sums

# So many records that share a value may all be one person's, and show nothing about strangers. Twice as many do.
OWN_RECORDS = 4
# The two records that are compared are no strangers to each other, though a second one is a hint that there are more.
OWN_PAIR = 1.75
# A file of more records shows its shares by itself.
LARGE_FILE = 5000
# The strengths of the prior that `local_shares` tries. It prefers a strong one, unless the repeats clearly say no.
_STRENGTHS = 2.0 ** np.arange(13)


def evident_share(counts: Floats, total: Floats | float) -> Floats:
    """The share that a value has at least, whatever was believed before: in a list of Johnsons, all are Johnsons."""
    trust = np.minimum(counts / (2 * OWN_RECORDS), 1) ** 4
    return np.asarray(
        trust * np.maximum(counts - OWN_RECORDS, 0) / np.maximum(total - OWN_RECORDS, OWN_RECORDS)
    )


def local_shares(counts: Floats, total: float, usual: Floats) -> Floats:
    """The shares of names, where the file repeats them more than their `usual` shares can explain.

    A small file of one family or one foreign parish draws on a small stock of names. The usual shares count as so
    many records as fit the counts best (a Dirichlet prior's strength), and a name's own pair is left out.
    """
    if total > LARGE_FILE:
        return evident_share(counts, total)
    # The counts are sums of fractions, whose last digits depend on the order of adding.
    repeats = np.maximum(np.rint(counts.round(6)).astype(int) - 1, 0)
    name, earlier = np.repeat(np.arange(len(counts)), repeats), spread(np.ones_like(repeats), repeats)
    # For each strength, the log likelihood of drawing these repeats one after another.
    fit = np.log1p(earlier / np.outer(_STRENGTHS, usual[name])).sum(1)
    fit -= np.log1p(np.arange(int(counts.sum().round(6))) / _STRENGTHS[:, None]).sum(1)
    strength = _STRENGTHS[np.argmax(fit + OWN_RECORDS * np.log(_STRENGTHS))]
    return np.asarray(
        np.maximum(np.maximum(counts - OWN_PAIR, 0) / (total + strength), evident_share(counts, total))
    )


class Counts(NamedTuple):
    """How many people have each of some sorted `keys`. The counts of any parts add up to the whole's."""

    keys: Ids
    counts: Floats

    @classmethod
    def of(cls, keys: Ids, weights: Floats) -> "Counts":
        if len(keys) and keys.min() >= 0 and keys.max() < 4 * len(keys) + 5000:
            # Small keys are counted directly, which is quicker than sorting them.
            counts = sums(keys, weights)
            return cls(counts.nonzero()[0], counts[counts > 0])
        kinds, places = numbered(keys)
        return cls(kinds.astype(np.int64), np.bincount(places, weights, len(kinds)).astype(float))

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    def at(self, keys: Ids) -> Floats:
        place = find(self.keys, keys)
        return np.where(place >= 0, self.counts.take(place), 0) if len(self.keys) else np.zeros(len(keys))

    def dense(self, size: int) -> Floats:
        """For the keys from 0 up to `size`."""
        return np.bincount(self.keys, self.counts, size).astype(float)


NO_COUNTS = Counts(np.zeros(0, np.int64), np.zeros(0))
# By what was counted.
Tally = dict[str, Counts]


def add_tallies(tallies: Sequence[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    names = dict.fromkeys(name for tally in tallies for name in tally)
    each = {name: [tally[name] for tally in tallies if name in tally] for name in names}
    return {name: Counts.of(*map(np.concatenate, zip(*parts, strict=True))) for name, parts in each.items()}
