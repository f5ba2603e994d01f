"""A name is not common for being repeated by one person's own records."""

import numpy as np

from byname.evidence.collection import Collection
from byname.evidence.levels import Observed
from byname.nets.ranges import Floats, Ids


class Repeats:
    """For one comparison within one pool: how many of the records that hold a value are the same person."""

    def __init__(self, left: Ids, right: Ids, holders: Floats) -> None:
        self.left, self.right, self.holders = left, right, np.append(np.maximum(holders, 1), 1)
        self.equal = np.flatnonzero((left == right) & (left >= 0))

    def raised(self, weight: Floats, probability: Floats) -> Floats:
        """The weights of agreement, with each value as rare as it is among other people's records."""
        own = (
            2 * np.bincount(self.left[self.equal], probability[self.equal], len(self.holders)) / self.holders
        )
        gain = np.log2(self.holders / np.maximum(self.holders - own, 1)).astype(np.float32)
        raised: Floats = weight + (weight > 0) * (gain[self.left] + gain[self.right]) / 2
        return raised


def repeats_of(observed: list[Observed], collection: Collection) -> dict[int, Repeats]:
    """By the comparison's place in `observed`."""
    return {
        place: Repeats(
            seen.left, seen.right, collection.counts[seen.comparison.field or seen.comparison.name]
        )
        for place, seen in enumerate(observed)
        if seen.left is not None and seen.right is not None
    }
