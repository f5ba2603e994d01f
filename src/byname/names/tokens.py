"""Cutting text into tokens. A token's shape is all that the grammar sees of it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from byname.names import lexicon
from byname.names.lexicon import Entry
from byname.names.marks import restored
from byname.names.normalize import PLACEHOLDERS, fold
from byname.names.romanize import is_one_name, romanize, surname_reading

# A chunk is what stands between spaces. The pattern means the same to Python and to Polars.
CHUNK = r"[^\s\x00-\x1f,;]+|[,;]"
# Shorter than this, what follows a particle is more likely the end of a word than a name (Vanderen).
MIN_STEM_LETTERS = 3
# Capitals in a word this short may be initials or an abbreviation (JH, WM) rather than the mark of a surname.
SHORT_LETTERS = 3
SMALL_LETTERS = 2
# An ending counts only after this many letters: Sen and Eva are not made of one.
MIN_ROOT_LETTERS = 2
# Marks around a placeholder this long only adorn it (*Unknown*). A shorter one may be part of a name (_UNK).
MIN_MARKED_PLACEHOLDER = 7

_LETTER = r"[^\W\d_]"
_APOSTROPHES = "'’‘`´ʼ"
_MARKS = {
    **dict.fromkeys('"“”„«»', '"'),
    **dict.fromkeys(",;，、", ","),
    **dict(zip("/()[]{}<>（）&", "/()[][][]()&", strict=True)),
}
_RUN = re.compile(rf"[{re.escape(''.join(_MARKS))}]|[^{re.escape(''.join(_MARKS))}]+")
_SLASHED = re.compile(rf"(?<![^(\[]){_LETTER}(?:/{_LETTER})+\.?(?![^)\]])")
# Soft hyphens, the Arabic line that only stretches a word, and marks of no width.
_UNSEEN = re.compile("[\u00ad\u0640\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf'^([OoDd])"(?={_LETTER})', r"\1'"),
        (rf"^[{_APOSTROPHES}](.{{2,}})[{_APOSTROPHES}]$", r'"\1"'),
        # Namesakes and children without names are numbered: "Henry_(2)", "Son_2", "Child_#3".
        (rf"(?<={_LETTER})(\.?)_(?:#?\d+|\(\d+\))$", r"\1"),
        # Unread letters: "B(?)rnes", "Bar[...]".
        (rf"\(\?\)(?={_LETTER})", "_"),
        (rf"(?<={_LETTER})\[[-.…*]+\]|\[[-.…*]+\](?={_LETTER})", "*"),
        # Letters that an editor supplied: "Wil(lia)m".
        (rf"(?<={_LETTER})\((?!sic\b)([a-zß-ÿ_]+)\)", r"\1"),
    ]
]
_HYPHEN = re.compile(r"(?<![-‐‑–])[-‐‑–](?![-‐‑–])")
_UNREAD = re.compile(rf"(\*+|\.{{3,}}|…|-{{2,}}|—+)|(_|\?(?=\?*{_LETTER})|(?<={_LETTER})\d(?={_LETTER}))")
_NUMBER = re.compile(r"\W*\d+(st|nd|rd|th|d|er|e)?[\W\d]*", re.IGNORECASE)
# The marks that part the words of a foreign name in Chinese and Japanese.
_BETWEEN_NAMES = re.compile("[・·‧•＝゠]")
# Spellings that French, Catalan and Spanish names in -né never have.
_HUNGARIAN = re.compile("[áíóöőúű]|cs|gy|sz|zs")
_DOTTED = re.compile(r"[^.]*\.+|[^.]+")
_PARTICLE_END = re.compile(rf"[{_APOSTROPHES}]|(?<=[a-z])(?=[A-Z])")


class Shape(NamedTuple):
    """What the grammar needs to know about a token."""

    kind: str  # word, initial, number, gap (no letters: "?", "___"), wife (Hungarian -né), or a punctuation mark
    glue: str = " "  # what stands before it: a space, a hyphen or nothing
    key: str = ""  # set only if a word list holds it
    case: str = ""  # upper, lower, title; empty for a capital initial and for scripts without case
    end: str = ""  # a full stop, or an apostrophe
    script: str = "latin"
    ending: Entry | None = None
    cue: Entry | None = None
    has_stem: bool = False
    respelled: bool = False
    is_short: bool = False  # set only for words in capitals
    is_opened: bool = False  # by an apostrophe, which may be a quotation mark
    is_small: bool = False  # of two letters in lower case, as most prepositions are


class Token(NamedTuple):
    shape: Shape
    written: str
    text: str = ""
    stem: str = ""  # `text` without a particle that is written as one with it
    respelled: str = ""  # `text` in its other romanization


def tokenize(text: str) -> list[Token]:
    return [token for chunk in re.findall(CHUNK, restored(text)) for token in tokens_of(chunk)]


@lru_cache(maxsize=20_000)
def tokens_of(chunk: str) -> tuple[Token, ...]:
    """The tokens of one chunk: `(J.H.` has three."""
    chunk = unicodedata.normalize("NFC", _UNSEEN.sub("", chunk))
    if chunk.removesuffix(".").isalpha():
        return tuple(map(_standing_alone, _words(chunk, " ")))
    for pattern, replacement in _REPAIRS:
        chunk = pattern.sub(replacement, chunk)
    slashed = _SLASHED.search(chunk)
    if slashed and lexicon.key_of(slashed[0]) in lexicon.listed_keys():
        runs = [*chunk[: slashed.start()], slashed[0], *chunk[slashed.end() :]]
    else:
        runs = _RUN.findall(chunk)
    tokens: list[Token] = []
    for run in runs:
        glue = "" if tokens else " "
        tokens += [Token(Shape(_MARKS[run], glue), run)] if run in _MARKS else _cut(run, glue)
    return tuple(tokens)


def _standing_alone(token: Token) -> Token:
    """A capital initial between spaces is no part of a listed phrase such as "J.P.", unless it is "N. N."."""
    shape = token.shape
    if shape.kind != "initial" or shape.case or shape.key in ("", "n"):
        return token
    entries = lexicon.phrases().get((shape.key,), {})
    is_listed = "suffixes" in entries or ("particles" in entries and not shape.end)
    return token if is_listed else token._replace(shape=shape._replace(key=""))


def _cut(run: str, glue: str) -> Iterator[Token]:
    """The tokens of a run without brackets, cut at hyphens and at full stops."""
    if _NUMBER.fullmatch(run):
        key = lexicon.key_of(run)
        yield Token(Shape("number", glue, key if key in lexicon.listed_keys() else ""), run)
    elif not fold(run):
        if any(mark in run for mark in "?_-*–—…") or ".." in run:
            yield Token(Shape("gap", glue, end="?" if run == "?" else "-" if run in "-–" else ""), run)
    elif placeholders := _joined_placeholders(run):
        for word in placeholders:
            yield from _words(word, " ")
    elif re.search(r"[a-z]_(?:[A-Z]|\d+[a-z]{2}$)", run):
        # Some programs allow no space in a name: "de_Vere", "King_of_France", "Waldegrave_2nd".
        for word in filter(None, run.split("_")):
            yield from _cut(word, " ")
    else:
        for part in filter(fold, _HYPHEN.split(run)):
            for word in _split_at_stops(part):
                yield from _words(word, glue)
                glue = ""
            glue = "-"


def _joined_placeholders(run: str) -> list[str]:
    """The words of such as "Twin-Boy", "Five_children" and "Son2", if none of them is a name."""
    words = re.findall(r"[^-_#\d]+", run)
    is_joined = len(words) > 1 or re.search(r"\d", run)
    listed = (lexicon.phrases().get((lexicon.key_of(word),), {}) for word in words)
    return words if is_joined and all("placeholders" in entries for entries in listed) else []


def _split_at_stops(part: str) -> list[str]:
    """Part "J.H." and "Wm.Smith" into words, but not a clerk's raised letters: "Eliz.th.", "W.m"."""
    words: list[str] = []
    for after in _DOTTED.findall(part):
        before, letters = words[-1] if words else "", fold(after)
        is_new = before.islower() and len(fold(before)) == 1 if after[0].islower() else letters != "th"
        if not words or (is_new and letters and fold(before) and not before.endswith("...")):
            words.append(after)
        else:
            words[-1] += after
    return words


