"""The names of a join as arrays: their characters, and the set of letters that each holds."""

from typing import NamedTuple

import numpy as np
import polars as pl

from byname.kernel import Array
from byname.spelling.measures import Join

# A letter set has one bit for each of the most telling letters; all others share the upper half.
SET_BITS = 62
# The second and the third e of a name are letters of their own.
REPEATS = 3


class Vocabulary(NamedTuple):
    """The left names, then the right ones unless they are the same."""

    text: Array  # all characters, numbered from 0
    starts: Array
    lengths: Array
    letter_sets: Array
    alphabet: int  # how many characters there are
    first_right: int


def vocabulary_of(join: Join) -> Vocabulary:
    names = join.left if join.within else pl.concat([join.left, join.right])
    lengths = names.str.len_chars().to_numpy().astype(np.int64)
    code_points = np.frombuffer(names.str.join("").item().encode("utf-32-le"), np.uint32)
    numbers = np.cumsum(np.bincount(code_points, minlength=1) > 0)
    alphabet = max(int(numbers[-1]), 1)
    # The kernels read names at random, so the less room they take, the more are in the cache.
    text = (numbers - 1).astype(np.uint8 if alphabet <= 256 else np.uint32)[code_points]
    sets = _letter_sets(text, lengths, alphabet)
    return Vocabulary(
        text, np.cumsum(lengths) - lengths, lengths, sets, alphabet, len(names) - len(join.right)
    )


def _letter_sets(text: Array, lengths: Array, alphabet: int) -> Array:
    """A bit set for each name. Two sets differ in no more bits than the names have unmatched letters.

    That holds however letters share bits. The lowest bits go to the letters that split the names most
    evenly.
    """
    ordered = np.sort(np.repeat(np.arange(len(lengths)) * alphabet, lengths) + text)
    names, letters = np.divmod(ordered, alphabet)
    letters *= REPEATS
    for gap in range(1, REPEATS):
        letters[gap:] += ordered[gap:] == ordered[:-gap]
    holders = np.bincount(letters)
    ranks = np.argsort(np.argsort(np.abs(holders - len(lengths) / 2) + (holders == 0) * len(text)))
    bits = np.where(ranks < SET_BITS, ranks, SET_BITS - 1 - ranks % (SET_BITS // 2))
    sets = np.zeros(len(lengths), np.int64)
    np.bitwise_or.at(sets, names, (1 << bits)[letters])
    return sets
