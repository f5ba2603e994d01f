"""One round of the resolver: each group's best other group, and how likely that choice is against its rivals.

A group's *options* are its few best pairs, and its *choice* is the best of those. Another option of either group
is a *rival* of the choice as far as it is `unlike` the group that it would displace. As far as it is not, it is an
ally: all three may be one person.
"""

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
# Where it is yes or no, an option is a rival when it is more unlike than this.
RIVAL_ABOVE = 0.5
# A choice has two ends.
CHOOSERS_END, CHOSEN_END = range(2)
# Pairs are sorted by their log odds in so many steps to a bit.
_STEPS_PER_BIT = 2**12


def _best_first(scored: ScoredPairs, numbers: Ids) -> tuple[Ids, Floats]:
    """The pairs that are likely enough to be options, and their log odds."""
    is_option = scored.bits > OPTION_BITS
    pairs, bits = scored.pairs[is_option], scored.bits[is_option]
    # Equal pairs are taken in a scrambled order, or a thousand copies of one record would take a thousand rounds.
    in_whole = pack(*map(numbers.take, unpack(pairs)))
    scrambled = (mixed(in_whole.view(np.uint64)) >> np.uint64(33)).view(np.int64)
    falling = np.argsort(pack(np.floor(bits * -_STEPS_PER_BIT).astype(np.int64), scrambled))
    return pairs.take(falling), bits.take(falling)


def _options(scored: ScoredPairs, numbers: Ids) -> tuple[Ids, Ids, Floats, Flags]:
    """Each group with each of its options, the best first; the log odds; and whether it is that one's option too."""
    pairs, bits = _best_first(scored, numbers)
    # Each pair stands under both its groups. Sorting brings a group's pairs together, the best first.
    ends = np.concatenate([pack(side, np.arange(len(pairs))) for side in unpack(pairs)])
    ends.sort()
    # An entry is among its group's best if the one `OPTIONS` before it has another group in its upper half.
    leading = np.ones(len(ends), bool)
    leading[OPTIONS:] = (ends[OPTIONS:] ^ ends[:-OPTIONS]) >= 1 << 32
    group, place = (side.astype(np.int32) for side in unpack(ends[leading]))
    option = (np.add(*unpack(pairs.take(place))) - group).astype(np.int32)
    mutual = (np.bincount(place) == 2).take(place)
    return group, option, bits.take(place), mutual


class Choices(NamedTuple):
    """Each `chooser` has the `chosen` group as its best option, and is among that one's options."""

    chooser: Ids
    chosen: Ids
    bits: Floats
    # The rest is for each other option of either group. Which choice it contests, and at which end.
    contested: Ids
    end: Ids
    # The group that it is, and its log odds with that end.
    rival: Ids
    rival_bits: Floats
    # The pair that it makes with the group that it would displace, as a place among the sorted, packed `displacing`.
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
        # Every option of both ends of each choice, but for the other end.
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
        """For each other option, from 0 to 1: how surely it is another person than the group it would displace."""
        at = find(scored.pairs, self.displacing)
        clash = np.clip(1 - np.exp2(scored.against.take(at) + 1), 0, 1)
        unlike: Floats = clash / (1 + odds_of(scored.bits.take(at) - UNLIKE_BITS))
        return unlike.take(self.displacement)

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
            (unlike > RIVAL_ABOVE) & (np.abs(self.rival_bits - self.bits.take(self.contested)) < TIE_BITS)
        )

    def are_tied(self, unlike: Floats) -> Flags:
        """Which choices have a rival that is as good."""
        return np.bincount(self.contested, self._equal_rivals(unlike), len(self.chooser)) > 0

    def with_rivals(self, probability: Floats, unlike: Floats) -> tuple[Ids, Floats, Flags]:
        """The choices and their rivals as sorted, packed pairs; each one's probability; and which are tied."""
        rivals = np.flatnonzero(unlike > RIVAL_ABOVE)
        choice = self.contested.take(rivals)
        ends = np.where(
            self.end.take(rivals) == CHOSEN_END, self.chosen.take(choice), self.chooser.take(choice)
        )
        theirs = probability.take(choice) * np.exp2(
            np.minimum(self.rival_bits.take(rivals) - self.bits.take(choice), 0)
        )
        pairs = np.r_[in_order(self.chooser, self.chosen), in_order(ends, self.rival.take(rivals))]
        pairs, first = np.unique(pairs, return_index=True)
        tied = np.r_[self.are_tied(unlike), self._equal_rivals(unlike).take(rivals)]
        return pairs, np.r_[probability, theirs].take(first), tied.take(first)

    def compatible(self, sure: Flags, unlike: Floats, sizes: Ids) -> Flags:
        """Those `sure` choices that can be followed at once.

        They form stars: several groups may move to one that stays where it is, if they are not each other's rivals.
        """
        chooser, chosen = self.chooser, self.chosen
        target = np.full(len(sizes), -1)
        target[chooser[sure]] = chosen[sure]
        # Of two that choose each other, the larger stays where it is.
        larger = pack(sizes.take(chooser), chooser) > pack(sizes.take(chosen), chosen)
        sure = sure & ~((target.take(chosen) == chooser) & larger)
        # Along a chain of choices, the last group moves first. Each pass settles two more links of the chain.
        moving, followed = np.zeros(len(sizes), bool), np.zeros(len(sure), bool)
        for _ in range(2):
            waiting = np.zeros(len(sizes), bool)
            waiting[chooser[sure & ~followed & ~moving.take(chosen)]] = True
            followed |= sure & waiting.take(chooser) & ~waiting.take(chosen) & ~moving.take(chosen)
            moving[chooser[followed]] = True
        target[~moving] = -1
        followed[self._outranked(target, unlike)] = False
        return followed

    def _outranked(self, target: Ids, unlike: Floats) -> Ids:
        """The choices that have a better rival on its way to the same group. `target` is where each group moves."""
        own, theirs = self.bits.take(self.contested), self.rival_bits
        better = (theirs > own) | (theirs == own) & (self.rival < self.chooser.take(self.contested))
        same_target = (self.end == CHOSEN_END) & (target.take(self.rival) == self.chosen.take(self.contested))
        return self.contested.compress(same_target & (unlike > RIVAL_ABOVE) & better)
