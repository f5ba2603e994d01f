"""Records that are copies of one another, where one tree began as a copy of the other.

Linkage cannot tell who a nameless stillborn child is. Its place among copied records does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from byname.merging.forest import Forest

# With fewer equal people than this, equal records may be chance, and only whole branches count as copied.
SURELY_COPIED = 20
# A branch is tried against this many equal records. The one with its own xref comes first.
MOST_TRIES = 20

# When a record was last changed, also as an earlier merge restated it.
_CHANGED = re.compile(
    r"\n1 CHAN\b.*(?:\n[2-9].*)*|\n1 REFN .*\n2 TYPE CHAN\b|\n1 NOTE CHAN also given as: .*"
)
_TELLING = re.compile(r"\n(?:2 DATE|1 _?UID) ")


class _Pairing:
    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.mate: dict[int, int] = {}
        self.tried: list[int] = []  # the records of the latest branch that was not whole

    def spread(self, one: int, other: int, *, whole: bool) -> bool:
        """Pair two equal records, and the equal ones that they lead to. If `whole`, all or none."""
        forest, mate = self.forest, self.mate
        if one in mate or other in mate:
            return False
        mate[one], mate[other] = other, one
        paired = [one]
        for record in paired:
            for a, b in zip(forest.links[record], forest.links[mate[record]], strict=True):
                if mate.get(a) == b or not (forest.is_kin(a) or forest.is_kin(b)):
                    continue
                if a not in mate and b not in mate and forest.text[a] == forest.text[b]:
                    mate[a], mate[b] = b, a
                    paired.append(a)
                elif whole:
                    for undone in paired:
                        del mate[mate.pop(undone)]
                    self.tried = paired
                    return False
        return True


def copied_kin(forest: Forest, first: int, second: int) -> list[tuple[int, int]]:
    """The people and families of two trees that are copies. There are none unless most of one tree's are equal."""
    text, xref = forest.text, forest.xref
    people = [Counter(text[person] for person in forest.people[tree]) for tree in (first, second)]
    equal = (people[0] & people[1]).total()
    if 2 * equal <= min(map(Counter.total, people)) and any(people):
        return []
    ours, theirs = (forest.families[tree] + forest.people[tree] for tree in (first, second))
    by_text: dict[str, list[int]] = defaultdict(list)
    for record in reversed(theirs):
        by_text[text[record]].append(record)
    by_xref = {(xref[record], text[record]): record for record in reversed(theirs)}
    pairing = _Pairing(forest)

    def candidates(record: int) -> Iterator[int]:
        if (namesake := by_xref.get((xref[record], text[record]))) is not None:
            yield namesake
        listed = by_text[text[record]]
        while listed and listed[-1] in pairing.mate:
            listed.pop()
        yield from listed[: -MOST_TRIES - 1 : -1]

    if equal >= SURELY_COPIED:
        # First from the dated people whom nobody else equals, and then from those who have kept their xrefs.
        for person in forest.people[first]:
            if people[0][text[person]] == people[1][text[person]] == 1 and _TELLING.search(text[person]):
                pairing.spread(person, by_text[text[person]][0], whole=False)
        for record in ours:
            namesake = by_xref.get((xref[record], text[record]))
            if namesake is not None and forest.written(record, xref) == forest.written(namesake, xref):
                pairing.spread(record, namesake, whole=False)
    # The rest are copies only where their whole branch is.
    differing: set[int] = set()
    for record in ours:
        if record not in pairing.mate and record not in differing:
            pairing.tried = []
            if not any(pairing.spread(record, other, whole=True) for other in candidates(record)):
                differing.update(pairing.tried)
    return [(record, pairing.mate[record]) for record in ours if record in pairing.mate]


def equal_attachments(forest: Forest, keeper: Sequence[int]) -> dict[int, int]:
    """For each source, note, medium or the like, the first that says the same and points to the same."""
    records = [record for record in range(len(forest)) if not forest.is_kin(record)]
    first = _firsts(records, [_CHANGED.sub("", forest.text[record]) for record in records])
    # Records of one text part when those that they point to have parted.
    while True:
        keys = [
            (first[record], *(first.get(other, keeper[other]) for other in forest.links[record]))
            for record in records
        ]
        if (finer := _firsts(records, keys)) == first:
            return first
        first = finer


def _firsts(records: Sequence[int], keys: Sequence[object]) -> dict[int, int]:
    seen: dict[object, int] = {}
    return {record: seen.setdefault(key, record) for record, key in zip(records, keys, strict=True)}
