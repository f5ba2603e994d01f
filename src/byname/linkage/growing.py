"""Groups of any size. The surest groups join first, and are then compared again as whole profiles."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, find, unpack
from byname.evidence.comparisons.life import fit_one_life
from byname.evidence.pairs import Evidence, Pairs
from byname.linkage.choices import Choices
from byname.linkage.contests import OnePool
from byname.linkage.groups import SLAB, Groups, Pairing, connected, counted_from_zero
from byname.linkage.parts import Parts
from byname.linkage.pooled import Pooled
from byname.linkage.resolver import Joins, Partition, Proposal, cut, resolve
from byname.linkage.scoring import Edges, Progress, Scorer, Weighed, in_batches, quietly

# Groups join only where that is likelier than not.
LEAST = 0.5
# Joins that are this likely are made at once. Of the others, a round makes the likelier part, so that what they
# add to the profiles can bear on the rest. Near `LEAST` they are all made.
SURE, LIKELIER_PART, NEAR_LEAST = 0.97, 0.6, 0.62
MOST_ROUNDS = 60
# A pair of groups is forgotten below these log odds. No record that joins them will make up for so much.
HOPELESS_BITS = -11.0
# What speaks against a pair that cannot be one person.
BARRED_BITS = -100.0


class Growth(NamedTuple):
    """How a pair of groups differs from a pair of records. These are fitted."""

    # The odds grow with this power of the larger group's size, and of the smaller one's.
    larger: float = 0.5
    smaller: float = 0.0
    # A contradiction counts this power of the number of records that repeat it.
    repetition: float = 0.5


@dataclass
class Judge:
    """Weighs pairs of groups. Constraints of its own and further evidence are added by a subclass."""

    evidence: Evidence
    scorer: Scorer
    contest: OnePool
    # What it says for a join that few of these records are without one, in bits.
    company: float = 0.0

    def barred(self, groups: Groups, a: Ids, b: Ids) -> Flags:
        return groups.are_apart(a, b)

    def bits(self, groups: Groups, edges: Edges, weighed: Weighed, prior: Floats) -> Floats:
        growth = Growth(**self.scorer.model.growth)
        sizes = groups.sizes.take(edges.a), groups.sizes.take(edges.b)
        larger, smaller = np.maximum(*sizes), np.minimum(*sizes)
        grown = growth.larger * np.log2(larger) + growth.smaller * np.log2(smaller) + self.company / smaller
        return np.asarray(weighed.total + prior + grown)

    def probabilities(self, groups: Groups, pairing: Pairing, choices: Choices, unlike: Floats) -> Floats:
        return choices.probabilities(unlike)

    def affected(self, groups: Groups, grown: Flags, a: Ids, b: Ids) -> Flags:
        """Which pairs must be weighed again, now that some groups have `grown`."""
        return np.asarray(grown.take(a) | grown.take(b))

    def suggested(self, groups: Groups, grown: Flags) -> Ids:
        """The sorted, packed pairs that become candidates, now that some groups have `grown`. All are `affected`."""
        return np.zeros(0, np.int64)

    def weigh(self, groups: Groups, pairs: Ids, prior: Floats | None = None) -> Pairing:
        a, b = unpack(pairs)
        prior = self.contest.prior(groups.firsts.take(a), groups.firsts.take(b)) if prior is None else prior
        bits, against = np.full(len(a), -np.inf, np.float32), np.full(len(a), BARRED_BITS, np.float32)
        evidence = self.evidence.between(groups.profiles, groups.profiles)

        def of_batch(part: slice) -> None:
            x, y = a[part], b[part]
            at = part.start + np.flatnonzero(fit_one_life(Pairs(evidence, x, y)) & ~self.barred(groups, x, y))
            edges = Edges(a[at], b[at], evidence.observe(a[at], b[at]))
            weighed = self.scorer.weigh(edges.observed, prior[at])
            bits[at] = np.where(weighed.impossible, -np.inf, self.bits(groups, edges, weighed, prior[at]))
            against[at] = np.where(weighed.impossible, BARRED_BITS, weighed.against())

        if len(a):
            in_batches(of_batch, len(a))
        return Pairing(pairs, prior, bits, against)

    def hopeful(self, groups: Groups, pairs: Ids, progress: Progress = quietly) -> Pairing:
        """Those of the candidate `pairs` that are not hopeless. Only a slab of the others is held at a time."""
        slabs = []
        for first in range(0, max(len(pairs), 1), SLAB):
            progress(f"Weighing {len(pairs):,} pairs: {first / max(len(pairs), 1):.0%}")
            pairing = self.weigh(groups, pairs[first : first + SLAB])
            slabs.append(pairing.take(pairing.bits > HOPELESS_BITS))
        return Pairing(*map(np.concatenate, zip(*slabs, strict=True)))


def threshold(probability: Floats) -> float:
    """How likely a choice must be to be followed in this round, given those of the whole pool."""
    doubtful = probability[(probability > LEAST) & (probability < SURE)]
    if np.count_nonzero(probability >= SURE) > len(doubtful) or not len(doubtful):
        return SURE
    cut = float(np.quantile(doubtful, 1 - LIKELIER_PART, method="lower"))
    return cut if cut > NEAR_LEAST and len(doubtful) > 1 else float(doubtful.min())


def regrouped(judge: Judge, groups: Groups, pairing: Pairing, a: Ids, b: Ids) -> tuple[Groups, Pairing]:
    """After the groups (a, b) have joined."""
    new = counted_from_zero(connected(a, b, len(groups)))
    grown = np.bincount(new) > 1
    # A hopeless pair that stays as it is would only be asked for again, as a rival's.
    kept = pairing.bits > HOPELESS_BITS
    kept[~kept] = ~np.logical_or(*(grown.take(new.take(side)) for side in unpack(pairing.pairs[~kept])))
    pairing, groups = pairing.take(kept).between(new), groups.merged(new)
    if len(more := judge.suggested(groups, grown)):
        more = more[find(pairing.pairs, more) < 0]
        prior = judge.contest.prior(*(groups.firsts.take(side) for side in unpack(more)))
        pairing = pairing.adding(Pairing(more, prior, prior, prior))
    stale = np.flatnonzero(judge.affected(groups, grown, *unpack(pairing.pairs)))
    fresh = judge.weigh(groups, pairing.pairs[stale], pairing.prior[stale])
    pairing.bits[stale], pairing.against[stale] = fresh.bits, fresh.against
    return groups, pairing


@dataclass
class Growing:
    """The records of a pool, or of one of its parts, in the groups that the rounds so far have made."""

    judge: Judge
    groups: Groups
    pairing: Pairing
    # Each group's number in the whole pool, by which ties are broken.
    numbers: Ids
    # Packed: the pairs that are known to be one person, and each record with each of its parents.
    same: Ids
    parents: Ids
    rounds: tuple[Joins, ...] = ()

    @classmethod
    def of(cls, pooled: Pooled, judge: Judge, records: Groups, progress: Progress = quietly) -> "Growing":
        pairing = judge.hopeful(records, pooled.pairs, progress)
        return cls(judge, records, pairing, pooled.places, pooled.verdicts.same, pooled.parents)

    def _joining(self, least: float) -> Joins:
        """The groups that join at this `threshold`. Before any choice is made, those that are known to."""
        if not self.rounds:
            firsts = connected(*unpack(self.same), len(self.groups))
            joined = np.flatnonzero(firsts != np.arange(len(firsts)))
            return Joins(joined, firsts[joined], np.ones(len(joined)))
        followed = self.choices.compatible(self.probability >= least, self.unlike, self.groups.sizes)
        return Joins(self.choices.chooser, self.choices.chosen, self.probability).where(followed)

    def absorbed(self, least: float) -> Ids:
        """The numbers of the groups that would become part of an earlier one."""
        a, b, _ = self._joining(least)
        return self.numbers.compress(connected(a, b, len(self.groups)) != np.arange(len(self.groups)))

    def join(self, least: float, absorbed: Ids) -> None:
        """Given all that are `absorbed` in the whole pool, in order."""
        (a, b, probability), firsts = self._joining(least), self.groups.firsts
        if self.rounds:
            # The choices take as much memory as the pairs.
            del self.choices, self.unlike
        self.rounds += (Joins(firsts.take(a), firsts.take(b), probability),)
        if len(absorbed):
            self.groups, self.pairing = regrouped(self.judge, self.groups, self.pairing, a, b)
            staying = self.numbers[firsts.searchsorted(self.groups.firsts)]
            self.numbers = staying - absorbed.searchsorted(staying)
        self._choose()

    def _choose(self) -> None:
        """Each group's best other group, compared with its rivals."""
        self.choices = choices = Choices.of(self.pairing, self.numbers)
        unweighed = choices.displacing.compress(find(self.pairing.pairs, choices.displacing) < 0)
        self.pairing = self.pairing.adding(self.judge.weigh(self.groups, unweighed))
        self.unlike = choices.unlikeness(self.pairing)
        probability = self.judge.probabilities(self.groups, self.pairing, choices, self.unlike)
        self.probability = np.where(
            choices.are_tied(self.unlike), np.minimum(probability, LEAST), probability
        )

    def proposal(self) -> Proposal:
        """Once nothing more joins."""
        pairs, probability, tied = self.choices.with_rivals(self.probability, self.unlike)
        a, b = (self.groups.firsts.take(side) for side in unpack(pairs))
        return Proposal(
            len(self.groups.of_record), [*self.rounds], Joins(a, b, probability), tied, self.parents
        )


def grow(parts: Parts[Growing], precision: float | None, progress: Progress = quietly) -> Parts[Partition]:
    """From single records to people. A round's threshold goes by the choices of all parts."""
    least = 1.0
    for done in range(MOST_ROUNDS):
        absorbed = np.sort(np.concatenate(parts.ask(partial(Growing.absorbed, least=least))))
        if done and not len(absorbed):
            break
        parts.update(partial(Growing.join, least=least, absorbed=absorbed))
        found = parts.ask(lambda part: (len(part.groups.of_record), len(part.groups), part.probability))
        records, groups, probabilities = zip(*found, strict=True)
        progress(f"Joining {sum(records):,} records into {sum(groups):,} people: round {done + 1}")
        least = threshold(np.concatenate(probabilities))
    proposals = parts.map(Growing.proposal)
    return proposals.map(partial(resolve, least=cut(proposals, precision)))
