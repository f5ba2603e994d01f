"""The second reading of a word in another script, where romanizing letter by letter misses the usual one.

Greek and Cyrillic are read by rule. Hebrew, Arabic, Korean, kana and Chinese are read from a list of native names,
or else by the learned model.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from byname.data import rows
from byname.names.normalize import fold
from byname.names.scripts import plain, script_of

if TYPE_CHECKING:
    from byname.names.transliteration import Array

# The share of the people in other scripts whose names the shipped frequencies do not list.
UNLISTED_PEOPLE = 0.3
# A Chinese or Korean name with its surname has at most this many characters, as a rule.
NATIVE_CHARACTERS = 3

# The rules ignore stress and breathing marks. The diaeresis and the breve make other letters, and stay.
_STRESS = re.compile("[\u0300\u0301\u0313\u0314\u0342]")
# The words that `read_ahead` has romanized.
_AHEAD = threading.local()


class Reading(NamedTuple):
    """A word's likeliest Latin spelling, and whether the shipped frequencies list that.

    `commonness` is the factor by which the word is commoner than its signs alone suggest, for the names that it may be.
    """

    text: str
    is_known: bool = False
    commonness: float = 1.0


@cache
def _rules() -> list[tuple[re.Pattern[str], re.Pattern[str], str]]:
    table = rows("names/romanization.tsv")
    return [(re.compile(when), re.compile(letters), latin) for _, when, letters, latin in table]


@cache
def native_names() -> dict[str, list[str]]:
    """The listed names of other scripts, each with its Latin forms, the most usual first."""
    table = rows("names/native.tsv")
    return {plain(word): forms.split() for _, words, forms in table for word in words.split()}


def _by_rule(word: str) -> str:
    unstressed = unicodedata.normalize("NFC", _STRESS.sub("", unicodedata.normalize("NFD", word.lower())))
    result = unstressed
    for when, letters, latin in _rules():
        if when.search(unstressed):
            result = letters.sub(latin, result)
    return fold(result)


def _shares(texts: "Array") -> "Array":
    """Each spelling's share of the given names or of the surnames, whichever is greater."""
    import numpy as np
    import polars as pl

    from byname.names.frequencies import frequencies

    wanted, shares = pl.Series(texts.ravel().astype(str)), np.zeros(texts.size)
    for table in map(frequencies, ("given", "surname")):
        places = np.minimum(table["text"].search_sorted(wanted).to_numpy(), len(table) - 1)
        listed = (table["text"].gather(places) == wanted).to_numpy()
        np.maximum(shares, table["p"].to_numpy()[places] * listed, out=shares)
    return shares.reshape(texts.shape)


def learned_readings(words: Sequence[str], script: str) -> list[Reading]:
    """What the model makes of words in one script. Of its likeliest spellings it prefers the names that people bear."""
    import numpy as np

    from byname.names.transliteration import letters_of, transliterator

    model, readings = transliterator(script), [Reading(fold(word)) for word in words]
    for places, numbers in model.batches(words):
        texts, probability = model.likeliest(model.chances(model.units(numbers)))
        background = model.background_bits(letters_of(texts.ravel())).reshape(texts.shape)
        borne = probability * _shares(texts) * np.exp2(background.astype(float)) * (1 - UNLISTED_PEOPLE)
        likely = (borne + probability * UNLISTED_PEOPLE) * (np.strings.str_len(texts) > 1)
        best = np.where(texts[:, :, None] == texts[:, None], likely[:, None], 0).sum(2).argmax(1)
        for row, (place, rank) in enumerate(zip(places.tolist(), best.tolist(), strict=True)):
            text = texts[row, rank].decode() or readings[place].text
            readings[place] = Reading(text, bool(borne[row, rank]), UNLISTED_PEOPLE + borne[row].sum())
    return readings


def romanize_all(words: Sequence[str]) -> list[str]:
    """`romanize` for each word, many times quicker than one by one."""
    texts, unlisted = [], dict[str, list[int]]()
    for place, word in enumerate(words):
        script = script_of(word)
        forms = native_names().get(plain(word)) if script else None
        texts.append(fold(forms[0]) if forms else _by_rule(word))
        if script not in (None, "cyrillic") and not forms:
            unlisted.setdefault(str(script), []).append(place)
    for script, places in unlisted.items():
        for place, reading in zip(
            places, learned_readings([words[at] for at in places], script), strict=True
        ):
            if script != "han" or (reading.is_known and len(words[place]) > 1):
                texts[place] = reading.text
    return texts


def read_ahead(words: Iterable[str]) -> None:
    """Romanize in one batch the words that `romanize` is about to be asked for one by one."""
    wanted = [word for word in words if (script := script_of(word)) and _needs_model(word, script)]
    _AHEAD.words = dict(zip(wanted, romanize_all(wanted), strict=True))


def romanize(word: str) -> str:
    """`word` folded as Latin records would have it: Σταύρος is "stavros", Григорій "hryhorii", כהן "cohen"."""
    return getattr(_AHEAD, "words", {}).get(word) or romanize_all([word])[0]


@cache
def _transcribing() -> frozenset[str]:
    return frozenset(row[0] for row in rows("names/transcription.tsv"))


def _needs_model(word: str, script: str) -> bool:
    """Whether the word may be a foreign name, or one whose letters do not say how it sounds."""
    if script == "han":
        return len(word) >= NATIVE_CHARACTERS and _transcribing().issuperset(word)
    if script == "hangul":
        surname = max((size for size in (1, 2) if word[:size] in native_names()), default=0)
        return not surname or len(word) >= surname + NATIVE_CHARACTERS
    return script != "cyrillic"


def is_one_name(word: str) -> bool:
    """Whether a word in Chinese, Japanese or Korean is no surname with a given name: it is foreign, or in kana."""
    if not (script := script_of(word)):
        return False
    if script == "han" and len(word) > 1 and word in native_names():
        return True
    return _needs_model(word, script) and (script != "han" or romanize(word) != fold(word))


def surname_reading(characters: str) -> str:
    """The usual Latin form of a Chinese, Japanese or Korean surname: 박 is "park"."""
    return fold(native_names().get(plain(characters), [characters])[0])
