"""The small vocabularies in cells: sexes, marital statuses and types of event."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import polars as pl

from byname.data import rows
from byname.distinct import numbered
from byname.records.inference import inferred

STATUSES = ("single", "married", "widowed", "divorced", "dead")
EVENT_TYPES = ("birth", "baptism", "marriage", "death", "burial", "census")
# A census's own letters, which mean other things elsewhere.
_STATUS_LETTERS = {"m": "married", "u": "single", "w": "widowed", "d": "divorced"}
# Within a longer remark, a shorter word is too easily something else.
SHORTEST_WORD = 4


def word_key(word: str) -> str:
    """A cell without its case, accents, spaces and full stops."""
    letters = unicodedata.normalize("NFD", re.sub(r"[. _]", "", word.lower().removesuffix(".0")))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _meanings(*wanted: str) -> dict[str, str]:
    table = [row for row in rows("records/cell_words.tsv") if row[0] in wanted]
    return {word_key(word): meaning for meaning, _, words in table for word in words.split()}


def _each_meaning(cells: pl.Series, meaning_of: Callable[[str], str | None]) -> pl.Series:
    texts, numbers = numbered(cells)
    return pl.Series([meaning_of(text) for text in texts], dtype=pl.String).gather(numbers)


def _first_meaning(text: str, meanings: dict[str, str]) -> str | None:
    """The meaning of the whole text, else that of the first known word in it."""
    words = [word for word in re.findall(r"\w+", text[:200]) if len(word) >= SHORTEST_WORD]
    return next(filter(None, (meanings.get(word_key(word)) for word in (text, *words))), None)


def read_statuses(cells: pl.Series) -> pl.Series:
    """Each cell as one of `STATUSES`, or null."""
    meanings = _meanings(*STATUSES) | _STATUS_LETTERS
    return _each_meaning(cells, lambda text: _first_meaning(text, meanings))


def are_statuses(cells: pl.Series) -> pl.Series:
    """Whether each cell is a word such as "single" or "widow", and no more."""
    words = [word for word in _meanings("single", "widowed") if len(word) > SHORTEST_WORD]
    return cells.is_in([form for word in words for form in (word, word.title(), word.upper())]).fill_null(
        False
    )


def sexes_of_statuses(cells: pl.Series) -> pl.Series:
    """The sex that such words as "spinster" and "hijo legítimo" tell, or null."""
    meanings = _meanings("he", "she")
    return _each_meaning(cells, lambda text: _first_meaning(text, meanings)).replace({"he": "M", "she": "F"})


@cache
def _remark(meaning: str) -> str:
    table = rows("records/cell_words.tsv")
    words = [word for one, _, listed in table if one == meaning for word in listed.split()]
    return "|".join(pl.escape_regex(word).replace("_", " ") + r"\b" * word[-1].isalpha() for word in words)


def statuses_in_names(cells: pl.Series) -> tuple[pl.Series, pl.Series | None]:
    """The names without such marks of the dead as "the late" and "†", and the status that each name tells."""
    late = rf"[†✝]|^\+|^fu |\(?\+\)?$|\(?\b(?i:{_remark('late')})\.?\)?"
    widow = rf"\b(?i:{_remark('widow')})"
    # Alone in its cell or as a surname, a word is a name: Late, Feu.
    texts = cells.unique()
    texts = texts.filter(texts.str.contains("[ †✝+]"))
    if texts.is_empty() or (texts := texts.filter(texts.str.contains(f"{late}|{widow}"))).is_empty():
        return cells, None
    is_late = texts.str.contains(late) & ~texts.str.contains(
        r"(?i)\w (?:late|feu)$|^(?:late|feu),|\blate of\b|(?-i:^fu \p{Ll})"
    )
    # In "Ann daughter of the late Thomas Hale", she is not the one who died.
    is_own = ~texts.str.contains(rf"(?i)\s(?:of|de|del|di|do|des|van)\s+(?:{_remark('late')})")
    status = (
        pl.when(texts.str.contains(widow)).then(pl.lit("widowed")).when(is_late & is_own).then(pl.lit("dead"))
    )
    bare = texts.str.replace_all(late, "").str.replace_all(" +", " ").str.strip_chars(" ,")
    statuses = cells.replace_strict(
        texts, pl.select(status).to_series(), default=None, return_dtype=pl.String
    )
    return cells.replace(texts, bare.zip_with(is_late, texts)), statuses


def read_event_types(cells: pl.Series) -> pl.Series:
    """Each cell as one of `EVENT_TYPES`, or null."""
    return _each_meaning(cells, lambda text: _first_meaning(text, _meanings(*EVENT_TYPES)))


def read_sexes(cells: pl.Series, header: str) -> tuple[pl.Series, pl.Series]:
    """Each cell's sex as "M", "F" or null, and whether the cell says something else."""
    texts, numbers = numbered(cells)
    keys = [word_key(text) for text in texts]
    used = inferred(("codes of sex", header), set(keys))
    meanings = _meanings("M", "F", "unknown")
    is_iberian = word_key(header).startswith(("sexo", "genero"))
    if {"v", "h"} <= used and not used & {"m", "f"}:
        meanings = {**meanings, "v": "M", "h": "F"}  # varón and hembra
    elif "f" not in used and is_iberian and used & {"h", "v", "hombre", "varon", "homem"}:
        meanings = {**meanings, "m": "F", "v": "M"}  # mujer, mulher
    elif "f" not in used and "h" in used:
        # Under a French header M is masculin. Under any other it may be that or mujer.
        is_french = word_key(header).startswith(("sexe", "genre"))
        meanings = {**meanings, "d": "F", "m": "M" if is_french else ""}
    # Where the codes are 0 and 1, no convention says which is which.
    if "0" in used and "2" not in used:
        meanings = {**meanings, "0": "", "1": ""}
    said = [meanings.get(key) for key in keys]
    sexes = pl.Series([meaning if meaning in ("M", "F") else None for meaning in said], dtype=pl.String)
    unread = pl.Series([meaning not in ("M", "F", "unknown") for meaning in said], dtype=pl.Boolean)
    return sexes.gather(numbers), unread.gather(numbers).fill_null(False)


def sexes_in_headers(headers: list[str]) -> list[str]:
    """Each header's sex, where two such as "Age of Males" and "Age F" name one each; or else none."""
    meanings = _meanings("M", "F")
    words = (map(word_key, re.findall(r"[^\W\d_]+", header)) for header in headers)
    sexes = ["".join({meanings.get(word.removesuffix("s"), "") for word in own}) for own in words]
    return sexes if sorted(sexes) == ["F", "M"] else []


def is_ditto(cell: str) -> bool:
    """Whether a cell can mean "the same as above". "Do" is a surname as well; a clerk's "do" or "Do." is not."""
    return word_key(cell) in _meanings("ditto") and cell != "Do"
