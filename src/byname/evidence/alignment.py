"""Aligning the pieces of two names, and the levels at which two pieces agree."""

from math import log2
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from byname.arrays import Floats, Ids, best_of_runs
from byname.evidence.remembering import Weigher
from byname.nets.kinds import Kind
from byname.nets.terms import Terms
from byname.nets.weights import DIFFERENT, DIFFERENT_M, EXACT_M, PARTIAL_M, Kinds

if TYPE_CHECKING:
    from byname.evidence.pairs import Both

# How the pieces of two names of one person stand to each other, and how often. Johann Georg is called Georg, and
# seldom Georg Johann. José García López is often José García, but José López García is another man.
ORDERS = ("in order", "exchanged", "first left out", "shifted")
IN_ORDER, EXCHANGED, FIRST_LEFT_OUT, SHIFTED = range(4)
ORDER_M = {"given": (0.917, 0.02, 0.06, 0.003), "surname": (0.77, 0.001, 0.22, 0.009)}
FIRST_DROPPED = {field: log2(rates[FIRST_LEFT_OUT]) for field, rates in ORDER_M.items()}
# How often two records of one person give wholly different second pieces.
SECOND_DIFFERENT_M = {"given": 0.008, "surname": 0.06}
# Spellings are close, or still similar, down to these values of log2 P(a, b | same) / sqrt(P(a) P(b)).
CLOSE, SIMILAR = -6.0, -10.0

AGREEMENTS = (
    "same",
    "variant",
    "close spelling",
    "similar spelling",
    "distant spelling",
    "different",
    "fits",
    "misfits",
)
EXACT, CATALOGUED, CLOSE_SPELLING, SIMILAR_SPELLING, DISTANT_SPELLING, UNLIKE, FITS, MISFITS = range(8)
# The m of each agreement that the net's weights assume.
NET_M = np.array([EXACT_M, 0.08, 0.1, 0.07, 0.03, DIFFERENT_M, PARTIAL_M, DIFFERENT_M], np.float32)

_AGREEMENT_OF_KIND = np.full(len(Kind), CATALOGUED, np.uint8)
_AGREEMENT_OF_KIND[[Kind.EXACT, Kind.INITIAL, Kind.WILDCARD, Kind.DIFFERENT]] = EXACT, FITS, FITS, UNLIKE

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
_OURS, _THEIRS = _ALIGNMENTS[:, ::2].T, _ALIGNMENTS[:, 1::2].T
# The pairs of pieces that any alignment has, and which of those each of an alignment's is.
_CROSSED, _CROSSING = np.unique([_OURS.ravel(), _THEIRS.ravel()], axis=1, return_inverse=True)
_CROSSING = _CROSSING.reshape(_OURS.shape)
_AS_WRITTEN, _LATER_EXCHANGED, _FIRST_EXCHANGED, _LEFT_OUT = 0, slice(1, 3), 3, slice(4, None)
# What it costs that the second and third pieces have changed places.
_LATER_EXCHANGED_BITS = -1.0


def agreements(weight: Floats, kind: Kinds, left: Terms, a: Ids, right: Terms, b: Ids) -> Kinds:
    found, at = _AGREEMENT_OF_KIND.take(kind), np.flatnonzero(kind == Kind.SPELLING)
    affinity = weight.take(at) + np.log2(left.share.take(a.take(at)) * right.share.take(b.take(at))) / 2
    found[at] = np.uint8(DISTANT_SPELLING) - (affinity > SIMILAR) - (affinity > CLOSE)
    found[(found == UNLIKE) & (left.initial.take(a) | right.initial.take(b))] = MISFITS
    return found


class Aligned(NamedTuple):
    """The best alignment of each pair of profiles that both give the field."""

    # The forms that it uses.
    both: "Both"
    # As [main, second or third pair of pieces, pair of profiles]; the terms are -1 where there is no such pair.
    left: Ids
    right: Ids
    weight: Floats
    kind: Kinds
    # What the forms cost.
    discount: Floats
    # One of the `ORDERS`; -1 where both forms have a single piece.
    order: Ids


def _weighed(a: Ids, b: Ids, weigher: Weigher) -> tuple[Floats, Kinds]:
    weight, kind = np.zeros(a.shape, np.float32), np.zeros(a.shape, np.uint8)
    both = np.flatnonzero((a | b) >= 0)
    weight.ravel()[both], kind.ravel()[both] = weigher(a.take(both), b.take(both))
    return weight, kind


