"""From proposed joins to people, the same for `link`, `dedupe` and `reconstitute`.

They differ in their constraints, under which the joins are proposed: one match a record (`links`), none but what a
file itself says (`duplicates`), or one possible life a person (`people`).
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, best_of_runs, distinct, find, unpack
from byname.linkage import rivals
from byname.linkage.fitting import Labels
from byname.linkage.groups import connected, in_order
from byname.linkage.parts import Parts

# The most that two records are likely to be one person where no join of their people was proposed.
NEVER_PROPOSED = 1e-4


class Status(IntEnum):
    """What became of a pair of records."""

    LINKED = 0
    DECIDED_SAME = 1
    TIED = 2
    HAS_A_BETTER_RIVAL = 3
    TOO_UNLIKELY = 4
    RELATIVES = 5
    DECIDED_DIFFERENT = 6
    JOINED_THROUGH_OTHERS = 7
    IMPOSSIBLE = 8


def is_link(status: Ids) -> Flags:
    return np.asarray((status == Status.LINKED) | (status == Status.DECIDED_SAME))


class Joins(NamedTuple):
    """Pairs of groups, each named by one of its records, and the probability that the two are one person."""

    a: Ids
    b: Ids
    probability: Floats

    def where(self, kept: Flags) -> "Joins":
        return Joins(self.a[kept], self.b[kept], self.probability[kept])

    @classmethod
    def concat(cls, parts: list["Joins"]) -> "Joins":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Proposal(NamedTuple):
    """The joins of `size` records, before the cut."""

    size: int
    # The joins of each round, in which each `a` moves to its `b`.
    rounds: list[Joins]
    # The joins that were not made, and which of those are as good as a rival.
    undecided: Joins
    tied: Flags
    # Each record packed with each of its parents.
    parents: Ids


class Partition(NamedTuple):
    """The clusters, and the joins that made them."""

    # For each record: the first record of its person, and the probability that it belongs there (NaN if alone).
    person: Ids
    certainty: Floats
    # As in a `Proposal`, after the cut.
    rounds: list[Joins]
    undecided: Joins
    tied: Flags

    def joins(self) -> Joins:
        return Joins.concat(self.rounds)


def _replayed(rounds: list[Joins], size: int) -> Iterator[tuple[Joins, Ids, Ids]]:
    """Each round's joins between the groups' first records, and each record's group before and after."""
    before: Ids = np.arange(size)
    for a, b, probability in rounds:
        after = connected(before.take(a), before.take(b), size).take(before)
        yield Joins(before.take(a), before.take(b), probability), before, after
        before = after


def _in_circles(person: Ids, parents: Ids) -> Flags:
    """Which people are their own ancestors, or stand between two who are. `parents` packs records with theirs."""
    child, parent = (person.take(side) for side in unpack(parents))
    while True:
        is_child, is_parent = (np.bincount(side, minlength=len(person)) > 0 for side in (child, parent))
        if (kept := is_parent.take(child) & is_child.take(parent)).all():
            return np.asarray(is_child & is_parent)
        child, parent = child[kept], parent[kept]


def _without_circles(joins: Joins, kept: Flags, size: int, parents: Ids) -> Flags:
    """Undo the least likely join in each line of people who would be their own ancestors."""
    while len(parents):
        person = connected(joins.a[kept], joins.b[kept], size)
        circling = _in_circles(person, parents)
        guilty = np.flatnonzero(kept & circling.take(person.take(joins.a)) & (joins.probability < 1))
        if not len(guilty):
            break
        child, parent = (person.take(side) for side in unpack(parents))
        within = circling.take(child) & circling.take(parent)
        line = connected(child[within], parent[within], size).take(person.take(joins.a[guilty]))
        order = np.argsort(line, kind="stable")
        kept[guilty[order[best_of_runs(line[order], -joins.probability[guilty[order]])]]] = False
    return kept


def cut(proposals: Parts[Proposal], precision: float | None) -> float:
    """The least probability of a join: for the most at that expected `precision`, or else for the best expected F1."""
    found = proposals.ask(lambda own: (Joins.concat(own.rounds).probability, own.undecided.probability.sum()))
    probability = np.concatenate([proposed for proposed, _ in found])
    return rivals.cut(probability, probability.sum() + sum(missed for _, missed in found), precision)


