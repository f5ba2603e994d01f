"""The words of dates and ages, loaded on first use."""

import re
from collections import defaultdict
from functools import cache

from anyascii import anyascii

from byname.data import rows

# "Jan" is the shortest that months are cut to; "ju" and "ma" would each fit two.
SHORTEST_MONTH = 3


def plain(text: str) -> str:
    """`text` in lower-case ASCII, without apostrophes."""
    return (text if text.isascii() else anyascii(text)).lower().replace("'", "")


def letters(text: str) -> str:
    """Only the letters of plain text: "n/a" is "na"."""
    return re.sub("[^a-z]", "", text)


@cache
def meanings(table: str = "words") -> dict[str, str]:
    """Each word of a two-column table, with what it means."""
    return {word: meaning for meaning, words in rows(f"dates/{table}.tsv") for word in plain(words).split()}


@cache
def months() -> dict[str, tuple[str, int]]:
    """Each month name and abbreviation, with its calendar and number."""
    names = {
        name: (calendar, int(month))
        for calendar, month, written in rows("dates/months.tsv")
        for name in plain(written).split()
    }
    fits = defaultdict(set)
    for name, month in names.items():
        if month[0] == "gregorian":
            for length in range(SHORTEST_MONTH, len(name)):
                fits[name[:length]].add(month)
    short = {start: found.pop() for start, found in fits.items() if len(found) == 1}
    return {start: month for start, month in short.items() if start not in meanings()} | names


def is_missing(text: str) -> bool:
    """Whether the text says that there is no date: empty, "?", "unknown"."""
    if any(map(str.isdigit, text)):
        return False
    word = letters(plain(text))
    return not word or meanings().get(word) == "missing"
