"""How a collection's dates spread over the years and over the days of the year."""

from functools import cached_property

import numpy as np

from byname.arrays import Flags, Floats, Ids, sums
from byname.evidence.chance import Counts, Tally, evident_share
from byname.evidence.collection import Collection
from byname.evidence.values import Values

DAYS_A_YEAR = 365.2425
# Days are counted from this year.
EPOCH = 1970
# Years are counted from 0 up to this one.
YEARS = 2200
# An open side of a range.
EARLIEST, LATEST = -(2**29), 2**29
# A range up to this many days wide is a day, or the weeks before a baptism.
DAY_WIDE = 100
# Up to this many, it is a year, an age, or a double year such as 1602/3.
YEAR_WIDE = 800
# Up to this many, it still has a middle.
WIDEST = 7300
# Before a collection shows otherwise, its dates spread over a century. That belief counts as this many records.
SPAN_YEARS, PRIOR_RECORDS = 100, 50
# Ages heap on multiples of five. A year is heaped when it has this many times its neighbours' records.
HEAPED, HEAPED_LEAST = 1.4, 30


def in_years(days: Ids | Floats) -> Floats:
    """Days since 1970 as years since the year 0."""
    return np.asarray(days / DAYS_A_YEAR + EPOCH)


def year_of(days: Ids) -> Ids:
    years: Ids = np.clip(in_years(days + 1), 0, YEARS - 1).astype(np.int32)
    return years


def middle_years(dates: Values) -> Ids:
    """Each date's year; -1 for a range that is too wide to have one."""
    start, end = dates.parts[-2:]
    return np.where(end - start <= WIDEST, year_of((start + end) // 2), -1)


def day_of_year(days: Ids) -> Ids:
    """A number for each day of each month."""
    dates = days.astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    return np.asarray(months.astype(np.int64) % 12 * 31 + (dates - months).astype(np.int64))


def tally_dates(name: str, dates: Values, weights: Floats) -> Tally:
    weights = weights.take(dates.rows())
    years = middle_years(dates)
    start, end = dates.parts[-2:]
    exact = end - start <= DAY_WIDE
    return {
        f"{name} years": Counts.of(years[years >= 0], weights[years >= 0]),
        f"{name} days": Counts.of(end[exact], weights[exact]),
    }


class Years:
    """For the dates of one field."""

    def __init__(self, collection: Collection, name: str) -> None:
        self.counts = collection.counts(f"{name} years").dense(YEARS)
        self._days = collection.counts(f"{name} days")

    def _around(self, reach: int) -> Floats:
        """The share of each year, by the dates within `reach` years of it."""
        total, width = self.counts.sum(), 2 * reach + 1
        near = np.convolve(self.counts, np.ones(width), "same")
        believed = (near / width + PRIOR_RECORDS / SPAN_YEARS) / (total + PRIOR_RECORDS)
        return np.asarray(np.maximum(believed, evident_share(near, total) / width))

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(np.maximum(self._around(0), np.minimum(self._around(2), 2 * self._around(0))))

    @cached_property
    def smooth_shares(self) -> Floats:
        """For a year that is known only roughly."""
        return self._around(8).astype(np.float32)

    @cached_property
    def bits(self) -> Floats:
        """The rarity of each year."""
        return -np.log2(self.shares).astype(np.float32)

    @cached_property
    def heaped(self) -> Flags:
        around = (np.roll(self.counts, 1) + np.roll(self.counts, -1)) / 2
        heaped: Flags = self.counts > HEAPED * around + HEAPED_LEAST
        return heaped

    def between(self, first: Ids, last: Ids) -> Floats:
        """The share of the years from `first` to `last`."""
        total = np.cumsum(self.shares)
        return np.asarray(np.minimum(total[last] - total[first] + self.shares[first], 1))

    def share_of_day(self, days: Ids) -> Floats:
        """How many of the dates evidently fall on each of these very days, as a battle's dead do."""
        return evident_share(self._days.at(days), self._days.total)

    @cached_property
    def share_of_day_of_year(self) -> Floats:
        """And on each day of any year, as they do on the first of January where only the year was known."""
        counts = sums(day_of_year(self._days.keys), self._days.counts, 12 * 31)
        return np.asarray(np.maximum(evident_share(counts, self._days.total), 1 / DAYS_A_YEAR))
