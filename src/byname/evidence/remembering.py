"""The same two names, or places, meet in many pairs of records. What they weigh is worked out once."""

from collections.abc import Callable

import numpy as np

from byname.arrays import Floats, Ids, numbered
from byname.nets.weights import Kinds

# Gives the weight and the kind of agreement for pairs of words of a vocabulary.
Weigher = Callable[[Ids, Ids], tuple[Floats, Kinds]]
# The table has this many slots for each word, and at least the second figure.
SLOTS_PER_WORD, LEAST_SLOTS = 32, 1 << 19
# A slot is one 64-bit word, which a thread reads and writes whole. From the top: which of the slot's pairs it holds,
# counted from 1; the kind; the weight.
_WHICH, _KIND = 40, 32


class Remembering:
    """A `Weigher` for so many `words`. Each pair has one slot in a table, which keeps the last to use it."""

    def __init__(self, weigher: Weigher, words: int) -> None:
        # An odd stride spreads one word's pairs over the table.
        self._weigher, self._stride = weigher, words | 1
        self._bits = min(self._stride**2, max(SLOTS_PER_WORD * self._stride, LEAST_SLOTS - 1)).bit_length()
        self._slots = np.zeros(1 << self._bits, np.int64)

    def __call__(self, a: Ids, b: Ids) -> tuple[Floats, Kinds]:
        size = len(self._slots)
        # A pair's number has its slot in the low bits. The rest say which pair it is, counted from 1.
        pairs = a * np.int64(self._stride) + b + size
        held = self._slots.take(pairs & (size - 1))
        if len(missed := np.flatnonzero(held >> _WHICH != pairs >> self._bits)):
            new, place = numbered(pairs.take(missed))
            weight, kind = self._weigher(*np.divmod(new - size, self._stride))
            entries = (new >> self._bits << _WHICH) | (kind.astype(np.int64) << _KIND)
            entries |= weight.astype(np.float32, copy=False).view(np.uint32)
            self._slots[new & (size - 1)], held[missed] = entries, entries.take(place)
        return held.astype(np.uint32).view(np.float32), (held >> _KIND).astype(np.uint8)
