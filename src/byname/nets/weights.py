"""The weight of two names: log2 of P(a, b | same person) / (P(a) P(b)), whichever way they are joined.

- Spelling and misreading. An edit distance whose costs depend on the neighbouring letters goes into a small
  network, with lengths, shared starts and ends, and agreement in sound, consonants and handwritten shape. It is
  fitted to Ancestry's pairs, to look-alike names that are no variants, to misreadings made from a model-written
  list and, for surnames, to two variants of one name, since both records may be wrong.
- Readings. Two names meet through a standard that they share, with strengths that region and sex shift.
- By ear, for a name whose letters give its language away.
- Partial names. An initial, a name with unread letters or a lone particle weighs as much as all that it could be is
  rare.
- The user's joins and splits, which win.

Rarity comes from the records, smoothed by the shipped frequencies. Two like spellings that are rare elsewhere and
both common in the records count as likelier variants.
"""

from fnmatch import fnmatchcase
from functools import lru_cache
from math import log, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname import catalog
from byname.arrays import Flags, Floats, Ids, best_of_runs, find
from byname.files import PathLike
from byname.nets import candidates
from byname.nets.anchors import SLOTS
from byname.nets.edits import difference
from byname.nets.hearing import closer_by_ear
from byname.nets.kinds import Kind
from byname.nets.model import load_model
from byname.nets.population import MISWRITTEN
from byname.nets.spellings import POWERS, Hashes, hashes_of
from byname.nets.terms import Terms

# How often two records of one person agree letter for letter in a name, and how often they hold wholly
# different ones. Labelled pairs cannot teach these rates; `link` estimates them again from its files.
EXACT_M = 0.7
DIFFERENT_M = 0.02
DIFFERENT = log2(DIFFERENT_M)
# How often an initial, or what could be read of a name, fits the person's name in another record.
PARTIAL_M = 0.85
# The surest variants, such as those that the user has joined, are nearly as good as the name itself.
JOINED_M = 0.65
# A man's name is written as a woman's (Francis, Frances) this many times less often than its spelling suggests.
ACROSS_SEXES = 0.04
# Two like spellings that are both rare elsewhere seldom crowd into one place by chance. Their
# odds grow with the root of their concentration, from this on, which a name that is seen once may reach.
# Huamani and Guamani in the registers of Sondondo, a measured set, prompted this.
LOCAL = 16.0
# The guess at a name's language may be wrong, and not every clerk writes by ear.
BY_EAR = 0.4
# What follows a particle in a surname has at least this many letters: Lane is not La Ne.
SHORTEST_STEM = 4
# The catalog names the kind of a pair unless spelling explains it better by this many bits.
CATALOG_FIRST = 4.0
# A name is at least this many times commoner than a clerk's contraction of it.
CONTRACTED = 20.0
# A list for people to read leaves out the names that are not twice as likely as chance.
PLAUSIBLE = 1.0

Kinds = NDArray[np.uint8]
_UNREAD = ord("_")


class Choices(NamedTuple):
    """The pairs that the user has joined or split, as sorted pair hashes, and each name's joins."""

    joined: Hashes
    vetoed: Hashes
    partners: dict[bytes, list[bytes]]
    # How the user wrote each joined name.
    written: dict[str, str]
    # Changes whenever the choices do.
    edition: int


@lru_cache(maxsize=8)
def _choices(own: catalog.Catalog, field: str) -> Choices:
    joined, vetoed = own.joined(field), own.vetoed(field)
    edition = hash((*joined.iter_rows(), None, *vetoed.iter_rows()))
    partners: dict[bytes, list[bytes]] = {}
    for a, b in joined.iter_rows():
        partners.setdefault(a.encode(), []).append(b.encode())
    hashes = (
        hashes_of(p["a"].to_list()) * POWERS[-1] + hashes_of(p["b"].to_list()) for p in (joined, vetoed)
    )
    entries = own.own(field)
    written = dict([*entries.select("text", "name").rows(), *entries.select("head", "standard").rows()])
    written = {text: name for text, name in written.items() if text.encode() in partners}
    return Choices(np.sort(next(hashes)), np.sort(next(hashes)), partners, written, edition)


def choices(field: str) -> Choices:
    return _choices(catalog.load(), field)


def chosen(pairs: Hashes, left: Terms, a: Ids, right: Terms, b: Ids) -> Flags:
    """Which pairs are among those that the user has joined, or split."""
    if not len(pairs):
        return np.zeros(len(a), bool)
    return find(pairs, left.spellings.hashes[a, 0] * POWERS[-1] + right.spellings.hashes[b, 0]) >= 0


class Shared(NamedTuple):
    """The pairs that share a reading, with the best one's weight, strength and kind."""

    pair: Ids
    weight: Floats
    strength: Floats
    kind: Kinds


