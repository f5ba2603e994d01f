"""The learned net over a vocabulary: for any name, the vocabulary's names that it may be, with their weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from byname.arrays import Flags, Floats, Ids, distinct, find, pack, spread, unpack
from byname.cores import on_all_cores
from byname.files import PathLike
from byname.nets import candidates
from byname.nets.hearing import closer_by_ear
from byname.nets.kinds import Kind
from byname.nets.population import NO_COLLECTION, Sample
from byname.nets.spellings import TEXT, Hashes
from byname.nets.terms import Terms
from byname.nets.weights import Choices, Kinds, choices, weigh

# Queries are shared among the cores in batches of this many.
BATCH = 1000
# The widest net looks through this many of the commonest names, so that its work stays linear.
THOROUGH = 50_000
# The neighbours of this many names are remembered.
REMEMBERED = 10_000

_POSTINGS = ("signatures", "standards", "sounds")


class Neighbours(NamedTuple):
    """Weighted pairs, sorted by query and then by name."""

    query: Ids
    name: Ids
    weight: Floats
    kind: Kinds

    def where(self, kept: NDArray[Any]) -> "Neighbours":
        places = kept.nonzero()[0] if kept.dtype == bool else kept
        return Neighbours._make(array.take(places) for array in self)


def _reading_postings(terms: Terms) -> Hashes:
    return candidates.postings(terms.readings.standard, terms.readings.strength > 0)


def _could_fit(wild: Terms, patterns: Ids, names: Terms) -> Iterator[tuple[Ids, Ids]]:
    """For each name with unread letters, the names that hold all its other letters and start as it does."""
    step = candidates.CHUNK // (len(names.text) + 1) + 1
    for first in range(0, len(patterns), step):
        letters = wild.spellings.letter_bits[patterns[first : first + step], None]
        pattern, found = (names.spellings.letter_bits & letters == letters).nonzero()
        if len(found):
            texts = wild.text[patterns[first : first + step]].tolist()
            starts = np.array([text.replace(b"_", b"*").split(b"*")[0] for text in texts], TEXT)
            fits = np.strings.startswith(names.text[found], starts[pattern])
            yield patterns[first + pattern[fits]], found[fits]


def _continuing(cut: Terms, names: Terms, particles: Ids) -> Iterator[tuple[Ids, Ids]]:
    """For each particle that stands alone, the names that start with it."""
    if len(particles):
        particle, found = np.strings.startswith(names.text, cut.text[particles, None]).nonzero()
        yield particles[particle], found


@dataclass(frozen=True)
class Lexicon:
    """A field's distinct names in alphabetical order, ready for lookups."""

    field: str
    terms: Terms
    sample: Sample = NO_COLLECTION
    model: PathLike | None = None

    @classmethod
    def build(
        cls,
        texts: Sequence[str],
        field: str,
        *,
        counts: Floats | None = None,
        pieces: float | None = None,
        region: str | None = None,
        model: PathLike | None = None,
    ) -> Self:
        """From sorted distinct names, and their `counts` among a collection's `pieces` (by default, their sum)."""
        sample = Sample(0 if counts is None else pieces or float(counts.sum()))
        return cls(field, Terms.of(texts, field, counts=counts, sample=sample, region=region), sample, model)

    def __len__(self) -> int:
        return len(self.terms.text)

    @cached_property
    def signatures(self) -> Hashes:
        return np.sort(candidates.signatures(self.terms.spellings))

    @cached_property
    def standards(self) -> Hashes:
        return np.sort(_reading_postings(self.terms))

    @cached_property
    def sounds(self) -> Hashes:
        """The signatures of the names as they are heard."""
        return np.sort(self.terms.heard.signatures())

    @cached_property
    def commonest(self) -> Ids:
        """The names that the widest net looks through."""
        return np.argsort(-self.terms.share, kind="stable")[:THOROUGH]

    @cached_property
    def _by_letter(self) -> tuple[Ids, Ids]:
        """The commonest names in the order of their first letters, and those letters."""
        common, letters = self.commonest, self.terms.spellings.letters[:, 1]
        common = common[np.argsort(letters[common], kind="stable")]
        return common, letters[common]

    @cached_property
    def _wild(self) -> Ids:
        return np.flatnonzero(self.terms.wild)

    @cached_property
    def _cut(self) -> Ids:
        return np.flatnonzero(self.terms.cut)

    @cached_property
    def _remembered(self) -> dict[tuple[bytes, float, float, int], tuple[Ids, Floats, Kinds]]:
        return {}

    def arrays(self) -> dict[str, NDArray[Any]]:
        return self.terms.arrays() | {name: getattr(self, name) for name in _POSTINGS}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Any], field: str, sample: Sample, model: PathLike | None
    ) -> Self:
        lexicon = cls(field, Terms.from_arrays(arrays), sample, model)
        vars(lexicon).update({name: arrays[name] for name in _POSTINGS})
        return lexicon

    def find(self, texts: Sequence[str]) -> Ids:
        """Each folded name's number; -1 for those that the vocabulary lacks."""
        return find(self.terms.text, np.array(texts, TEXT))

    def terms_of(self, texts: Sequence[str], *, region: str | None = None, sex: str | None = None) -> Terms:
        """Any folded names as terms, with their shares in this collection."""
        ids = self.find(texts)
        if (ids >= 0).all() and not sex:
            return self.terms.take(ids)
        terms = Terms.of(texts, self.field, sample=self.sample, region=region, sex=sex)
        terms.share[ids >= 0] = self.terms.share[ids[ids >= 0]]
        return terms

    def starting_with(self, letters: NDArray[np.bytes_]) -> tuple[Ids, Ids]:
        """The first number and the count of the names that begin with each letter."""
        first = np.searchsorted(self.terms.text, letters.astype(TEXT))
        return first, np.searchsorted(self.terms.text, np.strings.add(letters, b"~").astype(TEXT)) - first

    def _pairs(
        self, queries: Terms, within: float, initials: bool, own: Choices
    ) -> Iterator[tuple[Ids, Ids]]:
        names, spelled = self.terms.spellings, candidates.signatures(queries.spellings)
        for a, b in candidates.sharing(spelled, self.signatures):
            alike = candidates.alike(queries.spellings, a, names, b, min(within, candidates.BROAD)).nonzero()[
                0
            ]
            yield a.take(alike), b.take(alike)
        heard = queries.heard.signatures()
        for wanted, listed in ((spelled, self.sounds), (heard, self.signatures), (heard, self.sounds)):
            for a, b in candidates.sharing(wanted, listed):
                closer = closer_by_ear(queries.heard, a, self.terms.heard, b).pair
                yield a[closer], b[closer]
        if within >= candidates.HOPELESS:
            yield from candidates.starting_alike(queries.spellings, names, *self._by_letter)
        yield from candidates.sharing(_reading_postings(queries), self.standards)
        yield from _could_fit(queries, queries.wild.nonzero()[0], self.terms)
        yield from ((query, name) for name, query in _could_fit(self.terms, self._wild, queries))
        yield from _continuing(queries, self.terms, queries.cut.nonzero()[0])
        yield from ((query, name) for name, query in _continuing(self.terms, queries, self._cut))
        if initials:
            letters = queries.text.astype("S1")
            # A whole name meets only the initial itself.
            listed = find(self.terms.text, letters.astype(TEXT))
            yield (listed >= 0).nonzero()[0], listed[listed >= 0]
            if len(short := queries.initial.nonzero()[0]):
                first, counts = self.starting_with(letters[short])
                yield short.repeat(counts), spread(first, counts)
        if partners := own.partners:
            for query, text in enumerate(queries.text.tolist()):
                joined = find(self.terms.text, np.array(partners.get(text, []), TEXT))
                yield np.full(np.count_nonzero(joined >= 0), query), joined[joined >= 0]

    def thinned(self, most: int) -> Self:
        """The lexicon with each signature leading only to its `most` commonest names.

        The work then grows with the vocabulary, not with its square. Two rare names still meet through the
        signatures that few names have.
        """
        by_share, thin = np.argsort(-self.terms.share, kind="stable"), replace(self)
        for kind in ("signatures", "sounds"):
            ranked = np.sort(candidates.renumbered(getattr(self, kind), np.argsort(by_share)))
            hashes, kept = ranked >> np.uint64(32), np.ones(len(ranked), bool)
            kept[most:] = hashes[most:] != hashes[:-most]
            vars(thin)[kind] = candidates.renumbered(ranked[kept], by_share)
        return thin

    def remembered(self, queries: Terms, *, floor: float, within: float) -> Neighbours:
        """`neighbours` for plain `terms_of`, remembered: one search after another asks for John."""
        if len(queries.text) > candidates.FEW:
            return self.neighbours(queries, floor=floor, within=within)
        own = choices(self.field)
        keys = [(text, floor, within, own.edition) for text in queries.text.tolist()]
        each = {query: held for query, key in enumerate(keys) if (held := self._remembered.get(key))}
        if new := [query for query in range(len(keys)) if query not in each]:
            if len(self._remembered) >= REMEMBERED:
                self._remembered.clear()
            asked = queries.take(np.array(new)) if each else queries
            found = self.neighbours(asked, floor=floor, within=within, own=own)
            ends = found.query.searchsorted(np.arange(len(new) + 1)).tolist()
            for query, span in zip(new, starmap(slice, pairwise(ends)), strict=True):
                each[query] = self._remembered[keys[query]] = (
                    found.name[span],
                    found.weight[span],
                    found.kind[span],
                )
        parts = [each[query] for query in range(len(keys))]
        asker = np.arange(len(keys)).repeat([len(names) for names, *_ in parts])
        return Neighbours(asker, *map(np.concatenate, zip(*parts, strict=True)))

    def neighbours(
        self,
        queries: Terms,
        *,
        floor: float = 0.0,
        within: float = candidates.BROAD,
        initials: bool = True,
        wanted: Callable[[Ids, Ids], Flags] | None = None,
        own: Choices | None = None,
    ) -> Neighbours:
        """Each query's names that weigh at least `floor`. The query itself is among them, if it is listed.

        `within` is how unlike their letters may be; see `candidates`. `wanted` says which pairs (query, name) are
        worth weighing at all. `own` are the user's `choices`, if they have just been looked up.
        """

        def of_batch(first: int) -> Neighbours:
            batch = queries if count <= BATCH else queries.take(np.arange(first, min(first + BATCH, count)))
            packed = [pack(a, b) for a, b in self._pairs(batch, within, initials, chosen) if len(a)]
            a, b = unpack(distinct(np.concatenate([np.zeros(0, np.int64), *packed])))
            if wanted:
                kept = wanted(a + first, b)
                a, b = a[kept], b[kept]
            found = Neighbours(a + first, b, *weigh(batch, a, self.terms, b, self.field, self.model, chosen))
            return found.where(
                (found.weight >= floor) & (found.kind != Kind.DIFFERENT) | (found.kind == Kind.EXACT)
            )

        count, chosen = len(queries.text), own or choices(self.field)
        if count <= BATCH:
            return of_batch(0)
        self.arrays()
        return Neighbours(
            *map(np.concatenate, zip(*on_all_cores(of_batch, range(0, count, BATCH)), strict=True))
        )