@cache
def _ending_pattern() -> re.Pattern[str]:
    return re.compile(lexicon.ending_pattern())


@cache
def _cjk_pattern() -> re.Pattern[str]:
    surnames = [name for name in lexicon.cues() if lexicon.script_family(name) == "cjk"]
    return re.compile("|".join([*sorted(surnames, key=len, reverse=True), "."]))


def _words(written: str, glue: str) -> list[Token]:
    """One token, except in the scripts that leave no space after the surname: there, one a character."""
    script = "latin" if written.isascii() else lexicon.script_family(written)
    if script == "latin" and _is_hungarian_wife(written):
        return [_word(written[:-2], glue, script), Token(Shape("wife", ""), written[-2:])]
    if script != "cjk":
        return [_word(written, glue, script)] if fold(written) else []
    words = list(filter(fold, _BETWEEN_NAMES.split(written)))
    if len(words) == 1 and is_one_name(written):
        # It is not cut into characters, but still stands first if it is a surname: 山田 花子.
        token = _word(words[0], glue, "other")
        is_native = not re.search("[\u30a0-\u30ff]", written)  # katakana spells foreign names
        return [token._replace(shape=token.shape._replace(script="eastern")) if is_native else token]
    if len(words) > 1:
        return [_word(word, " " if i else glue, "other") for i, word in enumerate(words)]
    characters = filter(fold, _cjk_pattern().findall(written))
    return [_word(character, "" if i else glue, script, i == 0) for i, character in enumerate(characters)]


