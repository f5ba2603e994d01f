"""Comparing the candidate pairs, batch by batch. What is observed does not yet depend on a model."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple, TypeVar

import numpy as np

from byname.arrays import Flags, Floats, Ids, find, pack
from byname.cores import on_all_cores
from byname.evidence.levels import Observations, joined
from byname.evidence.pairs import Evidence

Result = TypeVar("Result")

# Pairs are compared about this many at a time.
BATCH = 1 << 16
# A pair is dropped when, before anything is fitted, its odds are this many bits below even. What the files then
# teach about themselves moves a pair by less.
MARGIN = 10.0

# Is told, in a few words, what a long run is doing.
Progress = Callable[[str], None]


def quietly(_step: str) -> None:
    pass


class ObservedPairs(NamedTuple):
    """Pairs of places, in order, with each comparison's level and rarity. They are the edges between the records."""

    a: Ids
    b: Ids
    observed: Observations

    def take(self, pairs: Ids) -> "ObservedPairs":
        return ObservedPairs(
            self.a.take(pairs),
            self.b.take(pairs),
            {key: seen.take(pairs) for key, seen in self.observed.items()},
        )

    def plain_weight(self) -> Floats:
        """Before anything is fitted."""
        return sum(
            (seen.plain_weights() for seen in self.observed.values()), np.zeros(len(self.a), np.float32)
        )

    def among(self, pairs: Ids) -> Flags:
        """Which edges are among the sorted, packed `pairs`."""
        return find(pairs, pack(self.a, self.b)) >= 0

    @classmethod
    def concat(cls, batches: Sequence["ObservedPairs"]) -> "ObservedPairs":
        a, b, observed = zip(*batches, strict=True)
        return cls(np.concatenate(a), np.concatenate(b), joined(observed, list(map(len, a))))


def least_weight(records: int) -> float:
    """The weight that a pair needs to be kept, when its rivals are this many `records`."""
    return float(np.log2(records)) - MARGIN


def in_batches(work: Callable[[slice], Result], size: int, progress: Progress = quietly) -> list[Result]:
    """`work` for each batch of `size` pairs, on all cores. There is always one batch."""
    count = ceil(size / BATCH)
    # A job is shared evenly between two cores, unless a batch's fixed cost would be most of it.
    step = ceil(size / (count + count % 2)) if size > BATCH // 4 else BATCH

    def of_batch(first: int) -> Result:
        progress(f"Weighing {size:,} pairs: {first / max(size, 1):.0%}")
        return work(slice(first, first + step))

    return on_all_cores(of_batch, range(0, size, step)) if size > step else [of_batch(0)]


def observe_all(
    evidence: Evidence, a: Ids, b: Ids, floor: float, keep: Flags, progress: Progress = quietly
) -> ObservedPairs:
    """The pairs that weigh at least `floor`, and those marked to `keep`."""

    def of_batch(part: slice) -> ObservedPairs:
        edges = ObservedPairs(a[part], b[part], evidence.observe(a[part], b[part]))
        return edges.take(np.flatnonzero((edges.plain_weight() >= floor) | keep[part]))

    return ObservedPairs.concat(in_batches(of_batch, len(a), progress))