def _total(weight: Floats) -> Floats:
    later = weight[1] + np.maximum(weight[2], 0)
    total: Floats = weight[0] + later
    return total


def _best_orders(
    ours: Ids, theirs: Ids, order_bits: Floats, weigher: Weigher
) -> tuple[Ids, Ids, Floats, Kinds, Ids]:
    """For forms as [piece, pair], the best of the `_ALIGNMENTS`: its pieces, their weights and kinds, and its order."""
    none = np.full((1, ours.shape[1]), -1, np.int32)
    pieces = [np.concatenate([own, none]) for own in (ours, theirs)]
    # As [main, second or third pair of pieces, alignment, pair of forms].
    i, j = pieces[0][_OURS], pieces[1][_THEIRS]
    crossed = _weighed(pieces[0][_CROSSED[0]], pieces[1][_CROSSED[1]], weigher)
    weights, kinds = crossed[0][_CROSSING], crossed[1][_CROSSING]
    filled = (i >= 0) & (j >= 0)
    # Each alignment needs its main pair; those that only exchange pieces need their second pair too.
    possible, exchanging = filled[0].copy(), slice(_LATER_EXCHANGED.start, _LEFT_OUT.start)
    possible[exchanging] &= filled[1, exchanging]
    possible[_FIRST_EXCHANGED:] &= weights[0, _FIRST_EXCHANGED:] > 0
    possible[_FIRST_EXCHANGED] &= weights[1, _FIRST_EXCHANGED] > 0
    orders = np.full(possible.shape, IN_ORDER)
    orders[_FIRST_EXCHANGED] = EXCHANGED
    # Theodora Maria against Sofia Theodora leaves a piece over on each side.
    used = filled.sum(0, dtype=np.int8)
    orders[_LEFT_OUT] = np.where(used[_LEFT_OUT] < used[_AS_WRITTEN], SHIFTED, FIRST_LEFT_OUT)
    totals = _total(weights) + order_bits[orders]
    totals[_LATER_EXCHANGED] += _LATER_EXCHANGED_BITS
    best, each = np.where(possible, totals, -np.inf).argmax(0), np.arange(ours.shape[1])
    return (
        i[:, best, each],
        j[:, best, each],
        weights[:, best, each],
        kinds[:, best, each],
        orders[best, each],
    )


def _worth_reordering(ours: Ids, theirs: Ids, doubtful: Ids, weigher: Weigher) -> Ids:
    """Those `doubtful` pairs of forms that have a third piece, or a first that agrees with the other's second."""
    ours, theirs = ours.take(doubtful, 1), theirs.take(doubtful, 1)
    crosswise, _ = _weighed(ours[:2], theirs[1::-1], weigher)
    return doubtful.compress((crosswise.max(0) > 0) | (ours[2] >= 0) | (theirs[2] >= 0))


def align(both: "Both", discount: Floats, weigher: Weigher) -> Aligned:
    """Of a pair's forms, which cost `discount`, and of the orders of their pieces, the best one counts."""
    pair, x, y = both.picks
    ours, theirs = both.left.parts.take(x, 1), both.right.parts.take(y, 1)
    weight, kind = _weighed(ours, theirs, weigher)
    compound = (ours[1] >= 0) | (theirs[1] >= 0)
    order, order_bits = compound.astype(np.int8) - 1, np.log2(ORDER_M[both.left.vocabulary])

    # Other orders are tried only where pieces in the written order disagree, or only an initial agrees.
    doubtful = np.flatnonzero(compound & ((weight.min(0) < 0) | (kind[0] == Kind.INITIAL)))
    if len(doubtful) and len(retry := _worth_reordering(ours, theirs, doubtful, weigher)):
        reordered = _best_orders(ours.take(retry, 1), theirs.take(retry, 1), order_bits, weigher)
        for array, better in zip((ours, theirs, weight, kind, order), reordered, strict=True):
            array[..., retry] = better
    # That no form agrees is no worse for having several.
    discount = np.maximum(discount, DIFFERENT - weight[0])
    if not (pair[1:] == pair[:-1]).any():
        return Aligned(both, ours, theirs, weight, kind, discount, order)
    best = best_of_runs(pair, _total(weight) + discount + np.append(0, order_bits).take(order + 1))
    arrays: Any = (array.take(best, -1) for array in (ours, theirs, weight, kind, discount, order))
    return Aligned(both.take(best), *arrays)
