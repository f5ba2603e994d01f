"""All the evidence on pairs of profiles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.arrays import Floats, Ids
from byname.evidence.collection import Collection
from byname.evidence.comparisons import registry
from byname.evidence.levels import Observations
from byname.evidence.profiles import Profiles
from byname.evidence.remembering import Remembering, Weigher
from byname.evidence.values import MOST_VALUES, Picks, Values, picks
from byname.nets import Lexicon
from byname.nets.kinds import Kind
from byname.nets.terms import Terms
from byname.nets.weights import DIFFERENT, Kinds, choices, may_agree, weigh


class Side(NamedTuple):
    """One side's profiles, and the collection that their numbers refer to."""

    profiles: Profiles
    collection: Collection
    terms: Mapping[str, Terms]


def _weigher_of(lexicon: Lexicon) -> Weigher:
    """For pairs of the lexicon's own names, which weigh the same in either order."""
    terms, own = lexicon.terms, choices(lexicon.field)

    def weigher(a: Ids, b: Ids) -> tuple[Floats, Kinds]:
        weight, kind = np.full(len(a), DIFFERENT, np.float32), np.full(len(a), Kind.DIFFERENT, np.uint8)
        if len(at := np.flatnonzero(may_agree(terms, a, b, own))):
            weight[at], kind[at] = weigh(
                terms, a.take(at), terms, b.take(at), lexicon.field, lexicon.model, own
            )
        return weight, kind

    remembering = Remembering(weigher, len(lexicon))
    return lambda a, b: remembering(np.minimum(a, b), np.maximum(a, b))


@dataclass(frozen=True)
class Evidence:
    """Chance is measured in the collection of the `right` side. Only a search's queries have another."""

    left: Side
    right: Side
    weighers: Mapping[str, Weigher]

    @classmethod
    def within(cls, collection: Collection, left: Profiles, right: Profiles) -> "Evidence":
        terms = {name: lexicon.terms for name, lexicon in collection.lexicons.items()}
        weighers = {name: _weigher_of(lexicon) for name, lexicon in collection.lexicons.items()}
        return cls(Side(left, collection, terms), Side(right, collection, terms), weighers)

    @property
    def is_search(self) -> bool:
        """Whether the left side is a search's queries."""
        return self.left.collection is not self.right.collection

    def between(self, left: Profiles, right: Profiles) -> "Evidence":
        """For other profiles of the same collections."""
        return replace(
            self, left=self.left._replace(profiles=left), right=self.right._replace(profiles=right)
        )

    def observe(self, a: Ids, b: Ids) -> Observations:
        """Every comparison that both sides give the data for, on the pairs of rows (a, b)."""
        pairs = Pairs(self, a, b)
        for module in registry(searching=self.is_search):
            for seen in module.observe(pairs):
                pairs.seen[seen.comparison.key] = seen
        return pairs.seen


class Both(NamedTuple):
    """A field that both sides give, and the ways to pick a value for both profiles of each pair."""

    left: Values
    right: Values
    picks: Picks

    def parts(self, part: int) -> tuple[Ids, Ids]:
        """That part of the left and of the right value of each pick."""
        return self.left.parts[part].take(self.picks.left), self.right.parts[part].take(self.picks.right)

    def tags(self) -> tuple[Ids, Ids]:
        return self.left.tag.take(self.picks.left), self.right.tag.take(self.picks.right)

    def take(self, kept: Ids) -> "Both":
        return self._replace(picks=self.picks.take(kept))


@dataclass(frozen=True)
class Pairs:
    """A batch of pairs, as a comparison sees it."""

    evidence: Evidence
    a: Ids
    b: Ids
    # What the comparisons before it have observed.
    seen: Observations = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.a)

    @property
    def collection(self) -> Collection:
        return self.evidence.right.collection

    def both(self, name: str, right_name: str | None = None, most: int = MOST_VALUES) -> Both | None:
        """The field `name` against itself, or against `right_name`. None if a whole side lacks it."""
        left = self.evidence.left.profiles.values.get(name)
        right = self.evidence.right.profiles.values.get(right_name or name)
        if left is None or right is None:
            return None
        return Both(left, right, picks(left, self.a, right, self.b, most))

    def costs(self, both: Both) -> Floats:
        """What it costs to agree through each pick."""
        pair, x, y = both.picks
        return both.left.costs(x, self.a, pair) + both.right.costs(y, self.b, pair)

    def support(self, both: Both) -> NDArray[np.uint8]:
        """For each pick: how many records give each profile's leading value, on the side where they are fewer."""
        if not (both.left.repeats and both.right.repeats):
            return np.ones(len(both.picks.pair), np.uint8)
        fewer = np.minimum(both.left.leading_support(self.a), both.right.leading_support(self.b))
        return np.asarray(fewer.take(both.picks.pair))

    def trait(self, name: str, nothing: float) -> tuple[Floats, Floats]:
        """The numbers on each side; `nothing` on a side that lacks the trait."""
        left = self.evidence.left.profiles.traits.get(name)
        right = self.evidence.right.profiles.traits.get(name)
        return (
            np.full(len(self), nothing, np.float32) if left is None else left.numbers.take(self.a),
            np.full(len(self), nothing, np.float32) if right is None else right.numbers.take(self.b),
        )

    def either_has(self, *names: str) -> bool:
        sides = self.evidence.left.profiles.traits, self.evidence.right.profiles.traits
        return any(name in traits for name in names for traits in sides)

    def both_have(self, name: str) -> bool:
        return name in self.evidence.left.profiles.traits and name in self.evidence.right.profiles.traits
