"""Seed phrases, and the patterns that find them in text. `data/nicknames/seeds.tsv` explains the notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from byname.data import rows
from byname.errors import BynameError
from byname.files import PathLike
from byname.records import read_table

FULL, NICK, SURNAME, GAP = "FULL", "NICK", "SURNAME", "..."
QUOTES = "\"“”„«»‘’‚'"
# A gap is a clause or two about oneself. Anything longer has moved on to another subject.
GAP_CHARACTERS = 120
TOKEN = re.compile(r"\.\.\.|\w[\w'|-]*\??|\S")

# Python's patterns have no class for capitals. These are those of the Latin, Greek and Cyrillic alphabets.
_CAPITAL = "[" + "".join(filter(str.isupper, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)]))) + "]"
NAME_WORD = rf"(?<![\w-]){_CAPITAL}[^\W\d_]{{0,30}}(?:[-'’]{_CAPITAL}[^\W\d_]{{0,30}})?(?![\w-])"
_PARTICLES = r"(?:(?:van|von|de|del|della|der|den|di|da|du|dos|la|le|y) ){0,2}"
_PART = rf"(?:{_CAPITAL}\.|{NAME_WORD})"
_SLOTS = {
    FULL: rf"(?P<full>{NAME_WORD}(?: {_PARTICLES}{_PART}){{0,5}})",
    NICK: rf"(?P<nick>{NAME_WORD})",
    SURNAME: rf"{_PARTICLES}(?P<surname>{NAME_WORD})",
    GAP: rf"(?P<gap>.{{0,{GAP_CHARACTERS}}}?)",
    '"': f"[{QUOTES}]",
}
_BETWEEN = rf"[ ,:;(—–{QUOTES}-]{{0,5}}"
# Biographies put the dates of a life straight after the name.
_DATES = r"(?: \([^()]{0,100}\))?"
_SENTENCE_END = re.compile(r"[.!?](?: |$)")


class Statement(NamedTuple):
    """Somebody's word that a person with these given names, as written, went by a nickname."""

    nickname: str
    given: tuple[str, ...]
    surname: str
    sure: bool
    text: str


@dataclass(frozen=True)
class Seed:
    """A phrase with the slots FULL and NICK. A `sure` one is believed even of two unlike names."""

    phrase: str
    sure: bool = False

    def __post_init__(self) -> None:
        full, nick, *optional = map(self._tokens.count, (FULL, NICK, SURNAME, GAP))
        if full != 1 or nick != 1 or max(optional) > 1:
            raise BynameError(
                f'"{self.phrase}" is not a seed phrase. Write FULL and NICK once each, and SURNAME and ... '
                'at most once, as in "FULL known as NICK".'
            )

    def statements(self, entry: str, lowered: str) -> Iterator[Statement]:
        """What one entry says in this phrase. `lowered` is the entry in lower case, to rule most out fast."""
        if not all(any(cue in lowered for cue in cues) for cues in self._cues):
            return
        start = 0
        while found := self._pattern.search(entry, start):
            gap = found.groupdict().get("gap") or ""
            if gap and self._opening.search(gap):
                # The opening words again: somebody else has begun to speak.
                start = found.start("gap")
                continue
            start = found.end()
            words, surname = found["full"].split(), found.groupdict().get("surname")
            if not surname and len(words) > 1:
                surname = words.pop()
            sure = self.sure and not _SENTENCE_END.search(gap)
            yield Statement(found["nick"], tuple(words), surname or "", sure, found[0])

    def query(self, slot: str, name: str) -> str:
        """A web search for the phrase with a name in one slot: each unbroken run of words, in quotes."""
        words = [name if token == slot else token.split("|")[0] for token in self._tokens]
        breaks = {*_SLOTS, *(token.split("|")[0] for token in self._tokens if token.endswith("?"))}
        runs = groupby(words, breaks.__contains__)
        return " ".join(f'"{" ".join(run)}"' for is_break, run in runs if not is_break)

    @cached_property
    def _tokens(self) -> list[str]:
        return TOKEN.findall(self.phrase.replace("’", "'"))

    @cached_property
    def _cues(self) -> list[list[str]]:
        """For each word or mark that must occur, its alternatives."""
        needed = [token for token in self._tokens if token not in _SLOTS and not token.endswith("?")]
        quotes = [list(QUOTES)] if '"' in self._tokens else []
        return [[word.split("'")[-1] for word in token.lower().split("|")] for token in needed] + quotes

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(_expression(self._tokens))

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        """The words before the first slot; if there are none, any further name."""
        words = self._tokens[: min(map(self._tokens.index, (FULL, NICK)))]
        return re.compile(_expression(words) if words else NAME_WORD)


def _expression(tokens: list[str]) -> str:
    pattern = ""
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before is None or GAP in (before, token):
            joint = ""
        elif _is_mark(before) or _is_mark(token):
            joint = ",? ?"
        else:
            pattern += _DATES if before == FULL else ""
            joint = _BETWEEN
        optional = token.endswith("?") and not _is_mark(token)
        pattern += f"(?:{joint}{_word(token[:-1])})?" if optional else joint + _word(token)
    return pattern


def _is_mark(token: str) -> bool:
    return len(token) == 1 and not token.isalnum()


def _word(token: str) -> str:
    if token in _SLOTS or _is_mark(token):
        return _SLOTS.get(token, re.escape(token))
    choices = "|".join(re.escape(word).replace("'", "['’]") for word in token.split("|"))
    return rf"\b(?i:{choices})\b"


def shipped_seeds(language: str = "en") -> list[Seed]:
    """The phrases of a language, and those that hold in all."""
    listed = rows("nicknames/seeds.tsv")
    return [Seed(phrase, bool(sure)) for phrase, tongue, sure in listed if tongue in (language, "")]


def read_seeds(path: PathLike) -> list[Seed]:
    """The phrases in a table's column `phrase`; those with "yes" in a column `sure` are sure."""
    table = read_table(path, headers=["phrase", "sure"])
    if "phrase" not in table.columns:
        raise BynameError(f"{path}: no column is called phrase. Put that word above the phrases.")
    try:
        listed = table.drop_nulls("phrase").iter_rows(named=True)
        return [Seed(row["phrase"], (row.get("sure") or "").lower() == "yes") for row in listed]
    except BynameError as error:
        raise BynameError(f"{path}: {error}") from None
