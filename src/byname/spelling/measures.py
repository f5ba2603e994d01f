"""Scoring a candidate pair inside a kernel, and collecting the pairs that pass.

Both measures are bit-parallel: a name of up to `WORD` characters is one bit mask for each character.
RapidFuzz scores the longer ones.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from byname.cores import on_all_cores
from byname.kernel import NOT_NEGATIVE, Array, count_bits

EDITS, LEVENSHTEIN, JARO_WINKLER = range(3)
# Bits of a signed 64-bit integer that leave room for a carry.
WORD = 62
# The score of a pair that is left for `settle`, as one that is too long for the kernels is.
UNSCORED = -1.0
# Winkler's constants: a tenth of the remainder for each of four first letters shared, above a Jaro of 0.7.
PREFIX_WEIGHT, LONGEST_PREFIX, BOOST_ABOVE = 0.1, 4, 0.7
# Limits lean this far towards the candidate, so that rounding never loses a pair.
SLACK = 1e-9
# Rows that a thread takes at a time, and the pairs that it holds before handing them over.
ROWS_A_TASK, PAIRS_A_BUFFER = 4096, 1 << 18
# A distance of so few bits is sorted along with its pair.
EDIT_BITS = 2

# Pairs as `left row << 32 | right row`, and their scores.
Found = tuple[Array, Array]


@dataclass(frozen=True)
class Join:
    """Two sorted columns of distinct names, which are one and the same if `within`."""

    left: pl.Series
    right: pl.Series
    within: bool
    measure: int
    limit: float

    @property
    def score_type(self) -> type[np.number[Any]]:
        return np.int32 if self.measure == EDITS else np.float64


class Vocabulary(NamedTuple):
    """The names of a join as arrays: the left ones, then the right ones unless they are the same."""

    text: Array  # all characters, numbered from 0
    starts: Array
    lengths: Array
    alphabet: int  # how many characters there are
    first_right: int

    @classmethod
    def of(cls, join: Join) -> "Vocabulary":
        names = join.left if join.within else pl.concat([join.left, join.right])
        lengths = names.str.len_chars().to_numpy().astype(np.int64)
        joined: str = names.str.join("").item()
        text: Array
        # The kernels read names at random, so the less room they take, the more are in the cache.
        if joined.isascii():
            text, alphabet = np.frombuffer(bytearray(joined, "ascii"), np.uint8), 128
        else:
            code_points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
            numbers = np.cumsum(np.bincount(code_points) > 0)
            alphabet = int(numbers[-1])
            text = (numbers - 1).astype(np.uint8 if alphabet <= 256 else np.uint32)[code_points]
        return cls(text, np.cumsum(lengths) - lengths, lengths, alphabet, len(names) - len(join.right))


def scorer(join: Join) -> Any:
    from rapidfuzz.distance import JaroWinkler, Levenshtein

    return (Levenshtein.distance, Levenshtein.normalized_similarity, JaroWinkler.similarity)[join.measure]


def accepted(score: Any, measure: int, limit: float) -> Any:
    return score <= limit if measure == EDITS else score >= limit - SLACK


def collect(join: Join, probe: Callable[[int, int, Array, Array], tuple[int, int]]) -> Iterator[Found]:
    """Run `probe(row, stop, pairs, scores)` over the left rows, on as many threads as Polars has.

    A probe returns the row that it reached and the count of pairs that it wrote. It starts no row
    without room for every right name, so memory follows the result and not the candidates.
    """

    def task(row: int) -> list[Found]:
        stop, found = min(row + ROWS_A_TASK, len(join.left)), []
        room = PAIRS_A_BUFFER + len(join.right)
        pairs, scores = np.empty(room, np.int64), np.empty(room, np.float64)
        while row < stop:
            row, count = probe(row, stop, pairs, scores)
            found.append(settle(join, pairs[:count], scores[:count]))
        return found

    return chain.from_iterable(on_all_cores(task, range(0, len(join.left), ROWS_A_TASK)))


def _scores(join: Join, pairs: Array) -> Array:
    from rapidfuzz.distance import Jaro, Prefix
    from rapidfuzz.process import cpdist

    a, b = join.left.gather(pairs >> 32).to_list(), join.right.gather(pairs & 0xFFFFFFFF).to_list()
    if join.measure != JARO_WINKLER:
        return cpdist(a, b, scorer=scorer(join), dtype=np.float64)
    prefix = np.minimum(cpdist(a, b, scorer=Prefix.similarity), LONGEST_PREFIX)
    return with_bonus(cpdist(a, b, scorer=Jaro.similarity, dtype=np.float64), prefix)


def settle(join: Join, pairs: Array, scores: Array) -> Found:
    """Score the unscored pairs, and copy out those that pass, in order."""
    if len(unscored := np.flatnonzero(scores == UNSCORED)):
        scores[unscored] = _scores(join, pairs[unscored])
        kept = accepted(scores, join.measure, join.limit)
        pairs, scores = pairs[kept], scores[kept]
    if join.measure == EDITS and join.limit < 1 << EDIT_BITS and len(join.left) < 1 << 31 - EDIT_BITS:
        # Sorting numbers is several times as quick as finding their order.
        packed = np.sort(pairs << EDIT_BITS | scores.astype(np.int64))
        return packed >> EDIT_BITS, (packed & (1 << EDIT_BITS) - 1).astype(join.score_type)
    order = np.argsort(pairs)
    return pairs[order], scores[order].astype(join.score_type, copy=False)


def mark(text: Array, start: int, length: int, places: Array) -> None:
    """Toggle, for each character of a name, the bit of its place. A second call clears them."""
    for offset in range(min(length, WORD)):
        places[text[start + offset]] ^= 1 << offset


def edits(places: Array, a_length: int, text: Array, b: int, b_length: int) -> int:
    """The Levenshtein distance from the marked name, by Myers's method (1999)."""
    up, down = -1, 0
    for at in range(b, b + b_length):
        equal = places[text[at & NOT_NEGATIVE]]
        same = (((equal & up) + up) ^ up) | equal | down
        plus, minus = (down | ~(same | up)) << 1 | 1, (same & up) << 1
        up, down = minus | ~(same | plus), plus & same
    rows = (1 << a_length) - 1
    return b_length + count_bits(up & rows) - count_bits(down & rows)


def jaro_winkler(places: Array, a_length: int, text: Array, b: int, b_length: int, prefix: int) -> float:
    """The similarity to the marked name, with which this one shares its first `prefix` characters."""
    reach = max(max(a_length, b_length) // 2 - 1, 0)
    window, in_a, in_b = (2 << reach) - 1, 0, 0
    for offset in range(b_length):
        free = places[text[b + offset]] & window & ~in_a
        in_a |= free & -free
        in_b |= (free != 0) << offset
        window = window << 1 | (offset < reach)
    matches, crossed = count_bits(in_a), 0
    if matches == 0:
        return 1.0 if a_length + b_length == 0 else 0.0
    while in_b:
        crossed += places[text[b + count_bits((in_b & -in_b) - 1)]] & in_a & -in_a == 0
        in_a &= in_a - 1
        in_b &= in_b - 1
    jaro = (matches / a_length + matches / b_length + (matches - crossed // 2) / matches) / 3
    similarity: float = with_bonus(jaro, prefix)
    return similarity


def with_bonus(jaro: Any, prefix: Any) -> Any:
    """Winkler's similarity from Jaro's. Exactly 0.7 gets no bonus, whichever way it was rounded."""
    return jaro + (jaro > BOOST_ABOVE + SLACK) * prefix * PREFIX_WEIGHT * (1 - jaro)