def shared_readings(left: Terms, a: Ids, right: Terms, b: Ids) -> Shared:
    """P(a, b | same) is P(a) P(t | a) P(b) P(t | b) / P(t), for the standard t that fits both best."""
    maybe = np.flatnonzero(left.reading_bits.take(a) & right.reading_bits.take(b))
    ours, theirs = left.readings, right.readings
    our, their = ours.standard.take(a[maybe], 0), theirs.standard.take(b[maybe], 0)
    row, i = our.nonzero()
    entry, j = (our[row, i][:, None] == their.take(row, 0)).nonzero()
    pair = maybe.take(row.take(entry))
    x, y = a.take(pair), b.take(pair)
    # The two readings, counted through all the names' slots.
    i, j = x * SLOTS + i.take(entry), y * SLOTS + j
    own, other = ours.strength.take(i), theirs.strength.take(j)
    strength, bearers = own * other, np.maximum(left.share.take(x) * own, right.share.take(y) * other)
    bearers = np.maximum(bearers, np.maximum(ours.standard_share.take(i), theirs.standard_share.take(j)))
    weight = np.log2(np.maximum(EXACT_M * strength / bearers, 1e-9))
    kind = np.maximum(np.maximum(ours.kind.take(i), theirs.kind.take(j)), Kind.SPELLING)
    best = best_of_runs(pair, weight)
    return Shared(pair[best], weight[best], strength[best], kind[best])


def sex_gap(left: Terms, a: Ids, right: Terms, b: Ids) -> Floats:
    """0 for names of the same or unknown sex, up to 1 for a man's and a woman's."""
    gap: Floats = np.fmax(np.abs(left.readings.female.take(a) - right.readings.female.take(b)), 0)
    return gap


def _concentration(terms: Terms, ids: Ids) -> Floats:
    """How many times commoner the names are in the collection than in the wider population."""
    return terms.share.take(ids) / (terms.readings.share.take(ids) + np.float32(MISWRITTEN))


def _covers(pattern: bytes, name: bytes) -> bool:
    if b"*" not in pattern:
        return len(pattern) == len(name) and all(
            own in (other, _UNREAD) for own, other in zip(pattern, name, strict=True)
        )
    return fnmatchcase(name, pattern.replace(b"_", b"?"))


def _fits(a: bytes, b: bytes) -> bool:
    """Whether either name, with its unread letters, could be the other."""
    if len(a) == 1 or len(b) == 1:
        return a[:1] == b[:1]
    # Some programs write the space within a name as an underscore.
    if a.replace(b"_", b"") == b.replace(b"_", b"") and (b"_" in a[1:-1]) != (b"_" in b[1:-1]):
        return True
    return _covers(a, b) or _covers(b, a)


def _continues(names: NDArray[np.bytes_], particles: NDArray[np.bytes_]) -> Flags:
    """Whether each name is its particle and a stem."""
    stem = np.strings.str_len(names) - np.strings.str_len(particles)
    return np.asarray(np.strings.startswith(names, particles) & (stem >= SHORTEST_STEM))


def levelled(ratio: Floats, commoner: Floats) -> Floats:
    """At most all bearers of the rarer name are also recorded under the commoner, so the ratio levels off."""
    return np.asarray(-np.log2(1 / ratio + commoner / JOINED_M))


