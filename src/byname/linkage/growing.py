"""Groups of any size. The surest groups join first, and are then compared again as whole profiles."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from byname.arrays import Floats, Ids, find, unpack
from byname.linkage.choices import Choices
from byname.linkage.group_scoring import HOPELESS_BITS, GroupScorer
from byname.linkage.groups import Groups, ScoredPairs, connected, counted_from_zero
from byname.linkage.observing import Progress, quietly
from byname.linkage.parts import Parts
from byname.linkage.pooled import PooledRun
from byname.linkage.resolver import Joins, Partition, Proposal, cut, resolve

# Groups join only where that is likelier than not.
LEAST = 0.5
# Joins that are this likely are made at once. Of the others, a round makes the likelier part, so that what they
# add to the profiles can bear on the rest. Near `LEAST` they are all made.
SURE, LIKELIER_PART, NEAR_LEAST = 0.97, 0.6, 0.62
MOST_ROUNDS = 60


def threshold(probability: Floats) -> float:
    """How likely a choice must be to be followed in this round, given those of the whole pool."""
    doubtful = probability[(probability > LEAST) & (probability < SURE)]
    if np.count_nonzero(probability >= SURE) > len(doubtful) or not len(doubtful):
        return SURE
    least = float(np.quantile(doubtful, 1 - LIKELIER_PART, method="lower"))
    return least if least > NEAR_LEAST and len(doubtful) > 1 else float(doubtful.min())


def regrouped(
    group_scorer: GroupScorer, groups: Groups, scored: ScoredPairs, a: Ids, b: Ids
) -> tuple[Groups, ScoredPairs]:
    """After the groups (a, b) have joined."""
    new = counted_from_zero(connected(a, b, len(groups)))
    grown = np.bincount(new) > 1
    # Hopeless pairs are dropped where a group has grown. The others are kept, or `_choose` would weigh them again.
    kept = scored.bits > HOPELESS_BITS
    has_grown = grown.take(new)
    kept[~kept] = ~np.logical_or(*map(has_grown.take, unpack(scored.pairs[~kept])))
    scored, groups = scored.take(kept).between(new), groups.merged(new)
    if len(more := group_scorer.suggested(groups, grown)):
        more = more[find(scored.pairs, more) < 0]
        prior = group_scorer.link_type.prior(*(groups.firsts.take(side) for side in unpack(more)))
        # Their scores are only stand-ins, as they are all weighed below.
        scored = scored.adding(ScoredPairs(more, prior, prior, prior))
    stale = np.flatnonzero(group_scorer.affected(groups, grown, *unpack(scored.pairs)))
    fresh = group_scorer.weigh(groups, scored.pairs[stale], scored.prior[stale])
    scored.bits[stale], scored.against[stale] = fresh.bits, fresh.against
    return groups, scored


@dataclass
class Growing:
    """The records of a pool, or of one of its parts, in the groups that the rounds so far have made."""

    group_scorer: GroupScorer
    groups: Groups
    scored: ScoredPairs
    # Each group's number in the whole pool, by which ties are broken.
    numbers: Ids
    # Packed: the pairs that are known to be one person, and each record with each of its parents.
    same: Ids
    parents: Ids
    rounds: tuple[Joins, ...] = ()

    @classmethod
    def of(
        cls, pooled: PooledRun, group_scorer: GroupScorer, records: Groups, progress: Progress = quietly
    ) -> "Growing":
        scored = group_scorer.without_hopeless(records, pooled.pairs, progress)
        return cls(group_scorer, records, scored, pooled.places, pooled.verdicts.same, pooled.parents)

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
        """Make a round's joins, and the next round's choices. `absorbed` is that of all parts together, sorted."""
        (a, b, probability), firsts = self._joining(least), self.groups.firsts
        if self.rounds:
            # The choices take as much memory as the pairs.
            del self.choices, self.unlike
        self.rounds += (Joins(firsts.take(a), firsts.take(b), probability),)
        if len(absorbed):
            self.groups, self.scored = regrouped(self.group_scorer, self.groups, self.scored, a, b)
            # The numbers close up over the gaps that the absorbed groups leave.
            staying = self.numbers[firsts.searchsorted(self.groups.firsts)]
            self.numbers = staying - absorbed.searchsorted(staying)
        self._choose()

    def _choose(self) -> None:
        """Each group's best other group, compared with its rivals."""
        self.choices = choices = Choices.of(self.scored, self.numbers)
        unweighed = choices.displacing.compress(find(self.scored.pairs, choices.displacing) < 0)
        self.scored = self.scored.adding(self.group_scorer.weigh(self.groups, unweighed))
        self.unlike = choices.unlikeness(self.scored)
        probability = self.group_scorer.probabilities(self.groups, self.scored, choices, self.unlike)
        self.probability = np.where(
            choices.are_tied(self.unlike), np.minimum(probability, LEAST), probability
        )

    def proposal(self) -> Proposal:
        """The joins that were made and those that were left, once nothing more joins."""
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
