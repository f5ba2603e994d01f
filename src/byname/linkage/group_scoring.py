"""The log odds that two groups of records are one person, each group being compared as one profile."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, unpack
from byname.evidence.comparisons.life import fit_one_life
from byname.evidence.pairs import Evidence, Pairs
from byname.linkage.choices import Choices
from byname.linkage.groups import SLAB, Groups, ScoredPairs
from byname.linkage.link_types import OnePool
from byname.linkage.observing import ObservedPairs, Progress, in_batches, quietly
from byname.linkage.scoring import Scorer, Weighed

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
class GroupScorer:
    """Weighs pairs of groups. Constraints of its own and further evidence are added by a subclass."""

    evidence: Evidence
    scorer: Scorer
    link_type: OnePool
    # In bits. Where nearly every record has a duplicate, any one join is likelier.
    duplicates_bonus: float = 0.0

    def barred(self, groups: Groups, a: Ids, b: Ids) -> Flags:
        """Which pairs of groups cannot be one person, whatever the evidence."""
        return groups.are_apart(a, b)

    def bits(self, groups: Groups, edges: ObservedPairs, weighed: Weighed, prior: Floats) -> Floats:
        """Each pair's log odds."""
        growth = Growth(**self.scorer.model.growth)
        sizes = groups.sizes.take(edges.a), groups.sizes.take(edges.b)
        larger, smaller = np.maximum(*sizes), np.minimum(*sizes)
        grown = (
            growth.larger * np.log2(larger)
            + growth.smaller * np.log2(smaller)
            + self.duplicates_bonus / smaller
        )
        return np.asarray(weighed.total + prior + grown)

    def probabilities(self, groups: Groups, scored: ScoredPairs, choices: Choices, unlike: Floats) -> Floats:
        """Of each group's choice, against its rivals."""
        return choices.probabilities(unlike)

    def affected(self, groups: Groups, grown: Flags, a: Ids, b: Ids) -> Flags:
        """Which pairs must be weighed again, now that some groups have `grown`."""
        return np.asarray(grown.take(a) | grown.take(b))

    def suggested(self, groups: Groups, grown: Flags) -> Ids:
        """The sorted, packed pairs that become candidates, now that some groups have `grown`. All are `affected`."""
        return np.zeros(0, np.int64)

    def weigh(self, groups: Groups, pairs: Ids, prior: Floats | None = None) -> ScoredPairs:
        """For sorted, packed `pairs` of groups."""
        a, b = unpack(pairs)
        prior = self.link_type.prior(groups.firsts.take(a), groups.firsts.take(b)) if prior is None else prior
        bits, against = np.full(len(a), -np.inf, np.float32), np.full(len(a), BARRED_BITS, np.float32)
        evidence = self.evidence.between(groups.profiles, groups.profiles)

        def of_batch(part: slice) -> None:
            x, y = a[part], b[part]
            at = part.start + np.flatnonzero(fit_one_life(Pairs(evidence, x, y)) & ~self.barred(groups, x, y))
            edges = ObservedPairs(a[at], b[at], evidence.observe(a[at], b[at]))
            weighed = self.scorer.weigh(edges.observed, prior[at])
            bits[at] = np.where(weighed.impossible, -np.inf, self.bits(groups, edges, weighed, prior[at]))
            against[at] = np.where(weighed.impossible, BARRED_BITS, weighed.against())

        if len(a):
            in_batches(of_batch, len(a))
        return ScoredPairs(pairs, prior, bits, against)

    def without_hopeless(self, groups: Groups, pairs: Ids, progress: Progress = quietly) -> ScoredPairs:
        """Those of the candidate `pairs` that are not hopeless. Only a slab of the others is held at a time."""
        slabs = []
        for first in range(0, max(len(pairs), 1), SLAB):
            progress(f"Weighing {len(pairs):,} pairs: {first / max(len(pairs), 1):.0%}")
            scored = self.weigh(groups, pairs[first : first + SLAB])
            slabs.append(scored.take(scored.bits > HOPELESS_BITS))
        return ScoredPairs(*map(np.concatenate, zip(*slabs, strict=True)))
