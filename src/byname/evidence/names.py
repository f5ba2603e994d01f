"""Aligning the pieces of two names, and the levels at which they agree."""

from collections.abc import Callable
from functools import cache
from math import log2
from typing import NamedTuple

import numpy as np

from byname.evidence.forms import Forms, form_pairs
from byname.evidence.levels import Comparison, Level, Observed, scattered
from byname.nets.kinds import Kind
from byname.nets.ranges import Flags, Floats, Ids, best_of_runs
from byname.nets.terms import Terms
from byname.nets.weights import DIFFERENT, DIFFERENT_RATE, EXACT_RATE, PARTIAL_RATE, Kinds

# Gives the weight and the kind for pairs of terms.
Weigher = Callable[[Ids, Ids], tuple[Floats, Kinds]]

# How often one record has two pieces in the other order, and how often it starts at the second piece.
REORDERED = {"given": log2(0.02), "surname": log2(0.05)}
FIRST_DROPPED = {"given": log2(0.04), "surname": log2(0.4)}
# Middle names disagree far more often than first names do.
MIDDLE_DIFFERENT_RATE = 0.12
# Spellings are close, or still similar, down to these values of log2 P(a, b | same) / sqrt(P(a) P(b)).
CLOSE, SIMILAR = -6.0, -10.0

EXACT, CATALOGUED, CLOSE_SPELLING, SIMILAR_SPELLING, DISTANT_SPELLING, UNLIKE, FITS, MISFITS = range(1, 9)
# The rates that the net's weights assume.
NET_RATES = np.array([1, EXACT_RATE, 0.08, 0.1, 0.07, 0.03, DIFFERENT_RATE, PARTIAL_RATE, DIFFERENT_RATE])
_NET_BITS = np.log2(NET_RATES).astype(np.float32)
_LABELS = ("same", "variant", "close spelling", "similar spelling", "distant spelling", "different")
# A child is given the name of an older sibling who has died, in about this share of sibling pairs.
NAMESAKES = 0.015
# The levels again, for records in which a woman may have changed her surname.
CHANGEABLE = MISFITS
CHANGED_RATE = 0.2


def _levels(different: float, group: int, siblings: bool) -> tuple[Level, ...]:
    rates = [*(NET_RATES[1:UNLIKE] * (1 - different) / (1 - DIFFERENT_RATE)).tolist(), different]
    kin = [*(NET_RATES[1:SIMILAR_SPELLING] * NAMESAKES).tolist(), None, None, None]
    whole = (
        Level(label, rate, group, among_siblings if siblings else None, label == "different")
        for label, rate, among_siblings in zip(_LABELS, rates, kin, strict=True)
    )
    return (
        *whole,
        Level("fits", 0.97 - different, group + 1),
        Level("different", different + 0.03, group + 1, contradicts=True),
    )


@cache
def name_comparison(name: str, different: float = DIFFERENT_RATE) -> Comparison:
    """For a piece that two records of one person give as wholly `different` at this rate."""
    levels = _levels(different, 0, siblings=name == "given name")
    return Comparison(
        name,
        (*levels, *_levels(max(CHANGED_RATE, different), 2, siblings=False)),
        field="surname" if "surname" in name else "given",
    )


def name_levels(weight: Floats, kind: Kinds, left: Terms, a: Ids, right: Terms, b: Ids) -> Kinds:
    affinity = weight + np.log2(left.share.take(a) * right.share.take(b)) / 2
    spelled = np.uint8(DISTANT_SPELLING) - (affinity > SIMILAR) - (affinity > CLOSE)
    level: Kinds = np.where(kind == Kind.SPELLING, spelled, _LEVEL_OF_KIND.take(kind))
    level[(level == UNLIKE) & (left.initial.take(a) | right.initial.take(b))] = MISFITS
    return level


_LEVEL_OF_KIND = np.full(len(Kind), CATALOGUED, np.uint8)
_LEVEL_OF_KIND[[Kind.EXACT, Kind.INITIAL, Kind.WILDCARD, Kind.DIFFERENT]] = EXACT, FITS, FITS, UNLIKE

# The ways to align two forms: the left and right piece of the main pair, then of the second and third pairs.
# Piece 3 is none.
_ALIGNMENTS = np.array(
    [
        [0, 0, 1, 1, 2, 2],
        [0, 0, 2, 1, 1, 2],
        [0, 0, 1, 2, 2, 1],
        [0, 1, 1, 0, 2, 2],
        [1, 0, 2, 1, 3, 3],
        [0, 1, 1, 2, 3, 3],
        [2, 0, 3, 3, 3, 3],
        [0, 2, 3, 3, 3, 3],
    ]
)