def _is_hungarian_wife(written: str) -> bool:
    """Whether a word is a husband's name and -né, as in Jánosné and Kovácsné, and no name such as Dieudonné."""
    word = written.lower()
    return word in lexicon.hungarian_wives() or (word.endswith("né") and bool(_HUNGARIAN.search(word)))


def _word(written: str, glue: str, script: str, is_first: bool = False) -> Token:
    letters = fold(written)
    is_plain = written.isalpha()
    text = letters if is_plain else _with_unread(written)
    key = lexicon.key_of(written) if text == letters else ""
    if not is_plain and text.strip("_*") in PLACEHOLDERS and len(letters) >= MIN_MARKED_PLACEHOLDER:
        key = text = letters
    is_initial = len(written) == 1 if is_plain else text == letters and sum(map(str.isalpha, written)) == 1
    is_initial &= script != "cjk"
    if is_initial:
        text = text[0]
    case = "lower" if written.islower() else "upper" if written.isupper() else "title"
    if written.lower() == written.upper() or (is_initial and case == "upper"):
        case = ""
    end = "." if written[-1] == "." else ""
    if written[-1] in _APOSTROPHES or written[0] in _APOSTROPHES:
        end = "'"
    stem = _stem(written, text)
    respelled = romanize(written) if script == "other" and text == letters and not is_initial else text
    if is_first:
        respelled = surname_reading(written)
    ending = _ending_pattern().search(written.lower()[MIN_ROOT_LETTERS:])
    shape = Shape(
        "initial" if is_initial else "word",
        glue,
        key if key in lexicon.listed_keys() else "",
        case,
        end,
        script,
        lexicon.endings()[ending[0]] if ending else None,
        lexicon.cues().get(lexicon.cue_key(written)) if key else None,
        stem != text,
        respelled != text,
        case == "upper" and len(text) <= SHORT_LETTERS,
        written[0] in _APOSTROPHES,
        case == "lower" and len(text) == SMALL_LETTERS,
    )
    return Token(shape, written, text, stem, respelled)


def _with_unread(written: str) -> str:
    """The folded word, with `_` for each unread letter and `*` for each unread run."""
    parts = _UNREAD.split(written)
    marks = ["*" if run else "_" for run in parts[1::3]]
    return "".join(fold(letters) + mark for letters, mark in zip(parts[::3], [*marks, ""], strict=True))


def _stem(written: str, text: str) -> str:
    """What follows a particle in the same word: d'Arcy, DeWitt, Vanderberg. Otherwise all of `text`."""
    particle = next((fused for fused in lexicon.fused_particles() if text.startswith(fused)), "")
    if not particle and (end := _PARTICLE_END.search(written)):
        start = fold(written[: end.start()])
        entry = lexicon.phrases().get((start,), {}).get("particles")
        particle = start if entry and entry.role == "particle" else ""
    stem = text.removeprefix(particle)
    return stem if len(stem.strip("_*")) >= MIN_STEM_LETTERS else text
