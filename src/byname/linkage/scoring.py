"""From observed agreements to weights, under one model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids
from byname.cores import side_by_side
from byname.evidence import alignment
from byname.evidence.collection import Collection
from byname.evidence.comparisons.same_record import LISTED_TOGETHER
from byname.evidence.explain import Term, terms_of
from byname.evidence.levels import Comparison, Observations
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
    lexicon, ratios = collection.lexicons[name], np.ones(len(alignment.NET_M))
    terms = lexicon.terms
    share = terms.share * ~(terms.initial | terms.wild)
    if len(lexicon) > SAMPLE:
        total = np.cumsum(share, dtype=float)
        sample = terms.take(np.searchsorted(total, (np.arange(SAMPLE) + 0.5) / SAMPLE * total[-1]))
        found = lexicon.neighbours(sample, floor=-np.inf, within=candidates.NARROW, initials=False)
        level = alignment.agreements(found.weight, found.kind, sample, found.query, terms, found.name)
        implied = np.bincount(level, share[found.name] * 2**found.weight, len(ratios)) / SAMPLE
        variants = slice(alignment.CATALOGUED, alignment.UNLIKE)
        ratios[variants] = np.maximum(implied / alignment.NET_M, 0.5)[variants]
    return ratios


def prepared_tokenizer(collection: Collection) -> Tokenizer:
    """Beside it, what fitting needs of the names is worked out ahead, as fitting itself uses only one core."""
    tokenizer, _ = side_by_side(
        lambda: Tokenizer.of(collection),
        lambda: [collection.derived(_m_ratios, name) for name in collection.lexicons],
    )
    return tokenizer


class Weighed(NamedTuple):
    """For some pairs, in bits."""

    # By comparison.
    weights: dict[str, Floats]
    # As [relation, pair]: the odds of being such relatives rather than strangers; and what that takes back.
    relative_odds: Floats
    penalty: Floats
    total: Floats
    impossible: Flags

    def take(self, pairs: Ids) -> "Weighed":
        weights = {key: weight.take(pairs) for key, weight in self.weights.items()}
        penalty, total = self.penalty.take(pairs), self.total.take(pairs)
        return Weighed(
            weights, self.relative_odds.take(pairs, -1), penalty, total, self.impossible.take(pairs)
        )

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

    def weigh(self, observed: Observations, prior: Floats) -> Weighed:
        """For pairs with these log odds beforehand."""
        size, weights, rarities = len(prior), {}, {}
        total, impossible = np.zeros(size, np.float32), np.zeros(size, bool)
        for key, seen in observed.items():
            if self.model.equivalents.get(key):
                seen = self._equivalents_of(seen.comparison).applied(seen, self.m_of(seen.comparison))
            weight = np.log2(self.m_of(seen.comparison), dtype=np.float32).take(seen.level) + seen.rarity
            rarities[key] = seen.rarity
            if seen.comparison.lasting and seen.support is not None and seen.support.max(initial=0) > 1:
                repeats = _SUPPORTS ** np.float32(self.model.growth.get("repetition", 0)) - 1
                shortfalls = seen.comparison.shortfalls(self.m_of(seen.comparison))
                weight += repeats.take(seen.support) * shortfalls.take(seen.level)
            if seen.comparison.impossible.any():
                impossible |= seen.comparison.impossible.take(seen.level)
            weights[key] = weight
            total += weight
        products = relatives.likelihoods(observed, rarities, self._m, size)
        counts = np.array(
            [self.model.relatives.get(who.value, kind.usual) for who, kind in relatives.KINSHIPS.items()]
        )
        relative_odds = products * (counts / (self.records + counts))[:, None]
        penalty = np.log2(1 + relative_odds.sum(0)).astype(np.float32)
        if together := observed.get(LISTED_TOGETHER.key):
            at = np.flatnonzero(together.level)
            penalty[at] = np.maximum(
                penalty[at], relatives.as_listed(products[:, at], together.level[at]) + prior[at]
            )
        penalty *= penalty > WORTH_TELLING
        return Weighed(weights, relative_odds, penalty, total - penalty, impossible)

    def weigh_all(self, observed: Observations, prior: Floats) -> Weighed:
        """`weigh` on all cores, without the weights of the single comparisons."""

        def of_batch(part: slice) -> tuple[Any, ...]:
            return self.weigh({key: seen.take(part) for key, seen in observed.items()}, prior[part])[1:]

        batches = zip(*in_batches(of_batch, len(prior)), strict=True)
        return Weighed({}, *(np.concatenate(arrays, -1) for arrays in batches))

    def terms(self, evidence: Evidence, a: Ids, b: Ids, prior: Floats) -> list[list[Term]]:
        """Each pair's weight in words, term by term."""

        def of_batch(part: slice) -> Iterator[list[Term]]:
            observed = evidence.observe(a[part], b[part])
            weighed, together = self.weigh(observed, prior[part]), observed.pop(LISTED_TOGETHER.key, None)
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