def resolve(proposal: Proposal, least: float) -> Partition:
    """The joins that are at least so probable."""
    size, joins = proposal.size, Joins.concat(proposal.rounds)
    kept = _without_circles(joins, joins.probability >= least, size, proposal.parents)
    ends = np.cumsum([len(one.a) for one in proposal.rounds])
    rounds = [one.where(own) for one, own in zip(proposal.rounds, np.split(kept, ends[:-1]), strict=True)]
    person: Ids = np.arange(size)
    certainty = np.ones(size)
    for (a, b, probability), before, after in _replayed(rounds, size):
        # The smaller group of a join bears its risk: a record belongs wherever the larger part of its person is.
        sizes, factor = np.bincount(before, minlength=size), np.ones(size)
        np.multiply.at(factor, np.where(sizes[a] <= sizes[b], a, b), probability)
        # Where two single records join, both bear it.
        lone, surest = sizes[b] + sizes[a] == 2, np.zeros(size)
        np.maximum.at(surest, b[lone], probability[lone])
        certainty *= np.where(surest > 0, np.minimum(surest, factor), factor).take(before)
        person = after
    certainty[np.bincount(person, minlength=size).take(person) == 1] = np.nan
    undecided = Joins.concat([proposal.undecided, joins.where(~kept)])
    return Partition(
        person, certainty, rounds, undecided, np.r_[proposal.tied, np.zeros(np.count_nonzero(~kept), bool)]
    )


def outcomes(partition: Partition, a: Ids, b: Ids, alone: Floats, labels: Labels) -> tuple[Floats, Ids]:
    """The probability and the `Status` of pairs of records that have these probabilities `alone`."""
    together = partition.person.take(a) == partition.person.take(b)
    probability, status = np.empty(len(a)), np.empty(len(a), np.uint8)
    for outcomes_of, pairs in ((_of_one_person, together), (_of_two_people, ~together)):
        probability[pairs], status[pairs] = outcomes_of(partition, a[pairs], b[pairs], alone[pairs])
    return decided(probability, status, labels)


def _of_one_person(partition: Partition, a: Ids, b: Ids, alone: Floats) -> tuple[Floats, Ids]:
    """A pair that shows a join has that join's probability. The others were joined through those."""
    size, waiting = len(partition.person), np.arange(len(a))
    probability, status = alone.astype(float), np.full(len(a), Status.JOINED_THROUGH_OTHERS, np.uint8)
    for joins, before, after in _replayed(partition.rounds, size):
        met = after.take(a.take(waiting)) == after.take(b.take(waiting))
        # These pairs came together in this round.
        now, waiting = waiting[met], waiting[~met]
        moved = np.ones(size)
        moved[joins.a] = joins.probability
        x, y = before.take(a.take(now)), before.take(b.take(now))
        # Each join shows as its best pair of records, and as any other that is likely by itself.
        groups = in_order(x, y)
        order = np.argsort(groups, kind="stable")
        best = order[best_of_runs(groups[order], alone[now[order]])]
        is_join = find(distinct(in_order(joins.a, joins.b)), groups[best]) >= 0
        shown = alone.take(now) > rivals.LEAST_USEFUL
        shown[best[is_join]] = True
        probability[now[shown]] = np.minimum(moved[x], moved[y])[shown]
        status[now[shown]] = Status.LINKED
    return probability, status


def _of_two_people(partition: Partition, a: Ids, b: Ids, alone: Floats) -> tuple[Floats, Ids]:
    """A pair is no likelier than the join of its two people, which was not made."""
    person, undecided = partition.person, partition.undecided
    listed, first = np.unique(in_order(person.take(undecided.a), person.take(undecided.b)), return_index=True)
    # A place of -1 takes the value that is appended.
    at = find(listed, in_order(person.take(a), person.take(b)))
    of_people = np.append(undecided.probability[first], NEVER_PROPOSED)[at]
    probability = np.minimum(alone, of_people).astype(float)
    tied = np.append(partition.tied[first], False)[at]
    rivalled = alone > np.maximum(probability, rivals.LEAST_USEFUL)
    return probability, np.select(
        [tied, rivalled], [Status.TIED, Status.HAS_A_BETTER_RIVAL], Status.TOO_UNLIKELY
    )


def decided(probability: Floats, status: Ids, labels: Labels) -> tuple[Floats, Ids]:
    """Both arrays, overwritten for the pairs that the user has decided."""
    probability[labels.different], probability[labels.same] = 0, 1
    status[labels.different], status[labels.same] = Status.DECIDED_DIFFERENT, Status.DECIDED_SAME
    return probability, status
