"""Scoring pairs of records in batches, and keeping those that could be one person."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from byname.cores import on_all_cores
from byname.evidence.levels import Observed, joined
from byname.evidence.pairs import Evidence
from byname.nets.ranges import Flags, Floats, Ids, distinct, find, pack, unpack

BATCH = 1 << 17
# A pair is dropped when, under the default rates, its odds are this many bits below even. What the files
# then teach about themselves moves a pair by less.
MARGIN = 10.0

# Is told, in a few words, what a long run is doing.
Progress = Callable[[str], None]


def quietly(_step: str) -> None:
    pass


class Edges(NamedTuple):
    """Pairs of rows, in order, with the evidence on each."""

    a: Ids
    b: Ids
    observed: list[Observed]

    def take(self, pairs: Ids) -> "Edges":
        return Edges(self.a.take(pairs), self.b.take(pairs), [seen.take(pairs) for seen in self.observed])

    def weight(self) -> Floats:
        """Under the default rates."""
        return sum((seen.weights() for seen in self.observed), np.zeros(len(self.a), np.float32))

    def among(self, pairs: Ids) -> Flags:
        """Which edges are among the sorted, packed `pairs`."""
        return find(pairs, pack(self.a, self.b)) >= 0


def least_weight(records: int) -> float:
    """The weight that a pair needs to be kept, when its rivals are this many `records`."""
    return float(np.log2(records)) - MARGIN


def score(evidence: Evidence, a: Ids, b: Ids, floor: float, *, keep: Flags | None = None) -> Edges:
    """The pairs of one batch that weigh at least `floor`, and those marked to `keep`."""
    edges = Edges(a, b, evidence.observe(a, b))
    kept = edges.weight() >= floor
    return edges.take(np.flatnonzero(kept if keep is None else kept | keep))


def concatenated(batches: list[Edges]) -> Edges:
    a, b, observed = zip(*batches, strict=True)
    return Edges(np.concatenate(a), np.concatenate(b), joined(list(observed)))


def score_all(evidence: Evidence, pairs: Ids, floor: float, keep: Ids, progress: Progress) -> Edges:
    """`score` for any number of sorted, packed `pairs`, and for those to `keep`."""
    if len(keep):
        pairs = distinct(np.concatenate([pairs, keep]))

    def of_batch(first: int) -> Edges:
        progress(f"Weighing {len(pairs):,} pairs: {first / max(len(pairs), 1):.0%}")
        batch = pairs[first : first + BATCH]
        return score(evidence, *unpack(batch), floor, keep=find(keep, batch) >= 0)

    return concatenated(on_all_cores(of_batch, range(0, max(len(pairs), 1), BATCH)))
