"""Phonetic keys for a name or a column."""

import unicodedata
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from byname.columns import as_series, column_like
from byname.cores import on_all_cores
from byname.errors import BynameError
from byname.kernel import Array
from byname.names.placeholders import PLACEHOLDERS
from byname.spelling import cells
from byname.spelling.cologne import COLOGNE
from byname.spelling.daitch_mokotoff import DAITCH_MOKOTOFF
from byname.spelling.double_metaphone import DOUBLE_METAPHONE
from byname.spelling.encoder import Encoder
from byname.spelling.metaphone import METAPHONE
from byname.spelling.nysiis import NYSIIS
from byname.spelling.soundex import SOUNDEX
from byname.spelling.words import fold_words

_ENCODERS = {
    "soundex": SOUNDEX,
    "nysiis": NYSIIS,
    "metaphone": METAPHONE,
    "double_metaphone": DOUBLE_METAPHONE,
    "daitch_mokotoff": DAITCH_MOKOTOFF,
    "cologne": COLOGNE,
}
ENCODERS = tuple(_ENCODERS)

# Names are encoded this many at a time, so that the buffers stay in a core's cache.
BATCH = 16_384
# What Polars takes to find a row among the distinct names.
MICROSECONDS_A_ROW = 0.05
# Longer than any key of the longest name.
UNLIMITED = 1 << 30
# No letter gives a key more than two characters (x is KS); padding and a space add up to seven.
CHARACTERS_A_LETTER, CHARACTERS_A_KEY = 2, 8


def encode(data: Any, method: str, *, max_length: int | None = None, keep_placeholders: bool = False) -> Any:
    """The phonetic key of a name, or of each name in a list or a pandas, Polars or Arrow column.

    Each cell is one piece: it is folded to the letters a to z, and not split into words.
    Several keys are joined by a space. A missing, letterless or placeholder cell gives a missing key.
    `max_length` replaces the method's usual length of a key; `keep_placeholders` codes "Unknown" too.

    >>> encode("Müller", "soundex")
    'M460'
    >>> encode(["Schneider", "Unknown"], "double_metaphone")
    ['XNTR SNTR', None]
    """
    if method not in ENCODERS:
        raise BynameError(f'"{method}" is no phonetic encoder. Choose from: {", ".join(ENCODERS)}.')
    if max_length is not None and not (isinstance(max_length, Integral) and max_length > 0):
        raise BynameError(f"max_length is {max_length!r}. Give a whole number from 1, or leave it out.")
    encoder = _ENCODERS[method]
    limit = min(int(max_length or encoder.length or UNLIMITED), UNLIMITED)
    dropped = frozenset() if keep_placeholders else PLACEHOLDERS

    def keys_of(text: Array, offsets: Array, compiled: bool) -> tuple[Array, Array]:
        letters, starts = fold_words(text, offsets, keeps=encoder.keeps, dropped=dropped, compiled=compiled)
        room = encoder.most_keys * (CHARACTERS_A_LETTER * len(letters) + CHARACTERS_A_KEY * len(starts))
        keys, ends = np.empty(room, np.uint8), np.zeros(len(starts), np.int64)
        encoder.kernel(letters, starts, limit, keys, ends, *encoder.tables(), compiled=compiled)
        return keys, ends

    # A letter keeps its mark only where the two are one character.
    compose = not encoder.keeps.isascii()
    if isinstance(data, str):
        packed = cells.pack_texts([unicodedata.normalize("NFC", data) if compose else data])
        return cells.unpack_texts(*keys_of(*packed, encoder.kernel.repays(0)))[0]

    column = as_series(data)
    if column.is_empty():
        return column_like(column, data)
    column = column.fill_null("") if column.has_nulls() else column
    compiled = encoder.kernel.repays(0) or encoder.kernel.repays(_seconds_uncompiled(column, encoder))
    names, positions = cells.without_repeats(column, compiled=compiled)
    names = names.str.normalize("NFC") if compose else names

    def of_batch(row: int) -> pl.Series:
        packed = cells.pack(names.slice(row, BATCH), compiled=compiled)
        return cells.unpack(*keys_of(*packed, compiled), compiled=compiled)

    rows = range(0, len(names), BATCH)
    keys = on_all_cores(of_batch, rows) if compiled and len(rows) > 1 else map(of_batch, rows)
    found = pl.concat(keys, rechunk=True)
    return column_like(found if positions is None else found.gather(positions), data)


def _seconds_uncompiled(column: pl.Series, encoder: Encoder) -> float:
    distinct: int = column.to_frame().select(pl.all().approx_n_unique()).item()
    return (distinct * encoder.microseconds + len(column) * MICROSECONDS_A_ROW) / 1e6
