"""The probability that two names are variants, calibrated on labelled pairs."""

from string import ascii_lowercase

import numpy as np

from byname.arrays import Flags, Floats, Ids
from byname.files import PathLike
from byname.nets.hearing import closer_by_ear
from byname.nets.kinds import Kind
from byname.nets.model import load_model
from byname.nets.spellings import Spellings
from byname.nets.terms import Terms
from byname.nets.weights import PARTIAL_M, PLAUSIBLE, Kinds, choices, chosen, sex_gap, shared_readings

# The labelled pairs are mostly spellings, so the model doubts names that look unlike. A pair that the catalog
# lists is at least this probable.
LISTED = 0.8
# Two names of this share each are names in their own right. Unless they weigh something, they are likelier two.
COMMON, AT_MOST = 1e-4, 0.4
# Two names whose bearers differ this much in their share of women are no spellings of one name. The labelled pairs
# often say that they are (Benita, Benito), so only lists go by this, and names that each have this share.
MAN_AND_WOMAN, WELL_KNOWN = 0.9, 2e-5
# A list holds the names that are this probably variants. A name in its own right must be surer (Rose is no Rossi),
# and so must one that under `SELDOM` of the other records hold (Kawasaki for Kowalski).
PROBABLE, SURE, SUREST, SELDOM = 0.75, 0.95, 0.985, 0.004
# Given names are few, so an odd form is mostly a listed name. It is shown if so many of the other records hold it,
# however unlike the two look: Bessey is Elizabeth.
OFTEN = 0.02
# Each letter's kind of vowel, if it is one. Vowels of one kind are often written for each other.
_VOWELS = np.array(
    [0, *({"a": 1, "e": 2, "i": 2, "y": 2, "o": 3, "u": 3}.get(c, 0) for c in ascii_lowercase)]
)
# Two names that are only anglicized alike share a reading with less strength than this, and are not each other.
LEAST_STRENGTH = 0.01
# How often a name sounds as its guessed language has it.
RIGHT_LANGUAGE = 0.85


def _listed(left: Terms, a: Ids, right: Terms, b: Ids) -> Flags:
    """Whether the catalog has either name as a form of the other."""
    direct = np.zeros(len(a), bool)
    for ours, x, theirs, y in ((left, a, right, b), (right, b, left, a)):
        standards = ours.readings.standard[x, 1:] == theirs.readings.standard[y, :1]
        direct |= standards.any(1) & ours.readings.catalogued[x]
    return direct


def _man_and_woman(left: Terms, a: Ids, right: Terms, b: Ids, kind: Kinds) -> Flags:
    return np.asarray((sex_gap(left, a, right, b) > MAN_AND_WOMAN) & (kind <= Kind.SPELLING))


def context(left: Terms, a: Ids, right: Terms, b: Ids) -> Floats:
    """What is known of each pair besides its letters, as [feature, pair].

    Two common names of their own (Albert, Alfred) are less often variants than their spelling suggests.
    """
    shares = np.log(left.readings.share[a]), np.log(right.readings.share[b])
    catalogued = left.readings.catalogued[a] & right.readings.catalogued[b]
    shared, strength = shared_readings(left, a, right, b), np.zeros(len(a))
    strength[shared.pair] = np.maximum(np.log(shared.strength + 1e-9) + 10, 0)
    rows = [
        np.minimum(*shares),
        np.maximum(*shares),
        strength,
        _listed(left, a, right, b) & catalogued,
        catalogued,
        catalogued & (strength == 0),
    ]
    return np.array([*rows, sex_gap(left, a, right, b)], np.float32)


def _chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds.astype(float) / 2)) / 2)


def probability(
    left: Terms,
    a: Ids,
    right: Terms,
    b: Ids,
    weight: Floats,
    kind: Kinds,
    field: str,
    model: PathLike | None = None,
) -> Floats:
    """For each pair, whose `weight` and `kind` are known from weighing it."""
    judge = load_model(field, model).label
    more = context(left, a, right, b)
    chance = _chance(judge.log_odds(left.spellings, a, right.spellings, b, more))
    heard, x, y = closer_by_ear(left.heard, a, right.heard, b)
    by_ear = _chance(judge.log_odds(left.heard.forms, x, right.heard.forms, y, more[:, heard]))
    chance[heard] = np.maximum(chance[heard], RIGHT_LANGUAGE * by_ear)
    listed, rarer = _listed(left, a, right, b), np.minimum(left.readings.share[a], right.readings.share[b])
    np.maximum(chance, LISTED * (listed & (weight > PLAUSIBLE)), out=chance)
    apart = (rarer > COMMON) & (weight < PLAUSIBLE)
    apart |= (rarer > WELL_KNOWN) & _man_and_woman(left, a, right, b, kind)
    np.minimum(chance, AT_MOST, out=chance, where=apart)
    # The labelled pairs hold no partial names, no equal ones and no endings by rule.
    chance[left.initial[a] | right.initial[b] | left.wild[a] | right.wild[b]] = 0
    by_rule = np.isin(kind, [Kind.INITIAL, Kind.WILDCARD, Kind.INFLECTION])
    chance[by_rule] = np.maximum(chance[by_rule], PARTIAL_M)
    chance[(left.text[a] == right.text[b]) | (kind == Kind.USER)] = 1
    chance[chosen(choices(field).vetoed, left, a, right, b)] = 0
    return np.asarray(chance)


def _first_vowel(names: Spellings, ids: Ids) -> Ids:
    vowels = _VOWELS[names.letters[ids]]
    return np.asarray(vowels[np.arange(len(ids)), (vowels > 0).argmax(1)])


def least_chance(left: Spellings, a: Ids, right: Spellings, b: Ids) -> Floats:
    """A name that sounds otherwise must be surer, and most of all if it starts otherwise: Wager is no Wagner."""
    starts = (left.outlines[a, 0, 1] != right.outlines[b, 0, 1]) | (
        _first_vowel(left, a) != _first_vowel(right, b)
    )
    return np.select([starts, left.hashes[a, 1] != right.hashes[b, 1]], [SUREST, SURE], PROBABLE)


def are_variants(
    left: Terms, a: Ids, right: Terms, b: Ids, weight: Floats, kind: Kinds, field: str, model: PathLike | None
) -> Flags:
    """Which neighbours belong in a list for people to read. The others weigh something only as clerks' errors."""
    shared, joined = shared_readings(left, a, right, b), np.zeros(len(a), bool)
    joined[shared.pair] = shared.strength >= LEAST_STRENGTH
    its_own = right.readings.share[b] > COMMON
    held = right.share[b] * 2 ** weight.astype(float)
    least = least_chance(left.spellings, a, right.spellings, b)
    heard, x, y = closer_by_ear(left.heard, a, right.heard, b)
    least[heard] = np.minimum(least[heard], least_chance(left.heard.forms, x, right.heard.forms, y))
    least = np.maximum(least, np.select([held < SELDOM, its_own], [SUREST, SURE], PROBABLE))
    least[joined] = PROBABLE
    least[_man_and_woman(left, a, right, b, kind)] = np.inf
    if field == "given":
        least[
            (held >= OFTEN) & right.readings.catalogued[b] & (joined | (left.readings.share[a] < COMMON))
        ] = 0
    return np.asarray(probability(left, a, right, b, weight, kind, field, model) >= least)
