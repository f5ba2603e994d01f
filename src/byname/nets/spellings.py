"""A vocabulary as arrays: each name's letters and outlines, in the form that the spelling model reads."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import groupby
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname import data

# Letters past this many are not compared: hardly a name is longer, and none needs its tail to be known.
MAX_LETTERS = 22
# A row of letters has a blank at each end, so that every letter has two neighbours.
WIDTH = MAX_LETTERS + 2
# Pieces that agree in this many letters are one name.
MAX_TEXT = 32
TEXT = np.dtype(f"S{MAX_TEXT}")
# The blank, then a to z.
ALPHABET = 27
# Names are spelled out so many at a time, which keeps the work in the processor's cache.
BATCH = 4096

Letters = NDArray[np.uint8]
Hashes = NDArray[Any]
# `letter_bits` and `pair_bits`; see `Spellings`.
Bits = tuple[Hashes, Hashes]

_CODES = np.zeros(256, np.uint8)
_CODES[ord("a") : ord("z") + 1] = _CODES[ord("A") : ord("Z") + 1] = np.arange(1, ALPHABET)
_CHARACTERS = np.frombuffer(b"\0abcdefghijklmnopqrstuvwxyz", np.uint8)
# For each count of characters, a mask that keeps only those, and never the last of a row.
_KEPT = np.tri(WIDTH, k=-1, dtype=np.uint8) * np.uint8(255)
# Powers of an odd constant: a name's hash is the sum of its letters times these, modulo 2**64.
POWERS = np.cumprod(np.full(WIDTH, 0x9E3779B97F4A7C15, np.uint64))

_LETTER_BIT = np.uint64(1) << np.arange(ALPHABET, dtype=np.uint64)
_PAIR_BIT = np.uint64(1) << (np.arange(ALPHABET**2, dtype=np.uint32) * np.uint32(0x9E3779B1) >> 26)
_LETTER_BIT[0] = _PAIR_BIT[0] = 0


@cache
def _rewrites(outline: str) -> list[Callable[[bytes], bytes]]:
    """The outline's rules in order. Those that follow one another, and turn a letter into a letter, are one step."""
    rules = [
        (letters.encode(), replacement.encode())
        for name, choices, replacement in data.rows("nets/outlines.tsv")
        if name == outline
        for letters in choices.split()
    ]
    steps: list[Callable[[bytes], bytes]] = []
    for single, run in groupby(rules, lambda rule: len(rule[0]) == len(rule[1]) == 1):
        if single:
            table = reduce(lambda letters, rule: letters.replace(*rule), run, bytes(range(256)))
            steps.append(methodcaller("translate", table))
        else:
            steps += [methodcaller("replace", *rule) for rule in run]
    return steps


def _outline(names: bytes, outline: str) -> bytes:
    for rewrite in _rewrites(outline):
        names = rewrite(names)
    characters = np.frombuffer(b" " + names, np.uint8)
    return bytes(characters[1:][characters[1:] != characters[:-1]])


def _joined(texts: Sequence[str]) -> bytes:
    """All names as one text, each between < and >, so that a rewrite is one pass."""
    return f"<{'><'.join(texts)}>".encode().translate(None, b"_*") if len(texts) else b""


def _letters(names: bytes) -> Letters:
    characters = np.frombuffer(names + bytes(WIDTH), np.uint8)
    starts, ends = ((characters == ord(mark)).nonzero()[0] for mark in "<>")
    windows = np.ndarray(len(names) + 1, f"V{WIDTH}", _CODES.take(characters), strides=(1,))
    letters: Letters = windows[starts].view(np.uint8).reshape(-1, WIDTH)
    letters &= _KEPT.take(ends - starts, 0, mode="clip")
    return letters


def _bits(letters: Letters) -> Bits:
    used = np.ascontiguousarray(letters[:, : np.count_nonzero(letters.any(0)) + 2].T)
    pairs = used[:-1] * np.uint16(ALPHABET) + used[1:]
    return np.bitwise_or.reduce(_LETTER_BIT.take(used)), np.bitwise_or.reduce(_PAIR_BIT.take(pairs))


def hashes_of(texts: Sequence[str]) -> Hashes:
    """A number for each name that is the same in every run."""
    hashes: Hashes = _letters(_joined(texts)) @ POWERS
    return hashes


def texts_of(letters: Letters) -> NDArray[np.bytes_]:
    """The names that these rows of letters spell."""
    return _CHARACTERS.take(letters[:, 1:]).view(f"S{WIDTH - 1}")[:, 0]


def bits_of(texts: Sequence[str]) -> Bits:
    """`letter_bits` and `pair_bits` alone, which cost a fraction of the rest."""
    return _bits(_letters(_joined(texts)))


class Spellings(NamedTuple):
    """One row per name."""

    letters: Letters
    backwards: Letters
    length: NDArray[np.int16]
    # The sound, the skeleton and the shape, as [name, outline, letter].
    outlines: Letters
    # The hashes of the letters and of the three outlines.
    hashes: Hashes
    # One bit for each letter that the name holds, and one for each pair of neighbouring letters.
    letter_bits: Hashes
    pair_bits: Hashes

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Spellings":
        """The arrays for folded names. Marks for unread letters are passed over."""
        if len(texts) > BATCH:
            return cls.concat([cls.of(texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)])
        too_long = max(map(len, texts), default=0) > MAX_LETTERS
        names = _joined([text[:MAX_LETTERS] for text in texts] if too_long else texts)
        sounds = _outline(names, "sound")
        mirrored = names[::-1].translate(bytes.maketrans(b"<>", b"><"))
        parts = (names, sounds, _outline(sounds, "skeleton"), _outline(names, "shape"), mirrored)
        rows = _letters(b"".join(parts)).reshape(len(parts), len(texts), WIDTH)
        letters = rows[0].copy()
        return cls.read_only(
            [
                letters,
                rows[4, ::-1].copy(),
                (letters > 0).sum(1, dtype=np.int16),
                rows[1:4].swapaxes(0, 1).copy(),
                (rows[:4] @ POWERS).T.copy(),
                *_bits(letters),
            ]
        )

    @classmethod
    def read_only(cls, arrays: Iterable[NDArray[Any]]) -> "Spellings":
        """As those of an opened index are, so that kernels are compiled for one type of array."""
        spellings = cls._make(arrays)
        for array in spellings:
            array.setflags(write=False)
        return spellings

    @classmethod
    def concat(cls, each: Sequence["Spellings"]) -> "Spellings":
        return cls.read_only(map(np.concatenate, zip(*each, strict=True)))

    @property
    def bits(self) -> Bits:
        return self.letter_bits, self.pair_bits

    def part(self, rows: slice) -> "Spellings":
        return Spellings._make(array[rows] for array in self)

    def take(self, ids: NDArray[np.integer]) -> "Spellings":
        return Spellings.read_only(array.take(ids, 0) for array in self)
