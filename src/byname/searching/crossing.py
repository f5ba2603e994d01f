"""A query read the other way round: its given names as surnames, and its surnames as given names.

An index has the swaps that its names make likely (`forms.with_swaps`). A query that asks for any swap, or is one
word, is weighed in both versions instead, by the same evidence. As further forms of one version, one word could
agree in both fields at once.
"""

from collections.abc import Mapping
from dataclasses import replace
from math import log2
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids
from byname.evidence.comparisons.sex import sexes_of
from byname.evidence.forms import ROLES
from byname.evidence.levels import Observations
from byname.evidence.pairs import Side
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.surnames import by_sex, own_and_married
from byname.evidence.swaps import SWAPPED_RATE
from byname.nets.model import FIELDS
from byname.nets.terms import Terms
from byname.searching.queries import OWN_NAMES, Queries, Word, sought_names, words_used

# A lone word is meant in the field where it is commoner, by this power of how much commoner it is. Above 1, that
# outweighs what its rarity in the other field gains.
COMMONER_FIELD = 1.5
# A relative's lone word is this many bits likelier to be meant as a given name, were it as common in both fields.
GIVEN_FIRST = 1.5
_OTHER_FIELD = dict(zip(FIELDS, FIELDS[::-1], strict=True))


class Versions(NamedTuple):
    """Each query as it was given, followed by its crossed version if it has one."""

    profiles: Profiles
    words: Mapping[str, list[Word]]
    # The query of each version.
    query: Ids

    @classmethod
    def of(cls, queries: Queries, both_ways: Flags) -> "Versions":
        profiles, rows = queries.profiles, both_ways.nonzero()[0]
        if not len(rows):
            return cls(profiles, queries.words, np.arange(profiles.size))
        crossed, words = _crossed(profiles.take(rows), queries.words)
        query = np.append(np.arange(profiles.size), rows)
        order = query.argsort(kind="stable")
        return cls(Profiles.concat([profiles, crossed]).take(order), words, query[order])

    def costs(self, lone: Flags, terms: Mapping[str, Terms]) -> Floats:
        """What each version costs in bits, given which queries are a `lone` word."""
        costs = np.zeros(len(self.query))
        costs[1:][self.query[1:] == self.query[:-1]] = log2(SWAPPED_RATE)
        if (lone := lone.take(self.query)).any():
            names = sought_names(self.profiles).items()
            shares = np.sum([np.append(terms[field].share, 0)[forms.first()] for field, forms in names], 0)
            # As [query, version].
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


def in_one_field(relative: str, asked: Side, a: Ids, observed: Observations) -> Observations:
    """A relative's lone word counts in its likelier field, unless it agrees better in the other."""
    keys = [f"{relative} {field}" for field in FIELDS]
    if not asked.profiles.values.keys() >= set(keys):
        return observed
    each = [{name: seen for name, seen in observed.items() if name.endswith(key)} for key in keys]
    # As [field, pair].
    shares = [
        asked.terms[field].share[asked.profiles.values[key].first()[a]]
        for field, key in zip(FIELDS, keys, strict=True)
    ]
    likelihood = np.log2(shares) + np.array([[GIVEN_FIRST], [0]], np.float32)
    costs = likelihood - likelihood.max(0)
    weights = costs + [sum((seen.plain_weights() for seen in own.values()), np.zeros(len(a))) for own in each]
    counted = np.where((costs == 0) | (weights > 0), weights, -np.inf).argmax(0)
    changed = dict(observed)
    for field, (key, own) in enumerate(zip(keys, each, strict=True)):
        for name, seen in own.items():
            cost = costs[field] * (seen.level > 0) if name == key else 0
            changed[name] = seen._replace(rarity=seen.rarity + cost).without(counted != field)
    return changed
