"""Comparisons as named levels of agreement.

A level's weight is log2(m / u). m is its rate among the records of one person, which a `Model` holds. u is the
chance of this very agreement between strangers in these files; -log2(u) is the pair's *rarity*. As u is that of the
value and not of the level, it includes the term frequency adjustment.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.arrays import Flags, Floats, Ids

# Every comparison's level 0, which weighs nothing.
MISSING = 0


class Relation(Enum):
    """Two people who have much in common. A pair must be likelier one person than any of these."""

    SIBLING = "sibling"
    TWIN = "twin"
    # Or a nephew, a neighbour of the same clan, or an ancestor further off than a tree is checked for.
    COUSIN = "cousin"
    # Another wife of the same husband, or the reverse.
    FELLOW_SPOUSE = "fellow spouse"
    # Born on the same day, and so named for the same saint.
    NAMESAKE = "namesake"
    # A parent or grandparent whose whole name was handed down.
    FOREBEAR = "forebear"


SIBLING, TWIN, COUSIN, FELLOW_SPOUSE, NAMESAKE, FOREBEAR = Relation


class Level(NamedTuple):
    """One way in which two records can agree or differ. Levels are numbered from 1."""

    # What a stored model calls it, and what users read.
    key: str
    label: str
    # The m that fitting starts from, where no model has one.
    m: float
    # The m's add up to 1 within a case. The data decides the case: two whole dates, say, or two years.
    case: str = ""
    # Were the m of a plain contradiction free to rise, it would rise until namesakes were one person.
    contradicts: bool = False
    # The level's rate among relatives, where it does not follow from `Comparison.shared`.
    among: Mapping[Relation, float] = {}
    # No weight of other evidence makes such a pair one person.
    impossible: bool = False


@dataclass(frozen=True, eq=False)
class Comparison:
    key: str
    label: str
    levels: tuple[Level, ...]
    # How often relatives agree in it as one person's records do. Otherwise they agree by chance.
    shared: Mapping[Relation, float] = field(default_factory=dict)
    # The m's are facts of life, not something to fit.
    fixed: bool = False
    # The vocabulary in which `Observed.left` and `right` are numbers.
    vocabulary: str | None = None
    # It stays the same through a life, so two groups that each repeat their own value differ by more than one slip.
    lasting: bool = False

    @cached_property
    def keys(self) -> list[str]:
        return [f"{level.case}: {level.key}" if level.case else level.key for level in self.levels]

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        return {(level.key, level.case): number for number, level in enumerate(self.levels, 1)}

    def level(self, key: str, case: str = "") -> np.uint8:
        return np.uint8(self._numbers[key, case])

    def table(self, keys: Sequence[str], cases: Sequence[str]) -> NDArray[np.uint8]:
        """The levels' numbers as [case, key]."""
        return np.array([[self.level(key, case) for key in keys] for case in cases])

    def each(self, attribute: str, missing: Any) -> NDArray[Any]:
        """An attribute of each level, by its number."""
        return np.array([missing, *(getattr(level, attribute) for level in self.levels)])

    @cached_property
    def m(self) -> Floats:
        return self.each("m", 1.0)

    @cached_property
    def contradicts(self) -> Flags:
        return self.each("contradicts", False)

    @cached_property
    def impossible(self) -> Flags:
        return self.each("impossible", False)

    def shortfalls(self, m: Floats) -> Floats:
        """For each level, by how many bits it is less usual than the commonest of its case."""
        commonest = np.zeros(self.cases.max() + 1)
        np.maximum.at(commonest, self.cases, m)
        return np.asarray(np.log2(m / commonest[self.cases]), np.float32)

    @cached_property
    def cases(self) -> Ids:
        """The number of each level's case. `MISSING` is a case of its own."""
        return np.append(0, np.unique([level.case for level in self.levels], return_inverse=True)[1] + 1)


