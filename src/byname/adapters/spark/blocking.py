"""The candidate pairs of `linkage.blocking`, found by many tasks.

A block is decided by its own members alone, so any task that has all of them finds the same pairs. A block goes to the
task that its tokens name, which follows the rest of its rule. A crowded block, such as the Smiths, would swamp that
task. A sample shows which those are, and they are split by the rule's next token before they are sent.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from pyspark import RDD, Broadcast

from byname.adapters.spark.exchange import NOTHING, ByTask, dealt, gathered, kept
from byname.adapters.spark.pool import Part, Side
from byname.adapters.spark.user_files import Shared
from byname.arrays import Ids, distinct, find, numbered, pack, unpack
from byname.evidence.values import mixed
from byname.linkage.blocking import ALL_PAIRS, Plan, candidate_pairs, pairs_along, plans_for
from byname.linkage.tokens import Table

# A block is crowded when it has more than this share of a task's records.
CROWDED = 0.25

# Some records' places, and each kind of their tokens.
Tokens = tuple[Ids, Mapping[str, Table]]
# For a side and a kind of token: places, and their tokens.
Parcel = dict[tuple[int, str], tuple[Ids, Ids]]


def _tokens(part: Part, shared: Broadcast[Shared]) -> Tokens:
    looking = part.numbers["looking"].to_numpy()
    return part.column("place"), shared.value.tokenizer.tokens(part.profiles, looking)


class _Members(NamedTuple):
    rows: Ids
    blocks: Ids

    @classmethod
    def of(cls, places: Ids) -> "_Members":
        return cls(np.arange(len(places)), np.zeros(len(places), np.uint64))

    def split(self, tokens: Table | None) -> "_Members":
        """After one more token. Rules that begin alike name one task, so a record travels once."""
        at, values = tokens.of_each(self.rows) if tokens else (NOTHING, NOTHING)
        return _Members(self.rows[at], mixed(self.blocks[at] + values.astype(np.uint64) + np.uint64(1)))

    def within(self, blocks: Ids, *, others: bool = False) -> "_Members":
        chosen = (find(blocks, self.blocks) >= 0) ^ others
        return _Members(self.rows[chosen], self.blocks[chosen])


def _crowded(plan: Plan, samples: Sequence[Tokens], one_in: Sequence[int], most: float) -> Ids:
    """A block that is not small in the sample is not small in the whole, so any task would split it too."""
    sides, found = [_Members.of(samples[-side][0]) for side in (0, 1)], []
    for done, step in enumerate(plan.steps, 1):
        sides = [own.split(samples[-side][1].get(step[side])) for side, own in enumerate(sides)]
        blocks, at = numbered(np.concatenate([own.blocks for own in sides]))
        ours, theirs = (np.bincount(own, minlength=len(blocks)) for own in np.split(at, [len(sides[0].rows)]))
        found.append(
            blocks[~plan.is_small(ours, theirs, done) & (ours * one_in[0] + theirs * one_in[-1] > most)]
        )
        sides = [own.within(found[-1]) for own in sides]
    return np.sort(np.concatenate(found))


class Blocking(NamedTuple):
    plans: list[Plan]
    # For each plan, in order.
    crowded: list[Ids]
    within: bool
    tasks: int

    def _block(self, number: int, done: int) -> tuple[str, str]:
        """The kinds of token that stand for a plan's blocks after so many steps, on each side."""
        alike = self.within and all(ours == theirs for ours, theirs in self.plans[number].steps)
        return f"block {number} {done}", f"block {number} {done}" + " facing" * (not alike)

    def parcels(self, side: int, part: Tokens) -> Iterator[tuple[int, Parcel]]:
        """For each task, the part's members of that task's blocks, and their further tokens."""
        places, tokens = part
        parcels: dict[int, Parcel] = defaultdict(dict)
        for number, plan in enumerate(self.plans):
            for facing in range(len(set(self._block(number, 1)))) if self.within else [side]:
                members = _Members.of(places)
                for done, step in enumerate(plan.steps, 1):
                    members, kind = members.split(tokens.get(step[facing])), self._block(number, done)[facing]
                    rows, blocks = members.within(self.crowded[number], others=True)
                    for task, at in dealt((blocks >> np.uint64(32)).astype(np.int64) % self.tasks):
                        parcels[task][side, kind] = rows[at], blocks[at]
                    members = members.within(self.crowded[number])
        further = {kind for plan in self.plans for step in plan.steps[1:] for kind in step} & tokens.keys()
        while parcels:
            task, parcel = parcels.popitem()
            rows = distinct(np.concatenate([own for own, _ in parcel.values()]))
            for kind in further:
                parcel[side, kind] = tokens[kind].of_rows(rows, rows)
            yield task, {key: (places.take(own), values) for key, (own, values) in parcel.items()}

    def pairs(self, parcels: Iterable[Parcel]) -> Ids:
        """The packed pairs of places that one task's blocks give."""
        held: Parcel = defaultdict(lambda: (NOTHING, NOTHING))
        for key in {key for parcel in parcels for key in parcel}:
            places, values = map(
                np.concatenate, zip(*(one[key] for one in parcels if key in one), strict=True)
            )
            held[key] = places[order := np.argsort(places, kind="stable")], values[order]
        right, rest = int(not self.within), []
        for number, plan in enumerate(self.plans):
            for done in range(1, len(plan.steps) + 1):
                block = self._block(number, done)
                (ours, x), (theirs, y) = held[0, block[0]], held[right, block[1]]
                if len(x) and len(y):
                    x, y = np.split(numbered(np.r_[x, y])[1], [len(x)])
                    held[0, block[0]], held[right, block[1]] = (ours, x), (theirs, y)
                    # The block is now the first token, and stands for the steps that are done.
                    rest.append(
                        plan._replace(steps=[block, *plan.steps[done:]], forced=plan.forced - done + 1)
                    )
        kinds = {kind for plan in rest for step in plan.steps for kind in step}
        sides = [_by_row({kind: held[side, kind] for kind in kinds}) for side in range(right + 1)]
        (ours, left_tokens), (theirs, right_tokens) = sides[0], sides[-1]
        found = pairs_along(rest, left_tokens, right_tokens, (len(ours), len(theirs)), within=self.within)
        return pack(*map(np.take, (ours, theirs), unpack(found)))


