"""American Soundex (Russell, 1918, as the US National Archives state it).

1. Keep the first letter.
2. Replace each later consonant by its digit; drop a, e, i, o, u, y, h and w.
3. Code neighbours with the same digit once. The first letter counts as a neighbour, and so do letters
   with only h or w between them.
4. Cut to four characters, or fill up with zeros.
"""

from functools import cache

import numpy as np

from byname import data
from byname.kernel import Array, Kernel
from byname.spelling.encoder import Encoder
from byname.spelling.words import ALPHABET, CAPITALS, symbols

LENGTH = 4
H, W = symbols("hw")
ZERO = ord("0")


@cache
def _tables() -> tuple[Array]:
    digits = np.zeros(len(ALPHABET), np.int64)
    for letters, digit in data.rows("encoders/soundex.tsv"):
        digits[symbols(letters.split())] = ord(digit)
    return (digits,)


@Kernel
def _soundex(letters: Array, starts: Array, limit: int, keys: Array, ends: Array, digits: Array) -> None:
    end = 0
    for word in range(len(starts) - 1):
        start, stop = starts[word], starts[word + 1] - 1
        if start < stop:
            begin = end
            keys[end] = CAPITALS + letters[start]
            end += 1
            previous = digits[letters[start]]
            # Written without branches: which letters are coded is more than a processor can predict.
            for at in range(start + 1, stop):
                letter = letters[at]
                keys[end] = digit = digits[letter]
                end += (digit != 0) & (digit != previous)
                previous = previous if (letter == H) | (letter == W) else digit
            for at in range(end, end + LENGTH):
                keys[at] = ZERO
            end = begin + min(max(end - begin, LENGTH), limit)
        ends[word + 1] = end


SOUNDEX = Encoder(_soundex, _tables, length=LENGTH, microseconds=4)
