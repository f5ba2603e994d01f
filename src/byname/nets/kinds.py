"""The kinds of variation that join two names."""

from enum import IntEnum


class Kind(IntEnum):
    """Where two kinds compose, as in a misspelled nickname, the later one names the pair."""

    EXACT = 0
    SCRIPT = 1
    SPELLING = 2
    MISREADING = 3
    INFLECTION = 4
    ABBREVIATION = 5
    NICKNAME = 6
    TRANSLATION = 7
    LATIN = 8
    INITIAL = 9
    WILDCARD = 10
    USER = 11
    DIFFERENT = 12


KIND_NAMES = tuple(kind.name.lower() for kind in Kind)
