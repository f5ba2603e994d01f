"""The probability that two names are variants, calibrated on labelled pairs."""

import numpy as np

from byname.files import PathLike
from byname.nets.kinds import Kind
from byname.nets.model import load_model
from byname.nets.ranges import Floats, Ids
from byname.nets.terms import Terms
from byname.nets.weights import PARTIAL_RATE, Kinds, choices, chosen, sex_gap, shared_readings


def context(left: Terms, a: Ids, right: Terms, b: Ids) -> Floats:
    """What is known of each pair besides its letters, as [feature, pair].

    Two common names of their own (Albert, Alfred) are less often variants than their spelling suggests.
    """
    shares = np.log(left.readings.share[a]), np.log(right.readings.share[b])
    catalogued = left.readings.catalogued[a] & right.readings.catalogued[b]
    shared, strength, direct = shared_readings(left, a, right, b), np.zeros(len(a)), np.zeros(len(a))
    strength[shared.pair] = np.maximum(np.log(shared.strength + 1e-9) + 10, 0)
    for ours, x, theirs, y in ((left, a, right, b), (right, b, left, a)):
        direct += (ours.readings.standard[x, 1:] == theirs.readings.standard[y, :1]).any(1)
    listed = (direct > 0) & catalogued
    rows = [
        np.minimum(*shares),
        np.maximum(*shares),
        strength,
        listed,
        catalogued,
        catalogued & (strength == 0),
    ]
    return np.array([*rows, sex_gap(left, a, right, b)], np.float32)


def probability(
    left: Terms, a: Ids, right: Terms, b: Ids, kind: Kinds, field: str, model: PathLike | None = None
) -> Floats:
    """For each pair, whose `kind` is known from weighing it."""
    judge = load_model(field, model).label
    odds = judge.log_odds(left.spellings, a, right.spellings, b, context(left, a, right, b)).astype(float)
    chance = (1 + np.tanh(odds / 2)) / 2
    # The labelled pairs hold no partial names, no equal ones and no endings by rule.
    chance[left.initial[a] | right.initial[b] | left.wild[a] | right.wild[b]] = 0
    by_rule = np.isin(kind, [Kind.INITIAL, Kind.WILDCARD, Kind.INFLECTION])
    chance[by_rule] = np.maximum(chance[by_rule], PARTIAL_RATE)
    chance[(left.text[a] == right.text[b]) | (kind == Kind.USER)] = 1
    chance[chosen(choices(field).vetoed, left, a, right, b)] = 0
    return np.asarray(chance)
