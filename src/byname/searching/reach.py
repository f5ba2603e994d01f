"""How far a search reaches: which of the index's names each piece of a query may be."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids, find, pack
from byname.errors import BynameError
from byname.evidence.alignment import CLOSE_SPELLING, FITS, agreements
from byname.nets import Lexicon, candidates
from byname.nets.kinds import Kind
from byname.nets.lexicon import THOROUGH, Neighbours
from byname.nets.pieces import FLOOR
from byname.nets.terms import Terms
from byname.nets.weights import DIFFERENT, PLAUSIBLE, Kinds, choices, chosen, levelled, weigh
from byname.nets.written import Written, transliterations
from byname.searching.queries import Word

BREADTHS = ("exact", "close", "normal", "broad")
# How unlike in their letters two spellings may be at the normal breadth, in a large index; see `candidates`.
NORMAL = 8.0


class Net(NamedTuple):
    """The pieces that were asked in one field, and their neighbours among the index's names."""

    terms: Terms
    found: Neighbours
    pairs: Ids
    # Of those pairs, and last of any other.
    weight: Floats
    kind: Kinds

    @classmethod
    def of(cls, terms: Terms, found: Neighbours) -> "Net":
        weight, kind = (
            np.append(found.weight, np.float32(DIFFERENT)),
            np.append(found.kind, np.uint8(Kind.DIFFERENT)),
        )
        return cls(terms, found, pack(found.query, found.name), weight, kind)

    def span(self, term: int) -> slice:
        """Where one piece's neighbours are among those `found`."""
        return slice(*self.found.query.searchsorted([term, term + 1]).tolist())

    def weigher(self, a: Ids, b: Ids) -> tuple[Floats, Kinds]:
        place = find(self.pairs, pack(a, b))
        return self.weight[place], self.kind[place]


class Reach(NamedTuple):
    breadth: str = "normal"
    # One of Wilson's methods in place of the learned net.
    method: str | None = None
    # Folded names that the user has switched off.
    without: Collection[str] = ()

    def checked(self) -> "Reach":
        if self.breadth not in BREADTHS:
            raise BynameError(f'"{self.breadth}" is no breadth. Choose from: {", ".join(BREADTHS)}.')
        return self._replace(method=None) if str(self.method).strip().lower() == "learned" else self

    @property
    def is_open(self) -> bool:
        """Whether all that the learned weights favour is within reach."""
        return self.breadth in ("normal", "broad") and not self.method

    @property
    def different(self) -> float:
        """What a given name or surname weighs that is beyond reach, while the other one agrees."""
        return DIFFERENT if self.is_open else -np.inf

    @property
    def swaps(self) -> bool:
        return "swap" in self.method.lower() if self.method else self.breadth == "broad"

    def net(self, lexicon: Lexicon, words: Sequence[Word], regions: Sequence[str | None]) -> Net:
        terms = lexicon.terms_of([word.text for word in words])
        if self.method:
            found = _by_method(self.method, lexicon, terms, regions)
        elif self.breadth == "broad":
            found = lexicon.remembered(terms, floor=FLOOR, within=candidates.HOPELESS)
        else:
            within = candidates.HOPELESS if len(lexicon) <= THOROUGH else NORMAL
            found = lexicon.remembered(terms, floor=0, within=within)
            if self.breadth != "normal":
                found = found.where(_NARROWER[self.breadth](found, terms, lexicon.terms))
        if self.is_open and any(word.native for word in words):
            found = _best_of(found, _transliterated(words, terms, lexicon))
        if self.without:
            found = found.where(~np.isin(found.name, lexicon.find(list(self.without))))
        return Net.of(terms, found)


def _are_exact(found: Neighbours, asked: Terms, names: Terms) -> Flags:
    """What was left unread is no other spelling."""
    same = names.text[found.name] == asked.text[found.query]
    return np.asarray(same | np.isin(found.kind, [Kind.EXACT, Kind.WILDCARD]))


def _are_close(found: Neighbours, asked: Terms, names: Terms) -> Flags:
    level = agreements(found.weight, found.kind, asked, found.query, names, found.name)
    close = (level <= CLOSE_SPELLING) & (found.weight >= PLAUSIBLE)
    return np.asarray(close | (level == FITS) | (found.kind == Kind.EXACT))


_NARROWER = {"exact": _are_exact, "close": _are_close}


def _first_of(*each: Neighbours) -> Neighbours:
    """Each pair once, as the first of these has it."""
    every = Neighbours._make(map(np.concatenate, zip(*each, strict=True)))
    return every.where(np.unique(pack(every.query, every.name), return_index=True)[1])


def _best_of(*each: Neighbours) -> Neighbours:
    """Each pair once, at its highest weight."""
    every = Neighbours._make(map(np.concatenate, zip(*each, strict=True)))
    return _first_of(every.where((-every.weight).argsort(kind="stable")))


def _transliterated(words: Sequence[Word], asked: Terms, lexicon: Lexicon) -> Neighbours:
    """The Latin spellings, among the lexicon's commonest names, of the words that were typed in another script."""
    native, common = np.flatnonzero([bool(word.native) for word in words]), lexicon.commonest
    texts = pl.Series(lexicon.terms.text[common].astype(str).tolist(), dtype=pl.String)
    typed = Written.of(pl.Series([words[at].native for at in native.tolist()]))
    spelled = transliterations(typed, Written.in_latin(texts, texts))
    word, b = spelled["a"].to_numpy(), common[spelled["b"].to_numpy()]
    # No other spelling outweighs the usual one for being rarer.
    a, usual = native[word], lexicon.terms_of(typed.reading.fill_null("").to_list()).share[word]
    weight = levelled(2 ** spelled["bits"].to_numpy(), np.maximum(usual, lexicon.terms.share[b]))
    found = Neighbours(a, b, weight.astype(np.float32), np.full(len(a), Kind.SCRIPT, np.uint8))
    return found.where((weight > 0) & ~chosen(choices(lexicon.field).vetoed, asked, a, lexicon.terms, b))


def _by_method(method: str, lexicon: Lexicon, terms: Terms, regions: Sequence[str | None]) -> Neighbours:
    """The method says which names meet, in each of the queries' `regions`, and the learned weights rank them."""
    from byname.nets.methods import Method

    chosen = Method.parse(method)
    asked, listed = (
        pl.DataFrame({"text": side.text}).cast(pl.String).with_columns(field=pl.lit(lexicon.field))
        for side in (terms, lexicon.terms)
    )
    met = [
        chosen.pairs(*(side.with_columns(region=pl.lit(region, pl.String)) for side in (asked, listed)))
        for region in (set(regions) if chosen.needs_region else [None])
    ]
    a, b = (column.to_numpy().astype(np.intp) for column in pl.concat(met).unique().sort(pl.all()))
    weight, kind = weigh(terms, a, lexicon.terms, b, lexicon.field, lexicon.model)
    found = Neighbours(
        a, b, np.maximum(weight, 0), np.where(kind == Kind.DIFFERENT, np.uint8(Kind.SPELLING), kind)
    )
    unread = lexicon.neighbours(terms, floor=0, wanted=lambda x, y: terms.wild[x] | lexicon.terms.wild[y])
    return _first_of(found, unread)
