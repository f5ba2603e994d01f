"""The spellings and places that a collection's own links show to stand for each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids, find, numbered, unpack
from byname.evidence.collection import Collection
from byname.evidence.levels import Comparison, Observed
from byname.evidence.view import places_among
from byname.linkage.groups import in_order
from byname.nets.weights import JOINED_M

# Two values stand for each other once more links than this pair them; fewer are an accident.
ACCIDENTS = 1.3
# Shares are smoothed by the wider population, so the links are counted as if among this many more.
PRIOR_LINKS = 1000
# An edge that counts for less is left out.
LEAST_VOTE = 0.01


def _shares(collection: Collection, vocabulary: str, field: str) -> Floats:
    if vocabulary in collection.lexicons:
        return collection.lexicons[vocabulary].terms.share
    counts = collection.counts(field)
    return np.asarray((counts.dense(len(collection.vocabularies[vocabulary])) + 1) / (counts.total + 1))


class Votes(NamedTuple):
    """The links that put each packed pair of unequal values together, and all that compare two values."""

    pairs: Ids
    links: Floats
    total: float

    @classmethod
    def of(cls, seen: Observed, votes: Floats) -> "Votes | None":
        """From the `votes` of the edges. None for a comparison without a vocabulary."""
        if seen.left is None or seen.right is None or seen.comparison.vocabulary is None:
            return None
        known = seen.known
        edges = np.flatnonzero(known & (seen.left != seen.right) & (votes > LEAST_VOTE))
        x, y = seen.left[edges], seen.right[edges]
        return cls(in_order(x, y), votes[edges], float(votes @ known))


def equivalents(
    comparison: Comparison, votes: Sequence[Votes], collection: Collection
) -> list[tuple[str, str, float]]:
    """The pairs of unequal values that all the `votes` put together oftener than chance, and their weights."""
    vocabulary = str(comparison.vocabulary)
    pairs, place = numbered(np.concatenate([one.pairs for one in votes]))
    links = np.bincount(place, np.concatenate([one.links for one in votes]), len(pairs)) - ACCIDENTS
    a, b = unpack(pairs[links > 0])
    links = links[links > 0]
    shares = collection.derived(_shares, vocabulary, comparison.key)
    # Strangers have the two values in either order. Given names are counted within a sex, which half of the pairs have.
    chance = shares[a] * shares[b] * (1 if vocabulary == "given" else 2)
    ratio = links / (sum(one.total for one in votes) + PRIOR_LINKS) / chance
    # No two values agree better than either does with itself.
    bits = np.log2(np.minimum(ratio, JOINED_M / np.maximum(shares[a], shares[b]))).round(2)
    words = collection.vocabularies[vocabulary]
    return list(zip(words.gather(a).to_list(), words.gather(b).to_list(), bits.tolist(), strict=True))


class Equivalents(NamedTuple):
    """A model's equivalents for one comparison, in the numbers of a vocabulary."""

    # Sorted and packed, and their weights.
    pairs: Ids
    bits: Floats
    # Which words have any. The last entry is for a missing word.
    listed: Flags

    @classmethod
    def of(cls, learned: Sequence[tuple[str, str, float]], words: pl.Series) -> "Equivalents":
        *texts, bits = zip(*learned, strict=True)
        x, y = (places_among(words, side) for side in texts)
        known, listed = (x >= 0) & (y >= 0), np.zeros(len(words) + 1, bool)
        listed[x[known]] = listed[y[known]] = True
        order = np.argsort(pairs := in_order(x, y)[known])
        return cls(pairs[order], np.array(bits, np.float32)[known][order], listed)

    def applied(self, seen: Observed, m: Floats) -> Observed:
        """With the rarity that gives each pair of equivalents at least its learned weight, under these `m`."""
        if seen.left is None or seen.right is None:
            return seen
        at = np.flatnonzero((seen.left != seen.right) & seen.known)
        both_listed = self.listed.take(seen.left.take(at)) & self.listed.take(seen.right.take(at))
        at = at.take(np.flatnonzero(both_listed))
        x, y = seen.left.take(at), seen.right.take(at)
        place = find(self.pairs, in_order(x, y))
        at, rarity = at[place >= 0], seen.rarity.copy()
        rarity[at] = np.maximum(rarity[at], self.bits[place[place >= 0]] - np.log2(m).take(seen.level[at]))
        return seen._replace(rarity=rarity)
