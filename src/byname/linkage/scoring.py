"""From observed agreements to weights, under one model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids
from byname.cores import side_by_side
from byname.evidence import alignment
from byname.evidence.collection import Collection
from byname.evidence.comparisons.same_record import LISTED_TOGETHER
from byname.evidence.explain import Term, terms_of
from byname.evidence.levels import Comparison, Observations, Observed
from byname.evidence.pairs import Evidence
from byname.evidence.values import MOST_SUPPORT
from byname.linkage import relatives
from byname.linkage.equivalents import Equivalents
from byname.linkage.model import Model
from byname.linkage.observing import in_batches
from byname.linkage.tokens import Tokenizer
from byname.nets import candidates

# The names sampled to find how much weight the net spreads over a collection.
SAMPLE = 150
# A term of fewer bits would show as 0.0.
WORTH_TELLING = 0.05
_SUPPORTS = np.arange(MOST_SUPPORT + 1, dtype=np.float32)


def _m_ratios(collection: Collection, name: str) -> Floats:
    """For each agreement of names, the m that the net's weights imply among these names, over the m that it assumes.

    A collection with many odd spellings gives a name more neighbours, and each deserves less.
    """
    lexicon = collection.lexicons[name]
    ratios = np.ones(len(alignment.NET_M))
    terms = lexicon.terms
    share = terms.share * ~(terms.initial | terms.wild)
    if len(lexicon) > SAMPLE:
        # Names are sampled in proportion to their shares.
        total = np.cumsum(share, dtype=float)
        sample = terms.take(np.searchsorted(total, (np.arange(SAMPLE) + 0.5) / SAMPLE * total[-1]))
        found = lexicon.neighbours(sample, floor=-np.inf, within=candidates.NARROW, initials=False)
        level = alignment.agreements(found.weight, found.kind, sample, found.query, terms, found.name)
        implied = np.bincount(level, share[found.name] * 2**found.weight, len(ratios)) / SAMPLE
        variants = slice(alignment.CATALOGUED, alignment.UNLIKE)
        ratios[variants] = np.maximum(implied / alignment.NET_M, 0.5)[variants]
    return ratios


def prepared_tokenizer(collection: Collection) -> Tokenizer:
    """The collection's tokenizer. Meanwhile another core works out the `_m_ratios`, which fitting will need."""
    tokenizer, _ = side_by_side(
        lambda: Tokenizer.of(collection),
        lambda: [collection.derived(_m_ratios, name) for name in collection.lexicons],
    )
    return tokenizer


class Weighed(NamedTuple):
    """For some pairs, in bits."""

    # The match weight of each comparison, by its key.
    weights: dict[str, Floats]
    # As [relation, pair]: the odds of being such relatives rather than strangers.
    relative_odds: Floats
    # What is taken off because relatives would agree as much, and the weight of the pair after that.
    penalty: Floats
    total: Floats
    impossible: Flags

    def take(self, pairs: Ids) -> "Weighed":
        weights = {key: weight.take(pairs) for key, weight in self.weights.items()}
        penalty, total = self.penalty.take(pairs), self.total.take(pairs)
        return Weighed(
            weights, self.relative_odds.take(pairs, -1), penalty, total, self.impossible.take(pairs)
        )

    @classmethod
    def concat(cls, batches: Sequence["Weighed"]) -> "Weighed":
        """Without the weights of the single comparisons."""
        _, *fields = zip(*batches, strict=True)
        return cls({}, *(np.concatenate(arrays, -1) for arrays in fields))

    def against(self) -> Floats:
        """All that speaks against each pair."""
        return sum((np.minimum(weight, 0) for weight in self.weights.values()), np.zeros_like(self.total))


