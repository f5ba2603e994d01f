"""What a column holds, and of whom, from the words of its header.

The words are in `data/records/header_words.tsv`, and the roles in `roles.tsv` beside it. A repeated header, such as
a second "Age", belongs to the person that it follows.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from byname.data import rows
from byname.names.normalize import fold
from byname.records.fields import (
    DATE_PARTS,
    ENTRY_PARTS,
    MAIN_PARTS,
    PERSON_PARTS,
    PLACE_PARTS,
    TABLE_EVENTS,
    field_of,
)
from byname.records.roles import SELF, known_roles

# A longer cell is a sentence, not a header.
LONGEST_HEADER = 200
LONGEST_PHRASE_WORDS = 4
# Shorter words would be found inside any word. These few are common enough in run-together headers.
SHORTEST_STEM = 3
SHORT_STEMS = frozenset(["id", "of", "yr", "nr", "no", "ar", "dt"])
_IDENTIFIERS = ("household", "uid", "id", "key", "number")


class Header(NamedTuple):
    """A header's meaning. It is `exact` if the header has no word beyond those that give it."""

    role: str
    part: str
    exact: bool

    @property
    def field(self) -> str:
        return field_of(self.role, self.part)


@cache
def _vocabulary() -> dict[str, list[str]]:
    table = rows("records/header_words.tsv")
    return {fold(word): meaning.split("+") for meaning, _, words in table for word in words.split()}


@cache
def _english() -> frozenset[str]:
    """The English words for roles."""
    table = [row for row in rows("records/header_words.tsv") if row[0] in known_roles() and row[1] == "en"]
    return frozenset(fold(word) for *_, words in table for word in words.split())


def _words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)", " ", header)
    found = re.findall(r"[0-9]+|(?:[^\W\d_]|[\u0300-\u036f])+", spaced)
    # A small number may count people; a larger one is a year or a code.
    words = (word if word.isascii() and word.isdigit() else fold(word) for word in found)
    return [word for word in words if word and not (word.isdigit() and len(word) > 2)]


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


def _meanings(text: str) -> list[str]:
    """The meanings of the words, in their order. A number means itself."""
    words, known, found, at = _words(text), _vocabulary(), [], 0
    while at < len(words):
        ends = range(min(len(words), at + LONGEST_PHRASE_WORDS), at, -1)
        end = next((end for end in ends if "".join(words[at:end]) in known), at + 1)
        phrase = "".join(words[at:end])
        found += [phrase] if phrase.isdigit() else known.get(phrase) or _run_together(phrase) or ["unknown"]
        at = end
    return [meaning for meaning in found if meaning != "filler"]


@lru_cache(maxsize=4096)
def understand(header: str) -> Header | None:
    """The field that `header` names, if any. Its part may be one of `ID_CANDIDATES`."""
    if len(header) > LONGEST_HEADER:
        return None
    if header.strip() in ("#", "№", "N°", "Nº"):
        return Header(SELF, "number", True)
    if (key := "_".join(header.lower().split())) in (*PERSON_PARTS, *ENTRY_PARTS):
        return Header(SELF, key, True)
    # Brackets hold either a part of the meaning, "Name (father)", or advice to the transcriber.
    meanings = _meanings(re.sub(r"\(.*?\)|\[.*?\]", " ", header))
    for aside in re.findall(r"[(\[](.*?)[)\]]", header):
        if "unknown" not in (more := _meanings(aside)):
            meanings += more
    exact = "unknown" not in meanings
    if "relationship" in meanings:
        return Header(SELF, "relationship", exact)
    if set(meanings) - {"number"} == {"enumeration_district"}:
        return Header(SELF, "enumeration_district", True)
    role, rest = _role(meanings, is_english=not _english().isdisjoint(_words(header)))
    if role is None or rest & {"other", "enumeration_district"}:
        return None
    part = _part(rest - {"self", "unknown"}, role, exact)
    if part is None and exact and rest <= {"self"} and (rest or role != SELF):
        part = "name"
    return Header(role, part, exact) if part else None


