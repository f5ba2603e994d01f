"""Candidate pairs, without blocking rules to write.

A blocking rule is a list of tokens, or blocking keys. Records that share its first tokens form a block. A small
block gives all its pairs, and a large one is split by the rule's next token. So a rare name meets all its bearers,
a common name only those that agree in more, and the pairs grow with the records, not with their square.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Ids, pack, run_numbers, run_starts, spread_with_owners, union
from byname.cores import on_all_cores
from byname.evidence.values import mixed
from byname.linkage.groups import in_order
from byname.linkage.tokens import Table, Tokens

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
    # The given name is wrong or missing.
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
    Rule(("surname", "given", "generation"), ("residence",), last_resort=True),
    Rule(("surname", "given", "generation"), ("residence", "spouse given")),
    Rule(("surname", "given", "generation"), ("residence", "father given")),
    Rule(("surname variant/surname", "given", "generation"), ("residence",), last_resort=True),
    Rule(("surname/surname variant", "given", "generation"), ("residence",), last_resort=True),
    # A child's or a wife's entry seldom has a residence of its own.
    Rule(("surname", "given", "generation", "father given"), (), last_resort=True),
    Rule(("surname", "given", "generation", "spouse given"), (), last_resort=True),
)

# The kind of token that the left record must have, and the right one.
Step = tuple[str, str]


def _step_of(token: str) -> Step:
    ours, _, theirs = token.partition("/")
    return ours, theirs or ours


def steps_of(rule: Rule, left: Collection[str], right: Collection[str]) -> tuple[list[Step], list[Step]]:
    """The rule's start and further steps, for files with these kinds of token; nothing if it cannot start."""
    start, then = list(map(_step_of, rule.start)), list(map(_step_of, rule.then))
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
    early_limit: float
    last_limit: float
    # The most records of a block that one of them is paired with.
    partners: int

    def limit(self, done: int) -> float:
        return self.last_limit if done == len(self.steps) else self.early_limit

    def is_small(self, ours: Ids, theirs: Ids, done: int) -> Flags:
        """Which blocks give their pairs after `done` steps, by their number of records on each side."""
        small: Flags = (ours * theirs <= self.limit(done) * (ours + theirs)) & (done >= self.forced)
        return small


