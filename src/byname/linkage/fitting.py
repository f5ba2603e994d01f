"""Fitting a model to a linkage's own pairs, by expectation and maximization."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, sums
from byname.evidence.collection import Collection
from byname.evidence.levels import Comparison
from byname.linkage import rivals
from byname.linkage.equivalents import Votes, equivalents
from byname.linkage.link_types import LinkType
from byname.linkage.model import Model, shipped_model
from byname.linkage.observing import ObservedPairs, Progress, quietly
from byname.linkage.parts import Parts
from byname.linkage.relatives import KINSHIPS
from byname.linkage.scoring import Scorer

# The numbers that fitting starts from count as this many matched pairs, so that 20 records are as safe as 20 million.
PRIOR_PAIRS = 60
# Fitting has converged when a round moves the probabilities by less than this part of all matches.
TOLERANCE, MOST_ROUNDS = 0.002, 60
# Equivalents and households are learned from links, so they wait until a round moves them by less than this.
SETTLED = 0.05
# The m of a contradiction may grow to so many times its first value, and by so much, at the most.
MOST_TIMES, MOST_MORE = 4, 0.1
# So many pairs cannot excuse their own contradiction by making it usual.
EXCEPTIONS = 2
# The log odds of a pair that is ruled out, and the most that any has but a known match, which so beats its rivals.
NEVER, SUREST = -200.0, rivals.MOST_BITS - 12
# Less probable pairs are most of them, and add nothing to the counts.
NEGLIGIBLE = 1e-5


class Labels(NamedTuple):
    """Which edges are known to be one person, and which to be two."""

    same: Flags
    different: Flags


class Fit(NamedTuple):
    scorer: Scorer
    # For each edge: its weight, the part of that which is its households', and its probability.
    weight: Floats
    households: Floats | None
    probability: Floats
    impossible: Flags


class Round(NamedTuple):
    """What each part is told at the start of a round."""

    model: Model
    # The expected matches by kind of record, as the round before has counted them.
    matches: Floats | None
    # Whether households and equivalents count yet.
    settled: bool
    last: bool


class Expected(NamedTuple):
    """What a round expects of one part's edges."""

    # How far the probabilities have moved, and their sum: in all, and by kind of record.
    moved: float
    total: float
    matches: Floats
    # The pairs that are relatives, of each kind.
    relatives: Floats
    # By the comparisons' keys: the expected matches at each level, and the votes for equivalents.
    comparisons: dict[str, Comparison]
    levels: dict[str, Floats]
    votes: dict[str, Votes]


@dataclass
class Fitting:
    """One part's edges in the course of fitting."""

    edges: ObservedPairs
    collection: Collection
    link_type: LinkType
    labels: Labels
    # As of the round before.
    probability: Floats | float = 0.0

    def expect(self, now: Round) -> None:
        """The E step. It sets `expected`, or in the last round `fit`, for the loop to ask for."""
        (a, b, observed), link_type = self.edges, self.link_type
        if now.matches is not None:
            link_type.count(now.matches)
        scorer = Scorer(now.model, self.collection, link_type.population)
        prior = link_type.prior(a, b)
        weighed = scorer.weigh_all(observed, prior)
        before = np.broadcast_to(self.probability, len(a))
        households = link_type.households(a, b, before) if now.settled else None
        weight = weighed.total if households is None else weighed.total + households

        same, ruled_out = self.labels.same, weighed.impossible | self.labels.different
        bits = np.minimum(weight + prior, SUREST)
        bits[ruled_out], bits[same] = NEVER, rivals.MOST_BITS
        self.probability = probability = link_type.probabilities(a, b, bits, last=now.last)
        probability[ruled_out], probability[same] = 0, 1
        if now.last:
            self.fit = Fit(scorer, weight, households, probability, weighed.impossible)
        else:
            self.expected = self._counted(probability, before, weighed.relative_odds, voting=now.settled)

    def _counted(
        self, probability: Floats, before: Floats, relative_odds: Floats, *, voting: bool
    ) -> Expected:
        a, b, _ = self.edges
        likely = np.flatnonzero(probability > NEGLIGIBLE)
        of_likely, votes = probability.take(likely), self.link_type.votes(a, b, probability).take(likely)
        observed = self.edges.take(likely).observed
        return Expected(
            moved=np.abs(probability - before).sum(),
            total=probability.sum(),
            matches=self.link_type.matches(a, b, probability),
            # Two people are strangers or relatives of some kind, in proportion to the odds.
            relatives=relative_odds @ ((1 - probability) / (1 + relative_odds.sum(0))),
            comparisons={key: seen.comparison for key, seen in observed.items()},
            levels={
                key: sums(seen.level, of_likely, len(seen.comparison.m)) for key, seen in observed.items()
            },
            votes={key: own for key, seen in observed.items() if voting and (own := Votes.of(seen, votes))},
        )


