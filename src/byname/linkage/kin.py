"""Relatives have much in common without being one person. A pair must beat them too, not only strangers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from byname.evidence.levels import MISSING, Observed
from byname.evidence.names import CATALOGUED, UNLIKE
from byname.nets.ranges import Floats


class Relation(NamedTuple):
    # A record has at least this many such relatives among the others; the files may show more.
    least: float
    # About this share of such pairs are alike enough to be weighed.
    seen: float
    # For each comparison, how often the two agree in it as one person's records do. Otherwise it is chance.
    shared: Mapping[str, float]
    # And at most this many, where they are so like one person that more would swallow the true matches.
    most: float = np.inf


def _names(owner: str, share: float, fields: Sequence[str] = ("given name", "surname")) -> dict[str, float]:
    return {f"{owner}{second}{field}": share for field in fields for second in ("", "second ")}


# A family draws on a small stock of given names, however rare those are elsewhere.
_STOCK = 0.06
_GIVEN, _SURNAME = ("given name",), ("surname",)
# Their sex, given names and births agree at the `sibling_rate` of each level.
SIBLING = Relation(
    1.5,
    0.6,
    _names("", 1, _SURNAME)
    | _names("father's ", 1)
    | _names("mother's ", 1)
    | {"birth place": 1, "event place": 1, "death place": 0.3, "death date": 0.01, "middle name": _STOCK},
)
# A third of twins are identical. About one in ten has a name spelled like the other's, but never the same name.
TWIN = Relation(0.03, 1.0, dict(SIBLING.shared) | {"birth date": 1, "sex": 0.33, "middle name": 0.1}, 0.03)
TWINS_ALIKE = 0.5
# A cousin, a nephew, or an ancestor further off than the tree is checked for.
COUSIN = Relation(
    0.3,
    0.4,
    _names("", 1, _SURNAME)
    | _names("father's ", 0.7, _SURNAME)
    | _names("father's ", _STOCK, _GIVEN)
    | _names("spouse's ", _STOCK, _GIVEN)
    | _names("child's ", 2 * _STOCK, _GIVEN)
    | dict.fromkeys(("birth place", "event place", "death place"), 0.5)
    | dict.fromkeys(("given name", "middle name"), _STOCK),
)
# Another wife of the same husband, or the reverse.
FELLOW_SPOUSE = Relation(
    0.1,
    0.9,
    _names("spouse's ", 1) | _names("child's ", 0.3, _GIVEN) | _names("", 0.5, _SURNAME) | {"sex": 1},
)
RELATIONS = (SIBLING, TWIN, COUSIN, FELLOW_SPOUSE)


def likelihoods(observed: Sequence[Observed], weights: Sequence[Floats]) -> list[Floats]:
    """For each relation, how much likelier each pair's evidence is for such relatives than for strangers."""
    products = [np.ones(len(weights[0])) for _ in RELATIONS]
    for seen, weight in zip(observed, weights, strict=True):
        ratio = np.exp2(weight)
        for product, relation in zip(products, RELATIONS, strict=True):
            if share := relation.shared.get(seen.comparison.name):
                product *= ratio if share == 1 else 1 - share + share * ratio
        if seen.comparison.name == "given name":
            alike = (seen.level > CATALOGUED) & (seen.level < UNLIKE)
            products[RELATIONS.index(TWIN)] *= 1 + TWINS_ALIKE * ratio * alike
    for relation, needed in ((TWIN, "birth date"), (FELLOW_SPOUSE, "spouse")):
        known = [seen.level != MISSING for seen in observed if seen.comparison.name.startswith(needed)]
        products[RELATIONS.index(relation)] *= np.any(known, 0)
    return products
