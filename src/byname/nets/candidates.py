"""Which names are worth weighing against each other, found without comparing every pair.

Two names are candidates when they share a signature and enough of their letters. A signature is a name or one
of its outlines, whole or less one letter, or its start or end. A name that was badly misread
may share no signature, but mostly keeps its first letter; the widest net also looks at all that start alike.
"""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Flags, Floats, Ids, chunks, distinct, pack, spread, unpack
from byname.kernel import Array, Vectorized, as_places, bit_counts, each, take
from byname.nets.spellings import POWERS, Bits, Hashes, Spellings

# Names more unlike than this are not put to the spelling model, which would call them different too. See `unlikeness`.
HOPELESS = 13.0
# Of the labelled variants 99% stay within this; of the other names that share a signature, 30%.
BROAD = 10.0
# The same for 95% of the labelled variants, at half the work.
NARROW = 7.0
# The same for the slips of a letter or two.
CLOSE = 4.0
# For up to this many queries it is quicker to sift a vocabulary first than to prepare all of it.
FEW = 20
# Up to this many postings are looked up as they come.
FEW_POSTINGS = 200
# Names get their signatures this many at a time, which keeps the work in the processor's cache.
SIGNED = 1000
# Pairs are listed this many at a time, to bound memory.
CHUNK = 1 << 18

_ID = np.uint64(0xFFFFFFFF)
# A hash times this is that of the same letters one place earlier.
_SHIFT = np.uint64(pow(int(POWERS[0]), -1, 1 << 64))
# For each family, the least length at which a form less one letter finds more labelled variants than it costs.
_SHORTEST, _SHORTEST_HEARD = np.array([3, 4, 5]), np.array([5, 5])


def _whole_and_shortened(names: Spellings, families: slice, shortest: Ids) -> tuple[Hashes, Flags]:
    """As [name, entry]: each form whole, and without each of its letters if it has `shortest` or more.

    The `families` of forms are the letters (0), the sound (1) and the skeleton (2).
    """
    letters = np.concatenate([names.letters[:, None], names.outlines[:, :2]], 1)[:, families]
    width = max(int(np.count_nonzero(letters.any((0, 1)))), 1)
    whole, own, earlier = names.hashes[:, families], letters[..., 1 : width + 1], letters[..., :width]
    # To drop a letter instead of the one before it changes a single place. To drop the blank shifts all.
    hashes = np.empty((*whole.shape, width + 2), np.uint64)
    hashes[..., 0], hashes[..., 1] = whole + POWERS[families], whole * _SHIFT - whole
    np.multiply(np.subtract(earlier, own, dtype=np.uint64), POWERS[:width], out=hashes[..., 2:])
    valid = np.zeros(hashes.shape, bool)
    valid[..., 0] = own[..., 0]
    long_enough = letters[:, np.arange(len(shortest)), shortest, None] > 0
    valid[..., 2:] = (own > 0) & (own != earlier) & long_enough
    shape = len(whole), whole.shape[1] * (width + 2)
    return hashes.cumsum(2).reshape(shape), valid.reshape(shape)


def signatures(names: Spellings) -> Hashes:
    """Every signature of every name, as `postings`."""
    if (count := len(names.length)) > SIGNED:
        firsts = range(0, count, SIGNED)
        return np.concatenate(
            [signatures(names.part(slice(at, at + SIGNED))) + np.uint64(at) for at in firsts]
        )
    shortened, valid = _whole_and_shortened(names, slice(3), _SHORTEST)
    others, long_enough = np.empty((count, 4), np.uint64), np.empty((count, 4), bool)
    others[:, 0], long_enough[:, 0] = names.hashes[:, 3], names.length > 1
    starts = ((names.letters, 3), (names.outlines[:, 0], 5), (names.backwards, 4))
    for entry, (letters, size) in enumerate(starts, 1):
        others[:, entry], long_enough[:, entry] = (
            letters[:, : size + 1] @ POWERS[: size + 1],
            letters[:, size],
        )
    return postings(
        np.concatenate([shortened, others + POWERS[3:7]], 1), np.concatenate([valid, long_enough], 1)
    )


def sound_signatures(names: Spellings) -> Hashes:
    """The signatures of the sound and the skeleton, which hold for a name however it is spelled, as `postings`."""
    return postings(*_whole_and_shortened(names, slice(1, 3), _SHORTEST_HEARD))


