"""Weighted edit distance: the cheapest way to turn one spelling into another, for many pairs at once.

An edit replaces a letter, adds or drops a letter, or replaces two letters by one or two (rn/m, ph/f, ie/ei).
Its cost depends on the letters around it. Costs are whole numbers, so the distance is exactly symmetric.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.arrays import Ids
from byname.kernel import Array, Vectorized, as_places, bit_counts, each, largest, take
from byname.nets.spellings import ALPHABET, WIDTH, Spellings

Costs = NDArray[np.int16]

# Costs are counted in steps of 1/32 of a natural-log unit.
COST_STEPS = 32
# The cost of a multi-letter edit that the model does not know: dearer than its letters one by one.
NEVER = 2000
# Pairs of like size are aligned together: so many that NumPy's calls cost little, or so few that compiled code
# stays in the processor's nearest cache.
BATCH, COMPILED_BATCH = 2048, 32

# A letter's neighbour is the name's edge (0), a consonant (1), a back vowel (2) or a front vowel (3).
NEIGHBOUR_KINDS = 4
NEIGHBOUR_KIND = np.array(
    [0] + [2 if c in "aou" else 3 if c in "eiy" else 1 for c in "abcdefghijklmnopqrstuvwxyz"]
)
SETTINGS = NEIGHBOUR_KINDS * ALPHABET * NEIGHBOUR_KINDS
BIGRAMS = ALPHABET**2

_before, _letter, _after = np.indices((ALPHABET,) * 3).reshape(3, -1)
# For each trigram, the setting of its middle letter: the letter and the kinds of its neighbours.
_SETTING = (NEIGHBOUR_KIND[_before] * ALPHABET + _letter) * NEIGHBOUR_KINDS + NEIGHBOUR_KIND[_after]

# One flat table holds every cost: replacements by two settings, gaps by trigram, and multi-letter edits by
# two bigrams, in which a single letter is the bigram of the blank and that letter.
GAPS_START = SETTINGS**2
MULTIPLES_START = GAPS_START + ALPHABET**3
TABLE_SIZE = MULTIPLES_START + BIGRAMS**2

# What the cost of an edit depends on, at each letter. `GAP` is the table's entry for adding or dropping it.
LETTER, BIGRAM, SETTING, GAP = range(4)
# A side has room for those, and for the letters that they are read from.
_WINDOW = 4
_PLACE_IN_BATCH = np.arange(BATCH)


class Difference(NamedTuple):
    """How two names differ: the letters shared at the start and end, and the lengths of what lies between."""

    start: Ids
    end: Ids
    left: Ids
    right: Ids

    def take(self, pairs: Ids) -> "Difference":
        return Difference._make(array.take(pairs) for array in self)


def _equal_bytes(one: Array, other: Array) -> Array:
    """How many of the lowest bytes of two words are equal."""
    unequal = one ^ other
    below_lowest_unequal = ~unequal & (unequal - np.uint64(1))
    return bit_counts(below_lowest_unequal) >> 3


def _shared_start(left: Array, a: Array, right: Array, b: Array) -> Array:
    """How many letters two rows share. The rows are read as three words of eight, and start with a blank."""
    first = _equal_bytes(take(left, a), take(right, b))
    second = _equal_bytes(take(left[1:], a), take(right[1:], b))
    third = _equal_bytes(take(left[2:], a), take(right[2:], b))
    return first + (first == 8) * (second + (second == 8) * third) - 1


@Vectorized
def _compare_ends(left: Array, a: Array, right: Array, b: Array, differ: Array) -> None:
    (left_length, left_letters, left_backwards), (right_length, right_letters, right_backwards) = left, right
    for pair in each(len(a)):
        ours, theirs = take(left_length, a[pair]), take(right_length, b[pair])
        shorter, x, y = np.minimum(ours, theirs), 3 * a[pair], 3 * b[pair]
        start = np.minimum(_shared_start(left_letters, x, right_letters, y), shorter)
        end = np.minimum(_shared_start(left_backwards, x, right_backwards, y), shorter - start)
        differ[0, pair], differ[1, pair] = start, end
        differ[2, pair], differ[3, pair] = ours - start - end, theirs - start - end


def difference(left: Spellings, a: Ids, right: Spellings, b: Ids) -> Difference:
    ours, theirs = (
        (names.length, names.letters.view("<u8").ravel(), names.backwards.view("<u8").ravel())
        for names in (left, right)
    )
    differ = np.empty((len(Difference._fields), len(a)), np.int16)
    _compare_ends(ours, as_places(a), theirs, as_places(b), differ)
    return Difference(*differ)


def _read_side(letters: Array, starts: Array, length: int, side: Array) -> None:
    """Fill a `side`, which is as [trait, position, pair], for `length` letters after each of the `starts`."""
    count, window = len(starts), side[_WINDOW]
    for at in range(length + 2):
        for pair in each(count):
            window[at, pair] = take(letters, np.minimum(starts[pair] + at, len(letters) - 1))
    own, following = window[1:], window[2:]
    for at in each(length):
        for pair in each(count):
            bigram = window[at, pair] * ALPHABET + own[at, pair]
            trigram = bigram * ALPHABET + following[at, pair]
            side[LETTER, at, pair], side[BIGRAM, at, pair] = own[at, pair], bigram
            side[SETTING, at, pair], side[GAP, at, pair] = take(_SETTING, trigram), trigram + GAPS_START


def replacement_entry(setting: Array, other: Array) -> Array:
    return setting * SETTINGS + other


def multiple_entry(letters: Array, others: Array) -> Array:
    """For an edit between two bigrams, or a bigram and a letter."""
    return letters * BIGRAMS + MULTIPLES_START + others


def _try_multiple(
    table: Array, row: Array, earlier: Array, ours: Array, theirs: Array, columns: int, count: int
) -> None:
    """Lower each cell of a row to what it costs to get there from an `earlier` row by a multi-letter edit."""
    for j in each(columns):
        for pair in each(count):
            cost = earlier[j, pair] + take(table, multiple_entry(ours[pair], theirs[j, pair]))
            row[j, pair] = np.minimum(row[j, pair], cost)


def _fill_grid(table: Array, a: Array, b: Array, rows: int, columns: int, count: int, grid: Array) -> None:
    """The cheapest cost of turning side a's first i letters into b's first j, as [i, j, pair]."""
    # The grid's last row is spare, and holds the cost of adding each of b's letters.
    adding, but_first = grid[-1], max(columns - 1, 0)
    for j in range(columns):
        for pair in each(count):
            adding[j, pair] = take(table, b[GAP, j, pair])
            grid[0, j + 1, pair] = grid[0, j, pair] + adding[j, pair]
    for i in range(rows):
        row, above = grid[i + 1], grid[i]
        cells, cells_above = row[1:], above[1:]
        for pair in each(count):
            row[0, pair] = above[0, pair] + take(table, a[GAP, i, pair])
        for j in each(columns):
            for pair in each(count):
                replacing = take(table, replacement_entry(a[SETTING, i, pair], b[SETTING, j, pair]))
                dropping = row[0, pair] - above[0, pair]
                cells[j, pair] = np.minimum(above[j, pair] + replacing, cells_above[j, pair] + dropping)
        _try_multiple(table, row[2:], above, a[LETTER, i], b[BIGRAM, 1:], but_first, count)
        if i:
            _try_multiple(table, cells, grid[i - 1], a[BIGRAM, i], b[LETTER], columns, count)
            _try_multiple(table, row[2:], grid[i - 1], a[BIGRAM, i], b[BIGRAM, 1:], but_first, count)
        for j in range(columns):
            for pair in each(count):
                cells[j, pair] = np.minimum(cells[j, pair], row[j, pair] + adding[j, pair])


@Vectorized
def _align(
    table: Array, left: Array, right: Array, spans: Array, sides: Array, grid: Array, distances: Array
) -> None:
    """`spans` are where each pair's differing letters start on each side, and then how many they are."""
    for first in range(0, len(distances), grid.shape[2]):
        batch = slice(first, first + grid.shape[2])
        ours, theirs, found = spans[2][batch], spans[3][batch], distances[batch]
        rows, columns = largest(ours), largest(theirs)
        _read_side(left, spans[0][batch], rows, sides[0])
        _read_side(right, spans[1][batch], columns, sides[1])
        _fill_grid(table, sides[0], sides[1], rows, columns, len(found), grid)
        for pair in each(len(found)):
            found[pair] = grid[ours[pair], theirs[pair], _PLACE_IN_BATCH[pair]]


