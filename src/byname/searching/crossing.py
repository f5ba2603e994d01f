"""A query read the other way round: its given names as surnames, and its surnames as given names.

An index has the swaps that its names make likely (`forms.with_swaps`). A query that asks for any swap, or is one
word, is weighed in both readings instead, by the same evidence. As further forms of one reading, one word could
agree in both fields at once.
"""

from collections.abc import Mapping
from dataclasses import replace
from math import log2
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids
from byname.evidence.comparisons.sex import sexes_of
from byname.evidence.forms import ROLES, SWAPPED_RATE
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.surnames import by_sex, own_and_married
from byname.nets.model import FIELDS
from byname.nets.terms import Terms
from byname.searching.queries import OWN_NAMES, Queries, Word, sought_names, words_used

# A lone word is meant in the field where it is commoner, by this power of how much commoner it is. Above 1, that
# outweighs what its rarity in the other field gains.
COMMONER_FIELD = 1.5
_OTHER_FIELD = dict(zip(FIELDS, FIELDS[::-1], strict=True))


class Readings(NamedTuple):
    """Each query as it was given, followed by its crossed reading if it has one."""

    profiles: Profiles
    words: Mapping[str, list[Word]]
    # The query of each reading.
    query: Ids

    @classmethod
    def of(cls, queries: Queries, both_ways: Flags) -> "Readings":
        profiles, rows = queries.profiles, both_ways.nonzero()[0]
        if not len(rows):
            return cls(profiles, queries.words, np.arange(profiles.size))
        crossed, words = _crossed(profiles.take(rows), queries.words)
        query = np.append(np.arange(profiles.size), rows)
        order = query.argsort(kind="stable")
        return cls(Profiles.concat([profiles, crossed]).take(order), words, query[order])

    def costs(self, lone: Flags, terms: Mapping[str, Terms]) -> Floats:
        """What each reading costs in bits, given which queries are a `lone` word."""
        costs = np.zeros(len(self.query))
        costs[1:][self.query[1:] == self.query[:-1]] = log2(SWAPPED_RATE)
        if (lone := lone.take(self.query)).any():
            names = sought_names(self.profiles).items()
            shares = np.sum([np.append(terms[field].share, 0)[forms.first()] for field, forms in names], 0)
            # As [query, reading].
            bits = np.log2(shares[lone]).reshape(-1, 2)
            costs[lone] = COMMONER_FIELD * (bits - bits.max(1, keepdims=True)).ravel()
        return costs


def _crossed(profiles: Profiles, words: Mapping[str, list[Word]]) -> tuple[Profiles, dict[str, list[Word]]]:
    """The profiles with their names in each other's place, and each field's words with those that it gains."""
    fields: Fields = {key: own for key, own in profiles.values.items() if key not in OWN_NAMES}
    widened = dict(words)
    for field, forms in sought_names(profiles).items():
        other, used = _OTHER_FIELD[field], words_used([forms], field)
        numbers, moved = {word: at for at, word in enumerate(words[other])}, np.full(len(words[field]), -1)
        moved[used] = [numbers.setdefault(words[field][at], len(numbers)) for at in used.tolist()]
        widened[other] = list(numbers)
        crossed = replace(
            forms.renumbered(moved), tag=np.full_like(forms.tag, ROLES[other]), vocabulary=other
        )
        fields |= (
            {other: crossed} if other == "given" else own_and_married(crossed, by_sex(sexes_of(profiles)))
        )
    return Profiles.of(profiles.size, fields | profiles.traits), widened
