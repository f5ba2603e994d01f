"""Names written by ear: a clerk who hears Wójcik writes Voychik.

A name whose letters give its language away is respelled by that language's sounds. Where that brings two names
closer, the spelling model also judges them so.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname import data
from byname.arrays import Flags, Ids
from byname.kernel import Array, Vectorized, as_places, choose, each
from byname.nets import candidates
from byname.nets.candidates import bits_at, unlikeness
from byname.nets.spellings import ALPHABET, BATCH, MAX_LETTERS, Bits, Hashes, Spellings, texts_of

# The most letters in a cue, the name's start and end among them.
CUE = 4
# Shorter names sound like too many others.
SHORTEST = 4
# Two names are judged by ear where they sound at most this unlike, and this much less unlike than they look.
# See `candidates.unlikeness`.
SOUND_ALIKE, CLOSER = 6.0, 3.0

_VOWELS = "aeiou"


@cache
def _cues() -> tuple[list[str], NDArray[np.uint8]]:
    """Each line's language, and for every run of `CUE` letters the first line with a cue that starts it."""
    lines = data.rows("nets/languages.tsv")
    first = np.full((ALPHABET,) * CUE, len(lines), np.uint8)
    for number, (_, cues) in reversed(list(enumerate(lines))):
        for cue in cues.split():
            first[tuple(0 if letter in "<>" else ord(letter) - ord("a") + 1 for letter in cue)] = number
    return [language for language, _ in lines], first.ravel()


@cache
def _sounds() -> dict[str, list[tuple[bytes, bytes]]]:
    rules: dict[str, list[tuple[bytes, bytes]]] = {}
    for language, choices, heard in data.rows("nets/sounds.tsv"):
        rules.setdefault(language, []).extend(
            (letters.replace("@", vowel).encode(), heard.replace("@", vowel).encode())
            for letters in choices.split()
            for vowel in (_VOWELS if "@" in letters else "@")
        )
    return rules


def _cue_lines(names: Spellings) -> Ids:
    if (count := len(names.length)) > BATCH:
        return np.concatenate(
            [_cue_lines(names.part(slice(at, at + BATCH))) for at in range(0, count, BATCH)]
        )
    width = min(int(names.length.max(initial=0)) + 1, MAX_LETTERS - 1)
    letters = np.ascontiguousarray(names.letters[:, : width + CUE - 1].T).astype(np.uint16)
    pairs = (letters[:-1] * ALPHABET + letters[1:]).astype(np.int32)
    return np.asarray(_cues()[1].take(pairs[:width] * ALPHABET**2 + pairs[2:]).min(0))


def _respelled(names: Spellings, whole: Flags) -> tuple[Ids, list[str]]:
    """The names that their language's sounds spell otherwise, and those spellings."""
    languages, heard_texts = _cues()[0], np.zeros(len(names.length), f"S{MAX_LETTERS}")
    differs = np.zeros(len(names.length), bool)
    lines = np.where(whole & (names.length >= SHORTEST), _cue_lines(names), len(languages))
    for line in np.flatnonzero(np.bincount(lines)[: len(languages)]).tolist():
        if rules := _sounds().get(languages[line]):
            ids = np.flatnonzero(lines == line)
            written = texts_of(names.letters[ids])
            joined = b"<" + b"><".join(written.tolist()) + b">"
            for letters, heard in rules:
                joined = joined.replace(letters, heard)
            heard_texts[ids] = joined[1:-1].lower().split(b"><")
            differs[ids] = heard_texts[ids] != written
    return differs.nonzero()[0], [text.decode() for text in heard_texts[differs].tolist()]


class Heard(NamedTuple):
    """Some names as they are written, and as they are heard."""

    # A row for each name, and after those a row for each respelling, in the same order.
    forms: Spellings
    # Each name's row as it is heard, which is its own unless it has a respelling.
    row: Ids

    @classmethod
    def of(cls, names: Spellings, whole: Flags) -> "Heard":
        row = np.arange(len(names.length))
        ids, texts = _respelled(names, whole)
        row[ids] = len(row) + np.arange(len(ids))
        return cls(Spellings.concat([names, Spellings.of(texts)]) if texts else names, row)

    @property
    def written(self) -> Spellings:
        return (
            self.forms if len(self.forms.length) == len(self.row) else self.forms.part(slice(len(self.row)))
        )

    @property
    def respellings(self) -> Spellings:
        return self.forms.part(slice(len(self.row), None))

    @property
    def respelled(self) -> Ids:
        """The name of each of the `respellings`."""
        return (self.row >= len(self.row)).nonzero()[0]

    def take(self, ids: Ids) -> "Heard":
        heard, row = self.row.take(ids), np.arange(len(ids))
        if len(respelled := (heard != ids).nonzero()[0]):
            row[respelled] = len(ids) + np.arange(len(respelled))
            ids = np.concatenate([ids, heard[respelled]])
        return Heard(self.forms.take(ids), row)

    def signatures(self) -> Hashes:
        """Those of the respellings, as `candidates.postings` of the names."""
        if not len(ids := self.respelled):
            return np.zeros(0, np.uint64)
        return candidates.renumbered(candidates.sound_signatures(self.respellings), ids)


class Closer(NamedTuple):
    """The pairs that sound more alike than they look, and the rows of `Heard.forms` in which they do."""

    pair: Ids
    left: Ids
    right: Ids


@Vectorized
def _hear(left: Bits, a: Array, x: Array, right: Bits, b: Array, y: Array, closer: Array) -> None:
    """The rows `x` and `y` are a and b as heard. Each is set back where its name is better taken as written."""
    for pair in each(len(a)):
        ours, ours_heard = bits_at(left, a[pair]), bits_at(left, x[pair])
        theirs, theirs_heard = bits_at(right, b[pair]), bits_at(right, y[pair])
        one, other = unlikeness(ours_heard, theirs), unlikeness(ours, theirs_heard)
        both, written = unlikeness(ours_heard, theirs_heard), unlikeness(ours, theirs)
        closer[pair] = np.minimum(np.minimum(one, other), both) <= np.minimum(written - CLOSER, SOUND_ALIKE)
        # A tie takes both respellings, so that the order of the two names never matters.
        x[pair] = choose(other < np.minimum(one, both), a[pair], x[pair])
        y[pair] = choose(one < np.minimum(other, both), b[pair], y[pair])


def closer_by_ear(left: Heard, a: Ids, right: Heard, b: Ids) -> Closer:
    """One name may be as the clerk heard it already, though it has a cue, so each is tried both ways."""
    x, y = left.row.take(a), right.row.take(b)
    if not len(pair := ((x != a) | (y != b)).nonzero()[0]):
        return Closer(pair, pair, pair)
    x, y, closer = x.take(pair), y.take(pair), np.empty(len(pair), bool)
    _hear(left.forms.bits, as_places(a.take(pair)), x, right.forms.bits, as_places(b.take(pair)), y, closer)
    return Closer(pair[closer], x[closer], y[closer])
