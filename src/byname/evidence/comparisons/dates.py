"""Dates of birth, death and marriage, each a range of days."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids, best_of_runs
from byname.evidence.chance import Tally
from byname.evidence.levels import (
    FELLOW_SPOUSE,
    FOREBEAR,
    NAMESAKE,
    SIBLING,
    TWIN,
    Comparison,
    Level,
    Observed,
)
from byname.evidence.lifetimes import AGED, BAPTIZED, stated_births, stated_dates
from byname.evidence.pairs import Both, Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View
from byname.evidence.years import (
    DAY_WIDE,
    DAYS_A_YEAR,
    YEAR_WIDE,
    YEARS,
    Years,
    day_of_year,
    tally_dates,
    year_of,
)
from byname.records.dates import parse_age_column

ORDER = 30
# "age" is for a file that has no date: its ages compare only with one another.
FIELDS = ("birth date", "age", "death date", "marriage date")
# Such a file is taken to be of this day, in the year 2150.
_SOME_DAY = 65_744
# Once the birth is known, a marriage or a death falls within about this many years.
LIFE_YEARS = 50
# For a child who dies within this many days, the birth has told nearly all of the death: twins share both.
NEWBORN_DAYS, NEWBORN_BITS = 7, 1.0


class YearGap(NamedTuple):
    """Two dates that are up to `largest` years apart."""

    largest: int
    m: float
    # Where a year is heaped, or comes from an age.
    rough_m: float
    among_siblings: float


class DayGap(NamedTuple):
    """Two whole dates that are up to `largest` days apart."""

    largest: int
    m: float
    among_siblings: float
    label: str


# A gap has two levels with these numbers, earlier and later.
_YEAR_GAPS = (
    YearGap(0, 0.5, 0.3, 0.03),
    YearGap(1, 0.14, 0.15, 0.04),
    YearGap(2, 0.045, 0.08, 0.07),
    YearGap(3, 0.02, 0.04, 0.05),
    YearGap(5, 0.02, 0.04, 0.09),
    YearGap(10, 0.014, 0.028, 0.15),
    YearGap(20, 0.004, 0.006, 0.08),
)
_LARGEST = np.array([gap.largest for gap in _YEAR_GAPS])
# For each number of years, which of those it falls into, or that it is past them all.
_SIZE_OF_GAP = _LARGEST.searchsorted(np.arange(_LARGEST[-1] + 2))
_YEAR_KEYS = [*(f"{gap} {way}" for gap in _LARGEST for way in ("earlier", "later")), "digit", "far"]
# Ages may run a few years high or low in a whole file, but not this far.
_CONTRADICTIONS = {"far", "digit", *(f"{gap} {way}" for gap in (10, 20) for way in ("earlier", "later"))}
# How far apart the births of a child and a forebear lie.
_GENERATIONS = {"20 earlier": 0.01, "20 later": 0.01, "digit": 0.1, "far": 0.88}
# A year with one digit wrong can be about this many others.
_SLIPS = 8
# A gap that spans several years is that much likelier by chance, in bits.
_GAP_BITS = np.log2([*np.diff(_LARGEST, prepend=-1), _SLIPS])
_DAY_GAPS = (
    DayGap(0, 0.875, 0.001, "same day"),
    DayGap(92, 0.08, 0.001, "within three months"),
    DayGap(270, 0.015, 0.001, "within nine months"),
    DayGap(4400, 0.012, 0.8, "within twelve years"),
)
_LARGEST_DAYS = np.array([gap.largest for gap in _DAY_GAPS])
# How many days lie within each gap, and within no smaller one.
_DAY_SPANS = np.diff(2 * _LARGEST_DAYS + 1, prepend=0)
_DAY_KEYS = [*(gap.label for gap in _DAY_GAPS), "anniversary", "far"]
# The same day of another year is an agreement within this many years. By chance it is as common as a span of this many
# days, which is far more than one a year, since children are named for their day's saint.
_ANNIVERSARY_YEARS, _ANNIVERSARY_DAYS = 11, 150
# Dates that fall on the same day of the year are of different years when they are more than this many days apart.
_ANOTHER_YEAR_DAYS = 300
# Where both profiles have a day, those days count, however well a rough age agrees. This much puts them first.
_DAYS_FIRST = 100
# A range that misses by up to this many years is near.
NEAR_YEARS = 5
_RANGE_KEYS = ["overlap", "near", "far"]
YEARS_CASE, ROUGH, DAYS, RANGES = "years", "rough years", "days", "ranges"
# The share of people who marry again, whose marriages may lie any time apart.
REMARRYING = 0.15
_YEARS_BETWEEN = {"far": 0.12} | {
    f"{gap} {way}": share
    for gap, share in ((2, 0.03), (3, 0.03), (5, 0.07), (10, 0.15), (20, 0.16))
    for way in ("earlier", "later")
}
_BETWEEN_MARRIAGES = {
    YEARS_CASE: _YEARS_BETWEEN,
    ROUGH: _YEARS_BETWEEN,
    DAYS: {"within twelve years": 0.6, "far": 0.4},
    RANGES: {"near": 0.3, "far": 0.7},
}


# A level's key, its label, its m, and its rate among siblings.
_Row = tuple[str, str, float, float]


def _year_rows(*, rough: bool) -> Iterator[_Row]:
    smallest = 0
    for gap in _YEAR_GAPS:
        if not gap.largest:
            label = "same year"
        elif smallest < gap.largest:
            label = f"{smallest} to {gap.largest} years apart"
        else:
            label = f"{gap.largest} year{'s' * (gap.largest > 1)} apart"
        # Earlier and later are levels of their own: one file's ages may run high.
        for way in ("earlier", "later") if gap.largest else ("later",):
            yield f"{gap.largest} {way}", label, gap.rough_m if rough else gap.m, gap.among_siblings
        smallest = gap.largest + 1
    yield "digit", "one digit differs", 0.004, 0.004
    yield "far", "far apart", 0.002, 0.008


_ROWS: dict[str, list[_Row]] = {
    YEARS_CASE: list(_year_rows(rough=False)),
    ROUGH: list(_year_rows(rough=True)),
    DAYS: [
        *((gap.label, gap.label, gap.m, gap.among_siblings) for gap in _DAY_GAPS),
        ("anniversary", "same day of another year", 0.015, 0.002),
        ("far", "far apart", 0.003, 0.15),
    ],
    RANGES: [
        ("overlap", "overlap", 0.92, 0.4),
        ("near", "near", 0.07, 0.35),
        ("far", "far apart", 0.01, 0.25),
    ],
}
_SHARED = {
    "birth date": {TWIN: 1.0},
    "age": {TWIN: 1.0},
    "death date": {SIBLING: 0.01, TWIN: 0.05},
    "marriage date": {FELLOW_SPOUSE: 0.01},
}


def _level(field: str, case: str, row: _Row) -> Level:
    key, label, m, siblings = row
    among = {}
    if field == "marriage date":
        m = m * (1 - REMARRYING) + REMARRYING * _BETWEEN_MARRIAGES[case].get(key, 0)
    elif field in ("birth date", "age"):
        among = {SIBLING: siblings, NAMESAKE: float(key == "same day"), FOREBEAR: _GENERATIONS.get(key, 0)}
    return Level(key, label, m, case, key in _CONTRADICTIONS, among)


@cache
def comparison_of(key: str) -> Comparison:
    """For one of the `FIELDS`."""
    levels = tuple(_level(key, case, row) for case, rows in _ROWS.items() for row in rows)
    return Comparison(key, key, levels, _SHARED[key], lasting=key != "marriage date")


@cache
def _tables(key: str) -> tuple[Ids, Ids, Ids]:
    """The numbers of the levels for years, days and ranges."""
    comparison = comparison_of(key)
    # The same year has only one level, which stands for both ways.
    of_years = comparison.table(["0 later", *_YEAR_KEYS[1:]], [YEARS_CASE, ROUGH])
    return of_years, comparison.table(_DAY_KEYS, [DAYS])[0], comparison.table(_RANGE_KEYS, [RANGES])[0]


def _values(view: View, dates: pl.DataFrame) -> Values:
    dates = view.by_row(dates)
    parts = [dates[side].to_numpy() for side in ("start", "end")]
    return Values.of(view.size, dates["row"].to_numpy(), parts, tag=dates["tag"].to_numpy())


def _undated_ages(view: View) -> Values | None:
    ages = view.facts("age").filter(pl.col("start").is_null() & pl.col("end").is_null())
    if not ages.height:
        return None
    ages = ages.select("row").hstack(parse_age_column(ages["value"])).drop_nulls()
    files = view.numbered("file", view.column("source").gather(ages["row"]))
    parts = [files, _SOME_DAY - ages["max_days"].to_numpy(), _SOME_DAY - ages["min_days"].to_numpy()]
    return Values.of(view.size, ages["row"].to_numpy(), parts, tag=AGED, vocabulary="file")


def read(view: View) -> Fields:
    fields: Fields = {
        "birth date": _values(view, stated_births(view)),
        "death date": _values(view, stated_dates(view, "death", "burial")),
        "marriage date": _values(view, stated_dates(view, "marriage")),
    }
    return fields if (ages := _undated_ages(view)) is None else fields | {"age": ages}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    each = [tally_dates(key, profiles.values[key], weights) for key in FIELDS if key in profiles.values]
    return {name: counts for own in each for name, counts in own.items()}


def _by_year(x: Ids, y: Ids, gap: Ids, bits: Floats) -> tuple[Ids, Floats]:
    """For years x and y, which have a rarity of so many `bits`: the place among `_YEAR_KEYS`, and the rarity."""
    size = _SIZE_OF_GAP.take(np.abs(gap), mode="clip")
    # Each size has two keys, earlier and later.
    place = 2 * size + (gap >= 0)
    rarity = np.maximum(bits - _GAP_BITS.take(size), 0)
    far = np.flatnonzero(size == len(_YEAR_GAPS))
    x, y = x.take(far), y.take(far)
    # 1824 for 1854 is a slip in the decade.
    slip = ((x - y) % 10 == 0) & (x // 100 == y // 100)
    place[far] = np.where(slip, _YEAR_KEYS.index("digit"), _YEAR_KEYS.index("far"))
    rarity[far] = rarity.take(far) * slip
    return place, rarity


def _by_day(ours: Ids, theirs: Ids, bits: Floats, years: Years) -> tuple[Ids, Floats]:
    """For ranges as [first or last day, pair]: the place among `_DAY_KEYS`, and the rarity."""
    days = np.maximum(np.maximum(ours[0] - theirs[1], theirs[0] - ours[1]), 0)
    size, day = np.searchsorted(_LARGEST_DAYS, days), day_of_year(ours[1])
    anniversary = (
        (days > _ANOTHER_YEAR_DAYS)
        & (day == day_of_year(theirs[1]))
        & (days < _ANNIVERSARY_YEARS * DAYS_A_YEAR)
    )
    far = size == len(_DAY_GAPS)
    # The part of a year's dates that lie so near.
    near = (_DAY_SPANS.take(size, mode="clip") + (ours[1] - ours[0]) + (theirs[1] - theirs[0])) / DAYS_A_YEAR
    favoured = years.share_of_day_of_year.take(day)
    near = np.where(days == 0, np.maximum(near, favoured), near)
    near[anniversary] = np.maximum(
        _ANNIVERSARY_DAYS / DAYS_A_YEAR, 2 * _ANNIVERSARY_YEARS * favoured[anniversary]
    )
    chance = np.maximum(near * np.exp2(-bits), (days == 0) * years.share_of_day(ours[1]))
    place = np.where(anniversary, _DAY_KEYS.index("anniversary"), size + far)
    return place, np.where(far, 0, np.maximum(-np.log2(chance), 0))


def _by_range(ours: Ids, theirs: Ids, years: Years) -> tuple[Ids, Floats]:
    gap = np.maximum(ours[0] - theirs[1], theirs[0] - ours[1])
    place = (gap > 0).astype(int) + (gap > NEAR_YEARS * DAYS_A_YEAR)
    first, last = year_of(np.minimum(ours[0], theirs[0])), year_of(np.maximum(ours[1], theirs[1]))
    margin = NEAR_YEARS * place
    share = years.between(np.maximum(first - margin, 0), np.minimum(last + margin, YEARS - 1))
    return place, np.where(place == _RANGE_KEYS.index("far"), 0, -np.log2(share))


def _observed(pairs: Pairs, key: str, both: Both) -> Observed:
    years = pairs.collection.derived(Years, key)
    of_years, of_days, of_ranges = _tables(key)
    ours = both.left.parts[-2:].take(both.picks.left, 1)
    theirs = both.right.parts[-2:].take(both.picks.right, 1)
    tags = both.tags()
    if len(baptisms := np.flatnonzero((tags[0] == BAPTIZED) & (tags[1] == BAPTIZED))):
        # The baptisms themselves are compared, not the weeks before them.
        for side in (ours, theirs):
            first, last = side[:, baptisms]
            side[0, baptisms] = np.where(last - first <= DAY_WIDE, last, first)
    widest = np.maximum(ours[1] - ours[0], theirs[1] - theirs[0])
    middles = (ours[0] + ours[1]) // 2, (theirs[0] + theirs[1]) // 2
    x, y = map(year_of, middles)
    bits = (years.bits.take(x) + years.bits.take(y)) / 2
    if key in ("death date", "marriage date"):
        bits = np.minimum(bits, np.log2(LIFE_YEARS))
    place, rarity = _by_year(x, y, np.rint((middles[1] - middles[0]) / DAYS_A_YEAR).astype(np.int32), bits)
    rough = years.heaped.take(x) | years.heaped.take(y) | (tags[0] == AGED) | (tags[1] == AGED)
    level = of_years.take(rough * of_years.shape[1] + place)
    if len(days := np.flatnonzero(widest <= DAY_WIDE)):
        place, rarity[days] = _by_day(ours.take(days, 1), theirs.take(days, 1), bits[days], years)
        level[days] = of_days[place]
    if len(wide := np.flatnonzero(widest > YEAR_WIDE)):
        place, rarity[wide] = _by_range(ours[:, wide], theirs[:, wide], years)
        level[wide] = of_ranges[place]
    comparison, pair = comparison_of(key), both.picks.pair
    if key == "death date" and (births := pairs.both("birth date", most=1)):
        born = np.full((2, len(pairs)), -np.inf)
        born[:, births.picks.pair] = births.parts(0)
        newborn = np.maximum(ours[1] - born[0, pair], theirs[1] - born[1, pair]) <= NEWBORN_DAYS
        rarity[newborn] = np.minimum(rarity[newborn], NEWBORN_BITS)
    rarity = np.maximum(rarity + pairs.costs(both), 0)
    exact = (widest <= DAY_WIDE) & (tags[0] != AGED) & (tags[1] != AGED) & (key != "marriage date")
    best = best_of_runs(pair, np.log2(comparison.m).take(level) + rarity + _DAYS_FIRST * exact)
    return Observed.of(
        comparison, len(pairs), pair[best], level[best], rarity[best], pairs.support(both)[best]
    )


def observe(pairs: Pairs) -> Iterator[Observed]:
    for key in FIELDS:
        if (both := pairs.both(key)) is None:
            continue
        if key == "age":
            # Undated ages compare only within one file, and a query is of none.
            same_file = np.equal(*both.parts(0)) & (not pairs.evidence.is_search)
            both = both.take(np.flatnonzero(same_file))
        yield _observed(pairs, key, both)
