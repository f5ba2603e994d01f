"""Phonetic keys for a name or a column."""

import unicodedata
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import polars as pl

from byname.columns import as_series, column_like, library_of
from byname.cores import on_all_cores
from byname.errors import BynameError
from byname.kernel import Array
from byname.names.normalize import PLACEHOLDERS
from byname.spelling import cells
from byname.spelling.cologne import COLOGNE
from byname.spelling.daitch_mokotoff import DAITCH_MOKOTOFF
from byname.spelling.double_metaphone import DOUBLE_METAPHONE
from byname.spelling.encoder import Encoder
from byname.spelling.metaphone import METAPHONE
from byname.spelling.nysiis import NYSIIS
from byname.spelling.one_name import OneName, fits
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
# A caller who encodes name by name meets the common ones again and again. So many are remembered.
REMEMBERED = 1 << 15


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
    try:
        encoding = _encoding(method, max_length, keep_placeholders)
    except TypeError:
        # An option that cannot be hashed is refused by name.
        encoding = _encoding.__wrapped__(method, max_length, keep_placeholders)
    return encoding.of_name(data) if isinstance(data, str) else encoding.of_column(data)


class _Encoding:
    """An encoder with its options."""

    def __init__(self, encoder: Encoder, limit: int, dropped: frozenset[str]) -> None:
        self._encoder, self._limit, self._dropped = encoder, limit, dropped
        # A letter keeps its mark only where the two are one character.
        self._compose = not encoder.keeps.isascii()
        self.of_name = lru_cache(REMEMBERED)(self._of_name)

    @cached_property
    def _one_name(self) -> OneName:
        return OneName(self._encoder, self._limit, self._dropped)

    def _keys(self, text: Array, offsets: Array, compiled: bool) -> tuple[Array, Array]:
        words = fold_words(text, offsets, keeps=self._encoder.keeps, dropped=self._dropped, compiled=compiled)
        return self._encoder.keys(*words, self._limit, compiled=compiled)

    def _of_name(self, name: str) -> str | None:
        name = unicodedata.normalize("NFC", name) if self._compose else name
        if fits(name):
            return self._one_name.key(name)
        return cells.unpack_texts(*self._keys(*cells.pack_texts([name]), self._encoder.kernel.repays(0)))[0]

    def _takes_as_it_is(self, array: Any) -> bool:
        """For a database's small batches, going through Polars would take longer than encoding them."""
        is_text = str(getattr(array, "type", "")) in ("string", "large_string")
        return is_text and 0 < len(array) <= BATCH and not self._compose and self._encoder.kernel.repays(0)

    def of_column(self, data: Any) -> Any:
        if library_of(data) == "pyarrow" and self._takes_as_it_is(data):
            return cells.unpack_arrow(*self._keys(*cells.pack_arrow(data), True))
        column, encoder = as_series(data), self._encoder
        if column.is_empty():
            return column_like(column, data)
        column = column.fill_null("") if column.has_nulls() else column
        compiled = encoder.kernel.repays(0) or encoder.kernel.repays(_seconds_uncompiled(column, encoder))
        names, positions = cells.without_repeats(column, compiled=compiled)
        names = names.str.normalize("NFC") if self._compose else names

        def of_batch(row: int) -> pl.Series:
            return cells.unpack(*self._keys(*cells.pack(names.slice(row, BATCH)), compiled))

        rows = range(0, len(names), BATCH)
        keys = on_all_cores(of_batch, rows) if compiled and len(rows) > 1 else map(of_batch, rows)
        found = pl.concat(keys, rechunk=True)
        return column_like(found if positions is None else found.gather(positions), data)


@lru_cache(32, typed=True)
def _encoding(method: str, max_length: int | None, keep_placeholders: bool) -> _Encoding:
    if method not in ENCODERS:
        raise BynameError(f'"{method}" is no phonetic encoder. Choose from: {", ".join(ENCODERS)}.')
    if max_length is not None and not (isinstance(max_length, Integral) and max_length > 0):
        raise BynameError(f"max_length is {max_length!r}. Give a whole number from 1, or leave it out.")
    encoder = _ENCODERS[method]
    limit = min(int(max_length or encoder.length or UNLIMITED), UNLIMITED)
    return _Encoding(encoder, limit, frozenset() if keep_placeholders else PLACEHOLDERS)


def _seconds_uncompiled(column: pl.Series, encoder: Encoder) -> float:
    distinct: int = column.to_frame().select(pl.all().approx_n_unique()).item()
    return (distinct * encoder.microseconds + len(column) * MICROSECONDS_A_ROW) / 1e6
