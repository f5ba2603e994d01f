"""Metaphone (Philips, 1990).

1. At the start, drop the first letter of AE, GN, KN, PN and WR; read WH as W and X as S.
2. Skip the second of a double letter, except in CC.
3. Keep a vowel only at the start.
4. Give each consonant one of the sounds B X S K J T F H L M N P R 0 W Y, or none, by its neighbours.
5. Cut to four characters.

Steps 1 to 4 are the lines of data/encoders/metaphone.tsv.
"""

from functools import cache

from byname.kernel import Array, Kernel
from byname.spelling.encoder import Encoder
from byname.spelling.rules import append, find_rule, read_rules

# The rules see one letter back, and three from their start.
BEHIND, AHEAD = 1, 3


@Kernel
def _metaphone(
    letters: Array, starts: Array, limit: int, keys: Array, ends: Array, fits: Array, actions: Array
) -> None:
    end = 0
    for word in range(len(starts) - 1):
        at, stop, full = starts[word], starts[word + 1] - 1, end + limit
        while at < stop and end < full:
            letter, rule = letters[at], find_rule(letters, at, 0, fits, BEHIND, AHEAD)
            end = append(keys, end, actions[letter, rule, 1])
            at += actions[letter, rule, 0]
        ends[word + 1] = end = min(end, full)


METAPHONE = Encoder(
    _metaphone, cache(lambda: read_rules("metaphone", (), BEHIND, AHEAD)), length=4, microseconds=12
)
