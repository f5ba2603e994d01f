"""One round of the resolver: each group's best other group, and how likely that choice is against its rivals."""

from typing import NamedTuple

import numpy as np

from byname.arrays import (
    Flags,
    Floats,
    Ids,
    find,
    numbered,
    pack,
    run_starts,
    spread_with_owners,
    sums,
    unpack,
)
from byname.evidence.values import mixed
from byname.linkage.groups import ScoredPairs, in_order
from byname.linkage.rivals import odds_of

# A group's pairs count as its options down to these log odds, and this many of them at the most.
OPTION_BITS, OPTIONS = -7.0, 5
# Its best option is looked into down to these.
LIKELY_BITS = -4.0
# Two groups that both resemble a third are rivals for it when their own log odds are below this, and something
# speaks against them. Otherwise they may merely say too little.
UNLIKE_BITS = -6.0
# Rivals whose log odds are this near are equally good.
TIE_BITS = 0.1


def _best_first(scored: ScoredPairs, numbers: Ids) -> tuple[Ids, Floats]:
    """The hopeful pairs and their log odds."""
    is_option = scored.bits > OPTION_BITS
    pairs, bits = scored.pairs[is_option], scored.bits[is_option]
    # Equal pairs are taken in a scrambled order, or a thousand copies of one record would take a thousand rounds.
    in_whole = pack(*map(numbers.take, unpack(pairs)))
    scrambled = (mixed(in_whole.view(np.uint64)) >> np.uint64(33)).view(np.int64)
    falling = np.argsort(pack(np.floor(bits * -(2**12)).astype(np.int64), scrambled))
    return pairs.take(falling), bits.take(falling)


def _options(scored: ScoredPairs, numbers: Ids) -> tuple[Ids, Ids, Floats, Flags]:
    """Each group with each of its options, the best first; the log odds; and whether it is that one's option too."""
    pairs, bits = _best_first(scored, numbers)
    ends = np.concatenate([pack(side, np.arange(len(pairs))) for side in unpack(pairs)])
    ends.sort()
    leading = np.ones(len(ends), bool)
    leading[OPTIONS:] = (ends[OPTIONS:] ^ ends[:-OPTIONS]) >= 1 << 32
    group, place = (side.astype(np.int32) for side in unpack(ends[leading]))
    option = (np.add(*unpack(pairs.take(place))) - group).astype(np.int32)
    return group, option, bits.take(place), (np.bincount(place) == 2).take(place)


class Choices(NamedTuple):
    """Each `chooser` has the `chosen` group as its best option, and is among that one's options."""

    chooser: Ids
    chosen: Ids
    bits: Floats
    # The other options of either group: which choice they contest, at which end (0 for the chooser's), who they
    # are, their own log odds, and the pair that they make with the group that they would displace, as a place among
    # the sorted, packed pairs `displacing`.
    contested: Ids
    end: Ids
    rival: Ids
    rival_bits: Floats
    displacement: Ids
    displacing: Ids

    @classmethod
    def of(cls, scored: ScoredPairs, numbers: Ids) -> "Choices":
        """Among groups that have these `numbers` in the whole pool, of which they may be only a part."""
        group, option, bits, mutual = _options(scored, numbers)
        counts: Ids = np.bincount(group, minlength=len(numbers))
        starts = np.cumsum(counts) - counts

        best = run_starts(group)
        best = best[mutual.take(best) & (bits.take(best) > LIKELY_BITS)]
        chooser, chosen = group.take(best), option.take(best)
        ends, partners = np.append(chooser, chosen), np.append(chosen, chooser)
        choice, others = spread_with_owners(starts.take(ends), counts.take(ends))
        kept = np.flatnonzero(option.take(others) != partners.take(choice))
        others, choice = others.take(kept), choice.take(kept)
        end, contested = np.divmod(choice.astype(np.int32), max(len(best), 1))
        displacing, displacement = numbered(in_order(option.take(others), partners.take(choice)))
        return cls(
            chooser,
            chosen,
            bits.take(best),
            contested,
            end,
            option.take(others),
            bits.take(others),
            displacement.astype(np.int32),
            displacing,
        )

    def unlikeness(self, scored: ScoredPairs) -> Floats:
        """For each other option, how surely it is not the same person as the group that it would displace."""
        at = find(scored.pairs, self.displacing)
        clash = np.clip(1 - np.exp2(scored.against.take(at) + 1), 0, 1)
        return np.asarray(clash / (1 + odds_of(scored.bits.take(at) - UNLIKE_BITS))).take(self.displacement)

    def rival_odds(self, unlike: Floats) -> Floats:
        """As [end, choice]: the odds of all rivals together."""
        count = len(self.chooser)
        odds = odds_of(self.rival_bits) * unlike
        return sums(self.end * count + self.contested, odds, 2 * count).reshape(2, count)

    def probabilities(self, unlike: Floats) -> Floats:
        odds = odds_of(self.bits)
        return np.asarray(odds / (1 + odds + self.rival_odds(unlike).sum(0)))

    def _equal_rivals(self, unlike: Floats) -> Flags:
        return np.asarray(
            (unlike > 0.5) & (np.abs(self.rival_bits - self.bits.take(self.contested)) < TIE_BITS)
        )

    def are_tied(self, unlike: Floats) -> Flags:
        """Which choices have a rival that is as good."""
        return np.bincount(self.contested, self._equal_rivals(unlike), len(self.chooser)) > 0

    def with_rivals(self, probability: Floats, unlike: Floats) -> tuple[Ids, Floats, Flags]:
        """The choices and their rivals as sorted, packed pairs; each one's probability; and which are tied."""
        rivals = np.flatnonzero(unlike > 0.5)
        choice = self.contested.take(rivals)
        ends = np.where(self.end.take(rivals), self.chosen.take(choice), self.chooser.take(choice))
        theirs = probability.take(choice) * np.exp2(
            np.minimum(self.rival_bits.take(rivals) - self.bits.take(choice), 0)
        )
        pairs = np.r_[in_order(self.chooser, self.chosen), in_order(ends, self.rival.take(rivals))]
        pairs, first = np.unique(pairs, return_index=True)
        tied = np.r_[self.are_tied(unlike), self._equal_rivals(unlike).take(rivals)]
        return pairs, np.r_[probability, theirs].take(first), tied.take(first)

    def compatible(self, sure: Flags, unlike: Floats, sizes: Ids) -> Flags:
        """Those `sure` choices that can be followed at once: stars, whose rays have all been compared and agree."""
        chooser, chosen, target = self.chooser, self.chosen, np.full(len(sizes), -1)
        target[chooser[sure]] = chosen[sure]
        # Of two that choose each other, the larger stays where it is.
        larger = pack(sizes.take(chooser), chooser) > pack(sizes.take(chosen), chosen)
        sure = sure & ~((target.take(chosen) == chooser) & larger)
        moving, followed = np.zeros(len(sizes), bool), np.zeros(len(sure), bool)
        for _ in range(2):
            waiting = np.zeros(len(sizes), bool)
            waiting[chooser[sure & ~followed & ~moving.take(chosen)]] = True
            followed |= sure & waiting.take(chooser) & ~waiting.take(chosen) & ~moving.take(chosen)
            moving[chooser[followed]] = True
        target[~moving] = -1
        own, theirs = self.bits.take(self.contested), self.rival_bits
        outranked = (theirs > own) | (theirs == own) & (self.rival < chooser.take(self.contested))
        clashing = (
            (self.end == 1)
            & (target.take(self.rival) == chosen.take(self.contested))
            & (unlike > 0.5)
            & outranked
        )
        followed[self.contested[clashing]] = False
        return followed
