"""Lines of GEDCOM 5.5.1 as valid text: @ signs doubled, line breaks as CONT, long values cut by CONC."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from importlib.metadata import version

# GEDCOM 5.5.1 allows a line 255 characters with its end. Counting bytes suits the strictest readers too.
LONGEST_LINE = 253

_LONG_LINE = re.compile(rf"^(\d+) ((?:@[^@\n]+@ )?\w+) (.{{{LONGEST_LINE // 5},}})$", re.MULTILINE)
_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_CALENDAR_OR_AT = re.compile("(@#D[A-Z ]+@)|@")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_POINT = rf"(?:(?:\d\d? )?(?:{'|'.join(_MONTHS)}) )?\d{{3,4}}"
_ESTIMATE = re.compile(
    rf"(?:ABT|CAL|EST|BEF|AFT|FROM|TO) {_POINT}|BET {_POINT} AND {_POINT}|FROM {_POINT} TO {_POINT}"
)


class Pointer(str):
    """A value that is another record's cross-reference, without its @ signs. Any other value is text."""

    __slots__ = ()


Line = tuple[int, str | None, str, str | None]
"""Level, cross-reference (without @ signs), tag and value."""


def header() -> list[Line]:
    """The HEAD record of a file that byname writes, and the submitter that the standard demands."""
    return [
        (0, None, "HEAD", None),
        (1, None, "SOUR", "byname"),
        (2, None, "VERS", version("byname")),
        (1, None, "SUBM", Pointer("SUBM")),
        (1, None, "GEDC", None),
        (2, None, "VERS", "5.5.1"),
        (2, None, "FORM", "LINEAGE-LINKED"),
        (1, None, "CHAR", "UTF-8"),
        (0, "SUBM", "SUBM", None),
        (1, None, "NAME", "Unknown"),
    ]


def gedcom_text(lines: Iterable[Line]) -> str:
    """The text of these lines, to be saved as UTF-8. A whole file is `header()`, records and a TRLR line."""
    return with_short_lines("".join(text for line in lines for text in _texts(*line)))


def escaped(text: str, tag: str) -> str:
    """Text with its @ signs doubled, but for those around a date's calendar."""
    if tag == "DATE":
        return _CALENDAR_OR_AT.sub(lambda found: found[1] or "@@", text)
    return text.replace("@", "@@")


def _texts(level: int, xref: str | None, tag: str, value: str | None) -> Iterator[str]:
    start = f"{level} @{xref}@ {tag}" if xref else f"{level} {tag}"
    if isinstance(value, Pointer):
        yield f"{start} @{value}@\n"
        return
    for row in _BREAK.split(escaped(value or "", tag)):
        yield f"{start} {_CONTROL.sub(' ', row)}\n" if row else f"{start}\n"
        start = f"{level + 1} CONT"


def with_short_lines(text: str) -> str:
    """GEDCOM text with each line that is too long continued on CONC lines."""
    return _LONG_LINE.sub(_continued, text)


def _continued(line: re.Match[str]) -> str:
    level, tag, value = line.groups()
    start, done, rows = f"{level} {tag} ", 0, list[str]()
    while True:
        room = max(LONGEST_LINE - len(start.encode()), LONGEST_LINE // 5)
        fitting = value[done : done + room].encode()[:room].decode(errors="ignore")
        end = done + len(fitting)
        if end == len(value):
            return "\n".join([*rows, start + fitting])
        cut = next((at for at in range(end, done, -1) if _can_cut(value, at)), end)
        rows.append(start + value[done:cut])
        start, done = f"{int(level) + (tag != 'CONT')} CONC ", cut


def _can_cut(value: str, at: int) -> bool:
    """Readers drop a space at either end of a line, and need an @@ or an accented letter whole."""
    before, after = value[at - 1], value[at]
    return not (before.isspace() or after.isspace() or after == "@" or unicodedata.combining(after))


def gedcom_date(written: str | None, start: int | None, end: int | None) -> str | None:
    """A range of days as GEDCOM writes it. A text that was no date is kept as a phrase."""
    if written and _ESTIMATE.fullmatch(written.upper()):
        return written.upper()
    first, last = (None if day is None else date(1970, 1, 1) + timedelta(day) for day in (start, end))
    if first and not last:
        return f"AFT {_day(first - timedelta(1))}"
    if last and not first:
        return f"BEF {_day(last + timedelta(1))}"
    if not (first and last):
        return f"({' '.join(re.sub('[()]', ' ', written).split())})" if written else None
    if first == last:
        return _day(first)
    whole_months = first.day == 1 and (last + timedelta(1)).day == 1
    if whole_months and (first.year, first.month) == (last.year, last.month):
        return f"{_MONTHS[first.month - 1]} {first.year}"
    if whole_months and (first.month, last.month) == (1, 12):
        return str(first.year) if first.year == last.year else f"BET {first.year} AND {last.year}"
    return f"BET {_day(first)} AND {_day(last)}"


def _day(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
