"""The text of a date, with its qualifiers, as a range of days."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache
from typing import NamedTuple

from byname.records.dates.calendars import CALENDARS, days_of, year_of
from byname.records.dates.points import ROMAN, Order, Point, Span, hull, is_year
from byname.records.dates.words import meanings, months, plain

# GEDCOM 5.5.1 allows a date 35 characters; a cell several times that long is a remark.
LONGEST_DATE = 200

# No record tells of a later year. Some royal trees begin with Adam, in 4004 BC.
LATEST_YEAR = date.today().year + 1
EARLIEST_YEAR = -5000


class Margin(NamedTuple):
    years: int  # around a bare year
    days: int  # around a month or a day


MARGINS = {
    # Worked out from an age, which leaves the year uncertain by one.
    "calculated": Margin(1, 31),
    # "About" mostly comes from a census age, which is seldom out by more than two years.
    "about": Margin(2, 92),
    # Estimated from other events, such as a first child's birth.
    "estimated": Margin(5, 365),
}


class DateRange(NamedTuple):
    """The days, counted from 1 January 1970, on which something may have happened, both ends included."""

    start: int | None
    end: int | None
    year: int
    """The best single year."""


def _second_year(match: re.Match[str]) -> str:
    """Spell out the year after the stroke in 1602/3 or 1850-55; leave the month of 1850-03 alone."""
    written, stroke, short = match.groups()
    first, second = int(written), int(written[: -len(short)] + short)
    if stroke == "/" and str(first + 1).endswith(short):
        return f"{first + 1}d"
    is_month = len(short) <= 2 and int(short) <= 12 and match.start() == 0
    return f"{first} to {second}" if second > first and not is_month else match[0]


def _latin_month(match: re.Match[str]) -> str:
    """7ber is September: the number is the one in the month's name, not its place in the year."""
    return (" sep ", " oct ", " nov ", " dec ")[(ROMAN.get(match[1]) or int(match[1])) - 7]


def _quaker(match: re.Match[str]) -> str:
    """A numbered month and its day ("12d 11m", "11th month, 12th day"), with the month first."""
    if any(word in months() or word.startswith("age") for word in _TOKEN.findall(match.string)):
        return match[0]  # "3 May 1850, aged 3 months"
    return f" quaker {match['month']} {match['before'] or match['after'] or ''} "


def _hijri_month(match: re.Match[str]) -> str:
    """Rabi al-Awwal and Jumada II as the single words that programs export."""
    return f" {match[1][:4]}{'a' if match[2] in ('i', 'awwal', 'ula') else 't'} "


def _uncertain_year(match: re.Match[str]) -> str:
    """FreeREG's 185[13] is 1851 or 1853."""
    years = [f"{match[1]}{digit}{match[3]}" for digit in sorted(match[2].replace("_", "09"))]
    return f"{years[0]} to {years[-1]}" if len(years[0]) == 4 else match[0]


