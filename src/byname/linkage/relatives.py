"""Relatives have much in common without being one person. A pair must beat them too, not only strangers."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from byname.arrays import Floats, Ids
from byname.evidence.comparisons.same_record import LISTED_TOGETHER
from byname.evidence.levels import (
    COUSIN,
    FELLOW_SPOUSE,
    FOREBEAR,
    NAMESAKE,
    SIBLING,
    TWIN,
    Comparison,
    Observations,
    Relation,
)


class Kinship(NamedTuple):
    # How many such relatives a record has among the others, until the files show otherwise.
    usual: float
    # And at the most. Some are so like one person that more of them would swallow the true matches.
    most: float
    # About this share of such pairs are alike enough to be weighed, and so to be counted.
    seen: float
    # A pair can be told to be such relatives only if it is compared in a field whose key starts with this.
    needs: str
    # For an explanation.
    words: str


KINSHIPS = {
    SIBLING: Kinship(
        1.5, np.inf, 0.6, "", "a brother or sister would share the surname, parents and places too"
    ),
    TWIN: Kinship(
        0.03, 0.03, 1.0, "birth date", "a twin would share the birth, surname, parents and places too"
    ),
    COUSIN: Kinship(
        0.3, np.inf, 0.4, "", "a cousin or other namesake in the family would share this much too"
    ),
    FELLOW_SPOUSE: Kinship(
        0.1, np.inf, 0.9, "spouse", "another wife or husband would have the same spouse too"
    ),
    NAMESAKE: Kinship(
        0.01, 0.02, 1.0, "birth date", "children born on one day were often given its saint's name"
    ),
    FOREBEAR: Kinship(0.25, 0.3, 0.7, "birth date", "a parent or grandparent often bore the same name"),
}
# By the level of `LISTED_TOGETHER`: for each pair of such lines that is one person entered twice, how many are
# such relatives.
_OF_A_FAMILY = {SIBLING: 210, TWIN: 6, COUSIN: 84}
_LISTED = {"family": _OF_A_FAMILY, "household": _OF_A_FAMILY, "spouses": {FELLOW_SPOUSE: 20}}
_LISTED_TABLE = np.array(
    [[_LISTED[level.key].get(who, 0) for level in LISTED_TOGETHER.levels] for who in KINSHIPS]
)


@cache
def _tables(comparison: Comparison, relation: Relation) -> tuple[Floats, Floats, Floats] | None:
    """By level: the part that agrees by chance, the part that agrees as one person would, and any m of its own."""
    own = np.array([np.nan, *(level.among.get(relation, np.nan) for level in comparison.levels)])
    share, has_own = comparison.shared.get(relation, 0), ~np.isnan(own)
    if not share and not has_own.any():
        return None
    return ~has_own * np.float32(1 - share), ~has_own * share, np.nan_to_num(own)


def likelihoods(
    observed: Observations, rarities: Mapping[str, Floats], m: Mapping[str, Floats], size: int
) -> Floats:
    """As [relation, pair]: how much likelier the evidence is for such relatives than for strangers."""
    products = np.ones((len(KINSHIPS), size))
    for key, seen in observed.items():
        tables = [_tables(seen.comparison, relation) for relation in KINSHIPS]
        if not any(tables):
            continue
        # Most comparisons are missing for most pairs, or else for hardly any.
        known = np.flatnonzero(seen.known)
        at = known if 3 * len(known) < size else slice(None)
        # Over u, agreeing as one person would is m / u, and agreeing by chance is 1.
        level, rare = seen.level[at].astype(np.intp), np.exp2(rarities[key][at])
        for product, table in zip(products, tables, strict=True):
            if table is not None:
                by_chance, as_one, own = table
                factor = (as_one * m[key] + own).astype(np.float32).take(level) * rare
                factor += by_chance.take(level)
                product[at] *= factor
    for product, kind in zip(products, KINSHIPS.values(), strict=True):
        if kind.needs:
            product *= np.any([seen.known for key, seen in observed.items() if key.startswith(kind.needs)], 0)
    return products


def as_listed(products: Floats, levels: Ids) -> Floats:
    """From `likelihoods`: the weight that one person's two lines need, to be as likely as two people's."""
    return np.asarray(np.log2((_LISTED_TABLE[:, levels - 1] * products).sum(0) + 1e-30))
