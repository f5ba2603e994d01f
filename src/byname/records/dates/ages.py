"""Ages, such as "34", "3m", "6/12" and "34y 2m", as the days that a person may have lived."""

import math
import re
from functools import cache

import polars as pl

from byname.data import rows
from byname.distinct import for_each_text
from byname.records.dates.ranges import LONGEST_DATE, MARGINS
from byname.records.dates.words import letters, meanings, months, plain

YEAR = 365.25
DAYS = {"year": YEAR, "month": YEAR / 12, "week": 7.0, "day": 1.0, "hour": 1 / 24}

# Nobody is known to have passed 122; a greater age, such as 999, is a code for "missing".
OLDEST_YEARS = 125

_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?)(?: ?/ ?(\d+))?[ -]*([a-z]*)")
_RANGE = re.compile(r"(\d+) ?(?:-|to|or|bis|a) ?(\d+) ?([a-z]*)\.?")
# What stands before a number that is no age: a spreadsheet's error (#DIV/0!), or a page or entry of the source.
_NO_AGE = re.compile(r"#|(?:see )?(?:pp?|pg|page|fol|folio|no|nr)\b")
# What a spreadsheet makes of 6/12: 12-Jun, Jun-12.
_AS_DATE = re.compile(r"\d\d?[ ./-]+([a-z]{3,})\.?|([a-z]{3,})[ ./-]+\d\d?")

Age = tuple[int, int | None]


def parse_age_column(cells: pl.Series) -> pl.DataFrame:
    """The least and greatest number of days lived, as min_days and max_days, for each cell.

    Both are null for a cell that is no age; max_days alone is null for "over 21".
    """
    return for_each_text(cells, _parse_ages)


def are_ages(texts: pl.Series) -> pl.Series:
    """Whether each text can only be an age: it starts with a small number and a unit, and holds no year."""
    units = texts.str.extract(r"^\d{1,2} ?(\p{L}+)(?:\D+\d{1,2})*\D*$")
    words = [word for word in units.drop_nulls().unique() if _unit(plain(word))]
    return units.is_in(words).fill_null(False)


def _parse_ages(texts: pl.Series) -> pl.DataFrame:
    ages = [_parse_age(text) or (None, None) for text in texts]
    return pl.DataFrame(ages, schema={"min_days": pl.Int32, "max_days": pl.Int32}, orient="row")


@cache
def _age_words() -> dict[str, Age]:
    return {
        word: _whole_days(int(least) * YEAR, int(below) * YEAR if below else None)
        for least, below, words in rows("dates/age_words.tsv")
        for word in plain(words).split()
    }


def _whole_days(least: float, below: float | None) -> Age:
    first = max(0, math.floor(least))
    return first, None if below is None else max(first, math.ceil(below) - 1)


def _parse_age(text: str) -> Age | None:
    text = plain(text.replace("½", " 1/2").replace("¼", " 1/4").replace("¾", " 3/4")).strip()
    if len(text) > LONGEST_DATE or text.startswith("-"):
        return None
    if (dated := _AS_DATE.fullmatch(text)) and (word := dated[1] or dated[2]) in months() and not _unit(word):
        return None
    digit = re.search(r"\d", text)
    if not digit:
        words = [letters(text), *re.findall("[a-z]+", text)[:1]]
        return next((_age_words()[word] for word in words if word in _age_words()), None)
    lead, amounts = text[: digit.start()], text[digit.start() :]
    if _NO_AGE.match(lead):
        return None
    if lead == ".":
        amounts = "0." + amounts
    lived = _range(amounts) or _sum(amounts)
    if not lived or lived[0] > OLDEST_YEARS * YEAR:
        return None
    least, below = lived
    marks = {meanings().get(word) for word in re.findall("[a-z]+", lead)}
    if "<" in lead or "before" in marks:
        return _whole_days(0, least)
    if ">" in lead or "after" in marks or text.endswith("+"):
        return _whole_days(least, None)
    is_about = any(meanings().get(word) == "about" for word in re.findall("[a-z]{3,}", amounts))
    if "~" in lead or "about" in marks or is_about or text.endswith("?"):
        margin = MARGINS["about"].years * min(below - least, YEAR)
        return _whole_days(least - margin, below + margin)
    return _whole_days(least, below)


def _unit(word: str) -> float | None:
    return DAYS.get(meanings("age_units").get(word, ""))


def _range(text: str) -> tuple[float, float] | None:
    """Days from and below which "30-35" runs."""
    match = _RANGE.fullmatch(text)
    if not match or int(match[1]) >= int(match[2]) or (" a " not in text and "a" in text[: match.start(2)]):
        return None
    unit = _unit(match[3]) or YEAR
    return int(match[1]) * unit, (int(match[2]) + 1) * unit


def _sum(text: str) -> tuple[float, float] | None:
    """Days from and below which "34y 2m" runs: an age counts completed units, the last one sets the width."""
    total, width = 0.0, math.inf
    amounts = _AMOUNT.findall(text)
    for number, parts, word in amounts:
        amount = float(number.replace(",", "."))
        # In "2 1/2 months" the unit comes after the fraction.
        unit = _unit(word) or (_unit(amounts[1][2]) if amounts[1:] and amounts[1][1] else None) or YEAR
        if parts and not int(parts):
            return None
        step = unit / int(parts) if parts else unit
        if step >= width:
            return None
        total += amount * step
        width = step if amount.is_integer() else step / 2
    return total, total + width