def _role(meanings: list[str], *, is_english: bool) -> tuple[str | None, set[str]]:
    """The role that the words name, or None if they name several, and the other meanings."""
    roles = known_roles()
    places = [at for at, meaning in enumerate(meanings) if meaning in roles]
    chain = [meanings[at] for at in places]
    rest = {meaning for meaning in meanings if meaning not in (*roles, "of") and not meaning.isdigit()}
    numbers = {at: meaning for at, meaning in enumerate(meanings) if meaning.isdigit()}
    # "Father of the bride" is the bride's father, and so are "отец невесты" and "père épouse".
    if len(chain) > 1 and (
        "of" in meanings[places[0] : places[-1]]
        or _stands_first(chain[-1], chain[0])
        or (not is_english and roles[chain[-1]].relation == "spouse" and chain[0] in ("father", "mother"))
    ):
        chain, places = chain[::-1], places[::-1]
    if chain and "several" in roles[chain[0]].kinds and numbers:
        beside = [at for at in (places[0] + 1, places[0] - 1) if at in numbers]
        if counting := beside or ([] if roles[chain[0]].relation else list(numbers)):
            number = int(numbers.pop(counting[0]))
            chain[0] += str(number) if number > 1 else ""
    if len(chain) > 1 and chain[0] in roles and "subject" in roles[chain[0]].kinds:
        del chain[0]  # the child's father is the father
    side = {"paternal": "father", "maternal": "mother"}
    if chain and chain[-1].startswith("grand") and (sides := rest & side.keys()):
        chain[-1:] = [side[sides.pop()], chain[-1].removeprefix("grand")]
        rest -= side.keys()
    if "surname" in rest and ("2" in numbers.values() or "maternal" in rest):
        rest.add("second_surname")
    if not all(roles[word].relation for word in chain[1:]):
        return None, rest
    return "_".join(chain) or SELF, rest - side.keys()


def _stands_first(role: str, other: str) -> bool:
    """Whether `role` is no plain relative, though `other` is, and so must be the one whose relative it is."""
    first, second = known_roles()[role], known_roles()[other]
    return bool(second.relation) and not second.event and bool(first.event or not first.relation)


def _part(meanings: set[str], role: str, exact: bool) -> str | None:
    if meanings & set(_IDENTIFIERS) and "date" not in meanings:
        # "Child ID" is an id, but "Number of children" counts them.
        is_own = role == SELF or (role in ("child", "baptized", "deceased") and "number" not in meanings)
        return _identifier(meanings, exact) if is_own else None
    if meanings & {"event", "type"} and meanings <= {"event", "type"}:
        return "event" if role == SELF else None
    if "type" in meanings:
        return None
    for part in ("house_number", "street", "occupation"):
        if part in meanings:
            return part if exact and not meanings & {*DATE_PARTS, *PLACE_PARTS, "birth"} else None
    if "status" in meanings and meanings <= {"status", "state", "marriage", "married"}:
        # "Estado" is either, and its cells tell which.
        return None if not exact else "event_state" if "state" in meanings else "status"
    return _name_part(meanings) or _fact(meanings - {"status"}, exact)


def _identifier(meanings: set[str], exact: bool) -> str | None:
    if meanings - set(_IDENTIFIERS):
        return None
    part = next(part for part in _IDENTIFIERS if part in meanings)
    return part if exact else "key" if part in ("id", "key") else None


def _name_part(meanings: set[str]) -> str | None:
    if meanings & {*DATE_PARTS, *PLACE_PARTS, "sex", "age", "residence", "status"}:
        return None  # "Parish name", "Last place", "First date"
    if "given" in meanings:
        return "name" if "surname" in meanings else "given"
    if "maiden" in meanings or ("birth" in meanings and meanings & {"name", "surname"}):
        return "birth_surname"
    if "married" in meanings and meanings & {"name", "surname"}:
        return "married_surname"
    parts = ("particle", "middle", "nickname", "alias", "patronymic", "suffix", "title", "second_surname")
    return next((part for part in (*parts, "surname", "name") if part in meanings), None)


def _fact(meanings: set[str], exact: bool) -> str | None:
    if "sex" in meanings:
        return "sex"
    if "married" in meanings and meanings & {*DATE_PARTS, *PLACE_PARTS, "age"}:
        meanings = meanings | {"marriage"}
    event = next((event for event in TABLE_EVENTS if event in meanings), None)
    if "age" in meanings:
        if len(units := meanings & {"year", "month", "day"}) == 1 and "year" not in units:
            return f"age_{units.pop()}s"
        if event == "birth":
            return None
        return {"death": "death_age", "burial": "death_age", "marriage": "marriage_age"}.get(
            event or "", "age"
        )
    aspect = next((part for part in (*DATE_PARTS, *reversed(PLACE_PARTS)) if part in meanings), None)
    if len(meanings & {"year", "month", "day"}) > 1:
        aspect = "date"
    if "residence" in meanings and aspect not in DATE_PARTS:
        return "residence" if exact or aspect else None
    if event and aspect:
        return f"{event}_{aspect}"
    if not exact or meanings & {"given", "surname"} or ("name" in meanings and aspect not in PLACE_PARTS):
        return None
    return f"event_{aspect}" if aspect else f"{event}_date" if event and event != "event" else None


def names_someone(header: str) -> bool:
    """Whether `header` is plainly that of a name column."""
    found = understand(header)
    return found is not None and found.exact and found.part in MAIN_PARTS


def is_bare_role(header: str) -> bool:
    """Whether `header` is a role and no more, such as "Wife", which a cell may be too."""
    return set(_meanings(header)) <= known_roles().keys()
