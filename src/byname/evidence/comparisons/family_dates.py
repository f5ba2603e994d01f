"""When a person married and had children. One couple's children follow the wedding, and one another, closely."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from byname.arrays import Floats, best_of_runs
from byname.evidence.chance import Tally
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.lifetimes import AGED, is_entry_of, related, stated_births, stated_dates
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles, Trait
from byname.evidence.values import Values
from byname.evidence.view import View
from byname.evidence.years import DAY_WIDE, DAYS_A_YEAR

ORDER = 32
LINKAGE_ONLY = True


class Gap(NamedTuple):
    """How far apart the nearest two births are, of the children that two records name."""

    key: str
    label: str
    largest_days: int
    m: float
    # Among strangers of a like age.
    u: float


_GAPS = (
    # Two baptisms within weeks are twins', or one child's in two books.
    Gap("twins", "on the same days", 45, 0.03, 0.01),
    Gap("too close", "too close for two pregnancies", 230, 0.002, 0.03),
    Gap("next", "within four years", 1460, 0.42, 0.22),
    Gap("soon", "within ten years", 3650, 0.39, 0.29),
    Gap("late", "within twenty years", 7300, 0.15, 0.3),
    Gap("far", "over twenty years apart", 2**30, 0.008, 0.15),
)
_KEYS = [gap.key for gap in _GAPS]
_LARGEST = np.array([gap.largest_days for gap in _GAPS])
_RARITY = -np.log2([gap.u for gap in _GAPS])
FATHERS, MOTHERS = "fathers", "mothers"
CHILDREN = Comparison(
    "children's births",
    "children's births",
    tuple(
        Level(
            gap.key,
            gap.label,
            gap.m,
            case,
            contradicts=gap.key in ("too close", "far"),
            impossible=gap.key == "too close" and case == MOTHERS,
        )
        for case in (FATHERS, MOTHERS)
        for gap in _GAPS
    ),
)
_LEVELS = CHILDREN.table(_KEYS, [FATHERS, MOTHERS])


def read(view: View) -> Fields:
    """Only registers count. Two trees that give one child different birthdays have not given its mother two."""
    if not view.records.ties.height:
        return {}
    births = stated_births(view)
    child, start, end = (births[name].to_numpy() for name in ("mention", "start", "end"))
    exact = (
        (end - start <= DAY_WIDE)
        & (births["tag"].to_numpy() != AGED)
        & is_entry_of(view, "birth", "baptism")[child]
    )
    day, dated = np.zeros(len(view.sexes), np.int32), np.zeros(len(view.sexes), bool)
    day[child[exact]], dated[child[exact]] = end[exact], True
    parent, child = related(view, "child")
    parent, days = parent[dated[child]], day[child[dated[child]]]
    size, weddings = len(view.sexes), stated_dates(view, "marriage")
    wed, wedding = weddings["mention"].to_numpy(), np.clip(weddings["end"].to_numpy(), -(10**6), 10**6)
    traits = {
        "first child": Trait.of(size, parent, days / DAYS_A_YEAR, "least"),
        "last child": Trait.of(size, parent, days / DAYS_A_YEAR, "most"),
        "first wedding": Trait.of(size, wed, wedding / DAYS_A_YEAR, "least"),
        "last wedding": Trait.of(size, wed, wedding / DAYS_A_YEAR, "most"),
    }
    return {
        "children's births": Values.of(size, parent, [days]).take(view.chosen),
        **{name: trait.take(view.chosen) for name, trait in traits.items()},
    }


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return {}


def observe(pairs: Pairs) -> Iterator[Observed]:
    if (both := pairs.both("children's births", most=40)) is None:
        return
    gap = np.searchsorted(_LARGEST, np.abs(np.subtract(*both.parts(0))))
    # The smallest gap counts, but births that are too close count before any pair of twins.
    nearest = best_of_runs(both.picks.pair, np.where(gap == _KEYS.index("too close"), 1, -gap))
    pair, gap = both.picks.pair[nearest], gap[nearest]
    mother = np.add(*pairs.trait("women", 0)).take(pair) > np.add(*pairs.trait("men", 0)).take(pair)
    yield Observed.of(CHILDREN, len(pairs), pair, _LEVELS[mother.view(np.uint8), gap], _RARITY[gap])
