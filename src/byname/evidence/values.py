"""What profiles say in one field. A record may give several values, and a group of records gives all of theirs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.arrays import Flags, Floats, Ids, pack, range_owners, range_starts, run_starts, spread_with_owners
from byname.nets.spellings import POWERS, Hashes

# A profile's values past this many are not compared. Royal trees reach it, with a child's every name.
MOST_VALUES = 12
# A value that few of a group's records give may be a slip: each halving of its support costs this many bits.
MINORITY_BITS = 0.5
MOST_SUPPORT = 255


def mixed(numbers: Hashes) -> Hashes:
    """The numbers with their bits stirred, so that sums of them seldom coincide."""
    numbers = numbers * POWERS[0]
    stirred: Hashes = (numbers ^ numbers >> np.uint64(31)) * POWERS[1]
    stirred ^= stirred >> np.uint64(29)
    return stirred


@dataclass(frozen=True)
class Values:
    """Profile r has the values `start[r]` to `start[r + 1]`."""

    start: Ids
    # As [part, value]: the pieces of a name, the first and last day of a date, or a place and its year.
    parts: NDArray[np.int32]
    # What it costs, in bits, that two profiles agree only through this value.
    discount: Floats
    # What sort of value it is, in the terms of its comparison.
    tag: NDArray[np.uint8]
    # How many of the profile's records give it.
    support: NDArray[np.uint8]
    # The first `coded` parts are numbers in this vocabulary, or -1.
    vocabulary: str = ""
    coded: int = 0

    @classmethod
    def of(
        cls,
        size: int,
        rows: Ids,
        parts: Sequence[Ids] | Ids,
        *,
        discount: Floats | float = 0.0,
        tag: Ids | int = 0,
        vocabulary: str = "",
        coded: int = 1,
    ) -> "Values":
        """From the profile that each value belongs to. A profile's values keep their order."""
        numbers = np.asarray(parts, np.int32)
        discounts, tags = np.full(len(rows), discount, np.float32), np.full(len(rows), tag, np.uint8)
        if (rows[1:] < rows[:-1]).any():
            order = np.argsort(rows, kind="stable")
            numbers, discounts, tags = numbers.take(order, 1), discounts.take(order), tags.take(order)
        support = np.ones(len(rows), np.uint8)
        return cls(
            range_starts(rows, size),
            numbers,
            discounts,
            tags,
            support,
            vocabulary,
            coded if vocabulary else 0,
        )

    @classmethod
    def concat(cls, each: Sequence["Values"]) -> "Values":
        """The profiles of `each`, one after another."""
        start = np.concatenate([[0], *(np.diff(values.start) for values in each)], dtype=np.int32)
        start.cumsum(out=start)
        arrays = zip(*(values._of_values() for values in each), strict=True)
        return each[0]._with(start, *(np.concatenate(parts, -1) for parts in arrays))

    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self.start, *self._of_values()

    def _of_values(self) -> tuple[NDArray[Any], ...]:
        """The arrays that have an entry for each value."""
        return self.parts, self.discount, self.tag, self.support

    def _with(self, *arrays: NDArray[Any]) -> "Values":
        start, parts, discount, tag, support = arrays
        return Values(start, parts, discount, tag, support, self.vocabulary, self.coded)

    def _only(self, start: Ids, values: Ids) -> "Values":
        return self._with(start, *(array.take(values, -1) for array in self._of_values()))

    def none(self, size: int) -> "Values":
        """The same field for profiles that do not give it."""
        return self._only(np.zeros(size + 1, np.int32), np.zeros(0, np.intp))

    def __len__(self) -> int:
        return len(self.tag)

    def counts(self, rows: Ids) -> Ids:
        """How many values each of these profiles has."""
        return self.start.take(rows + 1) - self.start.take(rows)

    def rows(self) -> Ids:
        """The profile of each value."""
        return range_owners(self.start[1:])

    def first(self, part: int = 0) -> Ids:
        """That part of each profile's first value; -1 where it has none."""
        if not len(self):
            return np.full(len(self.start) - 1, -1, np.int32)
        first: Ids = self.parts[part].take(self.start[:-1], mode="clip")
        np.copyto(first, -1, where=self.start[1:] == self.start[:-1])
        return first

    def take(self, rows: Ids) -> "Values":
        counts = self.counts(rows)
        start = np.append(0, counts.cumsum()).astype(np.int32)
        return self._only(start, spread_with_owners(self.start.take(rows), counts)[1])

    def where(self, kept: Flags) -> "Values":
        return self._only(
            np.append(0, kept.cumsum(dtype=np.int32))[self.start].astype(np.int32), kept.nonzero()[0]
        )

    def adding(self, more: "Values") -> "Values":
        """With further values for the same profiles, after those that they have."""
        if not len(more) or not len(self):
            return self if len(self) else more
        # Where the added values go, and where the old ones do.
        at = self.start.take(more.rows() + 1) + np.arange(len(more))
        old = np.ones(len(self) + len(more), bool)
        old[at] = False
        wider = [np.empty((*own.shape[:-1], len(old)), own.dtype) for own in self._of_values()]
        for arrays in zip(wider, self._of_values(), more._of_values(), strict=True):
            # Line by line is several times quicker than `np.insert`.
            for line, own, added in zip(*np.atleast_2d(*arrays), strict=True):
                line[old], line[at] = own, added
        return self._with(self.start + more.start, *wider)

    def renumbered(self, numbers: Ids) -> "Values":
        """With each word's new number."""
        parts = self.parts.copy()
        parts[: self.coded] = np.append(numbers, -1)[parts[: self.coded]]
        return replace(self, parts=parts)

    def hashes(self) -> Hashes:
        return mixed(POWERS[: len(self.parts)] @ (self.parts + 1).astype(np.uint64) + self.tag)

    def _keys(self, owners: Ids) -> Ids:
        """A number for each value, which sorts by its owner and then by its content."""
        return pack(owners, (self.hashes() >> np.uint64(32)).astype(np.int64))

    def fingerprints(self) -> Hashes:
        """A number for each profile that depends on its values, and not on their order."""
        return np.diff(np.append(np.uint64(0), np.cumsum(self.hashes()))[self.start])

    def in_order(self) -> "Values":
        """Each profile's values in the order of their content."""
        if np.diff(self.start).max(initial=0) <= 1:
            return self
        return self._only(self.start, np.argsort(self._keys(self.rows())))

    def merged(self, groups: Ids, size: int) -> "Values":
        """For `size` groups of the profiles: each distinct value once, the best supported first, then the earliest."""
        keys = self._keys(groups.take(self.rows()))
        order = np.argsort(keys, kind="stable")
        keys = keys.take(order)
        starts = run_starts(keys)
        if not len(starts):
            return self.none(size)
        support = np.minimum(np.add.reduceat(self.support.take(order), starts, dtype=np.int32), MOST_SUPPORT)
        discount, rows = np.maximum.reduceat(self.discount.take(order), starts), keys.take(starts) >> 32
        earliest = order.take(starts)
        # By group, then by falling support, then by place. They are nearly so already, which suits a stable sort.
        best = np.argsort(
            (rows * (MOST_SUPPORT + 1) + MOST_SUPPORT - support) * len(self) + earliest, kind="stable"
        )
        kept, support = earliest.take(best), support.take(best).astype(np.uint8)
        return self._with(
            range_starts(rows, size), self.parts.take(kept, 1), discount[best], self.tag[kept], support
        )

    @cached_property
    def repeats(self) -> bool:
        """Whether several records give any of the values."""
        return bool(self.support.max(initial=1) > 1)

    def leading_support(self, rows: Ids) -> NDArray[np.uint8]:
        """That of the first value of these profiles; any number for one that has none."""
        return self.support.take(self.start.take(rows), mode="clip")

    def costs(self, values: Ids, rows: Ids, row_of_value: Ids) -> Floats:
        """The discount of some values of these profiles, with that for a minority's."""
        if not self.repeats:
            return self.discount.take(values)
        most = self.leading_support(rows).take(row_of_value)
        share = np.divide(self.support.take(values), most, dtype=np.float32)
        return np.asarray(self.discount.take(values) + MINORITY_BITS * np.log2(share))


class Picks(NamedTuple):
    """Ways to pick one value for both profiles of a pair, in the order of the pairs."""

    pair: Ids
    left: Ids
    right: Ids

    def take(self, kept: Ids | Flags) -> "Picks":
        return Picks(self.pair[kept], self.left[kept], self.right[kept])


def picks(left: Values, a: Ids, right: Values, b: Ids, most: int = MOST_VALUES) -> Picks:
    """Every way to pick one of the first `most` values on each side, for the pairs of profiles (a, b)."""
    x, y = left.start.take(a), right.start.take(b)
    ours = np.minimum(left.start[1:].take(a) - x, most)
    theirs = np.minimum(right.start[1:].take(b) - y, most)
    counts = ours * theirs
    if counts.max(initial=0) <= 1:
        pair = counts.nonzero()[0]
        return Picks(pair, x.take(pair), y.take(pair))
    pair, way = spread_with_owners(0, counts)
    step, other_step = np.divmod(way.astype(np.int32), theirs.take(pair))
    return Picks(pair, x.take(pair) + step, y.take(pair) + other_step)
