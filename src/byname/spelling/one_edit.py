"""The pairs of one column that are one edit apart.

With its character at some place left out, a name equals each name that is a deletion away, and each that is a
substitution away with the same place left out. So names of one length are hashed place by place, in a table that
stays within a core's cache. Unlike with deletion signatures, every candidate but a rare collision is a pair, met once.
"""

from collections.abc import Iterator

import numpy as np

from byname.arrays import run_starts
from byname.cores import on_all_cores
from byname.kernel import NOT_NEGATIVE, Array, Kernel
from byname.spelling.measures import Found, Join, Vocabulary

# A name's hash is the sum of its characters times the powers of this odd number.
BASE = 0x5851F42D4C957F2D
# With so many slots for each name, few look-ups meet a stranger.
SLOTS_A_NAME = 4
# Surnames have some four pairs each. Room that is not used costs nothing, and too little costs a second run.
PAIRS_A_NAME = 32
NOBODY = -1


def pairs(join: Join) -> Iterator[Found]:
    names = Vocabulary.of(join)
    order = np.argsort(names.lengths.astype(np.min_scalar_type(names.lengths.max())), kind="stable")
    groups = np.split(order, run_starts(names.lengths[order])[1:])
    by_length = {int(names.lengths[rows[0]]): rows for rows in groups}

    def of_length(length: int) -> Array:
        shorter = by_length.get(length - 1, order[:0])
        rows = np.concatenate([shorter, by_length[length]])
        slots = 1 << (SLOTS_A_NAME * len(rows)).bit_length()
        given = names.text, names.starts[rows], rows, len(shorter), length
        scratch = [np.empty(len(rows), dtype) for dtype in (np.int64, np.int32, np.int64)]
        scratch.append(np.empty((2, slots), np.int32))
        found = np.empty(PAIRS_A_NAME * len(rows), np.int64)
        while (count := probe(*given, *scratch, found, compiled=True)) >= len(found):
            found = np.empty(count + 1, np.int64)
        return found[:count]

    found = np.concatenate(on_all_cores(of_length, sorted(by_length, key=lambda one: -len(by_length[one]))))
    found.sort()
    yield found, np.ones(len(found), join.score_type)


def _slot(hashed: int, slots: int) -> int:
    return hashed * BASE >> 32 & slots - 1


def _step(text: Array, start: int, place: int) -> int:
    """What a name's hash gains, over the power, when `place` is left out and not the place before it."""
    return int(np.int64(text[start + max(place - 1, 0) & NOT_NEGATIVE]) - text[start + place & NOT_NEGATIVE])


def _agree(text: Array, a: int, b: int, length: int, place: int, skipped: int) -> bool:
    """Whether two names are equal with `place` left out of the first, and `skipped` characters of the second."""
    differences = 0
    for at in range(place):
        differences |= text[a + at & NOT_NEGATIVE] ^ text[b + at & NOT_NEGATIVE]
    for at in range(place, length - 1):
        differences |= text[a + at + 1 & NOT_NEGATIVE] ^ text[b + at + skipped & NOT_NEGATIVE]
    return differences == 0


@Kernel
def probe(
    text: Array,
    starts: Array,
    rows: Array,
    shorter: int,
    length: int,
    hashes: Array,
    earlier: Array,
    queue: Array,
    tables: Array,
    found: Array,
) -> int:
    """Count the pairs of the names of one `length`, among them and with the `shorter` ones that stand first.

    A table gives a slot's last name, and `earlier` the one before it in the slot. The `queue` holds the names
    that have another to meet, so that no branch depends on the data.
    """
    of_shorter, last, slots = tables[0], tables[1], tables.shape[1]
    of_shorter[:] = NOBODY
    for name in range(len(rows)):
        first, hashed = starts[name] + (name >= shorter), 0
        for at in range(first + length - 2, first - 1, -1):
            hashed = hashed * BASE + text[at & NOT_NEGATIVE]
        hashes[name] = hashed
        if name < shorter:
            slot = _slot(hashed, slots)
            earlier[name], of_shorter[slot] = of_shorter[slot], name
    count, power = 0, 1
    for place in range(length):
        for slot in range(slots):
            last[slot] = of_shorter[slot]
        waiting = 0
        for name in range(shorter, len(rows)):
            hashes[name] += _step(text, starts[name], place) * power
            slot = _slot(hashes[name], slots)
            earlier[name], last[slot] = last[slot], name
            queue[waiting] = name << 32 | earlier[name]
            waiting += earlier[name] != NOBODY
        while waiting:
            asked, waiting = waiting, 0
            for at in range(asked):
                name, other = queue[at] >> 32 & NOT_NEGATIVE, queue[at] & 0xFFFFFFFF
                is_as_long = other >= shorter
                # Leaving out either letter of a double one makes the same shorter name.
                is_new = is_as_long | (place == 0) | (_step(text, starts[name], place) != 0)
                a, b = rows[name], rows[other]
                found[min(count, len(found) - 1)] = min(a, b) << 32 | max(a, b)
                count += is_new & _agree(text, starts[name], starts[other], length, place, is_as_long)
                queue[waiting] = name << 32 | earlier[other]
                waiting += earlier[other] != NOBODY
        power *= BASE if place else 1
    return count
