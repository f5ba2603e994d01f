"""Comparisons as named levels of agreement.

A level's weight is log2 of its rate among the records of one person, plus the pair's surprise: how unlikely
this very agreement is by chance. The rates here are defaults, which `link` estimates again.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.nets.ranges import Floats, Ids

# Every comparison's level 0, which weighs nothing.
MISSING = 0


class Level(NamedTuple):
    label: str
    rate: float
    # Rates add up to 1 within a group. The data decides the group: two whole dates, say, or two years.
    group: int = 0
    # The level's rate among siblings; None if they agree only by chance.
    sibling_rate: float | None = None
    # Were the rate of a plain contradiction free to rise, it would rise until namesakes were one person.
    contradicts: bool = False


@dataclass(frozen=True)
class Comparison:
    name: str
    levels: tuple[Level, ...]
    # The rates are a rule, not something to estimate.
    fixed: bool = False
    # For a comparison of names, whether they are given names or surnames.
    field: str | None = None

    @cached_property
    def rates(self) -> Floats:
        return np.array([1.0, *(level.rate for level in self.levels)])

    @cached_property
    def highest_rates(self) -> Floats:
        contradicts = [False, *(level.contradicts for level in self.levels)]
        return np.where(contradicts, np.minimum(4 * self.rates, self.rates + 0.1), 1)

    @cached_property
    def groups(self) -> Ids:
        return np.array([0, *(level.group + 1 for level in self.levels)])

    @cached_property
    def sibling_rates(self) -> Floats:
        return np.array([np.nan, *(level.sibling_rate or np.nan for level in self.levels)])

    def label(self, level: int) -> str:
        return self.levels[level - 1].label


class Observed(NamedTuple):
    """One comparison for many pairs of records."""

    comparison: Comparison
    level: NDArray[np.uint8]
    surprise: Floats
    # What was compared on each side, as numbers in the collection's vocabulary, and the kind of variation.
    left: Ids | None = None
    right: Ids | None = None
    kind: NDArray[np.uint8] | None = None

    def weights(self, rates: Floats | None = None) -> Floats:
        table = np.log2(self.comparison.rates if rates is None else rates).astype(np.float32)
        weights: Floats = table.take(self.level) + self.surprise
        return weights

    def take(self, pairs: Ids) -> "Observed":
        arrays = (None if array is None else array.take(pairs) for array in self[1:])
        return Observed(self.comparison, *arrays)  # type: ignore[arg-type]

    def mirrored(self) -> "Observed":
        return self._replace(left=self.right, right=self.left)

    def without(self, pairs: NDArray[np.bool_]) -> "Observed":
        """With these pairs as missing, because another comparison has counted their evidence."""
        return self._replace(level=self.level * ~pairs, surprise=self.surprise * ~pairs)


def scattered(comparison: Comparison, size: int, pairs: Ids, *arrays: NDArray[np.generic]) -> Observed:
    """What was observed for some of `size` pairs, in the order of `Observed`; the others are missing."""
    whole = []
    for array, dtype in zip(arrays, (np.uint8, np.float32, np.int32, np.int32, np.uint8), strict=False):
        whole.append(np.full(size, -1 if dtype is np.int32 else 0, dtype))
        whole[-1][pairs] = array
    return Observed(comparison, *whole)


def joined(batches: list[list[Observed]]) -> list[Observed]:
    """The batches' observations, one batch after another."""
    return [
        Observed(
            parts[0].comparison,
            *(
                None if arrays[0] is None else np.concatenate(arrays)
                for arrays in list(zip(*parts, strict=True))[1:]
            ),  # type: ignore[arg-type]
        )
        for parts in zip(*batches, strict=True)
    ]
