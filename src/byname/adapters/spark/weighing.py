"""Weighing pairs where the executors are, and gathering only those that could be one person."""

from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from pyspark import RDD, Broadcast

from byname.adapters.spark.exchange import dealt, kept
from byname.adapters.spark.parts import NO_ROWS
from byname.adapters.spark.shelves import Knowledge, Layout, Shelf, Shelves, known_in_task
from byname.errors import BynameError
from byname.evidence.levels import Observed, scattered
from byname.evidence.pairs import Evidence
from byname.evidence.profiles import Profiles
from byname.linkage.scoring import Edges, concatenated, least_weight, quietly, score_all
from byname.nets.ranges import Flags, Ids, distinct, find, numbered, pack, unpack

# The most edges that the driver gathers unless it is told otherwise. Estimating from them takes 12 GB.
MAX_EDGES = 20_000_000


class Weighed(NamedTuple):
    """`edges` between places; the `place` and the traits of the records at their ends; the pairs weighed."""

    edges: Edges
    ends: pl.DataFrame
    pairs: int


class _Asked(NamedTuple):
    """One task's sorted, packed pairs; which to keep whatever they weigh; how many are candidates."""

    pairs: Ids
    keep: Flags
    candidates: int


class _Loan(NamedTuple):
    """Records that a shelf sends to a task, for the left (0) or the right (1) side of its pairs."""

    side: int
    shelf: int
    profiles: Profiles
    traits: pl.DataFrame


def _by_task(pairs: Ids, layout: Layout) -> Iterator[tuple[int, Ids]]:
    """A pair goes to the task of its record in the larger file, or within one file of either record."""
    a, b = unpack(pairs)
    by_left = (a + b) % 2 == 0 if layout.within else layout.sizes[0] >= layout.sizes[1]
    return ((task, pairs[at]) for task, at in dealt(layout.shelf_of(np.where(by_left, a, b))))


def _requests(task: int, pairs: Ids, layout: Layout) -> Iterator[tuple[int, tuple[int, int, Ids]]]:
    for side, places in enumerate(map(distinct, unpack(pairs))):
        # Without pairs, a loan of no records still tells what is compared.
        lenders = dict(dealt(layout.shelf_of(places))) or {layout.sides[-side].shelves.start: NO_ROWS}
        for shelf, at in lenders.items():
            yield shelf, (task, side, places[at] - layout.starts[shelf])


def _loans(
    number: int, shelves: Iterable[Shelf], requests: Iterable[tuple[int, int, Ids]]
) -> Iterator[tuple[int, _Loan]]:
    (shelf,) = shelves
    traits = shelf.traits()
    for task, side, rows in requests:
        yield task, _Loan(side, number, shelf.profiles.take(rows), traits[rows])


def _scored(asked: _Asked, loans: Iterable[_Loan], knowledge: Broadcast[Knowledge], floor: float) -> Weighed:
    ordered = sorted(loans, key=lambda loan: loan.shelf)
    sides = [[loan for loan in ordered if loan.side == side] for side in (0, 1)]
    (ours, a), (theirs, b) = map(numbered, unpack(asked.pairs))
    profiles = (Profiles.concat([loan.profiles for loan in side]) for side in sides)
    evidence, local = Evidence.within(known_in_task(knowledge).collection, *profiles), pack(a, b)
    edges = score_all(evidence, local, floor, local[asked.keep], quietly)
    ends = pl.concat(
        pl.concat(loan.traits for loan in side).with_columns(place=places)[distinct(rows)]
        for side, places, rows in zip(sides, (ours, theirs), edges[:2], strict=True)
    )
    return Weighed(Edges(ours[edges.a], theirs[edges.b], edges.observed), ends, asked.candidates)


def _with_the_same_comparisons(batches: Sequence[Edges]) -> list[Edges]:
    """A task leaves out a comparison that none of its records has the data for. There it is missing."""
    order: TopologicalSorter[str] = TopologicalSorter()
    examples = {seen.comparison.name: seen for batch in batches for seen in batch.observed}
    for name in examples:
        order.add(name)
    for batch in batches:
        for earlier, later in pairwise(batch.observed):
            order.add(later.comparison.name, earlier.comparison.name)
    names = list(order.static_order())

    def missing(like: Observed, size: int) -> Observed:
        return scattered(
            like.comparison, size, NO_ROWS, *(array[:0] for array in like[1:] if array is not None)
        )

    def filled(batch: Edges) -> Edges:
        own = {seen.comparison.name: seen for seen in batch.observed}
        return batch._replace(
            observed=[own.get(name) or missing(examples[name], len(batch.a)) for name in names]
        )

    return [filled(batch) for batch in batches]


def together(results: Sequence[Weighed]) -> Weighed:
    """All edges, in order."""
    edges = concatenated(_with_the_same_comparisons([result.edges for result in results]))
    ends = pl.concat(result.ends for result in results).unique("place").sort("place")
    return Weighed(edges.take(np.argsort(pack(edges.a, edges.b))), ends, sum(one.pairs for one in results))


def weigh(shelves: Shelves, candidates: RDD[Ids], keep: Ids | None, *, room: int) -> list[Weighed]:
    """Each task's edges among the `candidates`, with the pairs to `keep`; None keeps all.

    Nothing is gathered if there are more edges than the driver has `room` for.
    """
    held, layout, knowledge = shelves
    floor = least_weight(max(layout.sizes))
    decided = {} if keep is None else dict(_by_task(keep, layout))

    def asked_of(task: int, shares: Iterable[Ids]) -> tuple[int, _Asked]:
        found, own = distinct(np.concatenate(list(shares))), decided.get(task, NO_ROWS)
        pairs = distinct(np.r_[found, own])
        return task, _Asked(pairs, (find(own, pairs) >= 0) | (keep is None), len(found))

    shares = candidates.flatMap(lambda pairs: _by_task(pairs, layout))
    # These tasks run even if they have no candidates: those with decided pairs, and one to give a result.
    shares += held.context.parallelize([(task, NO_ROWS) for task in {0, *decided}], 1)
    asked = kept(shares.groupByKey(layout.tasks).map(lambda item: asked_of(*item)))
    requests = asked.flatMap(lambda item: _requests(item[0], item[1].pairs, layout))
    loans = held.cogroup(requests, layout.tasks).flatMap(lambda item: _loans(item[0], *item[1]))
    met = asked.cogroup(loans, layout.tasks).values()
    results = kept(met.map(lambda both: _scored(next(iter(both[0])), both[1], knowledge, floor)))
    try:
        sizes = results.map(lambda result: len(result.edges.a)).collect()
        if sum(sizes) > room:
            raise BynameError(
                f"{sum(sizes):,} pairs could be one person, and the driver has room for {room:,}. "
                "Raise --max-edges if it has the memory, or link one region or birthplace at a time."
            )
        # One task's at a time: Spark limits the size of a single job's result.
        return list(results.toLocalIterator(prefetchPartitions=True))
    finally:
        asked.unpersist()
        results.unpersist()