class Alignments(NamedTuple):
    distances: Costs
    # For the last batch of pairs: both sides as [trait, position, pair], and the costs as [i, j, pair].
    left: Ids
    right: Ids
    grid: Costs


@dataclass(frozen=True)
class EditCosts:
    table: Costs

    def align(
        self, left: Spellings, a: Ids, right: Spellings, b: Ids, differ: Difference, batch: int
    ) -> Alignments:
        """The pairs in the order given, so many to a `batch`."""
        spans = np.array(
            [a * WIDTH + differ.start, b * WIDTH + differ.start, differ.left, differ.right], np.intp
        )
        size = spans[2:].max(initial=0) + 2
        sides = np.empty((2, _WINDOW + 1, size, batch), np.intp)
        grid, distances = np.zeros((size, size, batch), np.int16), np.empty(len(a), np.int16)
        _align(self.table, left.letters.ravel(), right.letters.ravel(), spans, sides, grid, distances)
        return Alignments(distances, sides[0], sides[1], grid)

    def distance(self, left: Spellings, a: Ids, right: Spellings, b: Ids, differ: Difference) -> Costs:
        order, distances = by_size(differ), np.empty(len(a), np.int16)
        batch = COMPILED_BATCH if Vectorized.are_compiled() else min(len(a) + 1, BATCH)
        aligned = self.align(left, a.take(order), right, b.take(order), differ.take(order), batch)
        distances[order] = aligned.distances
        return distances


def by_size(differ: Difference) -> Ids:
    """An order of the pairs in which little of a batch's grid is padding."""
    return (differ.left * WIDTH + differ.right).argsort(kind="stable")
