"""Cologne phonetics (Postel, 1969), made for German names.

1. Give each letter a digit by its neighbours (data/encoders/cologne.tsv). H has none, and X may have two.
2. Remove every 0 but one at the start.
3. Reduce each run of one digit to that digit.

This is the order of Apache Commons Codec's test vectors. With steps 2 and 3 exchanged, as they are often
stated, a vowel keeps two equal digits apart.
"""

from functools import cache

from byname.kernel import Array, Kernel
from byname.spelling.encoder import Encoder
from byname.spelling.rules import find_rule, read_rules

ZERO = ord("0")


@Kernel
def _cologne(
    letters: Array, starts: Array, limit: int, keys: Array, ends: Array, fits: Array, actions: Array
) -> None:
    end = 0
    for word in range(len(starts) - 1):
        begin, previous = end, 0
        for at in range(starts[word], starts[word + 1] - 1):
            code = actions[letters[at], find_rule(letters, at, 0, fits), 1]
            while code:
                keys[end] = digit = code & 255
                kept = (digit != previous) & ((digit != ZERO) | (end == begin))
                previous = digit if kept else previous
                end += kept
                code >>= 8
        ends[word + 1] = end = min(end, begin + limit)


COLOGNE = Encoder(_cologne, cache(lambda: read_rules("cologne")), length=None, microseconds=14)