class Aligned(NamedTuple):
    """The best alignment of each pair of records that both give the field."""

    pair: Ids
    # As [main, second or third pair of pieces, pair of records]; the terms are -1 where there is no such pair.
    left: Ids
    right: Ids
    weight: Floats
    kind: Kinds
    # What the order of the pieces, and the forms used, cost.
    discount: Floats
    left_form: Ids


def _weighed(a: Ids, b: Ids, weigher: Weigher) -> tuple[Floats, Kinds]:
    weight, kind = np.zeros(a.shape, np.float32), np.zeros(a.shape, np.uint8)
    both = (a >= 0) & (b >= 0)
    weight[both], kind[both] = weigher(a[both], b[both])
    return weight, kind


def _total(weight: Floats) -> Floats:
    later = np.maximum(weight[1], log2(MIDDLE_DIFFERENT_RATE)) + np.maximum(weight[2], 0)
    total: Floats = weight[0] + later
    return total


def align(
    left: Forms, a: Ids, right: Forms, b: Ids, weigher: Weigher, field: str, wedded: Flags | None = None
) -> Aligned:
    """Of a pair's forms, and of the orders of their pieces, the best one counts.

    The husbands of the `wedded` pairs are compared too, so two married names cannot hide unlike birth names.
    """
    pair, x, y = form_pairs(left, a, right, b)
    several = (pair[1:] == pair[:-1]).any()
    if several and wedded is not None:
        kept = ~(wedded[pair] & left.taken_in_marriage(a[pair], x) & right.taken_in_marriage(b[pair], y))
        pair, x, y = pair[kept], x[kept], y[kept]
    ours, theirs = left.terms.take(x, 1), right.terms.take(y, 1)
    weight, kind = _weighed(ours, theirs, weigher)
    discount = left.discount.take(x) + right.discount.take(y)

    # Other orders are tried only where pieces in the written order disagree, or only an initial agrees.
    poor = (weight.min(0) < 0) | (kind[0] == Kind.INITIAL)
    if len(retry := np.flatnonzero(poor & ((ours[1] >= 0) | (theirs[1] >= 0)))):
        none = np.full((1, len(retry)), -1, np.int32)
        i = np.concatenate([ours[:, retry], none])[_ALIGNMENTS[:, ::2].T]
        j = np.concatenate([theirs[:, retry], none])[_ALIGNMENTS[:, 1::2].T]
        # Each alignment needs its main pair; those that only reorder need their second pair too.
        possible = (i[0] >= 0) & (j[0] >= 0)
        possible[1:4] &= (i[1, 1:4] >= 0) & (j[1, 1:4] >= 0)
        weights, kinds = _weighed(np.where(possible, i, -1), j, weigher)
        costs = np.array([0, -1, -1, REORDERED[field], *[FIRST_DROPPED[field]] * 4], np.float32)
        possible[3:] &= weights[0, 3:] > 0
        best = np.where(possible, _total(weights) + costs[:, None], -np.inf).argmax(0)
        chosen = slice(None), best, np.arange(len(retry))
        ours[:, retry], theirs[:, retry] = i[chosen], j[chosen]
        weight[:, retry], kind[:, retry] = weights[chosen], kinds[chosen]
        discount[retry] += costs[best]
    # That no form agrees is no worse for having several.
    discount = np.maximum(discount, DIFFERENT - weight[0])
    if several:
        best = best_of_runs(pair, _total(weight) + discount)
        pair, discount, x = pair[best], discount[best], x[best]
        ours, theirs, weight, kind = ours[:, best], theirs[:, best], weight[:, best], kind[:, best]
    return Aligned(pair, ours, theirs, weight, kind, discount, x)


def observe_piece(
    comparison: Comparison,
    aligned: Aligned,
    piece: int,
    size: int,
    terms: tuple[Terms, Terms],
    changeable: Flags | None = None,
) -> Observed:
    """The main (0) or the second (1) pair of pieces as a comparison. A third that agrees adds to the second."""
    both = np.flatnonzero((aligned.left[piece] >= 0) & (aligned.right[piece] >= 0))
    a, b, weight, kind = (array[piece].take(both) for array in aligned[1:5])
    level = name_levels(weight, kind, terms[0], a, terms[1], b)
    more = np.maximum(aligned.weight[2], 0) if piece else aligned.discount
    surprise = weight - _NET_BITS.take(level) + more.take(both)
    pairs = aligned.pair.take(both)
    if changeable is not None:
        level += changeable.take(pairs) * np.uint8(CHANGEABLE)
    return scattered(comparison, size, pairs, level, surprise, a, b, kind)
