"""Candidate pairs, without blocking rules to write.

A blocking rule is a list of tokens. Records that share its first tokens form a block. A small block gives all its
pairs, and a large one is split by the rule's next token. So a rare name meets all its bearers, a common name
only those that agree in more, and the pairs grow with the records, not with their square.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Ids, distinct, pack, run_numbers, run_starts, spread_with_owners, union
from byname.cores import on_all_cores
from byname.evidence.values import mixed
from byname.linkage.groups import in_order

# Files with no more pairs than this are compared in full.
ALL_PAIRS = 20_000
# A block is small when it has at most this many pairs for each of its records. Small files can afford more:
# the budget is shared among their records, up to the last figure.
PAIRS_PER_RECORD, BUDGET, MOST_PER_RECORD = 2.0, 200_000, 50.0
# A file's duplicates all fall into one block, so its blocks may always be this large. It needs less of a budget, as
# a pair that is missed can still be joined through others.
WITHIN_PER_RECORD, WITHIN_BUDGET = 6.0, 80_000
# A block that no token can split further is kept up to this many times the size of a small one.
LAST_RESORT = 8.0
# Within one file a record meets only some of its block, and the others through those: this many at the least, and
# more where the budget allows.
LEAST_PARTNERS, PARTNERS_BUDGET = 3, 120_000
# Blocks are split further in chunks of about this many members, which keeps them in the processor's cache.
CHUNK = 1 << 16


class Rule(NamedTuple):
    # Every block starts from these tokens. "a/b" is token a of one record against token b of the other.
    start: tuple[str, ...]
    # Large blocks are split by these in turn, as far as both files have them.
    then: tuple[str, ...]
    # Whether a block that is still large at the end is worth its pairs.
    last_resort: bool = False


_FAMILY = ("father given", "mother given", "spouse given")
_CLOSER = ("birth window", "given", "birth place", *_FAMILY, "birth year", "middle initial")
RULES = (
    Rule(("surname",), ("given initial", *_CLOSER), last_resort=True),
    # The year is wrong or missing.
    Rule(("surname", "given"), ("birth place", *_FAMILY, "middle initial", "death year")),
    Rule(("surname", "given initial"), ("birth place", "middle initial")),
    # The given name is.
    Rule(("surname", "birth year"), ("birth place", *_FAMILY)),
    Rule(("surname variant/surname",), ("given initial", *_CLOSER)),
    Rule(("surname/surname variant",), ("given initial", *_CLOSER)),
    # Both surnames are variants of a third.
    Rule(("surname variant", "given", "birth window"), ("birth place", *_FAMILY, "birth year")),
    # The surname is changed, missing, or misread beyond the net.
    Rule(("given",), ("birth place", "birth year", "surname initial", "middle initial")),
    Rule(("given", "surname initial"), ("birth window", "birth place", "middle initial")),
    Rule(("given", "spouse given"), ("spouse surname", "birth window", "surname initial")),
    Rule(("given", "father given"), ("mother given", "birth window", "birth place")),
    Rule(("given", "mother surname"), ("mother given", "birth window")),
    Rule(("given", "death year"), ("birth year", "death day", "surname initial")),
    # One record lacks what would split the block further.
    *(Rule(("surname", other), (), last_resort=True) for other in ("given", "birth year", "birth place")),
    Rule(("given", "birth year"), ()),
    # Neither name is of use.
    Rule(("birth year", "birth place"), ()),
    Rule(("birth day",), ("given initial", "birth place", "surname initial")),
    Rule(("uid",), (), last_resort=True),
    Rule(("further column",), ("given initial", "surname initial")),
    # In registers a birth is known only roughly, and a person is named now with parents and now with a spouse.
    *(
        Rule((names, "given", "generation"), ("residence", *then), last_resort=not then)
        for names in ("surname", "surname variant/surname", "surname/surname variant")
        for then in ((), ("spouse given",), ("father given",))[: 3 if names == "surname" else 1]
    ),
    # A child's or a wife's entry seldom has a residence of its own.
    *(Rule(("surname", "given", "generation", f"{kin} given"), (), True) for kin in ("father", "spouse")),
)

Tokens = Mapping[str, pl.DataFrame]
Step = tuple[str, str]


def steps_of(rule: Rule, left: Collection[str], right: Collection[str]) -> tuple[list[Step], list[Step]]:
    """The rule's start and further steps, for files with these kinds of token; nothing if it cannot start."""
    start, then = ([(step.partition("/")[0], step.rpartition("/")[2]) for step in part] for part in rule[:2])
    if not all(ours in left and theirs in right for ours, theirs in start):
        return [], []
    return start, [(ours, theirs) for ours, theirs in then if ours in left and theirs in right]


