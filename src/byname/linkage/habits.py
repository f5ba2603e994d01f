"""A collection's own habits: the spellings and places that its confident links show to stand for each other."""

import numpy as np

from byname.evidence.collection import Collection
from byname.evidence.levels import MISSING, Observed
from byname.nets.ranges import Floats, Ids, numbered, pack
from byname.nets.weights import JOINED_RATE

# A pair of values is a habit once other links show it more than this often; less is an accident.
ACCIDENTS = 1.0
# Shares are smoothed by the wider population, so the links are counted as if among this many more.
PRIOR_LINKS = 1000


class Habits:
    """For one comparison, the edges whose two values differ, grouped by those values."""

    def __init__(self, seen: Observed, left: Ids, right: Ids, collection: Collection) -> None:
        self.known = seen.level != MISSING
        self.edges = np.flatnonzero(self.known & (left != right))
        a, b = left[self.edges], right[self.edges]
        self.group = numbered(pack(np.minimum(a, b), np.maximum(a, b)))[1]
        if field := seen.comparison.field:
            shares = collection.lexicons[field].terms.share
        else:
            places = collection.places[seen.comparison.name]
            shares = places.own_shares(np.arange(len(places.nodes)))
        self.by_chance = 2 * shares[a] * shares[b]
        # No habit makes two values agree better than either does with itself.
        self.most = JOINED_RATE / np.maximum(shares[a], shares[b])

    def raised(self, weight: Floats, votes: Floats) -> Floats:
        """The weights, raised where the `votes` of other links pair the same two values more often than those say."""
        own = votes[self.edges]
        others = np.bincount(self.group, own).take(self.group) - own - ACCIDENTS
        habit = np.flatnonzero(others > 0)
        ratio = others[habit] / (votes @ self.known + PRIOR_LINKS) / self.by_chance[habit]
        edges = self.edges[habit]
        weight[edges] = np.maximum(weight[edges], np.log2(np.minimum(ratio, self.most[habit])))
        return weight


def habits_of(observed: list[Observed], collection: Collection) -> dict[int, Habits]:
    """By the comparison's place in `observed`."""
    return {
        place: Habits(seen, seen.left, seen.right, collection)
        for place, seen in enumerate(observed)
        if seen.left is not None and seen.right is not None
    }
