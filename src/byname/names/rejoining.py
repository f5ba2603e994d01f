"""Surnames that were cut at their space: "Van Buren Abram" entered as the surname Van and the given names Buren Abram.

A list with the surname first is often split into columns so. The census rows of Union Army, a measured set, prompted
this.
"""

from functools import cache, lru_cache

import polars as pl

from byname.names import lexicon
from byname.names.normalize import fold
from byname.names.word_odds import given_odds

# A shorter word is an initial or an abbreviation.
SHORTEST_STEM = 3
# These are common surnames in Asia, and some of their bearers' names look French: Le Long, Du Bin.
ASIAN_SURNAMES = ("le", "du", "di", "do")


@cache
def _particles() -> dict[str, bool]:
    """The particles of one word, and whether each is also a name."""
    return {
        keys[0]: bool(entry.also)
        for keys, entries in lexicon.phrases().items()
        if (entry := entries.get("particles")) and entry.role in ("particle", "prefix")
        if len(keys) == 1 and len(keys[0]) > 1 and keys[0] not in ASIAN_SURNAMES
    }


@cache
def _written_particles() -> pl.Series:
    cases = [form for key in _particles() for form in (key, key.title(), key.upper())]
    return pl.Series([*cases, *(f"{form}." for form in cases)]).implode()


@lru_cache(maxsize=10_000)
def _is_stem(particle: str, word: str) -> bool:
    """Whether the word is the rest of the surname. After a particle that is a name too, both signs must say so."""
    signs = given_odds(fold(particle + word)) < 0, given_odds(fold(word)) <= 0
    return len(word) >= SHORTEST_STEM and (all(signs) if _particles()[particle] else any(signs))


def rejoined(given: pl.Series, surname: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The two columns, with each surname that is a bare particle given back its stem from the given names."""
    rows = surname.is_in(_written_particles()).arg_true()
    if rows.is_empty():
        return given, surname
    keys = surname.gather(rows).str.to_lowercase().str.strip_chars_end(".")
    words = given.gather(rows).str.extract(r"^(\p{L}+)(?: |$)").fill_null("")
    cut = pl.Series([_is_stem(*pair) for pair in zip(keys, words, strict=True)], dtype=pl.Boolean)
    if not cut.any():
        return given, surname
    rows, words = rows.filter(cut), words.filter(cut)
    rest = given.gather(rows).str.extract(r" +(.+)")
    return given.clone().scatter(rows, rest), surname.clone().scatter(
        rows, surname.gather(rows) + " " + words
    )
