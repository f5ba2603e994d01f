"""The word lists in `data/names`, keyed for look-up."""

import re
from functools import cache
from typing import NamedTuple

from byname.data import rows
from byname.names.normalize import fold

LISTS = ("titles", "suffixes", "markers", "particles", "placeholders")


class Entry(NamedTuple):
    """One line of a word list. The head of each list explains its `role` and `also`."""

    language: str = ""
    role: str = ""
    sex: str = ""
    also: str = ""


def script_family(word: str) -> str:
    """By the first letter: latin, cjk (Chinese, Japanese and Korean) or other."""
    first = next(filter(str.isalpha, word), "a")
    if (
        first < "\u0370"
        or "\u1e00" <= first < "\u1f00"
        or "\ufb00" <= first < "\ufb07"
        or "Ａ" <= first <= "ｚ"
    ):
        return "latin"
    return "cjk" if "\u3005" <= first < "\ua000" or "\uac00" <= first < "\ud7b0" else "other"


def cue_key(word: str) -> str:
    """A word without its accents. Scripts are kept apart, so that the Russian сын is not the Polish syn."""
    script = "latin" if word.isascii() else script_family(word)
    return fold(word) if script == "latin" else word if script == "cjk" else "~" + fold(word)


def key_of(word: str) -> str:
    """How a word is looked up in the lists. Latin accents count, so that Lê and Văn are no particles."""
    if "/" in word or word[0].isdigit():
        return word.lower().rstrip(".")
    if word.isascii() or script_family(word) != "latin":
        return cue_key(word)
    return "".join(filter(str.isalpha, word.lower()))


@cache
def phrases() -> dict[tuple[str, ...], dict[str, Entry]]:
    """Each listed word or phrase, with and without its accents, and its entry in every list that has it."""
    found: dict[tuple[str, ...], dict[str, Entry]] = {}
    for name in LISTS:
        for phrase, *cells in rows(f"names/{name}.tsv"):
            entry, words = Entry(*cells), phrase.replace("-", " ").split()
            spellings = [tuple(map(key_of, words))]
            if not phrase.isascii():
                spellings.append(tuple(map(cue_key, words)))
            if name == "placeholders":
                spellings.append(("".join(spellings[-1]),))
            for keys in spellings if entry.role != "fused" else ():
                found.setdefault(keys, {}).setdefault(name, entry)
    return found


@cache
def listed_keys() -> frozenset[str]:
    """Every word that is listed, alone or in a phrase."""
    return frozenset(key for phrase in phrases() for key in phrase)


@cache
def phrase_lengths() -> dict[str, int]:
    """For each word that opens a listed phrase, the number of words in the longest."""
    return {phrase[0]: len(phrase) for phrase in sorted(phrases(), key=len)}


@cache
def fused_particles() -> tuple[str, ...]:
    return tuple(word for word, _, role, *_ in rows("names/particles.tsv") if role == "fused")


@cache
def endings() -> dict[str, Entry]:
    return {ending: Entry(*cells) for ending, *cells in rows("names/endings.tsv")}


@cache
def ending_pattern() -> str:
    """A pattern that finds a lower-case word's longest listed ending."""
    return f"(?:{'|'.join(map(re.escape, endings()))})$"


@cache
def cues() -> dict[str, Entry]:
    """Names that point to a language; an entry's role is the name's field."""
    return {
        cue_key(name): Entry(language, field, sex)
        for language, field, sex, names in rows("names/cues.tsv")
        for name in names.split()
    }


@cache
def hungarian_wives() -> frozenset[str]:
    """Such as "péterné", the wife of Péter, in lower case."""
    return frozenset(
        name.lower() + ending for ending, names in rows("names/husbands.tsv") for name in names.split()
    )


@cache
def relation_keys() -> frozenset[str]:
    """The first words of the titles and markers after which a relative may be named."""
    return frozenset(
        phrase[0]
        for phrase, entries in phrases().items()
        if any(entry.role in ("wife", "married", "spouse", "parent") for entry in entries.values())
    )
