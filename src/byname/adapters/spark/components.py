"""From candidate pairs to edges, which could be one person, and on to their components, each resolved by one task.

The driver never holds the edges. It is sent a spanning forest of each partition's, and keeps a few numbers a record.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from pyspark import RDD, Broadcast

from byname.adapters.spark.exchange import ByTask, exchanged, gathered, kept, shares, star
from byname.adapters.spark.pool import Part, Side, Task
from byname.arrays import Floats, Ids, distinct, find, numbered, unpack
from byname.errors import BynameError
from byname.linkage.groups import connected

# The most edges of one component, unless the user says otherwise.
MAX_EDGES = 20_000_000
# A component with more loses its edges below each of these log odds in turn, until it falls apart.
FLOORS = np.array([-np.inf, -13, -10, -8, -6, -4, -2, 0], np.float32)


class Edges(NamedTuple):
    # Packed places, and their log odds.
    pairs: Ids
    bits: Floats


def by_task(pairs: RDD[Ids], sides: Sequence[Side], task_records: int) -> ByTask[Ids]:
    """Sorted and distinct. A pair goes with its record in the larger file, or within one file with either."""
    sizes = [len(side.numbers) for side in sides]

    def task_of(own: Ids) -> Ids:
        a, b = unpack(own)
        return np.where((a + b) % 2 == 0 if len(sizes) == 1 else sizes[0] >= sizes[1], a, b) // task_records

    met = exchanged(pairs, -(-max(sizes) // task_records), task_of)
    return kept(met.mapValues(lambda own: distinct(np.concatenate(own))))


def screened(sides: Sequence[Side], pairs: ByTask[Ids], screen: Callable[[Task], Edges]) -> RDD[Edges]:
    """Each task asks the parts for the profiles of its pairs, and keeps the edges among them."""
    context = pairs.context
    holders = context.broadcast([side.numbers["part"].to_numpy() for side in sides])

    def answers(side: int) -> ByTask[tuple[int, Part]]:
        ends = slice(None) if len(sides) == 1 else slice(side, side + 1)

        def requests(task: int, own: Ids) -> Iterator[tuple[int, tuple[int, Ids]]]:
            places = distinct(np.concatenate(unpack(own)[ends]))
            return ((holder, (task, asked)) for holder, asked in shares(places, holders.value[side][places]))

        def answer(
            held: Iterable[Part], asked: Iterable[tuple[int, Ids]]
        ) -> Iterator[tuple[int, tuple[int, Part]]]:
            (part,) = held
            return ((task, (side, part.take(find(part.column("place"), places)))) for task, places in asked)

        parts = sides[side].parts.mapValues(lambda part: part._replace(records=None))
        met = parts.cogroup(pairs.flatMap(star(requests)), int(holders.value[side].max()) + 1)
        return met.values().flatMap(star(answer))

    met = context.union([*map(answers, range(len(sides)))]).cogroup(pairs, pairs.getNumPartitions())
    return kept(met.values().map(star(Task.of)).map(screen))


def _forest(a: Ids, b: Ids) -> tuple[Ids, Ids, Ids]:
    """The records that the edges touch, the first that each is connected to, and the edges that begin at each."""
    records, ends = numbered(np.r_[a, b])
    a, b = np.split(ends, 2)
    return records, records.take(connected(a, b, len(records))), np.bincount(a, minlength=len(records))


def _roots(parents: Ids, items: Ids) -> Ids:
    roots = parents.take(items)
    while ((above := parents.take(roots)) != roots).any():
        roots = above
    parents[items] = roots
    return roots


def _connected(forests: Iterable[tuple[Ids, Ids, Ids]], families: Ids) -> tuple[Ids, Ids]:
    """Each record's component, by one of its records; and at that record, the component's number of edges."""
    parents, counts = families.copy(), np.zeros(len(families), np.int32)
    for own, firsts, begun in forests:
        counts[own] += begun.astype(np.int32)
        roots, ends = numbered(_roots(parents, np.r_[own, firsts]))
        parents[roots] = roots.take(connected(ends[: len(own)], ends[len(own) :], len(roots)))
    component = _roots(parents, np.arange(len(parents), dtype=np.uint32))
    return component, np.bincount(component, counts, len(component)).astype(np.int64)


def components(
    sides: Sequence[Side], edges: RDD[Edges], decided: Ids, max_edges: int, task_records: int
) -> tuple[RDD[Task], list[str]]:
    """Whole components, about a task's worth together; and a note if any had to be cut."""
    # Here the right side's records are numbered on from the left one's.
    context, starts = edges.context, [0, len(sides[0].numbers)][: len(sides)]
    families = np.concatenate(
        [side.numbers["family"].to_numpy() + start for side, start in zip(sides, starts, strict=True)]
    )

    def ends(pairs: Ids) -> tuple[Ids, Ids]:
        a, b = unpack(pairs)
        return a, b + starts[-1]

    def counting(own: Edges, floors: Broadcast[Ids]) -> Ids:
        return own.pairs[own.bits >= FLOORS.take(np.maximum(*map(floors.value.take, ends(own.pairs))))]

    levels, totals = np.zeros(len(families), np.uint8), []
    while True:
        pairs = edges.map(partial(counting, floors=context.broadcast(levels.copy())))
        forests = gathered(pairs.map(lambda own: _forest(*ends(own))))
        component, counts = _connected(chain([_forest(*ends(decided))], forests), families)
        totals.append(int(counts.sum()))
        if counts.max() <= max_edges:
            break
        levels += (counts > max_edges).take(component)
        if levels.max() == len(FLOORS):
            raise BynameError(
                f"{counts.max():,} likely pairs hang together, and a task has room for {max_edges:,}. "
                "Raise --max-edges if the executors have the memory, or take one region at a time."
            )
    # Between two files, a record without edges has no part in the result.
    sizes = np.bincount(component, minlength=len(component)) * ((len(sides) == 1) | (counts > 0))
    tasks = np.full(len(component), -1, np.int32)
    tasks[sizes > 0] = numbered((np.cumsum(sizes) - sizes)[sizes > 0] // task_records)[1]
    tasks = tasks.take(component)
    # There is always a task, with a record of each side.
    tasks[starts] = tasks[starts] if tasks.max() >= 0 else 0
    task_of = context.broadcast(tasks)

    def dealt_out(side: int, part: Part) -> Iterator[tuple[int, tuple[int, Part]]]:
        return (
            (task, (side, own))
            for task, own in shares(part, task_of.value[part.column("place") + starts[side]])
        )

    records = [own.parts.values().flatMap(partial(dealt_out, side)) for side, own in enumerate(sides)]
    met = context.union(records).cogroup(
        pairs.flatMap(lambda own: shares(own, task_of.value[own >> 32])), int(tasks.max()) + 1
    )
    note = (
        f"More than {max_edges:,} pairs hung together, so {totals[0] - totals[-1]:,} were left out, none with a "
        f"probability above {1 / (1 + 2.0 ** -FLOORS[levels.max()]):.2g}. A larger --max-edges keeps them."
    )
    return kept(met.values().map(star(Task.of))), [note] if levels.any() else []
