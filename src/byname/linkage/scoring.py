"""From observed agreements to weights, under one model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from byname.arrays import Flags, Floats, Ids, find, pack
from byname.cores import on_all_cores, side_by_side
from byname.evidence import alignment
from byname.evidence.collection import Collection
from byname.evidence.comparisons.same_record import LISTED_TOGETHER
from byname.evidence.explain import Term, terms_of
from byname.evidence.levels import Comparison, Observations, joined
from byname.evidence.pairs import Evidence
from byname.evidence.values import MOST_SUPPORT
from byname.linkage import relatives
from byname.linkage.equivalents import Equivalents
from byname.linkage.model import Model
from byname.linkage.tokens import Tokenizer
from byname.nets import candidates

Result = TypeVar("Result")

BATCH = 1 << 16
# A pair is dropped when, before anything is fitted, its odds are this many bits below even. What the files then
# teach about themselves moves a pair by less.
MARGIN = 10.0
# The names sampled to find how much weight the net spreads over a collection.
SAMPLE = 150
# A term of fewer bits would show as 0.0.
WORTH_TELLING = 0.05
_SUPPORTS = np.arange(MOST_SUPPORT + 1, dtype=np.float32)

# Is told, in a few words, what a long run is doing.
Progress = Callable[[str], None]


def quietly(_step: str) -> None:
    pass


class Edges(NamedTuple):
    """Pairs of rows, in order, with the evidence on each."""

    a: Ids
    b: Ids
    observed: Observations

    def take(self, pairs: Ids) -> "Edges":
        return Edges(
            self.a.take(pairs),
            self.b.take(pairs),
            {key: seen.take(pairs) for key, seen in self.observed.items()},
        )

    def plain_weight(self) -> Floats:
        return sum(
            (seen.plain_weights() for seen in self.observed.values()), np.zeros(len(self.a), np.float32)
        )

    def among(self, pairs: Ids) -> Flags:
        """Which edges are among the sorted, packed `pairs`."""
        return find(pairs, pack(self.a, self.b)) >= 0

    @classmethod
    def concat(cls, batches: Sequence["Edges"]) -> "Edges":
        a, b, observed = zip(*batches, strict=True)
        return cls(np.concatenate(a), np.concatenate(b), joined(observed, list(map(len, a))))


def least_weight(records: int) -> float:
    """The weight that a pair needs to be kept, when its rivals are this many `records`."""
    return float(np.log2(records)) - MARGIN


def in_batches(work: Callable[[slice], Result], size: int, progress: Progress = quietly) -> list[Result]:
    """`work` for each batch of `size` pairs, on all cores. There is always one batch."""
    count = -(-size // BATCH)
    # A job is shared evenly between two cores, unless a batch's fixed cost would be most of it.
    step = -(-size // (count + count % 2)) if size > BATCH // 4 else BATCH

    def of_batch(first: int) -> Result:
        progress(f"Weighing {size:,} pairs: {first / max(size, 1):.0%}")
        return work(slice(first, first + step))

    return on_all_cores(of_batch, range(0, size, step)) if size > step else [of_batch(0)]


def observe_all(
    evidence: Evidence, a: Ids, b: Ids, floor: float, keep: Flags, progress: Progress = quietly
) -> Edges:
    """The pairs that weigh at least `floor`, and those marked to `keep`."""

    def of_batch(part: slice) -> Edges:
        edges = Edges(a[part], b[part], evidence.observe(a[part], b[part]))
        return edges.take(np.flatnonzero((edges.plain_weight() >= floor) | keep[part]))

    return Edges.concat(in_batches(of_batch, len(a), progress))


def _crowding(collection: Collection, name: str) -> Floats:
    """For each agreement of names, the m that the net's weights imply among these names, over the m that it assumes.

    A collection with many odd spellings gives a name more neighbours, and each deserves less.
    """
    lexicon, crowding = collection.lexicons[name], np.ones(len(alignment.NET_M))
    terms = lexicon.terms
    share = terms.share * ~(terms.initial | terms.wild)
    if len(lexicon) > SAMPLE:
        total = np.cumsum(share, dtype=float)
        sample = terms.take(np.searchsorted(total, (np.arange(SAMPLE) + 0.5) / SAMPLE * total[-1]))
        found = lexicon.neighbours(sample, floor=-np.inf, within=candidates.NARROW, initials=False)
        level = alignment.agreements(found.weight, found.kind, sample, found.query, terms, found.name)
        implied = np.bincount(level, share[found.name] * 2**found.weight, len(crowding)) / SAMPLE
        variants = slice(alignment.CATALOGUED, alignment.UNLIKE)
        crowding[variants] = np.maximum(implied / alignment.NET_M, 0.5)[variants]
    return crowding


def prepared_tokenizer(collection: Collection) -> Tokenizer:
    """Beside it, what fitting needs of the names is worked out ahead, as fitting itself uses only one core."""
    tokenizer, _ = side_by_side(
        lambda: Tokenizer.of(collection),
        lambda: [collection.derived(_crowding, name) for name in collection.lexicons],
    )
    return tokenizer


class Weighed(NamedTuple):
    """For some pairs, in bits."""

    # By comparison.
    weights: dict[str, Floats]
    # As [relation, pair]: the odds of being such relatives rather than strangers; and what that takes back.
    kin: Floats
    doubt: Floats
    total: Floats
    impossible: Flags

    def take(self, pairs: Ids) -> "Weighed":
        weights = {key: weight.take(pairs) for key, weight in self.weights.items()}
        doubt, total = self.doubt.take(pairs), self.total.take(pairs)
        return Weighed(weights, self.kin.take(pairs, -1), doubt, total, self.impossible.take(pairs))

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
                crowding = self.collection.derived(_crowding, comparison.vocabulary)
                m[1:] /= [crowding[alignment.AGREEMENTS.index(level.key)] for level in comparison.levels]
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
        kin = products * (counts / (self.records + counts))[:, None]
        doubt = np.log2(1 + kin.sum(0)).astype(np.float32)
        if together := observed.get(LISTED_TOGETHER.key):
            at = np.flatnonzero(together.level)
            doubt[at] = np.maximum(
                doubt[at], relatives.as_listed(products[:, at], together.level[at]) + prior[at]
            )
        doubt *= doubt > WORTH_TELLING
        return Weighed(weights, kin, doubt, total - doubt, impossible)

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
                if doubt := float(weighed.doubt[pair]):
                    if together and together.level[pair]:
                        said = LISTED_TOGETHER.label, LISTED_TOGETHER.levels[together.level[pair] - 1].label
                    else:
                        said = "could be a relative", words[weighed.kin[:, pair].argmax()]
                    terms.append((*said, None, None, -doubt))
                yield terms

        return [terms for batch in in_batches(lambda part: list(of_batch(part)), len(a)) for terms in batch]