def _by_row(tokens: Mapping[str, tuple[Ids, Ids]]) -> tuple[Ids, dict[str, Table]]:
    """The places that have any of the tokens; and the tokens by rows of those."""
    places = distinct(np.concatenate([NOTHING, *(own for own, _ in tokens.values())]))
    rows = ((kind, places.searchsorted(own), values) for kind, (own, values) in tokens.items())
    return places, {kind: Table.of(at, values, len(places)) for kind, at, values in rows}


def parcels_by_task(
    sides: Sequence[Side], shared: Broadcast[Shared], task_records: int
) -> tuple[Blocking, ByTask[Iterable[Parcel]]]:
    sizes, within = [len(side.numbers) for side in sides], len(sides) == 1
    tokens = [kept(side.parts.values().map(lambda part: _tokens(part, shared))) for side in sides]
    kinds = [set(own.flatMap(lambda part: list(part[1])).collect()) for own in tokens]
    plans, one_in = (
        plans_for(kinds[0], kinds[-1], sizes[0] + sizes[-1], within=within),
        [-(-size // task_records) for size in sizes],
    )

    def sample(side: Side, step: int) -> Tokens:
        parts = side.parts.values().map(lambda part: part._replace(records=None))
        chosen = parts.map(lambda part: part.take(np.flatnonzero(part.column("place") % step == 0)))
        return _tokens(Part.concat(gathered(chosen)), shared)

    tasks = -(-sum(sizes) // task_records)
    samples = list(map(sample, sides, one_in)) if tasks > 1 else []
    crowded = [
        _crowded(plan, samples, one_in, task_records * CROWDED) if samples else NOTHING for plan in plans
    ]
    blocking = Blocking(plans, crowded, within, tasks)
    sent = [own.flatMap(partial(blocking.parcels, side)) for side, own in enumerate(tokens)]
    return blocking, sent[0].context.union(sent).groupByKey(tasks)


def candidates(sides: Sequence[Side], shared: Broadcast[Shared], task_records: int) -> RDD[Ids]:
    """Arrays of packed pairs of places. A pair may be in several."""
    sizes, context = (len(sides[0].numbers), len(sides[-1].numbers)), sides[0].parts.context
    if sizes[0] * sizes[1] <= ALL_PAIRS:
        return context.parallelize([candidate_pairs({}, {}, sizes, within=len(sides) == 1)], 1)
    blocking, parcels = parcels_by_task(sides, shared, task_records)
    blocked = parcels.values().map(blocking.pairs)
    return blocked + context.parallelize([sides[0].copies], 1) if blocking.within else blocked
