"""Marks that say "the same as above": for a whole cell, or for the surname within a name."""

import polars as pl

from byname.names.column import parse_distinct
from byname.records.cell_words import is_ditto
from byname.records.cells import first_known
from byname.records.inference import inferred

# Of the words for "the same as above", those that are never anything else.
_SIGNS = ('"', "''", "”", "„", "〃", '-"-')
_WORDS = ("do.", "Do.", "-do-", "ditto", "Ditto", "DITTO", "idem")
DITTO_MARKS = (*_SIGNS, *_WORDS, "do")
# Ditto is a surname too, which far fewer than this part of any population bear.
LEAST_MARKED = 0.01

_MARK = "|".join(map(pl.escape_regex, (*_SIGNS, *_WORDS)))
# A second quotation mark would make the first one a nickname's.
_REST = r"""[^"”„“]*[^"”„“\s]"""
# In front, a bare "do" is a particle: do Amaral.
_IN_FRONT = rf"^(?:(?:{_MARK}),?|do,) +({_REST})$"
_BEHIND = rf"^({_REST}) +(?:{_MARK})$|^(\p{{Lu}}{_REST}) +do$"
DITTO_IN_NAME = f"{_IN_FRONT}|{_BEHIND}"


def filled_down(cells: pl.Series) -> pl.Series:
    """The cells, with each blank or ditto mark replaced by the value above it."""
    marks = list(filter(is_ditto, cells.unique().drop_nulls()))
    return cells.set(cells.is_in(marks).fill_null(False), None).fill_null(strategy="forward")


def _is_surname_ditto(cells: pl.Series, is_marked: pl.Series) -> bool:
    """Whether all that looks like a mark is the word Ditto, and too seldom for a clerk's habit."""
    marked = cells.filter(is_marked)
    return len(marked) < LEAST_MARKED * len(cells) and marked.str.contains("Ditto|DITTO").all()


def _ditto_marks(cells: pl.Series, are_surnames: bool) -> list[str]:
    """The marks that plainly say "the same as above", if the column has any. In lower case Do is a surname."""
    is_marked = cells.is_in(DITTO_MARKS)
    if not is_marked.any() or (are_surnames and _is_surname_ditto(cells, is_marked)):
        return []
    return [mark for mark in DITTO_MARKS if mark != "do" or cells.str.contains(r"[\p{Lu}0-9]").any()]


def without_dittos(cells: pl.Series, *, are_surnames: bool) -> pl.Series:
    """The cells, with each ditto mark replaced by the last value above it. Blank cells stay blank."""
    if not (marks := inferred(("ditto", cells.name), _ditto_marks(cells, are_surnames))):
        return cells
    is_mark = cells.is_in(marks).fill_null(False)
    return cells.set(is_mark, None).fill_null(strategy="forward").zip_with(is_mark, cells)


def written_out(names: pl.Series) -> pl.Series:
    """For each row, the last name so far that has no ditto mark in it."""
    return names.set(names.str.contains(DITTO_IN_NAME).fill_null(False), None).fill_null(strategy="forward")


def with_surnames_above(names: pl.Series) -> pl.Series:
    """Whole names, where a mark before or behind a name stands for the surname above: John Hale, Mary do."""
    is_marked = names.str.contains(DITTO_IN_NAME)
    if not inferred(
        ("ditto in names", names.name), is_marked.any() and not _is_surname_ditto(names, is_marked)
    ):
        return names
    above = written_out(names)
    parsed = parse_distinct(above, field=None, regions=None)
    surname = parsed.parsed.cells["surname"].gather(parsed.numbers)
    # Below "Hale John", a mark in front shows that the surname stands first.
    front = above.str.extract(r"^([^,]+,|\S+) ")
    given = first_known([names.str.extract(_BEHIND, 1), names.str.extract(_BEHIND, 2)])
    return first_known([front + " " + names.str.extract(_IN_FRONT), given + " " + surname, names]).alias(
        names.name
    )