@dataclass(frozen=True)
class Scorer:
    """A model, put to one collection in which a record's match is sought among so many `records`."""

    model: Model
    collection: Collection
    records: int
    _m: dict[str, Floats] = field(default_factory=dict, repr=False)
    _equivalents: dict[str, Equivalents] = field(default_factory=dict, repr=False)

    def m_of(self, comparison: Comparison) -> Floats:
        """By the levels' numbers. Those of names are corrected by `_m_ratios`."""
        if comparison.key not in self._m:
            m = self.model.m_of(comparison)
            if comparison.vocabulary in self.collection.lexicons:
                ratios = self.collection.derived(_m_ratios, comparison.vocabulary)
                m[1:] /= [ratios[alignment.AGREEMENTS.index(level.key)] for level in comparison.levels]
            self._m[comparison.key] = m
        return self._m[comparison.key]

    def _equivalents_of(self, comparison: Comparison) -> Equivalents:
        if (key := comparison.key) not in self._equivalents:
            words = self.collection.vocabularies[str(comparison.vocabulary)]
            self._equivalents[key] = Equivalents.of(self.model.equivalents[key], words)
        return self._equivalents[key]

    def _weight(self, seen: Observed) -> Floats:
        """log2(m / u) for one comparison."""
        m = self.m_of(seen.comparison)
        weight: Floats = np.log2(m, dtype=np.float32).take(seen.level) + seen.rarity
        if seen.comparison.lasting and seen.support is not None and seen.support.max(initial=0) > 1:
            # A disagreement that several records of both groups repeat is no slip, and counts more than once.
            repeats = _SUPPORTS ** np.float32(self.model.growth.get("repetition", 0)) - 1
            weight += repeats.take(seen.support) * seen.comparison.shortfalls(m).take(seen.level)
        return weight

    def _penalty(
        self, observed: Observations, rarities: dict[str, Floats], prior: Floats
    ) -> tuple[Floats, Floats]:
        """The `relative_odds` and the `penalty` of `Weighed`."""
        likelihoods = relatives.likelihoods(observed, rarities, self._m, len(prior))
        counts = np.array(
            [self.model.relatives.get(who.value, kind.usual) for who, kind in relatives.KINSHIPS.items()]
        )
        odds = likelihoods * (counts / (self.records + counts))[:, None]
        penalty = np.log2(1 + odds.sum(0)).astype(np.float32)
        if together := observed.get(LISTED_TOGETHER.key):
            # The file itself says that these are relatives, unless they are one person.
            at = np.flatnonzero(together.level)
            needed = relatives.as_listed(likelihoods[:, at], together.level[at])
            penalty[at] = np.maximum(penalty[at], needed + prior[at])
        penalty *= penalty > WORTH_TELLING
        return odds, penalty

    def weigh(self, observed: Observations, prior: Floats) -> Weighed:
        """For pairs with these log odds beforehand."""
        weights, rarities = {}, {}
        total, impossible = np.zeros(len(prior), np.float32), np.zeros(len(prior), bool)
        for key, seen in observed.items():
            if self.model.equivalents.get(key):
                seen = self._equivalents_of(seen.comparison).applied(seen, self.m_of(seen.comparison))
            weights[key], rarities[key] = self._weight(seen), seen.rarity
            total += weights[key]
            if seen.comparison.impossible.any():
                impossible |= seen.comparison.impossible.take(seen.level)
        relative_odds, penalty = self._penalty(observed, rarities, prior)
        return Weighed(weights, relative_odds, penalty, total - penalty, impossible)

    def weigh_all(self, observed: Observations, prior: Floats) -> Weighed:
        """`weigh` on all cores, without the weights of the single comparisons, which would take much memory."""

        def of_batch(part: slice) -> Weighed:
            batch = {key: seen.take(part) for key, seen in observed.items()}
            return self.weigh(batch, prior[part])._replace(weights={})

        return Weighed.concat(in_batches(of_batch, len(prior)))

    def terms(self, evidence: Evidence, a: Ids, b: Ids, prior: Floats) -> list[list[Term]]:
        """Each pair's weight in words, term by term."""

        def of_batch(part: slice) -> Iterator[list[Term]]:
            observed = evidence.observe(a[part], b[part])
            weighed = self.weigh(observed, prior[part])
            # Being listed together is told as the reason for the penalty, not as a term of its own.
            together = observed.pop(LISTED_TOGETHER.key, None)
            words = [kind.words for kind in relatives.KINSHIPS.values()]
            for pair, terms in enumerate(terms_of(evidence, observed, weighed.weights, len(weighed.total))):
                if penalty := float(weighed.penalty[pair]):
                    if together and together.level[pair]:
                        said = LISTED_TOGETHER.label, LISTED_TOGETHER.levels[together.level[pair] - 1].label
                    else:
                        said = "could be a relative", words[weighed.relative_odds[:, pair].argmax()]
                    terms.append((*said, None, None, -penalty))
                yield terms

        return [terms for batch in in_batches(lambda part: list(of_batch(part)), len(a)) for terms in batch]
