"""Pairs within a few edits, by deletion signatures.

Two names within k edits become equal when at most k characters are deleted from each. So do their first
n characters, for any n, which bounds the signatures of a long name. Names that share a signature's hash
are candidates, and each is scored once.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from byname.kernel import Array, Kernel, count_bits
from byname.spelling.measures import UNSCORED, WORD, Found, Join, collect, edits, mark
from byname.spelling.vocabulary import Vocabulary, vocabulary_of

# Beyond this, the signatures that fit the bound below are too short to tell names apart.
MOST_EDITS = 3
# For one name. It covers the first 18 characters at two edits, and the first 10 at three.
MOST_SIGNATURES = 180
# Signatures indexed at once, at up to sixteen bytes each. A larger column is indexed part by part.
SIGNATURES_A_PART = 1 << 24


def pairs(join: Join) -> Iterator[Found]:
    names = vocabulary_of(join)
    masks, counts = _deletions(int(join.limit))
    signatures = counts[np.minimum(names.lengths[names.first_right :], len(counts) - 1)]
    parts = np.cumsum(signatures) // SIGNATURES_A_PART
    for part in np.unique(parts):
        rows = np.flatnonzero(parts == part)
        yield from _pairs_with(join, names, rows, int(signatures[rows].sum()), masks, counts)


def _deletions(most: int) -> tuple[Array, Array]:
    """Each way to delete up to `most` places, as sorted bit masks; and how many suit each length."""
    counts = [sum(math.comb(length, k) for k in range(most + 1)) for length in range(WORD)]
    counts = [count for count in counts if count <= MOST_SIGNATURES]
    ways = (way for k in range(most + 1) for way in combinations(range(len(counts) - 1), k))
    return np.array(sorted(sum(1 << at for at in way) for way in ways), np.int64), np.array(counts, np.int64)


def _pairs_with(
    join: Join, names: Vocabulary, rows: Array, size: int, masks: Array, counts: Array
) -> Iterator[Found]:
    """The pairs whose right name is in `rows`, which have `size` signatures."""
    slots = 1 << size.bit_length()
    bounds, members = np.zeros(slots + 1, np.uint32), np.empty(size, np.uint32)
    first, stop = (int(row) + names.first_right for row in (rows[0], rows[-1] + 1))
    arrays = (names.text, names.starts, names.lengths, masks, counts, bounds, members)
    _index(*arrays, first, stop, np.empty(size, np.uint32), compiled=True)

    def probe_rows(row: int, stop: int, found: Array, scores: Array) -> tuple[int, int]:
        scratch = np.zeros(names.alphabet, np.int64), np.full(len(names.lengths), -1, np.int32)
        spans = np.empty((MOST_SIGNATURES, 2), np.int64)
        options = (names.letter_sets, names.first_right, int(join.limit), row, stop)
        reached: tuple[int, int] = probe(*arrays, *options, *scratch, spans, found, scores, compiled=True)
        return reached

    return collect(join, probe_rows)


def _slot(text: Array, start: int, length: int, deleted: int, slots: int) -> int:
    """The hash of a name without the deleted places."""
    hashed = 0
    for offset in range(length):
        mixed = (hashed + text[start + offset] + 1) * 0x5851F42D4C957F2D
        hashed = hashed if deleted >> offset & 1 else mixed
    return (hashed ^ hashed >> 29) * 0x2545F4914F6CDD1D >> 32 & slots - 1


@Kernel
def _index(
    text: Array,
    starts: Array,
    lengths: Array,
    masks: Array,
    counts: Array,
    bounds: Array,
    members: Array,
    first: int,
    stop: int,
    slots: Array,
) -> None:
    """Sort names by signature: those of a slot are `members[bounds[slot]:bounds[slot + 1]]`, last first."""
    entry = 0
    for name in range(first, stop):
        length = min(lengths[name], len(counts) - 1)
        for way in range(counts[length]):
            slots[entry] = _slot(text, starts[name], length, masks[way], len(bounds) - 1)
            entry += 1
    for entry in range(len(slots)):
        bounds[slots[entry]] += 1
    for slot in range(1, len(bounds)):
        bounds[slot] += bounds[slot - 1]
    entry = 0
    for name in range(first, stop):
        for _ in range(counts[min(lengths[name], len(counts) - 1)]):
            bounds[slots[entry]] -= 1
            members[bounds[slots[entry]]] = name
            entry += 1


@Kernel
def probe(
    text: Array,
    starts: Array,
    lengths: Array,
    masks: Array,
    counts: Array,
    bounds: Array,
    members: Array,
    letter_sets: Array,
    first_right: int,
    most: int,
    a: int,
    stop: int,
    places: Array,
    met_by: Array,
    spans: Array,
    found: Array,
    scores: Array,
) -> tuple[int, int]:
    count = 0
    while a < stop and count + len(lengths) - first_right < len(found):
        length = min(lengths[a], len(counts) - 1)
        # Looking up all slots before reading any lets the processor wait for them together.
        for way in range(counts[length]):
            spans[way, 0] = _slot(text, starts[a], length, masks[way], len(bounds) - 1)
        for way in range(counts[length]):
            spans[way, 0], spans[way, 1] = bounds[spans[way, 0]], bounds[spans[way, 0] + 1]
        first = last = count
        for way in range(counts[length]):
            for entry in range(spans[way, 0], spans[way, 1]):
                b = members[entry]
                if b <= a:
                    break
                # Writing always and counting sometimes is quicker than a branch that cannot be foreseen.
                found[last] = b
                last += met_by[b] != a
                met_by[b] = a
        near, own_length, own_letters = first, lengths[a], letter_sets[a]
        for candidate in range(first, last):
            b = found[near] = found[candidate]
            gap = abs(own_length - lengths[b])
            near += (gap <= most) & (count_bits(own_letters ^ letter_sets[b]) + gap <= 2 * most)
        mark(text, starts[a], own_length, places)
        for candidate in range(first, near):
            b = found[candidate]
            score = UNSCORED if own_length > WORD else edits(places, own_length, text, starts[b], lengths[b])
            found[count], scores[count] = a << 32 | b - first_right, score
            count += score <= most
        mark(text, starts[a], own_length, places)
        a += 1
    return a, count
