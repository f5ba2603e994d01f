"""The rate of each level of agreement, estimated from counts that add up over batches."""

from dataclasses import dataclass, field

import numpy as np

from byname.evidence import names
from byname.evidence.collection import Collection
from byname.evidence.levels import Observed
from byname.linkage.kin import RELATIONS, SIBLING, likelihoods
from byname.nets import Lexicon, candidates
from byname.nets.ranges import Floats

# The default rates count as this many matched pairs, so that 20 records are as safe as 20 million.
PRIOR_PAIRS = 60
# Parents avoid giving two children one name, but not names that weigh as little as this (Ella and Isabella).
LOOSE_BITS = 2.0
# The names sampled to find how much weight the net spreads over a collection.
SAMPLE = 150

Counts = dict[str, Floats]


def count_levels(observed: list[Observed], probability: Floats) -> Counts:
    """The expected number of matched pairs at each level of each comparison."""
    return {
        seen.comparison.name: np.bincount(seen.level, probability, len(seen.comparison.rates))
        for seen in observed
    }


def _spread_of_net(lexicon: Lexicon) -> Floats:
    """For each level, the rate that the net's weights imply among these names, over the rate that it assumes.

    A collection with many odd spellings gives a name more neighbours, and each deserves less.
    """
    terms, spread = lexicon.terms, np.ones(len(names.NET_RATES))
    share = terms.share * ~(terms.initial | terms.wild)
    if len(lexicon) > SAMPLE:
        total = np.cumsum(share, dtype=float)
        sample = terms.take(np.searchsorted(total, (np.arange(SAMPLE) + 0.5) / SAMPLE * total[-1]))
        found = lexicon.neighbours(sample, floor=-np.inf, within=candidates.NARROW, initials=False)
        level = names.name_levels(found.weight, found.kind, sample, found.query, terms, found.name)
        implied = np.bincount(level, share[found.name] * 2**found.weight, len(spread)) / SAMPLE
        variants = slice(names.CATALOGUED, names.UNLIKE)
        spread[variants] = np.maximum(implied / names.NET_RATES, 0.5)[variants]
    return np.asarray(np.r_[spread, spread[1:]])


@dataclass(frozen=True)
class Rates:
    # See `_spread_of_net`; by field.
    spread: dict[str, Floats]
    counts: Counts = field(default_factory=dict)
    # How many of each of the `RELATIONS` a record has.
    relatives: tuple[float, ...] = tuple(relation.least for relation in RELATIONS)

    @classmethod
    def default(cls, collection: Collection) -> "Rates":
        return cls({name: _spread_of_net(lexicon) for name, lexicon in collection.lexicons.items()})

    def of(self, seen: Observed) -> Floats:
        comparison = seen.comparison
        if comparison.fixed or comparison.name not in self.counts:
            return comparison.rates
        counts = self.counts[comparison.name] + PRIOR_PAIRS * comparison.rates
        rates: Floats = counts / np.bincount(comparison.groups, counts)[comparison.groups]
        return np.asarray(np.minimum(rates, comparison.highest_rates))

    def counted(
        self, observed: list[Observed], probability: Floats, kin: list[Floats], records: float
    ) -> "Rates":
        """The rates that these probabilities, and the odds of `as_kin`, imply for so many `records`."""
        unmatched = (1 - probability) / (1 + sum(kin))
        relatives = (
            float(
                np.clip(
                    unmatched @ odds / relation.seen / (records + PRIOR_PAIRS), relation.least, relation.most
                )
            )
            for odds, relation in zip(kin, RELATIONS, strict=True)
        )
        return Rates(self.spread, count_levels(observed, probability), tuple(relatives))

    def _spread(self, seen: Observed) -> Floats | float:
        return self.spread[seen.comparison.field] if seen.comparison.field else 1.0

    def weights(self, observed: list[Observed]) -> list[Floats]:
        return [seen.weights(self.of(seen) / self._spread(seen)) for seen in observed]

    def as_kin(self, observed: list[Observed], weights: list[Floats], records: int) -> list[Floats]:
        """For each relation, each pair's odds of being such relatives rather than strangers among the `records`.

        However rare a family's names are, only what is a person's own tells them from their relatives.
        """
        kin = likelihoods(observed, weights)
        for seen, weight in zip(observed, weights, strict=True):
            if not np.isnan(rates := seen.comparison.sibling_rates).all():
                own = np.nan_to_num(seen.weights(rates / self._spread(seen)), copy=False)
                if seen.comparison.field:
                    np.maximum(own, np.minimum(LOOSE_BITS - weight, 0), out=own)
                kin[RELATIONS.index(SIBLING)] *= np.exp2(own)
        return [odds * (count / (records + count)) for odds, count in zip(kin, self.relatives, strict=True)]
