"""Estimating a linkage's parameters from its own pairs, by expectation and maximization."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from byname.evidence.collection import Collection
from byname.linkage import rivals
from byname.linkage.habits import habits_of
from byname.linkage.households import household_weights
from byname.linkage.priors import Prior, count_strata
from byname.linkage.rates import Rates
from byname.linkage.repeats import repeats_of
from byname.linkage.scoring import Edges, Progress, quietly
from byname.nets.ranges import Flags, Floats, Ids

ROUNDS = 12
# Habits and households are learned from links, so they wait until the rates have settled this many rounds.
SETTLING = 4
# Messages passed between rivals in each round, and at the end.
MESSAGES, LAST_MESSAGES = 3, 25
# Terms that come from more than the two records: a name, and the words for a gain and for a loss.
HOUSEHOLD = ("household", "others of it are linked alike", "others of it are linked elsewhere")
FAMILY = ("family", "", "partly shared with relatives")
# A term of fewer bits would show as 0.0.
WORTH_TELLING = 0.05


class Contest(Protocol):
    """How the weights of pairs become probabilities."""

    # The records among which one's match is sought.
    field_size: int
    # All pairs, divided by that.
    seekers: float

    def probabilities(self, edges: Edges, bits: Floats, *, last: bool) -> Floats: ...

    def prior(self, edges: Edges, probability: Floats | None) -> Floats: ...

    def votes(self, edges: Edges, probability: Floats) -> Floats:
        """The probabilities, less where several edges are one person's, who has only one vote on a habit."""


@dataclass
class TwoFiles:
    """Each record has one match at most; or, unless `one_to_one`, each left record has."""

    strata: tuple[Ids, Ids]
    one_to_one: bool
    _free: Floats | None = None

    def __post_init__(self) -> None:
        self._first = Prior.first(*map(count_strata, self.strata), one_to_one=self.one_to_one)
        self.field_size = max(map(len, self.strata)) if self.one_to_one else len(self.strata[1])
        self.seekers = len(self.strata[0]) * len(self.strata[1]) / self.field_size

    def prior(self, edges: Edges, probability: Floats | None) -> Floats:
        left, right = self.strata[0].take(edges.a), self.strata[1].take(edges.b)
        if probability is None:
            return self._first.weights(left, right)
        matched = count_strata(left, probability), count_strata(right, probability)
        return replace(self._first, matched=matched).weights(left, right)

    def votes(self, edges: Edges, probability: Floats) -> Floats:
        votes: Floats = probability / np.maximum(np.bincount(edges.b, probability), 1).take(edges.b)
        return votes

    def probabilities(self, edges: Edges, bits: Floats, *, last: bool) -> Floats:
        odds = rivals.odds_of(bits)
        if not self.one_to_one:
            return rivals.many_to_one(edges.a, odds)
        rounds, free = (LAST_MESSAGES, None) if last else (MESSAGES, self._free)
        probability, self._free = rivals.one_to_one(edges.a, edges.b, odds, rounds, free)
        return rivals.with_exchanges(edges.a, edges.b, odds, probability) if last else probability


@dataclass
class OnePool:
    """A record may have any number of duplicates, at one rate within its own file and another across files."""

    files: Ids
    # Before anything is estimated, a record has this many duplicates. That belief counts as this many records.
    duplicates = 0.2
    prior_records = 20

    def __post_init__(self) -> None:
        self.field_size, self.seekers = len(self.files), len(self.files) / 2

    def prior(self, edges: Edges, probability: Floats | None) -> Floats:
        across, size = (self.files[edges.a] != self.files[edges.b]).astype(int), self.field_size
        within = (np.bincount(self.files) ** 2).sum()
        pairs = np.maximum([within - size, size**2 - within], 2) / 2
        found = np.full(2, self.duplicates * size / 2)
        if probability is not None:
            found = (np.bincount(across, probability, 2) * size + found * self.prior_records) / (
                size + self.prior_records
            )
        share = np.minimum(found / pairs, 0.5)
        odds: Floats = np.log2(share / (1 - share))[across]
        return odds

    def votes(self, edges: Edges, probability: Floats) -> Floats:
        links = np.maximum(sum(np.bincount(rows, probability, self.field_size) for rows in edges[:2]), 1)
        votes: Floats = probability / (links.take(edges.a) * links.take(edges.b))
        return votes

    def probabilities(self, edges: Edges, bits: Floats, *, last: bool) -> Floats:
        odds = rivals.odds_of(bits)
        return np.asarray(odds / (1 + odds))


class Estimate(NamedTuple):
    rates: Rates
    # For each edge: the weight of each comparison; further terms by name; the odds beforehand, as a weight.
    weights: list[Floats]
    further: dict[tuple[str, str, str], Floats]
    prior: Floats
    probability: Floats

    def total(self) -> Floats:
        return sum(self.further.values(), sum(self.weights, np.zeros(len(self.prior), np.float32)))


def estimate(
    edges: Edges,
    collection: Collection,
    contest: Contest,
    *,
    same: Flags,
    different: Flags,
    homes: tuple[Ids, Ids] | None = None,
    progress: Progress = quietly,
) -> Estimate:
    """The probability of each edge. The edges known to be the `same` person, or `different` ones, stay so."""
    rates, habits, probability = Rates.default(collection), habits_of(edges.observed, collection), None
    repeats = repeats_of(edges.observed, collection) if isinstance(contest, OnePool) else {}
    for done in range(1, ROUNDS + 1):
        progress(f"Estimating from {len(edges.a):,} pairs: round {done} of {ROUNDS}")
        weights, further = rates.weights(edges.observed), {}
        if probability is not None and done > SETTLING:
            for place, repeated in repeats.items():
                weights[place] = repeated.raised(weights[place], probability)
            votes = contest.votes(edges, probability)
            for place, habit in habits.items():
                weights[place] = habit.raised(weights[place], votes)
            if homes:
                further[HOUSEHOLD] = household_weights(edges.a, edges.b, homes, probability)
        kin = rates.as_kin(edges.observed, weights, contest.field_size)
        doubt = np.log2(1 + sum(kin)).astype(np.float32)
        further[FAMILY] = -doubt * (doubt > WORTH_TELLING)
        result = Estimate(rates, weights, further, contest.prior(edges, probability), np.zeros(0))
        bits = np.minimum(result.total() + result.prior, rivals.MOST_BITS - 12)
        bits[same], bits[different] = rivals.MOST_BITS, -200
        probability = contest.probabilities(edges, bits, last=done == ROUNDS)
        probability[same], probability[different] = 1, 0
        rates = rates.counted(edges.observed, probability, kin, contest.seekers)
    assert probability is not None
    return result._replace(probability=probability)
