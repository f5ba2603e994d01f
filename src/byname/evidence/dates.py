"""How well two dates agree, each a range of days."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from byname.evidence.levels import Comparison, Level, Observed, scattered
from byname.nets.ranges import Flags, Floats, Ids

DAYS_A_YEAR = 365.2425
# Years are counted from 0 up to this one.
YEARS = 2200
# An open side of a range, and both sides of an unknown date.
EARLIEST, LATEST = -(2**29), 2**29
# A range up to this many days wide is a day; up to the second, a year (or an age, or 1602/3).
DAY_WIDE, YEAR_WIDE = 1, 800
# Before a collection shows otherwise, its dates spread over a century. That belief counts as this many records.
SPAN_YEARS, PRIOR_RECORDS = 100, 100
# Once the birth is known, a marriage or a death falls within about this many years.
LIFE_YEARS = 50
# Ages heap on multiples of five. A year is heaped when it has this many times its neighbours' records.
HEAPED, HEAPED_LEAST = 1.4, 30

# For two years: the largest gap of a level, its rate on each side, that rate where a year is heaped, and the
# rate among siblings.
_GAPS = (
    (0, 0.5, 0.3, 0.03),
    (1, 0.14, 0.15, 0.04),
    (2, 0.045, 0.08, 0.07),
    (3, 0.02, 0.04, 0.05),
    (5, 0.02, 0.04, 0.09),
    (10, 0.014, 0.028, 0.15),
    (20, 0.004, 0.006, 0.08),
)
_LARGEST = np.array([gap for gap, *_ in _GAPS])
_GAP_YEARS = np.diff(_LARGEST, prepend=-1)
# A year with one digit wrong can be about this many others.
_SLIPS = 16
_YEAR_LEVELS = 2 * len(_GAPS) + 1
# For two days: the largest gap in days, the rate, the rate among siblings, and the label.
_DAY_GAPS = (
    (0, 0.875, 0.001, "same day"),
    (92, 0.08, 0.001, "within three months"),
    (270, 0.015, 0.001, "within nine months"),
    (4400, 0.012, 0.8, "within twelve years"),
)
_LARGEST_DAYS = np.array([gap for gap, *_ in _DAY_GAPS])
_DAY_SPANS = np.diff(2 * _LARGEST_DAYS + 1, prepend=0) / DAYS_A_YEAR
# One day of the year in ten other years. It counts as many more, as children are named for their day's saint.
_ANNIVERSARY_DAYS = 150
# A range that misses by up to this many years is near.
NEAR_YEARS = 5


@cache
def date_comparison(event: str) -> Comparison:
    def level(label: str, rate: float, group: int, among_siblings: float | None) -> Level:
        return Level(label, rate, group, among_siblings if event == "birth" else None, label == "far apart")

    levels = []
    for group in (0, 1):
        smallest = 0
        for largest, *rates, siblings in _GAPS:
            span = (
                f"{smallest} to {largest} years"
                if smallest < largest
                else f"{largest} year{'s' * (largest > 1)}"
            )
            # Earlier and later are levels of their own: one file's ages may run high.
            labels = [f"{span} apart"] * 2 if largest else ["same year"]
            levels += [level(label, rates[group], group, siblings) for label in labels]
            smallest = largest + 1
        levels += [level("one digit differs", 0.008, group, 0.002), level("far apart", 0.002, group, 0.008)]
    levels += [level(label, rate, 2, siblings) for _, rate, siblings, label in _DAY_GAPS]
    levels += [level("same day of another year", 0.015, 2, 0.002), level("far apart", 0.003, 2, 0.15)]
    levels += [
        level("overlap", 0.92, 3, 0.4),
        level("near", 0.07, 3, 0.35),
        level("far apart", 0.01, 3, 0.25),
    ]
    return Comparison(f"{event} date", tuple(levels))


class Dates(NamedTuple):
    """Each record's first and last possible day, counted from 1970."""

    start: Ids
    end: Ids

    def known(self) -> Flags:
        known: Flags = (self.start > EARLIEST) | (self.end < LATEST)
        return known

    def take(self, rows: Ids) -> "Dates":
        return Dates(self.start.take(rows), self.end.take(rows))

    def years(self) -> Ids:
        """The middle year; -1 for a range that is too wide to have one."""
        return np.where(self.end - self.start <= 20 * DAYS_A_YEAR, year_of((self.start + self.end) // 2), -1)


def year_of(days: Ids) -> Ids:
    years: Ids = np.clip((days + 1) / DAYS_A_YEAR + 1970, 0, YEARS - 1).astype(np.int32)
    return years


class Years:
    """How a collection's dates of one event spread over the years."""

    def __init__(self, counts: Floats) -> None:
        self.counts = counts

    @cached_property
    def _shares(self) -> Floats:
        return np.asarray((self.counts + PRIOR_RECORDS / SPAN_YEARS) / (self.counts.sum() + PRIOR_RECORDS))

    @cached_property
    def bits(self) -> Floats:
        """The surprise of each year."""
        return -np.log2(self._shares).astype(np.float32)

    @cached_property
    def heaped(self) -> Flags:
        around = (np.roll(self.counts, 1) + np.roll(self.counts, -1)) / 2
        heaped: Flags = self.counts > HEAPED * around + HEAPED_LEAST
        return heaped

    def between(self, first: Ids, last: Ids) -> Floats:
        total = np.cumsum(self._shares)
        return np.asarray(np.minimum(total[last] - total[first] + self._shares[first], 1))


def _by_year(x: Ids, y: Ids, gap: Ids, bits: Floats, years: Years) -> tuple[Ids, Floats]:
    size = np.searchsorted(_LARGEST, np.abs(gap))
    far = size == len(_GAPS)
    apart = np.abs(x - y)
    slip = far & (((apart % 10 == 0) & (x // 100 == y // 100)) | (apart % 100 == 0))
    level = np.where(far, _YEAR_LEVELS - slip, 2 * size + (gap >= 0))
    width = np.where(far, _SLIPS, _GAP_YEARS.take(size, mode="clip"))
    surprise = np.where(far & ~slip, 0, np.maximum(bits - np.log2(width), 0))
    return level + _YEAR_LEVELS * (years.heaped[x] | years.heaped[y]), surprise


def _by_day(days: Ids, bits: Floats) -> tuple[Ids, Floats]:
    size = np.searchsorted(_LARGEST_DAYS, days)
    off = days / DAYS_A_YEAR - np.rint(days / DAYS_A_YEAR)
    anniversary = (size > 2) & (np.abs(off) * DAYS_A_YEAR < 1) & (days < 11 * DAYS_A_YEAR)
    far = (size == len(_DAY_GAPS)) & ~anniversary
    span = np.where(anniversary, _ANNIVERSARY_DAYS / DAYS_A_YEAR, _DAY_SPANS.take(size, mode="clip"))
    level = np.where(anniversary, len(_DAY_GAPS), size + far)
    return level + 2 * _YEAR_LEVELS + 1, np.where(far, 0, np.maximum(bits - np.log2(span), 0))


def _by_range(left: Dates, right: Dates, years: Years) -> tuple[Ids, Floats]:
    gap = np.maximum(left.start - right.end, right.start - left.end)
    size = (gap > 0).astype(int) + (gap > NEAR_YEARS * DAYS_A_YEAR)
    first, last = year_of(np.minimum(left.start, right.start)), year_of(np.maximum(left.end, right.end))
    margin = NEAR_YEARS * size
    share = years.between(np.maximum(first - margin, 0), np.minimum(last + margin, YEARS - 1))
    return size + 2 * _YEAR_LEVELS + len(_DAY_GAPS) + 3, np.where(size == 2, 0, -np.log2(share))


def observe_dates(event: str, left: Dates, right: Dates, years: Years) -> Observed:
    """For pairs whose dates of the `event` are `left` and `right`."""
    pairs, size = np.flatnonzero(left.known() & right.known()), len(left.start)
    left, right = left.take(pairs), right.take(pairs)
    widest = np.maximum(left.end - left.start, right.end - right.start)
    ours, theirs = (left.start + left.end) // 2, (right.start + right.end) // 2
    x, y = year_of(ours), year_of(theirs)
    bits = (years.bits[x] + years.bits[y]) / 2
    if event != "birth":
        bits = np.minimum(bits, np.log2(LIFE_YEARS))
    level, surprise = _by_year(x, y, np.rint((theirs - ours) / DAYS_A_YEAR).astype(np.int32), bits, years)
    if len(days := np.flatnonzero(widest <= DAY_WIDE)):
        level[days], surprise[days] = _by_day(np.abs(theirs - ours)[days], bits[days])
    if len(wide := np.flatnonzero(widest > YEAR_WIDE)):
        level[wide], surprise[wide] = _by_range(left.take(wide), right.take(wide), years)
    return scattered(date_comparison(event), size, pairs, level, surprise)