def plans_for(left: Collection[str], right: Collection[str], records: int, *, within: bool) -> list[Plan]:
    """For files with these kinds of token, and so many `records` together."""
    small, plans = small_block(records, within=within), []
    partners = max(LEAST_PARTNERS, PARTNERS_BUDGET // records) if within else records
    for rule in RULES:
        start, then = steps_of(rule, left, right)
        if not start:
            continue
        ours, theirs = start[0]
        # Within one file, "a/b" finds the same pairs as "b/a".
        if within and ours < theirs:
            continue
        last_limit = small * LAST_RESORT if rule.last_resort else small
        plans.append(Plan(start + then, len(start), small, last_limit, partners))
    return plans


class _Members(NamedTuple):
    """One side's rows, sorted by their blocks."""

    rows: Ids
    blocks: Ids

    def split(self, tokens: Table) -> tuple[Ids, Ids]:
        """Each row for each of its tokens, and its block packed with that token."""
        member, values = tokens.of_each(self.rows)
        return self.rows.take(member), pack(self.blocks.take(member), values)

    def take(self, kept: Ids) -> "_Members":
        return _Members(self.rows.take(kept), self.blocks.take(kept))

    def between(self, first: int, last: int) -> "_Members":
        """The members of the blocks from `first` up to `last`."""
        kept = slice(*self.blocks.searchsorted(np.array([first, last], self.blocks.dtype)))
        return _Members(self.rows[kept], self.blocks[kept])

    def of(self, blocks: Flags) -> "_Members":
        return self.take(np.flatnonzero(blocks.take(self.blocks)))


def _split(sides: Sequence[_Members], tokens: Sequence[Table]) -> list[_Members]:
    """The blocks after one more token, numbered alike on both sides."""
    rows, keys = zip(*map(_Members.split, sides, tokens), strict=True)
    ordered, on_the_left = mixed(np.concatenate(keys).view(np.uint64)), len(keys[0])
    del keys
    # Sorting numbers is several times quicker than finding their order, so each key's lowest bits are its place.
    places = np.uint64((1 << len(ordered).bit_length()) - 1)
    ordered &= ~places
    ordered |= np.arange(len(ordered), dtype=np.uint64)
    ordered.sort()
    order = (ordered & places).view(np.int64)
    members = _Members(np.concatenate(rows).take(order), run_numbers(ordered | places))
    if len(sides) == 1:
        return [members]
    left = order < on_the_left
    return [members.take(np.flatnonzero(left)), members.take(np.flatnonzero(~left))]


def _pairs_in(left: _Members, right: _Members, giving: Flags, sizes: Ids, most: Ids) -> tuple[Ids, Ids]:
    """In the `giving` blocks, each `left` member with the `most` that follow it on the `right`, of these `sizes`."""
    members = np.flatnonzero(giving.take(left.blocks))
    rows, blocks = left.take(members)
    end, size, partners = (array.take(blocks) for array in (np.cumsum(sizes), sizes, most))
    # Where each member's first partner stands on the right.
    if left is right:
        following = members + 1
    elif np.array_equal(partners, size):
        following = end - size
    else:
        following = pack(right.blocks, right.rows).searchsorted(pack(blocks, rows), "right")
    member, places = spread_with_owners(following, partners)
    # Past the end of its block, a member goes on from the start of it.
    places -= size.take(member) * (places >= end.take(member))
    return rows.take(member), right.rows.take(places)


class _Branch(NamedTuple):
    """Plans that have taken the same steps so far, and take the same one next."""

    plans: list[Plan]
    done: int
    # One side stands for a file that meets itself. Only the members of the `large` blocks go on.
    sides: list[_Members]
    large: Flags


def _step(branch: _Branch, tokens: tuple[Tokens, Tokens], *, within: bool) -> tuple[Ids, list[_Branch]]:
    """The packed pairs of the blocks that the next step leaves small, and the branches that go on from the others."""
    plans, done = branch.plans, branch.done + 1
    one_side = len(branch.sides) == 1
    tables = [own[kind] for own, kind in zip(tokens, plans[0].steps[branch.done], strict=True)]
    sides = _split([side.of(branch.large) for side in branch.sides], tables)
    count = max(side.blocks.max(initial=-1) for side in sides) + 1
    sizes = [np.bincount(side.blocks, minlength=count) for side in sides]
    ours, theirs = sizes[0], sizes[-1]
    has_pairs = ours > 1 if one_side else (ours > 0) & (theirs > 0)
    giving, branches = np.zeros(count, bool), []
    # Plans stay together if they take the same step next and find the same blocks small.
    going_on = defaultdict(list)
    for plan in plans:
        next_step = plan.steps[done] if done < len(plan.steps) else None
        going_on[next_step, done >= plan.forced, plan.limit(done)].append(plan)
    for first, *others in going_on.values():
        small = first.is_small(ours, theirs, done)
        giving |= has_pairs & small
        if done < len(first.steps) and (large := has_pairs & ~small).any():
            cuts = [*run_starts(np.cumsum(sum(sizes) * large) // CHUNK), count]
            chunks = ([side.between(*blocks) for side in sides] for blocks in pairwise(cuts))
            branches += [_Branch([first, *others], done, chunk, large) for chunk in chunks]
    # On one side, each member meets the half of its block that follows it, and is met by the other half.
    most = np.minimum(theirs // 2 if one_side else theirs, plans[0].partners)
    a, b = _pairs_in(sides[0], sides[-1], giving, theirs, most)
    return in_order(a, b).compress(a != b) if within else pack(a, b), branches


def pairs_along(
    plans: list[Plan], left: Tokens, right: Tokens, sizes: tuple[int, int], *, within: bool
) -> Ids:
    """The pairs of rows that any of the `plans` finds, packed and in order."""
    starting = defaultdict(list)
    for plan in plans:
        one_side = within and all(ours == theirs for ours, theirs in plan.steps)
        starting[plan.steps[0], one_side].append(plan)
    # Before the first step, all records are in one large block.
    everyone = [_Members(np.arange(size, dtype=np.int32), np.zeros(size, np.int32)) for size in sizes]
    roots = [
        _Branch(own, 0, everyone[:1] if one_side else everyone, large=np.ones(1, bool))
        for (_, one_side), own in starting.items()
    ]

    def followed(branch: _Branch) -> Ids:
        pairs, branches = _step(branch, (left, right), within=within)
        # Most plans start from the surname, so the cores are shared again after the first step.
        for_each = map if branch.done else on_all_cores
        found = [pairs, *for_each(followed, branches)]
        del pairs, branches
        return union(found)

    return union(on_all_cores(followed, roots))


def candidate_pairs(left: Tokens, right: Tokens, sizes: tuple[int, int], *, within: bool) -> Ids:
    """The pairs of rows that any rule finds, packed and in order. `within` one file, each is listed once."""
    if sizes[0] * sizes[1] <= ALL_PAIRS:
        a, b = np.indices(sizes).reshape(2, -1)
        return pack(a, b)[a < b] if within else pack(a, b)
    return pairs_along(plans_for(left, right, sum(sizes), within=within), left, right, sizes, within=within)
