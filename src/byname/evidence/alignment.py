"""Aligning the pieces of two names, and the levels at which two pieces agree."""

from collections.abc import Mapping
from math import log2
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from byname.arrays import Floats, Ids, best_of_runs
from byname.evidence.remembering import Weigher
from byname.nets.kinds import Kind
from byname.nets.terms import Terms
from byname.nets.weights import DIFFERENT, DIFFERENT_M, EXACT_M, PARTIAL_M, Kinds

if TYPE_CHECKING:
    from byname.evidence.pairs import Both

Key = TypeVar("Key")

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

# An alignment has up to three pairs of pieces.
MAIN, SECOND, THIRD = range(3)
# The ways to align two forms: the left and right piece of the main pair, then of the second and third pairs.
# Piece 3 is none.
_ALIGNMENTS = np.array(
    [
        # As written.
        [0, 0, 1, 1, 2, 2],
        # The later pieces have changed places.
        [0, 0, 2, 1, 1, 2],
        [0, 0, 1, 2, 2, 1],
        # The first two have.
        [0, 1, 1, 0, 2, 2],
        # One side leaves out the first piece, or the first two.
        [1, 0, 2, 1, 3, 3],
        [0, 1, 1, 2, 3, 3],
        [2, 0, 3, 3, 3, 3],
        [0, 2, 3, 3, 3, 3],
    ]
)
_OURS, _THEIRS = _ALIGNMENTS[:, ::2].T, _ALIGNMENTS[:, 1::2].T
# Alignments share pairs of pieces, and each is weighed once: these are the distinct pairs, and where each one is used.
_CROSSED, _CROSSING = np.unique([_OURS.ravel(), _THEIRS.ravel()], axis=1, return_inverse=True)
_CROSSING = _CROSSING.reshape(_OURS.shape)
# The rows of `_ALIGNMENTS`.
_AS_WRITTEN, _FIRST_EXCHANGED = 0, 3
_LATER_EXCHANGED, _EXCHANGING, _LEFT_OUT = slice(1, 3), slice(1, 4), slice(4, None)
# What it costs that the second and third pieces have changed places.
_LATER_EXCHANGED_BITS = -1.0


def agreements(weight: Floats, kind: Kinds, left: Terms, a: Ids, right: Terms, b: Ids) -> Kinds:
    """Which of the `AGREEMENTS` each pair of terms (a, b) has, from the net's weight and kind for it."""
    found = _AGREEMENT_OF_KIND.take(kind)
    at = np.flatnonzero(kind == Kind.SPELLING)
    affinity = weight.take(at) + np.log2(left.share.take(a.take(at)) * right.share.take(b.take(at))) / 2
    # Each threshold that a spelling passes makes it one agreement closer.
    found[at] = np.uint8(DISTANT_SPELLING) - (affinity > SIMILAR) - (affinity > CLOSE)
    found[(found == UNLIKE) & (left.initial.take(a) | right.initial.take(b))] = MISFITS
    return found


class Aligned(NamedTuple):
    """The best alignment of each pair of profiles that both give the field."""

    # The forms that it uses, and what they cost.
    both: "Both"
    discount: Floats
    # As [main, second or third pair of pieces, pair of profiles]; the terms are -1 where there is no such pair.
    left: Ids
    right: Ids
    weight: Floats
    kind: Kinds
    # One of the `ORDERS`; -1 where both forms have a single piece.
    order: Ids

    def take(self, picks: Ids) -> "Aligned":
        arrays = self.discount, self.left, self.right, self.weight, self.kind, self.order
        taken: Any = (array.take(picks, -1) for array in arrays)
        return Aligned(self.both.take(picks), *taken)


def _weighed(a: Ids, b: Ids, weigher: Weigher) -> tuple[Floats, Kinds]:
    """For terms in any shape. A pair that lacks one, which is then -1, weighs nothing."""
    weight, kind = np.zeros(a.shape, np.float32), np.zeros(a.shape, np.uint8)
    both = np.flatnonzero((a | b) >= 0)
    weight.ravel()[both], kind.ravel()[both] = weigher(a.take(both), b.take(both))
    return weight, kind


def _total(weight: Floats) -> Floats:
    """The weight of a whole name. A third piece counts only where it agrees."""
    later = weight[SECOND] + np.maximum(weight[THIRD], 0)
    total: Floats = weight[MAIN] + later
    return total


