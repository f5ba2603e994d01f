"""What a column holds, from the words of its header."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from byname.data import rows
from byname.names.normalize import fold

RELATIVES = ("father", "mother", "spouse", "child")
NAME_PARTS = (
    *("title", "name", "given", "middle", "nickname", "patronymic", "particle"),
    *("surname", "birth_surname", "married_surname", "alias", "suffix"),
)
# The parts of which any one is enough to name a person.
MAIN_PARTS = ("name", "given", "surname", "birth_surname", "married_surname")
TABLE_EVENTS = ("birth", "baptism", "death", "burial", "marriage", "event")
DATE_PARTS = ("date", "year", "month", "day")
PLACE_PARTS = ("place", "district", "state", "country")
FIELDS = frozenset(
    [
        *("id", "uid", "household", "sex", "age", "death_age", "marriage_age", *NAME_PARTS),
        *(f"{relative}_{part}" for relative in RELATIVES for part in NAME_PARTS),
        *(f"{event}_{part}" for event in TABLE_EVENTS for part in (*DATE_PARTS, *PLACE_PARTS)),
    ]
)

# A longer cell is a sentence, not a header.
LONGEST_HEADER = 200
LONGEST_PHRASE_WORDS = 4
# Shorter words would be found inside any word. These few are common enough in run-together headers.
SHORTEST_STEM = 3
SHORT_STEMS = frozenset(["id", "of", "yr", "nr", "no", "ar", "dt"])


class Header(NamedTuple):
    """A header's field. It is `exact` if the header has no word beyond those that name the field."""

    field: str
    exact: bool


@cache
def _vocabulary() -> dict[str, list[str]]:
    table = rows("records/header_words.tsv")
    return {fold(word): meaning.split("+") for meaning, _, words in table for word in words.split()}


def _words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)", " ", header)
    return [word for word in map(fold, re.split(r"(?:[^\w\u0300-\u036f]|[\d_])+", spaced)) if word]


def _run_together(word: str) -> list[str] | None:
    """The meanings of a word that consists wholly of known words, such as "geburtsdatum"."""
    known = _vocabulary()
    tails: dict[int, list[str]] = {len(word): []}
    for start in reversed(range(len(word))):
        for end in sorted(tails, reverse=True):
            stem = word[start:end]
            if stem in known and (len(stem) >= SHORTEST_STEM or stem in SHORT_STEMS):
                tails[start] = known[stem] + tails[end]
                break
    return tails.get(0)


def _meanings(words: list[str]) -> set[str]:
    known, found, at = _vocabulary(), set(), 0
    while at < len(words):
        ends = range(min(len(words), at + LONGEST_PHRASE_WORDS), at, -1)
        end = next((end for end in ends if "".join(words[at:end]) in known), at + 1)
        phrase = "".join(words[at:end])
        found.update(known.get(phrase) or _run_together(phrase) or ["unknown"])
        at = end
    return found - {"filler"}


@lru_cache(maxsize=4096)
def understand(header: str) -> Header | None:
    """The field that `header` names, if any. "number" is a field that may serve as the id."""
    if len(header) > LONGEST_HEADER:
        return None
    if header.strip() in ("#", "№", "N°", "Nº"):
        return Header("number", True)
    if (key := "_".join(header.lower().split())) in FIELDS:
        return Header(key, True)
    # Brackets hold either a part of the meaning, "Name (father)", or advice to the transcriber.
    meanings = _meanings(_words(re.sub(r"\(.*?\)|\[.*?\]", " ", header)))
    for aside in re.findall(r"[(\[](.*?)[)\]]", header):
        if "unknown" not in (more := _meanings(_words(aside))):
            meanings |= more
    field = _field(meanings)
    return Header(field, "unknown" not in meanings) if field else None


def _field(meanings: set[str]) -> str | None:
    relatives = [relative for relative in RELATIVES if relative in meanings]
    if len(relatives) > 1 and "child" in relatives:
        relatives.remove("child")
    if "other" in meanings or len(relatives) > 1:
        return None
    owner = f"{relatives[0]}_" if relatives else ""
    rest = meanings - {"self", "unknown", *RELATIVES}
    if rest & {"id", "number", "uid", "household"} and "date" not in rest:
        # "Child ID" is an id, but "Number of children" counts them.
        is_own = not owner or (owner == "child_" and "number" not in rest)
        return _identifier(rest, "unknown" not in meanings) if is_own else None
    if part := _name_part(rest):
        return owner + part
    if not rest:
        return (
            f"{owner}name"
            if owner and "unknown" not in meanings
            else "name"
            if meanings == {"self"}
            else None
        )
    return _fact(rest, "unknown" not in meanings) if owner in ("", "child_") else None


def _identifier(meanings: set[str], exact: bool) -> str | None:
    if not exact or meanings - {"id", "number", "uid", "household"}:
        return None
    return next(field for field in ("household", "uid", "id", "number") if field in meanings)


def _name_part(meanings: set[str]) -> str | None:
    if meanings & {*DATE_PARTS, *PLACE_PARTS, "sex", "age"}:
        return None  # "Parish name", "Last place", "First date"
    if "given" in meanings:
        return "name" if "surname" in meanings else "given"
    if "maiden" in meanings or ("birth" in meanings and meanings & {"name", "surname"}):
        return "birth_surname"
    if "married" in meanings and meanings & {"name", "surname"}:
        return "married_surname"
    parts = ("particle", "middle", "nickname", "alias", "patronymic", "suffix", "title", "surname", "name")
    return next((part for part in parts if part in meanings), None)


def _fact(meanings: set[str], exact: bool) -> str | None:
    if "sex" in meanings:
        return "sex"
    if "married" in meanings and meanings & {*DATE_PARTS, *PLACE_PARTS, "age"}:
        meanings = meanings | {"marriage"}
    event = next((event for event in TABLE_EVENTS if event in meanings), None)
    if "age" in meanings:
        if meanings & {"month", "day"} or event == "birth":
            return None
        return {"death": "death_age", "burial": "death_age", "marriage": "marriage_age"}.get(
            event or "", "age"
        )
    aspect = next((part for part in (*DATE_PARTS, *reversed(PLACE_PARTS)) if part in meanings), None)
    if len(meanings & {"year", "month", "day"}) > 1:
        aspect = "date"
    if event and aspect:
        return f"{event}_{aspect}"
    if not exact or meanings & {"given", "surname"} or ("name" in meanings and aspect not in PLACE_PARTS):
        return None
    return f"event_{aspect}" if aspect else f"{event}_date" if event and event != "event" else None


def names_someone(header: str) -> bool:
    """Whether `header` is plainly that of a name column."""
    found = understand(header)
    return found is not None and found.exact and found.field.endswith(MAIN_PARTS)