def small_block(records: int, *, within: bool) -> float:
    """The most pairs for each of its records that a small block has."""
    least, budget = (WITHIN_PER_RECORD, WITHIN_BUDGET) if within else (PAIRS_PER_RECORD, BUDGET)
    return min(max(least, budget / records), MOST_PER_RECORD)


class Plan(NamedTuple):
    """A rule, as far as two files can follow it."""

    steps: list[Step]
    # No block gives pairs before this many steps.
    forced: int
    # The most pairs for each record of a small block: before the last step, and after it.
    limits: tuple[float, float]
    # The most records of a block that one of them is paired with.
    partners: int

    def is_small(self, ours: Ids, theirs: Ids, done: int) -> Flags:
        """Which blocks give their pairs after `done` steps, by their number of records on each side."""
        limit = self.limits[done == len(self.steps)]
        small: Flags = (ours * theirs <= limit * (ours + theirs)) & (done >= self.forced)
        return small


def plans_for(left: Collection[str], right: Collection[str], records: int, *, within: bool) -> list[Plan]:
    """For files with these kinds of token, and so many `records` together."""
    small, plans = small_block(records, within=within), []
    partners = max(LEAST_PARTNERS, PARTNERS_BUDGET // records) if within else records
    for rule in RULES:
        start, then = steps_of(rule, left, right)
        if start and not (within and start[0][0] < start[0][1]):
            limits = small, small * (LAST_RESORT if rule.last_resort else 1)
            plans.append(Plan(start + then, len(start), limits, partners))
    return plans


class _Tokens(NamedTuple):
    start: Ids
    values: Ids


class _Members(NamedTuple):
    """One side's rows, sorted by their blocks."""

    rows: Ids
    blocks: Ids

    def split(self, tokens: _Tokens) -> tuple[Ids, Ids]:
        """Each row for each of its tokens, and its block packed with that token."""
        first = tokens.start.take(self.rows)
        counts = tokens.start.take(self.rows + 1) - first
        member, places = spread_with_owners(first, counts)
        return self.rows.take(member), pack(self.blocks.take(member), tokens.values.take(places))

    def of(self, blocks: Flags) -> "_Members":
        kept = np.flatnonzero(blocks.take(self.blocks))
        return _Members(self.rows.take(kept), self.blocks.take(kept))

    def between(self, first: int, last: int) -> "_Members":
        kept = slice(*self.blocks.searchsorted([first, last]))
        return _Members(self.rows[kept], self.blocks[kept])


def _split(sides: Sequence[_Members], tokens: Sequence[_Tokens]) -> list[_Members]:
    """The blocks after one more token, numbered alike on both sides."""
    rows, keys = zip(*map(_Members.split, sides, tokens), strict=True)
    ordered, on_the_left = mixed(np.concatenate(keys).view(np.uint64)), len(keys[0])
    del keys
    # Sorting numbers is several times quicker than finding their order, so each key carries its place.
    places = np.uint64((1 << len(ordered).bit_length()) - 1)
    ordered &= ~places
    ordered |= np.arange(len(ordered), dtype=np.uint64)
    ordered.sort()
    order = (ordered & places).view(np.int64)
    members = _Members(np.concatenate(rows).take(order), run_numbers(ordered | places))
    if len(sides) == 1:
        return [members]
    left = order < on_the_left
    return [_Members(*(array.take(side) for array in members)) for side in map(np.flatnonzero, (left, ~left))]


def _pairs_in(left: _Members, right: _Members, giving: Flags, sizes: Ids, most: Ids) -> tuple[Ids, Ids]:
    """In the `giving` blocks, each `left` member with the `most` that follow it on the `right`, of these `sizes`."""
    members = np.flatnonzero(giving.take(left.blocks))
    rows, blocks = left.rows.take(members), left.blocks.take(members)
    end, size, partners = (array.take(blocks) for array in (np.cumsum(sizes), sizes, most))
    if left is right:
        following = members + 1
    elif np.array_equal(partners, size):
        following = end - size
    else:
        following = pack(right.blocks, right.rows).searchsorted(pack(blocks, rows), "right")
    member, places = spread_with_owners(following, partners)
    # The first of a block follow its last.
    places -= size.take(member) * (places >= end.take(member))
    return rows.take(member), right.rows.take(places)


def _rule_pairs(
    plan: Plan, steps: list[tuple[_Tokens, _Tokens]], sides: list[_Members], done: int = 1
) -> Iterator[tuple[Ids, Ids]]:
    """From the members that are left before step `done`. One side stands for a file that meets itself."""
    sides, alike = _split(sides, steps[done - 1]), len(sides) == 1
    count = max(side.blocks.max(initial=-1) for side in sides) + 1
    counts = [np.bincount(side.blocks, minlength=count) for side in sides]
    ours, theirs = counts[0], counts[-1]
    paired, small = (ours > alike) & (theirs > 0), plan.is_small(ours, theirs, done)
    most = np.minimum(theirs // 2 if alike else theirs, plan.partners)
    yield _pairs_in(sides[0], sides[-1], paired & small, theirs, most)
    if done < len(steps) and (large := paired & ~small).any():
        sides = [side.of(large) for side in sides]
        cuts = [*run_starts(np.cumsum(sum(counts) * large) // CHUNK), count]
        for blocks in pairwise(cuts):
            yield from _rule_pairs(plan, steps, [side.between(*blocks) for side in sides], done + 1)


def _by_row(tokens: Tokens, size: int) -> dict[str, _Tokens]:
    return {
        name: _Tokens(
            np.bincount(frame["row"].to_numpy() + 1, minlength=size + 1).cumsum(dtype=np.int32),
            frame["token"].to_numpy().astype(np.uint32, copy=False),
        )
        for name, frame in tokens.items()
    }


def pairs_along(
    plans: list[Plan], left: Tokens, right: Tokens, sizes: tuple[int, int], *, within: bool
) -> Ids:
    """The pairs of rows that any of the `plans` finds, packed and in order."""
    ours = _by_row(left, sizes[0])
    theirs = ours if right is left else _by_row(right, sizes[1])

    def along(plan: Plan) -> Ids:
        steps = [(ours[x], theirs[y]) for x, y in plan.steps]
        alike = within and all(x == y for x, y in plan.steps)
        sides = [
            _Members(np.arange(size, dtype=np.int32), np.zeros(size, np.int32))
            for size in sizes[: 1 if alike else 2]
        ]
        found = (in_order(a, b)[a != b] if within else pack(a, b) for a, b in _rule_pairs(plan, steps, sides))
        return union([*map(distinct, found)])

    return union(on_all_cores(along, plans))


def candidate_pairs(left: Tokens, right: Tokens, sizes: tuple[int, int], *, within: bool) -> Ids:
    """The pairs of rows that any rule finds, packed and in order. `within` one file, each is listed once."""
    if sizes[0] * sizes[1] <= ALL_PAIRS:
        a, b = np.indices(sizes).reshape(2, -1)
        return pack(a, b)[a < b] if within else pack(a, b)
    return pairs_along(plans_for(left, right, sum(sizes), within=within), left, right, sizes, within=within)