def _m_from(
    comparisons: dict[str, Comparison], parts: Sequence[Expected], start: Model
) -> dict[str, dict[str, float]]:
    """Each level's share of the expected matches in its case, drawn towards the m of `start`."""
    fitted = {}
    for key, comparison in comparisons.items():
        if not comparison.fixed:
            first = start.m_of(comparison)
            counts = np.sum([part.levels[key] for part in parts if key in part.levels], 0)
            counts = np.maximum(counts - EXCEPTIONS * comparison.contradicts, 0) + PRIOR_PAIRS * first
            m = counts / np.bincount(comparison.cases, counts)[comparison.cases]
            highest = np.where(comparison.contradicts, np.minimum(MOST_TIMES * first, first + MOST_MORE), 1)
            fitted[key] = dict(zip(comparison.keys, np.minimum(m, highest)[1:].tolist(), strict=True))
    return fitted


def _relatives_from(parts: Sequence[Expected], records_seen: float, start: Model) -> dict[str, float]:
    """How many relatives of each kind a record has, drawn towards the numbers of `start`."""
    found = sum((part.relatives for part in parts), np.zeros(len(KINSHIPS)))
    fitted = {}
    for (who, kinship), count in zip(KINSHIPS.items(), found, strict=True):
        believed = PRIOR_PAIRS * start.relatives.get(who.value, kinship.usual)
        each = float(count / kinship.seen + believed) / float(records_seen + PRIOR_PAIRS)
        fitted[who.value] = min(each, kinship.most)
    return fitted


def _maximized(parts: Sequence[Expected], collection: Collection, records_seen: float, start: Model) -> Model:
    """The M step."""
    comparisons = {key: one for part in parts for key, one in part.comparisons.items()}
    learned = {
        key: equivalents(comparison, votes, collection)
        for key, comparison in comparisons.items()
        if (votes := [part.votes[key] for part in parts if key in part.votes])
    }
    return replace(
        start,
        m={**start.m, **_m_from(comparisons, parts, start)},
        relatives=_relatives_from(parts, records_seen, start),
        equivalents={key: listed for key, listed in learned.items() if listed},
    )


def fit(
    parts: Parts[Fitting],
    collection: Collection,
    *,
    given: Model | None = None,
    start: Model | None = None,
    progress: Progress = quietly,
) -> Model:
    """The model that the edges bear out, from `start` on, by default the shipped one. Each part is left with its `fit`.

    A `given` model stays as it is. Only the share of records that have a match is then fitted.
    """
    edges, records_seen = zip(
        *parts.ask(lambda part: (len(part.edges.a), part.link_type.records_seen)), strict=True
    )
    start = start or shipped_model()
    model, matches = given or start, None
    moved, settled_rounds, converged = np.inf, 0, False
    for done in range(1, MOST_ROUNDS + 1):
        progress(f"Fitting the model to {sum(edges):,} pairs: round {done}")
        last = done == MOST_ROUNDS or converged
        if settled_rounds or moved < SETTLED:
            settled_rounds += 1
        parts.update(partial(Fitting.expect, now=Round(model, matches, settled_rounds > 0, last)))
        if last:
            break
        expected = parts.ask(lambda part: part.expected)
        matches = np.sum([part.matches for part in expected], 0)
        moved = sum(part.moved for part in expected) / (sum(part.total for part in expected) + 1)
        # What the first settled round learns shows only in the next.
        converged = bool(moved < TOLERANCE and settled_rounds > 1)
        if given is None:
            model = _maximized(expected, collection, records_seen[0], start)
            model = replace(model, rounds=done + 1, converged=converged)
    return model
