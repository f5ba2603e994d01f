"""Joining people, and then families, without making the tree impossible."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, combinations

import numpy as np
from numpy.typing import NDArray

from byname.linkage.groups import connected
from byname.merging.forest import Forest
from byname.merging.matching import COPIED, DECIDED, Matches, Pair
from byname.records.descent import loops_of

# A couple has one family, or two where they married again. With more, equal neighbours alone are compared.
MOST_COMPARED = 8
OWN_ANCESTOR, UNKNOWN_PARENT = "one is the other's ancestor", "an unknown parent of the same child"

Objection = Callable[[list[int], list[int], int], str | None]
"""Why two groups of records may not be joined by the pair of this number; None if they may."""


class Groups:
    """The records that have become one. A group's first record is its keeper."""

    def __init__(self, forest: Forest) -> None:
        self.keeper = list(range(len(forest)))
        self.members: dict[int, list[int]] = {}  # of the groups of more than one
        # Descent runs from a parent through a family to a child.
        steps = [(child, family) for family, children in forest.children.items() for child in children]
        steps += [(family, parent) for family, partners in forest.partners.items() for parent in partners]
        self._steps = np.array(steps, dtype=np.int64).reshape(-1, 2)
        self._was_looped = self._loops(np.arange(len(forest))) >= 0

    def of(self, record: int) -> list[int]:
        return self.members.get(self.keeper[record]) or [record]

    def join(self, pairs: Sequence[tuple[int, int]], objection: Objection) -> dict[int, str]:
        """Join the pairs in order, and give the reason for each that was not, by its number."""
        loop, above = self._possible_loops(pairs)
        refused = {}
        for number, (a, b) in enumerate(pairs):
            if self.keeper[a] == self.keeper[b]:
                continue
            ours, theirs = self.of(a), self.of(b)
            reason = objection(ours, theirs, number)
            # A loop that a tree came with is not of our making.
            at_risk = loop[a] >= 0 and not (self._was_looped[a] and self._was_looped[b])
            if not reason and at_risk and (self._descends(a, b, above) or self._descends(b, a, above)):
                reason = OWN_ANCESTOR
            if reason:
                refused[number] = reason
                continue
            members = sorted(ours + theirs)
            self.members.pop(max(self.keeper[a], self.keeper[b]), None)
            self.members[members[0]] = members
            for record in members:
                self.keeper[record] = members[0]
        return refused

    def _loops(self, group: NDArray[np.integer]) -> NDArray[np.intp]:
        """For each record, the number of the loop of descent that its `group` lies on, or -1."""
        younger, older = group[self._steps].T
        apart = younger != older
        return loops_of(younger[apart], older[apart], len(group)).take(group)

    def _possible_loops(self, pairs: Sequence[tuple[int, int]]) -> tuple[list[int], dict[int, list[int]]]:
        """The loops that joining all pairs would make, and the steps along them. No others need be searched."""
        joins = np.array([*pairs, *enumerate(self.keeper)], dtype=np.int64)
        loop = self._loops(connected(joins[:, 0], joins[:, 1], len(self.keeper)))
        younger, older = loop[self._steps].T
        above = defaultdict(list)
        for record, elder in self._steps[(younger >= 0) & (younger == older)].tolist():
            above[record].append(elder)
        return loop.tolist(), above

    def _descends(self, record: int, ancestor: int, above: dict[int, list[int]]) -> bool:
        waiting, seen = [record], set[int]()
        while waiting:
            for member in self.of(waiting.pop()):
                elders = {self.keeper[elder] for elder in above.get(member, ())} - seen
                if self.keeper[ancestor] in elders:
                    return True
                seen |= elders
                waiting += elders
        return False


def fold_people(forest: Forest, groups: Groups, matches: Matches) -> list[Pair]:
    """Join the matched people. The result is the pairs that were refused, each with the reason."""
    spouses = [pair for partners in forest.partners.values() for pair in combinations(partners, 2)]
    apart: dict[int, dict[int, str]] = defaultdict(dict)
    for reason, pairs in {"they are spouses": spouses, "decided different": matches.different}.items():
        for a, b in pairs:
            apart[a][b] = apart[b][a] = reason
    # A record has one match in each other tree. Two of one tree that are decided the same may each have theirs.
    mates: dict[int, list[int]] = {}

    def objection(ours: list[int], theirs: list[int], number: int) -> str | None:
        for a in ours:
            for b in apart.get(a, {}).keys() & theirs:
                return apart[a][b]
        one, other, reason, _ = matches.people[number]
        if forest.tree[one] == forest.tree[other]:
            return None
        trees = [{forest.tree[mate] for mate in mates.get(end, [end])} for end in (one, other)]
        joined = mates.get(one, [one]) + mates.get(other, [other])
        # What is decided of a record holds for its copy, unless the two of one tree cannot be told apart.
        follows = reason == COPIED and len({(forest.tree[a], forest.text[a]) for a in joined}) == len(joined)
        if trees[0] & trees[1] and reason != DECIDED and not follows:
            return "has a better rival"
        mates.update(dict.fromkeys(joined, joined))
        return None

    refused = groups.join([(pair.one, pair.other) for pair in matches.people], objection)
    return [matches.people[number]._replace(reason=reason) for number, reason in refused.items()]