_TH = "(?:st|nd|rd|th|d)?"
_QUAKER = (
    rf"(?:\b(?P<before>\d\d?) ?{_TH}(?: ?da?y?)?\b[ ,./-]*(?:of )?(?:the |ye )?)?"
    rf"\b(?P<month>\d\d?) ?{_TH} ?(?:month|mon|mo|m)\b\.?"
    rf"(?:[ ,./-]*(?P<after>\d\d?)(?!\d) ?{_TH}(?: ?da?y?)?\b)?"
)
_Replacement = str | Callable[[re.Match[str]], str]
_REWRITES: list[tuple[str, _Replacement]] = [
    (r"(?:(?<=\d)t|\b)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?", ""),  # a time
    (r"^(\d{3,8})[.,]0+$", r"\1"),  # a spreadsheet's 1840.0
    (r"^([12])[,. ](\d{3})(?:[.,]0+)?$", r"\1\2"),  # and its 1,840
    (r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^int\b([^(]*)\(.*", r"\1"),  # GEDCOM's INT 1850 (the words interpreted)
    (_QUAKER, _quaker),
    (r"\b(rabi|jumad)a?[ -](?:[aeu][lt]h?[ -])?(ii?|awwal|ula|thani\w*|akhir\w*)\b", _hijri_month),
    (r"\bdhu[ -]?(?:[au]?l[ -]?)?([qh])\w+", r"dhua\1"),
    (r"\ba\. ?h\b", "ah"),
    # FreeREG's uncertain digits: a day that is not sure is left out, and so is the day of an unread month.
    (r"^(?=\d*[_*\[])(?:[\d_*]|\[[\d_]+\]){1,2} (?=[a-z*_])", ""),
    (r"^\d\d? [_*]+ ", ""),
    (r"\b(\d{2,3})\[([\d_]+)\](\d?)", _uncertain_year),
    (r"\b(1\d)_(\d)\b", r"\g<1>0\2 to \g<1>9\2"),
    (r"\b([ab])\. ?([cd])\b\.?(?:e\b)?", r"\1\2"),
    (r"\b(7|8|9|10|vii|viii|ix|x)[ .]?(?:ber|bre|bris|br)\b", _latin_month),
    (r"\b(\d\d[1-9]0|1\d00|2000)(?:s|er)\b", r"\1 to \1+"),
    (r"\b(\d{3})0\+", r"\g<1>9"),
    (r"\b(1\d\d|20\d)[?_x*-](?![\w?])", r"\g<1>0 to \g<1>9"),  # an unread last digit
    (r"\b(1\d)(?:[?_x-]{2}|\*)(?![\w?])", r"\g<1>00 to \g<1>99"),
    (r"(?<![\d/])(\d{3,4}) ?([/-]) ?(\d{1,4})(?![\d/]|[.-]\d)", _second_year),
    (r"^<(.*)>$|^~(.*)|(.*\d) ?\(?\?\)?$", r"abt \1\2\3"),
    (r"^<", "bef "),
    (r"^>", "aft "),
]
# A negative number is a survey's code for "missing".
_NEGATIVE = re.compile(r"-\d+(?:\.0+)?")
# A calendar in GEDCOM 5.5.1, and a program's own calendar or month in GEDCOM 7.
_NAMED = re.compile(r"(?:@#d|(?:^| )_)([a-z]{2,})")
_TOKEN = re.compile(r"\d{3,}d\b|\d+|[a-z]+")


@cache
def _rewrites() -> list[tuple[re.Pattern[str], _Replacement]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES]


def parse_date(text: str | None, *, order: Order = None) -> DateRange | None:
    """The range of days that `text` allows; None if it is missing or no possible date.

    03/04/1850 covers both of its readings, unless `order` is "day first" or "month first".
    """
    if not text or len(text) > LONGEST_DATE:
        return None
    if len(text) == 4 and text.isdecimal() and 1000 <= int(text) <= LATEST_YEAR:
        # By far the commonest date needs none of the word lists.
        start, end = days_of("gregorian", int(text)) or (None, None)
        return DateRange(start, end, int(text))
    text = plain(text).strip()
    named = _NAMED.findall(text)
    if _NEGATIVE.fullmatch(text) or any(
        meanings().get(n) not in CALENDARS and n not in months() for n in named
    ):
        return None
    if named:
        text = _NAMED.sub(r" \1", text).strip()
    for pattern, replacement in _rewrites():
        text = pattern.sub(replacement, text)
    sides = _sides(_TOKEN.findall(text))
    points = [Point.of(side) for side in sides]
    if len(points) == 2:
        points[1].complete_year(points[0])
    for point in points[:-1]:
        point.borrow(points[-1])
    spans = [_span(point, order) for point in points]
    if not spans or None in spans:
        return None
    if len(points) == 1 and spans[0]:
        return _qualified(points[0], spans[0])
    start, end = hull(spans) or (0, 0)
    return DateRange(start, end, year_of((start + end) // 2 - 1))


def _sides(tokens: list[str]) -> list[list[str]]:
    """The tokens of each date in "1850 to 1855", "3 or 4 May 1850" and "May 1850 - June 1851"."""
    sides: list[list[str]] = [[]]
    for place, token in enumerate(tokens):
        joins = meanings().get(token) in ("to", "and")
        if joins and _is_dated(sides[-1]) and any(map(str.isdigit, "".join(tokens[place:]))):
            sides.append([])
        elif is_year(token) and (earlier := [i for i, seen in enumerate(sides[-1]) if is_year(seen)]):
            side = sides.pop()
            cut = len(side) if earlier[0] == 0 and all(map(str.isdigit, side)) else earlier[0] + 1
            sides += [side[:cut], [*side[cut:], token]]
        else:
            sides[-1].append(token)
    return sides


def _is_dated(tokens: list[str]) -> bool:
    point = Point.of(tokens)
    return bool(point.year or point.months or point.numbers)


def _span(point: Point, order: Order) -> Span | None:
    span = point.span(order)
    return span if span and EARLIEST_YEAR <= year_of(span[0]) <= LATEST_YEAR else None


def _qualified(point: Point, span: Span) -> DateRange:
    """One date, widened or opened by the words around it. "Before 1850" allows 1850, as in GEDCOM 7."""
    start, end = span
    year = year_of(end if point.dual else (start + end) // 2)
    ends, begins = (bool(point.marks & words) for words in ({"before", "to"}, {"after", "from"}))
    if ends or begins:
        return DateRange(None, end, year) if ends != point.negated else DateRange(start, None, year)
    margin = max((MARGINS[mark] for mark in point.marks & MARGINS.keys()), default=None)
    if margin and point.is_whole_year:
        years = (year_of(start) - margin.years, year_of(end) + margin.years)
        start, end = hull(days_of("gregorian", year) for year in years) or span
    elif margin:
        start, end = start - margin.days, end + margin.days
    return DateRange(start, end, year)
