"""What a folded name sounds like: a rough key, and its syllables."""

import re
from collections.abc import Sequence
from functools import cache

from byname.data import rows

VOWELS = "aeiouy"
VOWEL_RUN = re.compile(f"[{VOWELS}]+")


@cache
def _rewrites() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), sound) for pattern, sound, _ in rows("nicknames/sounds.tsv")]


def sound_keys(texts: Sequence[str]) -> list[str]:
    """One key for each text; Cathy and Kathie share theirs."""
    joined = "\n".join(texts)
    for pattern, sound in _rewrites():
        joined = pattern.sub(sound, joined)
    return joined.split("\n") if texts else []


def syllables(text: str) -> int:
    """The number of runs of vowels."""
    return len(VOWEL_RUN.findall(text))


def consonants(text: str) -> str:
    """The text without its vowels."""
    return VOWEL_RUN.sub("", text)


def rhyme(text: str) -> str:
    """The text from its first vowel on, which Rob shares with Bob and Ed with Ned."""
    first = VOWEL_RUN.search(text)
    return text[first.start() :] if first else text
