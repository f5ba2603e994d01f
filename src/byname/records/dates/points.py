"""One date without qualifiers, such as "3 March 1850", "03/04/1850" or "Q2 1850", as the days it may be."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Literal

from byname.records.dates.calendars import CALENDARS, days_of
from byname.records.dates.words import SHORTEST_MONTH, meanings, months

Order = Literal["day first", "month first"] | None
Span = tuple[int, int]

NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv")
ROMAN = {numeral: value for value, numeral in enumerate(NUMERALS, 1)}

# Much of Europe still had a 29 February in 1700 and 1800, and its records do not say "Julian".
OLD_STYLE_UNTIL = 1900
# Until Britain's year began in January, the Quakers' first month was March.
QUAKER_MARCH_UNTIL = 1751

# The meanings of two words in a row. "No" alone says that a date is missing.
_NEGATIONS = set(product(("not", "missing"), ("before", "after", "to")))


def is_year(token: str) -> bool:
    """Whether a token is a year. One of two digits is not: its century would be a guess."""
    return len(token) > 2 and token[0].isdigit()


def hull(spans: Iterable[Span | None]) -> Span | None:
    """The shortest span that covers every possible reading."""
    possible = [span for span in spans if span]
    return (min(first for first, _ in possible), max(last for _, last in possible)) if possible else None


@dataclass
class Point:
    """The parts of one date, sorted by kind but not yet interpreted."""

    calendar: str = "gregorian"
    year: int | None = None
    year_first: bool = False
    dual: bool = False  # 1602/3, of which `year` is the later
    months: list[int] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    negated: bool = False  # "not before", "no later than"

    @classmethod
    def of(cls, tokens: list[str]) -> "Point":
        point = cls()
        numerals: list[int] = []
        for token in tokens:
            if is_year(token):
                point.dual = token.endswith("d")
                point.year = int(token.removesuffix("d"))
                point.year_first = not (point.numbers or point.months or numerals)
            elif token.isdigit():
                point.numbers.append(int(token))
            elif token in months():
                calendar, month = months()[token]
                point.months.append(month)
                point.marks.add(calendar)
            elif token in ROMAN:
                numerals.append(ROMAN[token])
            elif token in meanings():
                point.marks.add(meanings()[token])
            elif len(token) >= SHORTEST_MONTH and point.year is None and len(point.numbers) == 1:
                point.marks.add("unread month")
        point.negated = any(pair in _NEGATIONS for pair in pairwise(map(meanings().get, tokens)))
        point.calendar = next((name for name in reversed(CALENDARS) if name in point.marks), "gregorian")
        if point.calendar == "french":
            point.numbers += numerals
        elif numerals and not point.months:
            (point.numbers if "quarter" in point.marks else point.months).append(numerals[0])
        if point.year is None and point.numbers and point.marks & {"french", "julian", "bce", "ce"}:
            point.year = point.numbers.pop()
        return point

    def borrow(self, other: "Point") -> None:
        """Complete the first date of "3 to 5 March 1850" from the second."""
        if self.year is None and (self.months or self.numbers):
            self.year, self.calendar = other.year, other.calendar
            self.months = self.months or other.months
        if "bce" in other.marks:
            self.marks.add("bce")

    def complete_year(self, first: "Point") -> None:
        """Complete the second date of "1850 or 51" from the first."""
        if self.year is None and first.year and not self.months and len(self.numbers) == 1:
            ending = self.numbers.pop()
            self.year = first.year - first.year % (10 if ending < 10 else 100) + ending

    @property
    def is_whole_year(self) -> bool:
        return not self.months and not any(self.numbers)

    def span(self, order: Order) -> Span | None:
        """The first and last day meant; None if there is no such date."""
        if not self.year:
            return None
        year = 1 - self.year if "bce" in self.marks else self.year
        if "quaker" in self.marks and self.numbers:
            return self._quaker_days(year)
        readings = self._readings(order)
        # Until 25 March, 1602/3 is the Old Style and the New Style year. At other times it is a doubt.
        is_new_style = all(1 <= month <= 3 for month, _ in readings)
        years = [year - 1, year] if self.dual and not is_new_style else [year]
        return hull(self._days(year, month, day) for year in years for month, day in readings)

    def _quaker_days(self, year: int) -> Span | None:
        """The days of a numbered month: the 11th month of 1720 is January 1721."""
        month, day = [*self.numbers, 0][:2]
        if not 1 <= month <= 12:
            return None
        if year - self.dual > QUAKER_MARCH_UNTIL:
            return self._days(year, month, day)
        return self._days(year + (month > 10 and not self.dual), (month + 1) % 12 + 1, day)

    def _readings(self, order: Order) -> list[tuple[int, int]]:
        """The (month, day) pairs that the date may mean or runs between; 0 is "not given"."""
        numbers = self.numbers
        if "quarter" in self.marks and len(self.months) < 2:
            # The English registration indexes name a quarter for its last month.
            quarter = (self.months[0] + 2) // 3 if self.months else numbers[0] if numbers else 0
            return [(3 * quarter - 2, 0), (3 * quarter, 0)] if quarter else [(0, 0)]
        if self.months:
            first, last = (numbers[0], numbers[-1]) if numbers else (0, 0)
            if len(self.months) == 1:
                return [(self.months[0], day) for day in {first, last}]
            return [(self.months[0], first), (self.months[-1], last)]
        if len(numbers) != 2:
            return [(numbers[0] if len(numbers) == 1 and "unread month" not in self.marks else 0, 0)]
        a, b = numbers
        if self.year_first or order == "month first":
            return [(a, b)]
        if order == "day first":
            return [(b, a)]
        return [(a or b, 0)] if 0 in numbers and max(numbers) <= 12 else [(b, a), (a, b)]

    def _days(self, year: int, month: int, day: int) -> Span | None:
        if (month, day) == (2, 29) and year % 100 == 0 and year % 400 and year < OLD_STYLE_UNTIL:
            return days_of(self.calendar, year, 2, 29) or hull(
                [days_of(self.calendar, year, 2, 28), days_of(self.calendar, year, 3, 1)]
            )
        return days_of(self.calendar, year, month, day)