def weigh(
    left: Terms,
    a: Ids,
    right: Terms,
    b: Ids,
    field: str,
    model: PathLike | None = None,
    own: Choices | None = None,
) -> tuple[Floats, Kinds]:
    """The weight and the kind of each pair. Kinds of spelling are told apart by `refine`.

    `own` are the user's `choices`, if they have just been looked up.
    """
    share_a, share_b = left.share.take(a), right.share.take(b)
    commoner = np.log2(np.maximum(share_a, share_b))
    weight, kind = np.full(len(a), DIFFERENT, np.float32), np.full(len(a), Kind.DIFFERENT, np.uint8)
    initial, wild = left.initial.take(a) | right.initial.take(b), left.wild.take(a) | right.wild.take(b)

    judge, odds = load_model(field, model).affinity, np.full(len(a), -np.inf, np.float32)
    unlike = candidates.unlikeness_of(left.spellings, a, right.spellings, b)
    near = np.flatnonzero((unlike <= candidates.HOPELESS) & ~initial)
    heard = closer_by_ear(left.heard, a, right.heard, b)
    x, y = np.concatenate([a.take(near), heard.left]), np.concatenate([b.take(near), heard.right])
    judged = judge.log_odds(left.heard.forms, x, right.heard.forms, y)
    odds[near] = judged[: len(near)]
    odds[heard.pair] = np.maximum(odds[heard.pair], judged[len(near) :] + log(BY_EAR))
    near = np.flatnonzero(np.isfinite(odds) & ~initial)
    odds = odds[near]
    local = np.minimum(_concentration(left, a[near]), _concentration(right, b[near]))
    ratio = np.exp(np.clip(odds, -60, 20)) * np.sqrt(
        np.maximum(local / LOCAL, 1) / (share_a[near] * share_b[near])
    )
    weight[near] = levelled(ratio, 2 ** commoner[near])
    kind[near] = Kind.SPELLING

    shared = shared_readings(left, a, right, b)
    kind[shared.pair] = np.where(
        shared.weight + CATALOG_FIRST > weight[shared.pair], shared.kind, Kind.SPELLING
    )
    weight[shared.pair] = np.maximum(weight[shared.pair], shared.weight)
    if field == "given":
        weight += np.log2(1 - (1 - ACROSS_SEXES) * sex_gap(left, a, right, b))
    np.minimum(weight, log2(JOINED_M) - commoner, out=weight)
    kind[weight <= DIFFERENT] = Kind.DIFFERENT
    np.maximum(weight, DIFFERENT, out=weight)

    def settle(pairs: Flags | Ids, rate: float, as_kind: Kind) -> None:
        weight[pairs], kind[pairs] = log2(rate) - commoner[pairs], as_kind

    same = np.flatnonzero(unlike <= 0)
    settle(same[left.spellings.hashes[a[same], 0] == right.spellings.hashes[b[same], 0]], EXACT_M, Kind.EXACT)
    if len(short := np.flatnonzero(initial)):
        first_letters = left.spellings.letters[a[short], 1] == right.spellings.letters[b[short], 1]
        settle(short[first_letters], PARTIAL_M, Kind.INITIAL)
    for ours, x, theirs, y in ((left, a, right, b), (right, b, left, a)):
        if len(cut := np.flatnonzero(ours.cut.take(x))):
            cut = cut[_continues(theirs.text[y[cut]], ours.text[x[cut]])]
            bits = np.minimum(np.log2(ours.cut[x[cut]]), log2(JOINED_M) - commoner[cut])
            cut, bits = cut[bits > weight[cut]], bits[bits > weight[cut]]
            weight[cut], kind[cut] = bits, Kind.WILDCARD
    if len(unread := np.flatnonzero(wild)):
        fit = np.array([*map(_fits, left.text[a[unread]].tolist(), right.text[b[unread]].tolist())])
        weight[unread], kind[unread] = DIFFERENT, Kind.DIFFERENT
        settle(unread[fit], PARTIAL_M, Kind.WILDCARD)
    own = own or choices(field)
    if len(own.joined) or len(own.vetoed):
        settle(chosen(own.joined, left, a, right, b), JOINED_M, Kind.USER)
        vetoed = chosen(own.vetoed, left, a, right, b)
        weight[vetoed], kind[vetoed] = DIFFERENT, Kind.DIFFERENT
    return weight, kind


def may_agree(terms: Terms, a: Ids, b: Ids, own: Choices) -> Flags:
    """Which pairs `weigh` might find anything but different. This rules out most strangers, far quicker."""
    found = candidates.alike(terms.spellings, a, terms.spellings, b, candidates.HOPELESS)
    found |= terms.reading_bits.take(a) & terms.reading_bits.take(b) != 0
    found[closer_by_ear(terms.heard, a, terms.heard, b).pair] = True
    for ids in (a, b):
        found |= terms.initial.take(ids) | terms.wild.take(ids) | (terms.cut.take(ids) > 0)
    return found | chosen(own.joined, terms, a, terms, b)


def refine(kind: Kinds, left: Terms, a: Ids, right: Terms, b: Ids) -> Kinds:
    """Tell misreadings and clerks' contractions from other spellings, for people to read."""
    differ = difference(left.spellings, a, right.spellings, b)
    _, sound, skeleton, shape = (left.spellings.hashes.take(a, 0) == right.spellings.hashes.take(b, 0)).T
    fewer, more = np.minimum(differ.left, differ.right), np.maximum(differ.left, differ.right)
    spelled = (kind == Kind.SPELLING) & ~sound
    misread = ~skeleton & (fewer > 0) & (shape | (more == 1))
    # What the catalog lists, or a language's sounds explain, was written so on purpose.
    misread &= ~(left.readings.catalogued[a] & right.readings.catalogued[b])
    if (misread := misread & spelled).any():
        misread[closer_by_ear(left.heard, a, right.heard, b).pair] = False
    # A contraction is far rarer than the name that it shortens: John is none of Johnson.
    rarer = (
        left.readings.share[a] * CONTRACTED < right.readings.share[b],
        right.readings.share[b] * CONTRACTED < left.readings.share[a],
    )
    contracted = (fewer == 0) & (more > 2) & (differ.start > 1) & np.where(differ.left == 0, *rarer)
    refined = kind.astype(np.uint8)
    refined[spelled & contracted] = Kind.ABBREVIATION
    refined[misread] = Kind.MISREADING
    if (inflected := kind == Kind.INFLECTION).any():
        # Anderson and Andersen, or Popov and Popoff, have one base by rule, but only spell it otherwise.
        last = left.spellings.backwards[a, 1], right.spellings.backwards[b, 1]
        respelled = skeleton & (last[0] != 1) & (last[1] != 1) | sound & (differ.end > 2)
        refined[inflected & respelled] = Kind.SPELLING
    return refined
