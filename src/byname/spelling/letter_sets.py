"""Pairs at a similarity, or within many edits, by the letters that two names do not share.

A limit on the score bounds the unmatched letters of two names of given lengths. Names are grouped into
cells by their length and the most telling bits of their letter sets. Most pairs of cells already differ
by too much; in the others, one XOR rules out most pairs of names, and the rest are scored.

Winkler's bonus loosens the bound with each first letter shared, so each length of common prefix has a
round of its own, among the names that share such a prefix.
"""

import math
from collections.abc import Iterator

import numpy as np

from byname.kernel import Array, Kernel, count_bits
from byname.spelling.measures import (
    JARO_WINKLER,
    LEVENSHTEIN,
    LONGEST_PREFIX,
    PREFIX_WEIGHT,
    SLACK,
    UNSCORED,
    WORD,
    Found,
    Join,
    Vocabulary,
    accepted,
    collect,
    edits,
    jaro_winkler,
    mark,
)

# A letter set has one bit for each of the most telling letters; all others share the upper half.
SET_BITS = 62
# The second and the third e of a name are letters of their own.
REPEATS = 3
# Cells are told apart by one bit for each doubling of a block beyond this many names.
NAMES_A_SPLIT = 256


def pairs(join: Join) -> Iterator[Found]:
    names = Vocabulary.of(join)
    sets = _letter_sets(names.text, names.lengths, names.alphabet)
    blocks = np.zeros(len(names.lengths), np.int64)
    padded = np.append(names.text, np.zeros(LONGEST_PREFIX, np.uint32))
    for prefix in range(LONGEST_PREFIX + 1 if join.measure == JARO_WINKLER else 1):
        yield from _round(join, names, sets, blocks, prefix)
        following = np.where(
            names.lengths > prefix, padded[np.minimum(names.starts + prefix, len(padded) - 1)] + 1, 0
        )
        blocks = np.unique(blocks * (names.alphabet + 1) + following, return_inverse=True)[1]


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


def _round(join: Join, names: Vocabulary, sets: Array, blocks: Array, prefix: int) -> Iterator[Found]:
    """The pairs within each block, the names that start with the same `prefix` characters."""
    sizes = np.bincount(blocks[names.first_right :], minlength=blocks.max() + 1)
    telling = ((1 << np.log2(sizes // NAMES_A_SPLIT * 2 + 1).astype(np.int64)) - 1)[blocks]
    on_right = np.arange(len(blocks)) >= names.first_right
    keys = np.column_stack([on_right, blocks, names.lengths, sets & telling, telling])
    order = np.lexsort(keys.T[3::-1])
    keys = keys[order]
    opens = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
    cell_of, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    side, block, length, bits, mask = keys[firsts].T
    # A cell is compared with the right cells of its block: within one column, from itself onwards.
    place = side * len(sizes) + block
    lowest = np.arange(len(firsts)) if join.within else np.searchsorted(place, len(sizes) + block)
    beyond = np.searchsorted(place, len(sizes) + block, side="right")
    cells = np.column_stack([firsts, np.append(firsts[1:], len(order)), length, bits & mask, lowest, beyond])
    arrays = (names.text, names.starts[order], sets[order], order, cell_of, cells)

    def probe_rows(row: int, stop: int, found: Array, scores: Array) -> tuple[int, int]:
        options = (names.first_right, join.measure, join.limit, prefix, row, stop)
        scratch = np.zeros(names.alphabet, np.int64), np.empty((len(cells), 4), np.int64)
        reached: tuple[int, int] = probe(*arrays, *options, *scratch, found, scores, compiled=True)
        return reached

    return collect(join, probe_rows)


def _most_unmatched(a_length: int, b_length: int, measure: int, limit: float, prefix: int) -> int:
    """How many letters of two such names may lack a partner; negative if no such pair can pass."""
    shorter, longer = min(a_length, b_length), max(a_length, b_length)
    if measure == JARO_WINKLER:
        # With m matches and none crossed, Jaro's similarity is (m / a + m / b + 1) / 3.
        jaro = (limit - prefix * PREFIX_WEIGHT) / (1 - prefix * PREFIX_WEIGHT)
        matches = math.ceil((3 * jaro - 1) * shorter * longer / max(shorter + longer, 1) - SLACK)
        return shorter + longer - 2 * matches if matches <= shorter else -1
    most = math.floor(min((1 - limit) * longer if measure == LEVENSHTEIN else limit, longer) + SLACK)
    return 2 * most - (longer - shorter) if longer - shorter <= most else -1


def _near_cells(cells: Array, cell: int, measure: int, limit: float, prefix: int, near: Array) -> int:
    """List the runs of rows that may hold a partner, as (start, stop, length, most unmatched)."""
    count, length, most = 0, -1, -1
    for other in range(cells[cell, 4], cells[cell, 5]):
        if cells[other, 2] != length:
            length = cells[other, 2]
            most = _most_unmatched(cells[cell, 2], length, measure, limit, prefix)
        if count_bits(cells[cell, 3] ^ cells[other, 3]) <= most:
            if count == 0 or near[count - 1, 1] != cells[other, 0] or near[count - 1, 2] != length:
                near[count, 0], near[count, 2], near[count, 3] = cells[other, 0], length, most
                count += 1
            near[count - 1, 1] = cells[other, 1]
    return count


def _common_prefix(text: Array, a: int, b: int, shorter: int) -> int:
    length = 0
    while length < min(shorter, LONGEST_PREFIX) and text[a + length] == text[b + length]:
        length += 1
    return length


@Kernel
def probe(
    text: Array,
    starts: Array,
    letter_sets: Array,
    order: Array,
    cell_of: Array,
    cells: Array,
    first_right: int,
    measure: int,
    limit: float,
    prefix: int,
    a: int,
    stop: int,
    places: Array,
    near: Array,
    found: Array,
    scores: Array,
) -> tuple[int, int]:
    count, cell, runs = 0, -1, 0
    while a < stop and count + len(order) - first_right <= len(found):
        if cell_of[a] != cell:
            cell = cell_of[a]
            runs = _near_cells(cells, cell, measure, limit, prefix, near)
        first = last = count
        own, a_length = letter_sets[a], cells[cell, 2]
        for run in range(runs):
            most = near[run, 3]
            for b in range(max(near[run, 0], a + 1), near[run, 1]):
                if count_bits(own ^ letter_sets[b]) <= most:
                    found[last] = b
                    last += 1
        mark(text, starts[a], a_length, places)
        for candidate in range(first, last):
            b = found[candidate]
            b_length = cells[cell_of[b], 2]
            shorter, longer = min(a_length, b_length), max(a_length, b_length)
            if measure == JARO_WINKLER and _common_prefix(text, starts[a], starts[b], shorter) != prefix:
                continue
            if longer > WORD:
                score = UNSCORED
            elif measure == JARO_WINKLER:
                score = jaro_winkler(places, a_length, text, starts[b], b_length, prefix)
            else:
                distance = edits(places, a_length, text, starts[b], b_length)
                score = 1 - distance / max(longer, 1) if measure == LEVENSHTEIN else distance
            found[count] = min(order[a], order[b]) << 32 | max(order[a], order[b]) - first_right
            scores[count] = score
            count += score == UNSCORED or accepted(score, measure, limit)
        mark(text, starts[a], a_length, places)
        a += 1
    return a, count
