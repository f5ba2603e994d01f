"""Tokens, which are the blocking keys: numbers that two records of one person are likely to share."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from byname.arrays import (
    Flags,
    Ids,
    distinct,
    find,
    numbered,
    pack,
    range_starts,
    ranks,
    spread_with_owners,
    unpack,
)
from byname.evidence.collection import Collection
from byname.evidence.comparisons import further_columns
from byname.evidence.comparisons.life import ORIGIN, likeliest_births
from byname.evidence.hierarchy import Hierarchy, hierarchy_of
from byname.evidence.profiles import Profiles
from byname.evidence.surnames import every_surname
from byname.evidence.values import Values, mixed
from byname.evidence.years import middle_years
from byname.nets import Lexicon, candidates

# A surname leads to this many of its commoner variants, if it is that variant at least this often.
MOST_VARIANTS, LEAST_SHARE = 8, 0.002
# And only to those that weigh this much.
LEAST_VARIANT_BITS = 2.0
# The pairs of surnames that may be looked at in all, which sets how far each signature is followed.
SIGNATURE_BUDGET, SIGNATURE_NAMES = 400_000, (4, 200)
# A given name stands for a standard, for blocking, when its reading is at least this strong.
LEAST_STRENGTH = 0.05
# The years in a window of stated dates, and in one of births that only a role tells.
WINDOW, GENERATION = 8, 50


@dataclass(frozen=True)
class Table:
    """The tokens of each term, or of each record: t has `tokens[start[t] : start[t + 1]]`."""

    start: Ids
    tokens: Ids

    @classmethod
    def of(cls, terms: Ids, tokens: Ids, size: int) -> Self:
        terms, tokens = unpack(distinct(pack(terms, tokens.astype(np.uint32))))
        return cls(range_starts(terms, size), tokens.astype(np.uint32))

    def without_repeats(self) -> "Table":
        """Of the tokens that the very same terms have, only one: the others would make the same blocks again."""
        terms = np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))
        tokens, place = numbered(self.tokens)
        holders = np.zeros(len(tokens), np.uint64)
        np.add.at(holders, place, mixed(terms.astype(np.uint64) + np.uint64(1)))
        kept = np.isin(place, np.unique(holders, return_index=True)[1])
        return Table.of(terms[kept], self.tokens[kept], len(self.start) - 1)

    def of_each(self, terms: Ids) -> tuple[Ids, Ids]:
        """Each token of these terms: the place of its term among them, and the token."""
        first = self.start.take(terms)
        at, places = spread_with_owners(first, self.start[1:].take(terms) - first)
        return at, self.tokens.take(places)

    def of_rows(self, rows: Ids, terms: Ids) -> tuple[Ids, Ids]:
        """For rows that have these terms: each row for each of its term's tokens, and the token."""
        at, tokens = self.of_each(terms)
        return rows.take(at), tokens


# By their kind, the tokens of each record.
Tokens = Mapping[str, Table]