def _best_orders(ours: Ids, theirs: Ids, field: str, weigher: Weigher) -> tuple[Ids, Ids, Floats, Kinds, Ids]:
    """For forms as [piece, pair], the best of the `_ALIGNMENTS`: its pieces, their weights and kinds, and its order."""
    none = np.full((1, ours.shape[1]), -1, np.int32)
    ours, theirs = np.concatenate([ours, none]), np.concatenate([theirs, none])
    # As [main, second or third pair of pieces, alignment, pair of forms].
    i, j = ours[_OURS], theirs[_THEIRS]
    weights, kinds = _weighed(ours[_CROSSED[0]], theirs[_CROSSED[1]], weigher)
    weights, kinds = weights[_CROSSING], kinds[_CROSSING]
    filled = (i >= 0) & (j >= 0)
    # Each alignment needs its main pair; those that only exchange pieces need their second pair too.
    possible = filled[MAIN].copy()
    possible[_EXCHANGING] &= filled[SECOND, _EXCHANGING]
    # The first piece gives way only to pieces that agree.
    possible[_FIRST_EXCHANGED:] &= weights[MAIN, _FIRST_EXCHANGED:] > 0
    possible[_FIRST_EXCHANGED] &= weights[SECOND, _FIRST_EXCHANGED] > 0
    orders = np.full(possible.shape, IN_ORDER)
    orders[_FIRST_EXCHANGED] = EXCHANGED
    # Theodora Maria against Sofia Theodora leaves a piece over on each side.
    used = filled.sum(0, dtype=np.int8)
    orders[_LEFT_OUT] = np.where(used[_LEFT_OUT] < used[_AS_WRITTEN], SHIFTED, FIRST_LEFT_OUT)
    totals = _total(weights) + np.log2(ORDER_M[field])[orders]
    totals[_LATER_EXCHANGED] += _LATER_EXCHANGED_BITS
    best = np.where(possible, totals, -np.inf).argmax(0)
    each = np.arange(len(best))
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


def _ordered(ours: Ids, theirs: Ids, field: str, weigher: Weigher) -> tuple[Ids, Ids, Floats, Kinds, Ids]:
    """As `_best_orders`, but others are tried only where the written order disagrees, or only an initial agrees."""
    weight, kind = _weighed(ours, theirs, weigher)
    compound = (ours[1] >= 0) | (theirs[1] >= 0)
    # `IN_ORDER` for those, and -1 for the others.
    order = compound.astype(np.int8) - 1
    found = ours, theirs, weight, kind, order
    doubtful = np.flatnonzero(compound & ((weight.min(0) < 0) | (kind[MAIN] == Kind.INITIAL)))
    if len(doubtful) and len(retry := _worth_reordering(ours, theirs, doubtful, weigher)):
        reordered = _best_orders(ours.take(retry, 1), theirs.take(retry, 1), field, weigher)
        for array, better in zip(found, reordered, strict=True):
            array[..., retry] = better
    return found


def _best_forms(aligned: Aligned) -> Aligned:
    """Of all the picks for a pair of profiles, the best."""
    pair, field = aligned.both.picks.pair, aligned.both.left.vocabulary
    # Together with its discount, a form weighs no less than a name that simply differs.
    aligned = aligned._replace(discount=np.maximum(aligned.discount, DIFFERENT - aligned.weight[MAIN]))
    if not (pair[1:] == pair[:-1]).any():
        return aligned
    order_bits = np.log2([1, *ORDER_M[field]]).take(aligned.order + 1)
    best = best_of_runs(pair, _total(aligned.weight) + aligned.discount + order_bits)
    return aligned.take(best)


def align(names: Mapping[Key, tuple["Both", Floats]], field: str, weigher: Weigher) -> dict[Key, Aligned]:
    """For several names of one field, such as a person's own and the father's, and what each pick of forms costs.

    Their pieces are weighed together, since a call of the net costs as much as a thousand pairs do.
    """
    ours = np.concatenate([both.left.parts.take(both.picks.left, 1) for both, _ in names.values()], 1)
    theirs = np.concatenate([both.right.parts.take(both.picks.right, 1) for both, _ in names.values()], 1)
    arrays = _ordered(ours, theirs, field, weigher)
    aligned, start = {}, 0
    for key, (both, discount) in names.items():
        end = start + len(discount)
        parts: Any = (array[..., start:end] for array in arrays)
        aligned[key] = _best_forms(Aligned(both, discount, *parts))
        start = end
    return aligned