class Observed(NamedTuple):
    """One comparison for many pairs of profiles."""

    comparison: Comparison
    level: NDArray[np.uint8]
    rarity: Floats
    # How many records stand behind the values on the weaker side.
    support: NDArray[np.uint8] | None = None
    # What was compared on each side, as numbers in the vocabulary, and for names the kind of variation.
    left: Ids | None = None
    right: Ids | None = None
    kind: NDArray[np.uint8] | None = None

    @classmethod
    def of(cls, comparison: Comparison, size: int, pairs: Ids, *arrays: Any) -> "Observed":
        """What was observed for some of `size` pairs; the others are missing.

        The `arrays` are the `level`, the `rarity`, and as many of the further fields as the comparison has.
        """
        whole = []
        for array, (dtype, missing) in zip(arrays, _MISSING_AS, strict=False):
            filled = np.full(size, missing, dtype) if missing else np.zeros(size, dtype)
            filled[pairs] = array
            whole.append(filled)
        return cls(comparison, *whole)

    @classmethod
    def without_rarity(cls, comparison: Comparison, level: Ids | Flags) -> "Observed":
        """For a comparison whose weight is all in its m. If it has only one level, flags will do."""
        return cls(comparison, level.astype(np.uint8), np.zeros(len(level), np.float32))

    @property
    def known(self) -> Flags:
        """Which pairs are not missing."""
        known: Flags = self.level != MISSING
        return known

    def arrays(self) -> tuple[Any, ...]:
        return self.level, self.rarity, self.support, self.left, self.right, self.kind

    def plain_weights(self) -> Floats:
        """Under the m's that fitting starts from."""
        weights: Floats = np.log2(self.comparison.m, dtype=np.float32).take(self.level) + self.rarity
        return weights

    def take(self, pairs: Ids | slice) -> "Observed":
        arrays: Any = (None if array is None else array[pairs] for array in self.arrays())
        return Observed(self.comparison, *arrays)

    def or_else(self, kept: Flags, other: "Observed") -> "Observed":
        """With what the `other` has observed of the pairs that are not `kept`."""
        both = zip(self.arrays(), other.arrays(), strict=True)
        arrays: Any = (None if own is None else np.where(kept, own, theirs) for own, theirs in both)
        return Observed(self.comparison, *arrays)

    def without(self, pairs: Flags) -> "Observed":
        """With these pairs as missing, because another comparison has counted their evidence."""
        return self._replace(level=self.level * ~pairs, rarity=self.rarity * ~pairs)


# The type of each of `Observed.arrays`, and what it holds for a missing pair.
_MISSING_AS = (
    (np.uint8, MISSING),
    (np.float32, 0),
    (np.uint8, 0),
    (np.int32, -1),
    (np.int32, -1),
    (np.uint8, 0),
)
# By the comparisons' keys, in the order of the registry.
Observations = dict[str, Observed]


def _keys_in_order(batches: Sequence[Observations]) -> Iterable[str]:
    """The comparisons of any batch, each after the one that it follows there."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for batch in batches:
        before: tuple[str, ...] = ()
        for key in batch:
            order.add(key, *before)
            before = (key,)
    return order.static_order()


def joined(batches: Sequence[Observations], sizes: Sequence[int]) -> Observations:
    """The observations of batches of these `sizes`, one after another. A batch may lack a comparison."""
    whole, no_pairs = {}, np.zeros(0, np.intp)
    for key in _keys_in_order(batches):
        like = next(batch[key] for batch in batches if key in batch)
        nothing = [array[no_pairs] for array in like.arrays() if array is not None]
        each = [
            batch[key] if key in batch else Observed.of(like.comparison, size, no_pairs, *nothing)
            for batch, size in zip(batches, sizes, strict=True)
        ]
        by_field = zip(*map(Observed.arrays, each), strict=True)
        arrays: Any = (None if parts[0] is None else np.concatenate(parts) for parts in by_field)
        whole[key] = Observed(like.comparison, *arrays)
    return whole