def postings(hashes: Hashes, valid: Flags) -> Hashes:
    """The valid entries of a [name, entry] array: a hash in the upper 32 bits, the name in the lower."""
    return np.asarray(hashes[valid] * POWERS[0] & ~_ID | np.nonzero(valid)[0].astype(np.uint64))


def renumbered(listed: Hashes, ids: Ids) -> Hashes:
    """The postings with each name's number replaced by its entry in `ids`."""
    return np.asarray(listed & ~_ID | ids.take(listed & _ID).astype(np.uint64))


def sharing(wanted: Hashes, listed: Hashes) -> Iterator[tuple[Ids, Ids]]:
    """The pairs of names that share a hash, in chunks that keep a wanted name's pairs together.

    `wanted` are postings in the order of their names, and `listed` are sorted postings.
    """
    if not len(wanted) or not len(listed):
        return
    asker = (wanted & _ID).view(np.int64)
    if len(wanted) <= FEW_POSTINGS:
        first = listed.searchsorted(wanted & ~_ID)
        counts = listed.searchsorted(wanted | _ID) - first
    else:
        # Searching in order is several times quicker. The places stand in for the names, to undo the sorting.
        ordered = np.sort(wanted & ~_ID | np.arange(len(wanted), dtype=np.uint64))
        first, counts = np.empty((2, len(wanted)), np.intp)
        places = (ordered & _ID).view(np.int64)
        starts = listed.searchsorted(ordered & ~_ID)
        first[places], counts[places] = starts, listed.searchsorted(ordered | _ID) - starts
    for part in chunks(counts, CHUNK, groups=asker):
        if len(found := listed.take(spread(first[part], counts[part]))):
            found &= _ID
            yield asker[part].repeat(counts[part]), found.view(np.int64)


def unlikeness(one: Bits, other: Bits) -> Array:
    """The letters and letter pairs that only one name has, less half of those that both have."""
    apart = bit_counts(one[0] ^ other[0]) + bit_counts(one[1] ^ other[1])
    together = bit_counts(one[0] & other[0]) + bit_counts(one[1] & other[1])
    return apart - together * np.float32(0.5)


def bits_at(bits: Bits, ids: Array) -> Bits:
    return take(bits[0], ids), take(bits[1], ids)


@Vectorized
def _compare_bits(left: Bits, a: Array, right: Bits, b: Array, unlike: Array) -> None:
    for pair in each(len(a)):
        unlike[pair] = unlikeness(bits_at(left, a[pair]), bits_at(right, b[pair]))


def unlikeness_of(left: Spellings, a: Ids, right: Spellings, b: Ids) -> Floats:
    unlike = np.empty(len(a), np.float32)
    _compare_bits(left.bits, as_places(a), right.bits, as_places(b), unlike)
    return unlike


def alike(left: Spellings, a: Ids, right: Spellings, b: Ids, within: float) -> Flags:
    return unlikeness_of(left, a, right, b) <= within


def sifted(queries: Spellings, bits: Bits, within: float) -> Flags:
    """Which of the names with these bits are alike to any of a few queries."""
    asked = queries.letter_bits[:, None], queries.pair_bits[:, None]
    return np.asarray((unlikeness(asked, bits) <= within).any(0))


def starting_alike(
    queries: Spellings, names: Spellings, among: Ids, letters: Ids
) -> Iterator[tuple[Ids, Ids]]:
    """The pairs (query, name) that start with one letter and are not `HOPELESS`, whatever their signatures.

    `among` are the names to look at, and `letters` are their first letters, in order.
    """
    for letter in set(queries.letters[:, 1].tolist()):
        a = np.flatnonzero(queries.letters[:, 1] == letter)
        b = among[slice(*letters.searchsorted(np.array([letter, letter + 1], np.uint8)))]
        asked = queries.letter_bits[a, None], queries.pair_bits[a, None]
        x, y = np.nonzero(unlikeness(asked, bits_at(names.bits, b)) <= HOPELESS)
        yield a[x], b[y]


def candidates(
    queries: Spellings, names: Spellings, listed: Hashes, within: float
) -> Iterator[tuple[Ids, Ids]]:
    """The pairs (query, name) in chunks, each pair once. `listed` are the names' sorted signatures."""
    for a, b in sharing(signatures(queries), listed):
        yield unpack(distinct(pack(a, b)[alike(queries, a, names, b, within)]))
