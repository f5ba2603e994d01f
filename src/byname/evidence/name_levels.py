"""The levels at which names agree, and their m probabilities for one person and for relatives."""

from functools import cache
from typing import NamedTuple

from byname.evidence import alignment
from byname.evidence.alignment import AGREEMENTS, FITS, NET_M, UNLIKE
from byname.evidence.levels import (
    COUSIN,
    FELLOW_SPOUSE,
    FOREBEAR,
    NAMESAKE,
    SIBLING,
    TWIN,
    Comparison,
    Level,
    Relation,
)
from byname.nets.weights import DIFFERENT_M


class Name(NamedTuple):
    label: str
    # How often two records of one person give wholly different names here.
    different: float
    # As `Comparison.shared`.
    shared: dict[Relation, float]


# A family draws on a small stock of given names, however rare those are elsewhere.
_STOCK = 0.06
# Cousins who share a first name are often named after one grandparent, and then share the second too.
WHOLE_NAME = 0.5
# A child is given the name of an older sibling who has died, in about this share of sibling pairs. About half of
# twins have names that are spelled alike, and the rest any two names but the same. Where children have two names, as
# Johann Georg and Johann Peter, this many share the first.
NAMESAKES, TWINS_ALIKE, SHARING_THE_FIRST = 0.015, 0.5, 0.5
_CHILDREN = {SIBLING: 1.0, TWIN: 1.0}
# By field of the profiles. People remarry, and records name different children.
NAMES = {
    "given": Name(
        "given name",
        DIFFERENT_M,
        {SIBLING: NAMESAKES, TWIN: TWINS_ALIKE, COUSIN: _STOCK, FELLOW_SPOUSE: _STOCK}
        | {NAMESAKE: 1.0, FOREBEAR: 1.0},
    ),
    "surname": Name("surname", DIFFERENT_M, _CHILDREN | {COUSIN: 1.0, FOREBEAR: 1.0}),
    "married surname": Name("married name", 0.12, {SIBLING: 0.3, TWIN: 0.3, COUSIN: 0.5, FELLOW_SPOUSE: 1.0}),
    "father given": Name("father's given name", 0.03, _CHILDREN | {COUSIN: _STOCK, FOREBEAR: 0.3}),
    "father surname": Name("father's surname", 0.05, _CHILDREN | {COUSIN: 0.7, FOREBEAR: 1.0}),
    "mother given": Name("mother's given name", 0.05, _CHILDREN | {COUSIN: _STOCK / 2}),
    "mother surname": Name("mother's surname", 0.15, _CHILDREN),
    "spouse given": Name("spouse's given name", 0.15, {FELLOW_SPOUSE: 1.0, COUSIN: _STOCK}),
    "spouse surname": Name("spouse's surname", 0.2, {FELLOW_SPOUSE: 1.0}),
    "child given": Name("child's given name", 0.3, {FELLOW_SPOUSE: 0.3, COUSIN: 2 * _STOCK}),
}
# How often a woman's surname differs where a record does not say whether it is her own or her husband's.
CHANGED_M = 0.2
# An initial is misread more often than a whole name is, and a middle initial more often still.
MISREAD_INITIAL = 0.03
# A wife who bears another woman's maiden name is far more often her mother or her brother's wife than herself.
IN_LAW = Comparison(
    "maiden name as married name",
    "married name",
    (Level("same", "is the other's maiden name, as a brother's wife would have it", 0.01),),
    fixed=True,
)
# Records without a name are of stillborn children, strangers and gaps in a page, and agree in little by chance.
NAMELESS = Comparison("nameless", "name", (Level("none", "there is none to compare", 0.02),), fixed=True)

# The cases of a name's comparison. The last two are those of one field each.
PLAIN, PARTIAL, UNSURE, TWO_NAMES = "", "initial", "own or married", "other middle name"


def _levels(case: str, different: float, among: dict[Relation, list[float]]) -> list[Level]:
    """`among` gives how often relatives agree at each level, as a part of how often one person's records do."""
    m = [*(NET_M[:UNLIKE] * (1 - different) / (1 - DIFFERENT_M)).tolist(), different]
    levels = []
    for at, key in enumerate(AGREEMENTS[:FITS]):
        of_relatives = {who: m[at] * parts[at] for who, parts in among.items() if at < len(parts)}
        levels.append(Level(key, key, m[at], case, contradicts=at == UNLIKE, among=of_relatives))
    return levels


@cache
def comparison_of(key: str, second: bool = False) -> Comparison:
    """For the main piece of one of the `NAMES`, or for its second piece."""
    label, different, shared = NAMES[key]
    field, among = key.split()[-1], {}
    if second:
        label = "middle name" if key == "given" else f"{label}, second part"
        # A relative's second name differs at least as often as their first does.
        least = alignment.SECOND_DIFFERENT_M[field]
        different = least if key == field else max(different, least)
        if key == "given":
            shared = shared | {SIBLING: _STOCK, TWIN: _STOCK, COUSIN: WHOLE_NAME, FOREBEAR: WHOLE_NAME}
    elif key == "given":
        among = {SIBLING: [NAMESAKES], TWIN: [NAMESAKES / 10] * 2}
    levels = _levels(PLAIN, different, among)
    misfits = different + MISREAD_INITIAL * (3 if second else 1)
    levels += [
        Level("fits", "fits", 1 - misfits, PARTIAL),
        Level("misfits", "different", misfits, PARTIAL, contradicts=True),
    ]
    if key == "given" and not second:
        levels += _levels(
            TWO_NAMES, different, {who: [SHARING_THE_FIRST] * UNLIKE for who in (SIBLING, TWIN)}
        )
    elif key in ("surname", "married surname"):
        levels += _levels(UNSURE, max(CHANGED_M, 2 * different), {})
    return Comparison(
        f"second {key}" if second else key,
        label,
        tuple(levels),
        shared,
        vocabulary=field,
        lasting=different < 0.1,
    )


@cache
def order_comparison(key: str) -> Comparison:
    """For the order of the pieces of one of the `NAMES`."""
    field = key.split()[-1]
    labels = ("in the same order", "in the other order", "the first is left out", "only one is shared")
    # Relatives who share a surname may bear it in any place.
    among = {COUSIN: 0.1, SIBLING: 0.1} if key == "surname" else {}
    in_order, *others = zip(alignment.ORDERS, labels, alignment.ORDER_M[field], strict=True)
    levels = [Level(*in_order), *(Level(*other, contradicts=True, among=among) for other in others)]
    shared = {who: 1.0 for who, share in NAMES[key].shared.items() if share == 1}
    return Comparison(f"order of {key}", f"parts of the {NAMES[key].label}", tuple(levels), shared)