def fold_families(
    forest: Forest, groups: Groups, copies: Iterable[tuple[int, int]], fostered: Collection[tuple[int, int]]
) -> None:
    """Join the families of one couple, and those that share a child by birth and whose parents do not clash.

    `fostered` holds each child with a parent who is not one by birth.
    """
    keeper, partners, children = groups.keeper, forest.partners, forest.children
    families = [family for tree in forest.families for family in tree]

    def couple(family: int) -> frozenset[int]:
        return frozenset(keeper[partner] for partner in partners[family])

    def kept(family: int) -> set[int]:
        return {keeper[member] for member in (*partners[family], *children[family])}

    def likeness(pair: tuple[int, int]) -> int:
        lines = [set(forest.text[family].split("\n")) for family in pair]
        return len(kept(pair[0]) & kept(pair[1])) + len(lines[0] & lines[1]) - len(lines[0] ^ lines[1])

    sharing: dict[object, list[int]] = defaultdict(list)
    for family in families:
        if len(couple(family)) > 1:
            sharing[couple(family)].append(family)
    for family in families:
        for child in children[family]:
            if not any((child, parent) in fostered for parent in partners[family]):
                sharing[keeper[child]].append(family)
    # A copy is joined only if it has a member in common, or has none at all.
    pairs = [(a, b) for a, b in copies if kept(a) & kept(b) or not kept(a)]
    for alike in sharing.values():
        if len(alike) > MOST_COMPARED:
            pairs += [(alike[0], other) for other in alike[1:]]
        elif len(alike) > 2:
            pairs += sorted(combinations(alike, 2), key=likeness, reverse=True)
        else:
            pairs += combinations(alike, 2)

    def were_two(a: int, b: int) -> bool:
        """Whether one tree has both, though it knew that they share their couple or a child."""
        is_remarriage = len(partners[a]) > 1 and partners[a].keys() == partners[b].keys()
        return is_remarriage or not children[a].keys().isdisjoint(children[b])

    def objection(ours: list[int], theirs: list[int], _: int) -> str | None:
        if any(were_two(a, b) for a in ours for b in theirs):
            return "they were two families"
        couples = [frozenset().union(*map(couple, side)) for side in (ours, theirs)]
        if couples[0] <= couples[1] or couples[1] <= couples[0]:
            return None
        tags = {tag for family in ours + theirs for tag in partners[family].values()}
        return None if len(couples[0] | couples[1]) == 2 and {"HUSB", "WIFE"} <= tags else "other parents"

    groups.join(pairs, objection)


def rival_parents(forest: Forest, groups: Groups, fostered: Collection[tuple[int, int]]) -> Iterator[Pair]:
    """Two fathers, or two mothers, of someone who was folded. They are one person, or one of the trees is wrong."""
    parents: dict[tuple[int, str], dict[int, list[int]]] = defaultdict(dict)
    for family, children in forest.children.items():
        for child in (child for child in children if groups.keeper[child] in groups.members):
            for parent, tag in forest.partners[family].items():
                if tag and (child, parent) not in fostered:
                    parents[groups.keeper[child], tag].setdefault(child, []).append(parent)
    for by_record in parents.values():
        (first, *_), *others = by_record.values()
        for own in others:
            if all(groups.keeper[first] != groups.keeper[parent] for parent in own):
                yield Pair(first, own[0], "parents of one child")


def unknown_parents(forest: Forest, rivals: Sequence[Pair], nameless: Collection[int]) -> list[Pair]:
    """Those rival parents of whom one only holds a place: with no name or date, in one family, and with one rival."""
    others: dict[int, set[int]] = defaultdict(set)
    for one, other, *_ in rivals:
        others[one].add(other)
        others[other].add(one)
    families = Counter(chain(*forest.partners.values(), *forest.children.values()))

    def holds_a_place(person: int) -> bool:
        is_bare = person in nameless and "\n2 DATE " not in forest.text[person]
        return is_bare and families[person] == 1 and len(others[person]) == 1

    return [pair._replace(reason=UNKNOWN_PARENT) for pair in rivals if any(map(holds_a_place, pair[:2]))]
