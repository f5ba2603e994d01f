"""The tokens by which records are blocked: numbers that two records of one person are likely to share."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from byname.evidence.collection import Collection
from byname.evidence.dates import DAY_WIDE
from byname.evidence.forms import Forms
from byname.evidence.profiles import Profiles
from byname.nets import Lexicon, candidates
from byname.nets.ranges import Ids, distinct, find, pack, run_starts, spread, unpack

# A surname leads to this many of its commoner variants, if it is that variant at least this often.
MOST_VARIANTS, LEAST_SHARE = 8, 0.002
# The pairs of surnames that may be looked at in all, which sets how far each signature is followed.
SIGNATURE_BUDGET, SIGNATURE_NAMES = 400_000, (4, 200)
# A given name stands for a standard, for blocking, when its reading is at least this strong.
LEAST_STRENGTH = 0.05
# A year's window is a span of this many years. With two such grids, half a span apart, years up to
# half a span apart always share a window.
WINDOW = 8


@dataclass(frozen=True)
class Table:
    """Each term's tokens: term t has `tokens[start[t] : start[t + 1]]`."""

    start: Ids
    tokens: Ids

    @classmethod
    def of(cls, terms: Ids, tokens: Ids, size: int) -> Self:
        terms, tokens = unpack(distinct(pack(terms, tokens.astype(np.uint32))))
        return cls(np.bincount(terms + 1, minlength=size + 1).cumsum(), tokens)

    def of_rows(self, rows: Ids, terms: Ids) -> tuple[Ids, Ids]:
        counts = self.start[terms + 1] - self.start[terms]
        return np.repeat(rows, counts), self.tokens[spread(self.start[terms], counts)]


def _commoner_variants(lexicon: Lexicon) -> Table:
    """Each surname leads to the commoner ones that it most likely stands for: Smiht to Smith, not the reverse."""
    terms, size = lexicon.terms, len(lexicon)
    rank = np.argsort(np.argsort(-terms.share, kind="stable"))
    thin = lexicon.thinned(int(np.clip(SIGNATURE_BUDGET // max(size, 1), *SIGNATURE_NAMES)))
    found = thin.neighbours(
        terms,
        floor=2.0,
        within=candidates.NARROW,
        initials=False,
        wanted=lambda a, b: ((rank[b] < rank[a]) | terms.wild[a]) & ~terms.wild[b],
    )
    share = terms.share[found.name] * 2**found.weight
    found, share = found.where(share >= LEAST_SHARE), share[share >= LEAST_SHARE]
    order = np.lexsort((-share, found.query))
    starts = run_starts(found.query)
    best = order[
        np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order))) < MOST_VARIANTS
    ]
    return Table.of(found.query[best], found.name[best], size)


def _given_tables(lexicon: Lexicon) -> tuple[Table, Table]:
    """Each given name's standards and sound, and the initials of itself and of those standards."""
    terms, each = lexicon.terms, np.arange(len(lexicon))
    term, slot = np.nonzero(terms.readings.strength >= LEAST_STRENGTH)
    standard, whole = terms.readings.standard[term, slot], ~terms.initial[term]
    keys = np.r_[
        standard[whole], terms.spellings.hashes[~terms.initial, 1] + np.uint64(1 << 32)
    ] >> np.uint64(32)
    order = np.argsort(terms.spellings.hashes[:, 0])
    listed = find(terms.spellings.hashes[order, 0], standard)
    letters = terms.spellings.letters[np.r_[each, order[listed[listed >= 0]]], 1]
    return (
        Table.of(np.r_[term[whole], each[~terms.initial]], keys, len(each)),
        Table.of(np.r_[each, term[listed >= 0]], letters, len(each)),
    )


@dataclass(frozen=True)
class Tokenizer:
    variants: Table
    standards: Table
    initials: Table
    surname_initials: Ids
    is_initial: Ids
    birth_places: Ids | None

    @classmethod
    def of(cls, collection: Collection) -> Self:
        given, surname = collection.lexicons["given"], collection.lexicons["surname"]
        places = collection.places.get("birth place")
        # The state or province where there is one: "Ohio" and "Dayton, Ohio" must meet.
        areas = None if places is None else (places.nodes[:, :2].sum(1) >> np.uint64(32)).astype(np.int64)
        letters = surname.terms.spellings.letters[:, 1]
        return cls(
            _commoner_variants(surname),
            *_given_tables(given),
            letters,
            given.terms.initial.view(np.uint8),
            areas,
        )

    def _given_pieces(self, forms: Forms) -> tuple[Ids, Ids]:
        """Each form's first piece, and its second unless that is an initial: people go by either."""
        rows, (first, second) = forms.rows(), forms.terms[:2]
        whole = (second >= 0) & (self.is_initial[second] == 0)
        return np.r_[rows, rows[whole]], np.r_[first, second[whole]]

    def _name_tokens(self, profiles: Profiles) -> dict[str, tuple[Ids, Ids]]:
        tokens, forms = {}, profiles.forms
        for owner in ("self", "spouse", "mother"):
            if surnames := forms.get(f"{owner} surname"):
                piece, form = np.nonzero(surnames.terms >= 0)
                tokens[f"{owner} surname"] = surnames.rows()[form], surnames.terms[piece, form]
        if "self surname" in tokens:
            rows, terms = tokens["self surname"]
            tokens["surname variant"] = self.variants.of_rows(rows, terms)
            tokens["surname initial"] = rows, self.surname_initials[terms]
        for owner in ("self", "father", "mother", "spouse"):
            if given := forms.get(f"{owner} given"):
                tokens[f"{owner} given"] = self.standards.of_rows(*self._given_pieces(given))
        if given := forms.get("self given"):
            tokens["given initial"] = self.initials.of_rows(*self._given_pieces(given))
            middle = given.terms[1] >= 0
            tokens["middle initial"] = self.initials.of_rows(given.rows()[middle], given.terms[1][middle])
        return tokens

    def tokens(self, profiles: Profiles) -> dict[str, pl.DataFrame]:
        """For each kind of token that any of the records has, a frame `row, token`."""
        tokens = self._name_tokens(profiles)
        for event, dates in profiles.dates.items():
            if event != "event":
                years = dates.years()
                rows, days = np.flatnonzero(years >= 0), np.flatnonzero(dates.end - dates.start <= DAY_WIDE)
                grids = years[rows] // WINDOW * 2, (years[rows] + WINDOW // 2) // WINDOW * 2 + 1
                tokens[f"{event} window"] = np.tile(rows, 2), np.concatenate(grids)
                tokens[f"{event} year"] = np.tile(rows, 2), np.r_[years[rows], years[rows] + 1]
                tokens[f"{event} day"] = days, dates.start[days]
        if self.birth_places is not None and (places := profiles.places.get("birth place")) is not None:
            tokens["birth place"] = np.flatnonzero(places >= 0), self.birth_places[places[places >= 0]]
        if (uid := profiles.codes.get("uid")) is not None:
            tokens["uid"] = np.flatnonzero(uid >= 0), uid[uid >= 0]
        frames = {}
        for name, (rows, values) in tokens.items():
            if len(rows):
                rows, values = unpack(distinct(pack(rows, values.astype(np.uint32))))
                frames[name] = pl.DataFrame(
                    {"row": rows.astype(np.uint32), "token": values.astype(np.uint64)}
                )
        return frames
