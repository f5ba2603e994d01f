"""What the networks of `life_scoring` are told of a pair of groups. None of it is particular to a language."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Flags, Floats, Ids, find
from byname.evidence.comparisons.life import ORIGIN, births_of
from byname.evidence.name_levels import IN_LAW
from byname.evidence.pairs import Pairs
from byname.evidence.years import EPOCH
from byname.linkage.choices import Choices
from byname.linkage.groups import ScoredPairs, in_order
from byname.linkage.lives import PARTS, RELATIONS, Families
from byname.linkage.observing import ObservedPairs
from byname.linkage.scoring import Weighed

# The terms that a network sees one by one, each as the sum of these comparisons. All others make one more term.
_OWN_NAMES = (
    ("given", "order of given"),
    ("second given", "has middle name", "given with second given"),
    ("surname", "second surname", "order of surname"),
    ("married surname", "second married surname", IN_LAW.key),
)
_RELATIVES_NAMES = tuple(
    (name, f"second {name}", f"order of {name}")
    for name in (
        *(f"{owner} {field}" for owner in ("father", "mother", "spouse") for field in ("given", "surname")),
        "child given",
    )
)
_DATES_AND_SEX = (
    ("birth date", "age"),
    ("age at the time",),
    ("death date",),
    ("marriage date",),
    ("children's births",),
    ("sex", "implied sex"),
)
TERMS = (*_OWN_NAMES, *_RELATIVES_NAMES, *_DATES_AND_SEX)
# Bits are given in units of this many, and within this many of those.
_UNIT, _MOST = 6.0, 4.0
# The log odds given for two relatives: who are no candidate pair, who are one at the most, and who have been joined.
_NO_PAIR, _SUREST_PAIR, _ONE_PERSON = -12, 10, 12


def _scaled(bits: Floats) -> Floats:
    return np.asarray(np.clip(bits / _UNIT, -_MOST, _MOST), np.float32)


def _span(years: Floats) -> Iterator[Floats]:
    """Whether a span is known, and its length on a scale that tells months apart as well as decades."""
    known = np.isfinite(years)
    years = np.where(known, years, 0)
    yield from (known, np.sign(years) * np.log1p(2 * np.abs(years)) / 2)


def _of_terms(
    edges: ObservedPairs, weighed: Weighed, prior: Floats, size_bits: float
) -> Iterator[Floats | Flags]:
    """`size_bits` is log2 of the number of records."""
    nothing = np.zeros(len(prior), np.float32)
    terms = {
        keys: sum((weighed.weights[key] for key in keys if key in weighed.weights), nothing) for keys in TERMS
    }
    unpenalized = weighed.total + weighed.penalty
    rest = unpenalized - sum(terms.values())
    # How rare a name is means more in a larger parish, so sums are given against the number of records.
    whole = unpenalized - size_bits
    without_relatives = whole - sum(terms[keys] for keys in _RELATIVES_NAMES)
    yield from map(
        _scaled, (weighed.total + prior, whole, without_relatives, prior + size_bits, weighed.penalty)
    )
    yield _scaled(np.minimum(rest, 0))
    for term in terms.values():
        # What speaks against the pair, and what speaks for it.
        yield from (np.clip(term / _UNIT, -2, 0), np.clip(term / _UNIT, 0, 1.5))
    for key in ("given", "surname", "married surname", "spouse given"):
        seen = edges.observed.get(key)
        yield nothing if seen is None else seen.comparison.each("key", "").take(seen.level) == "same"
    for key in ("given", "surname"):
        yield ~edges.observed[key].known if key in edges.observed else nothing + 1


def _of_times(pairs: Pairs, families: Families) -> Iterator[Floats | Flags]:
    """Spans of years. Each trait is a pair, in which 0 is the group that is named first and 1 is the other."""
    born, variance = births_of(pairs)
    first, last = pairs.trait("first named", np.inf), pairs.trait("last named", -np.inf)
    first_child, last_child = pairs.trait("first child", np.inf), pairs.trait("last child", -np.inf)
    first_wed, last_wed = pairs.trait("first wedding", np.inf), pairs.trait("last wedding", -np.inf)
    begun = np.minimum(first_child, first_wed) + EPOCH - ORIGIN
    widowed, alive = families.widowed.numbers, families.spouse_alive.numbers
    dead = pairs.trait("dead by", np.inf)
    for years in (born[1] - born[0], first[1] - last[0], last[1] - last[0], first[1] - ORIGIN - born[0]):
        yield from _span(years)
    yield np.clip(np.nan_to_num((first[1] - ORIGIN - born[0]) / 30), 0, 4)
    yield np.clip(np.nan_to_num(np.abs(born[1] - born[0]) / 15), 0, 4)
    yield from np.log1p(np.nan_to_num(np.sqrt(variance), nan=30)) / 2
    yield from _span(np.maximum(first_child[1] - last_child[0], first_child[0] - last_child[1]))
    yield from _span(np.maximum(*last_child) - np.minimum(*first_child))
    yield from _span(first_wed[1] - np.maximum(last_child[0], last_wed[0]))
    for one, other in ((0, 1), (1, 0)):
        yield from _span(first_child[other] - last_wed[one])
    # Whether the first spouse had died before the second family began, or was still alive.
    yield from _span(begun[1] - widowed.take(pairs.a))
    yield from _span(begun[1] - alive.take(pairs.a))
    yield from _span(dead[1] - alive.take(pairs.a))
    yield from _span(first[1] - ORIGIN - dead[0])
    # A spinster has had no husband, and a widow has.
    single, bereft = pairs.trait("last single", -np.inf), pairs.trait("first widowed", np.inf)
    yield from np.isfinite([*single, *bereft])
    for one, other in ((0, 1), (1, 0)):
        yield single[one] - ORIGIN > begun[other] + 1
        yield bereft[one] - ORIGIN < alive.take((pairs.a, pairs.b)[other]) - 1


def of_pairs(
    pairs: Pairs, edges: ObservedPairs, weighed: Weighed, prior: Floats, families: Families, records: int
) -> Floats:
    """As [feature, pair]. `pairs` are the `edges`, each with the group that is named first on its left."""
    with np.errstate(invalid="ignore"):
        features = [*_of_terms(edges, weighed, prior, np.log2(records)), *_of_times(pairs, families)]
    for part in PARTS:
        features += map(np.log1p, pairs.trait(part, 0))
    features.append(np.sign(np.add(*pairs.trait("women", 0)) - np.add(*pairs.trait("men", 0))))
    for relation in RELATIONS:
        pair, x, y = families.facing(relation, pairs.a, pairs.b)
        features.append(np.log1p(np.bincount(pair, x == y, len(pairs))))
        features += (np.log1p(families.relatives[relation].counts(side)) for side in (pairs.a, pairs.b))
    return np.array(features, np.float32)


def of_rivals(choices: Choices, unlike: Floats) -> Floats:
    """As [feature, choice]: its own odds, and those of its rivals and allies."""
    rivals, allies = (np.log2(choices.rival_odds(share) + 1e-3) for share in (unlike, 1 - unlike))
    plain = choices.bits - np.log2(1 + choices.rival_odds(unlike).sum(0))
    every = (choices.bits, plain, *rivals, *(choices.bits - rivals), *allies)
    return np.array([_scaled(bits) * 2 for bits in every])


def of_relatives(a: Ids, b: Ids, scored: ScoredPairs, families: Families) -> Floats:
    """As [feature, pair]: the parts that the groups (a, b) play, and the odds of their relatives' pairs."""
    count, traits = len(a), families.groups.profiles.traits
    features = [np.log1p(traits[part].numbers.take(side)) for side in (a, b) for part in PARTS]
    for relation in RELATIONS:
        pair, x, y = families.facing(relation, a, b)
        at = find(scored.pairs, in_order(x, y))
        if_two = np.where(at >= 0, np.clip(scored.bits.take(at), _NO_PAIR, _SUREST_PAIR), _NO_PAIR)
        bits = np.where(x == y, _ONE_PERSON, if_two)
        best = np.full(count, -np.inf)
        np.maximum.at(best, pair, bits)
        features += (np.isfinite(best), np.where(np.isfinite(best), best / _UNIT, 0))
        features.append(np.log1p(np.bincount(pair, 1 / (1 + np.exp2(-bits)), count)))
    return np.array(features, np.float32).reshape(len(features), count)