def _commoner_variants(lexicon: Lexicon) -> Table:
    """Each surname leads to the commoner ones that it most likely stands for: Smiht to Smith, not the reverse."""
    terms, size = lexicon.terms, len(lexicon)
    rank = terms.frequency_ranks()
    thin = lexicon.thinned(int(np.clip(SIGNATURE_BUDGET // max(size, 1), *SIGNATURE_NAMES)))
    found = thin.neighbours(
        terms,
        floor=LEAST_VARIANT_BITS,
        within=candidates.NARROW,
        initials=False,
        wanted=lambda a, b: ((rank[b] < rank[a]) | terms.wild[a]) & ~terms.wild[b],
    )
    share = terms.share[found.name] * 2**found.weight
    found, share = found.where(share >= LEAST_SHARE), share[share >= LEAST_SHARE]
    order = np.lexsort((-share, found.query))
    best = order[ranks(found.query) < MOST_VARIANTS]
    return Table.of(found.query[best], found.name[best], size)


def _given_tables(lexicon: Lexicon) -> tuple[Table, Table]:
    """Each given name's standards and sound, and the initials of itself and of those standards."""
    terms, each = lexicon.terms, np.arange(len(lexicon))
    term, slot = np.nonzero(terms.readings.strength >= LEAST_STRENGTH)
    standard, whole = terms.readings.standard[term, slot], ~terms.initial[term]
    sounds = terms.spellings.hashes[~terms.initial, 1] + np.uint64(1 << 32)
    keys = np.r_[standard[whole], sounds] >> np.uint64(32)
    order = np.argsort(terms.spellings.hashes[:, 0])
    listed = find(terms.spellings.hashes[order, 0], standard)
    letters = terms.spellings.letters[np.r_[each, order[listed[listed >= 0]]], 1]
    return (
        Table.of(np.r_[term[whole], each[~terms.initial]], keys, len(each)).without_repeats(),
        Table.of(np.r_[each, term[listed >= 0]], letters, len(each)),
    )


@dataclass(frozen=True)
class Tokenizer:
    """What each word of a collection's vocabularies gives as tokens."""

    variants: Table
    standards: Table
    initials: Table
    surname_initials: Ids
    is_initial: Ids
    # For each place, its state or province where there is one: "Ohio" and "Dayton, Ohio" must meet.
    areas: Ids

    @classmethod
    def of(cls, collection: Collection) -> Self:
        given, surname = collection.lexicons["given"], collection.lexicons["surname"]
        places = (
            collection.derived(hierarchy_of, "place")
            if "place" in collection.vocabularies
            else Hierarchy.of([])
        )
        return cls(
            _commoner_variants(surname),
            *_given_tables(given),
            surname.terms.spellings.letters[:, 1],
            given.terms.initial.view(np.uint8),
            (places.nodes[:, :2].sum(1) >> np.uint64(32)).astype(np.int64),
        )

    def _given_pieces(self, forms: Values) -> tuple[Ids, Ids]:
        """Each form's first piece, and its second unless that is an initial: people go by either."""
        rows = forms.rows()
        first, second = forms.parts[:2]
        whole = (second >= 0) & (self.is_initial[second] == 0)
        return np.r_[rows, rows[whole]], np.r_[first, second[whole]]

    def _name_tokens(self, profiles: Profiles) -> dict[str, tuple[Ids, Ids]]:
        tokens: dict[str, tuple[Ids, Ids]] = {}
        forms = profiles.values | {"surname": every_surname(profiles)}
        for owner in ("", "spouse ", "mother "):
            if (surnames := forms.get(f"{owner}surname")) is not None:
                piece, form = np.nonzero(surnames.parts >= 0)
                tokens[f"{owner}surname"] = surnames.rows()[form], surnames.parts[piece, form]
        if "surname" in tokens:
            rows, terms = tokens["surname"]
            tokens["surname variant"] = self.variants.of_rows(rows, terms)
            tokens["surname initial"] = rows, self.surname_initials[terms]
        for owner in ("", "father ", "mother ", "spouse "):
            if (given := forms.get(f"{owner}given")) is not None:
                tokens[f"{owner}given"] = self.standards.of_rows(*self._given_pieces(given))
        if (given := forms.get("given")) is not None:
            tokens["given initial"] = self.initials.of_rows(*self._given_pieces(given))
            middle = given.parts[1] >= 0
            tokens["middle initial"] = self.initials.of_rows(given.rows()[middle], given.parts[1][middle])
        return tokens

    def tokens(self, profiles: Profiles, wanted: Flags | None = None) -> Tokens:
        """Each kind of token that any of the `wanted` records has."""
        tokens = self._name_tokens(profiles) | _date_tokens(profiles)
        for name, values in profiles.values.items():
            if name == "birth place":
                tokens[name] = values.rows(), self.areas[values.parts[0]]
            elif name in ("residence", "uid"):
                tokens[name] = values.rows(), values.parts[0]
            elif name.startswith(further_columns.PREFIX):
                # All further columns share one kind of token, in which each has its own offset.
                rows, earlier = tokens.get("further column", (values.rows()[:0], values.parts[0, :0]))
                own = values.parts[0] + np.int64(zlib.crc32(name.encode()))
                tokens["further column"] = np.r_[rows, values.rows()], np.r_[earlier, own]
        if wanted is not None and not wanted.all():
            tokens = {kind: (rows[wanted[rows]], own[wanted[rows]]) for kind, (rows, own) in tokens.items()}
        return {kind: Table.of(rows, own, profiles.size) for kind, (rows, own) in tokens.items() if len(rows)}


def _windows(rows: Ids, years: Ids, span: int) -> tuple[Ids, Ids]:
    """With two grids, half a span apart, years up to half a span apart always share a window."""
    return np.tile(rows, 2), np.r_[years // span * 2, (years + span // 2) // span * 2 + 1]


def _date_tokens(profiles: Profiles) -> dict[str, tuple[Ids, Ids]]:
    tokens = {}
    for event, field in (("birth", "age"), ("birth", "birth date"), ("death", "death date")):
        if (dates := profiles.values.get(field)) is not None:
            rows = dates.rows()
            years = middle_years(dates)
            start, end = dates.parts[-2:]
            is_day = end - start <= 1
            tokens[f"{event} day"] = rows[is_day], start[is_day]
            rows, years = rows[years >= 0], years[years >= 0]
            tokens[f"{event} window"] = _windows(rows, years, WINDOW)
            # With the next year as a token too, dates one year apart meet.
            tokens[f"{event} year"] = np.tile(rows, 2), np.r_[years, years + 1]
    if "born before" in profiles.traits:
        born, died = likeliest_births(profiles), profiles.traits.get("died at no stated age")
        rows = np.flatnonzero(~np.isnan(born))
        births = born[rows]
        if died is not None:
            # They may have died as a child, or at any age.
            dead = np.flatnonzero(np.isfinite(died.numbers))
            guesses = [ORIGIN + died.numbers[dead] - age for age in (5, 50)]
            rows, births = np.r_[rows, dead, dead], np.r_[births, *guesses]
        tokens["generation"] = _windows(rows, births.astype(np.int64), GENERATION)
    return tokens
