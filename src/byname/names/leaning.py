"""What the frequencies say about a word: whether it leans to a given name or a surname, and to which sex."""

from bisect import bisect_left
from functools import cache, lru_cache
from typing import Any

import numpy as np
import polars as pl

from byname.names.frequencies import frequencies

# The share of a name that a table lacks: about that of the rarest names in it.
UNSEEN_SHARE = 2e-7
# A lean counts steps of this many nats (odds of 7 to 1) from -3, surely a surname, to 3, surely a given name.
# It is coarse so that many names share a pattern, which is then parsed once.
LEAN_STEP = 2.0
MAX_LEAN = 3
# Clerks' errors give even John a few women, so a sex is a large majority.
SEX_MAJORITY = 0.9
SEXES = ("", "F", "M")


def _leaning(given: Any, female: Any, surname: Any) -> tuple[Any, Any]:
    """The lean and the index into `SEXES`, for numbers or for arrays of them. An unknown word leans 0."""
    odds = np.log((given + UNSEEN_SHARE) / (surname + UNSEEN_SHARE))
    lean = np.sign(odds) * np.minimum(np.ceil(np.abs(odds) / LEAN_STEP), MAX_LEAN)
    return lean, (female >= SEX_MAJORITY) * 1 + (female <= 1 - SEX_MAJORITY) * 2


@cache
def _columns(field: str) -> tuple[pl.Series, ...]:
    return tuple(frequencies(field).rechunk())


def _shares(field: str, text: str) -> tuple[float, float]:
    texts, p, female = _columns(field)
    row = bisect_left(texts, text)
    if row == len(texts) or texts[row] != text:
        return 0.0, np.nan
    return p[row], np.nan if female[row] is None else female[row]


@lru_cache(maxsize=50_000)
def leaning(text: str) -> tuple[int, int]:
    """One folded word's lean, and its sex as an index into `SEXES`."""
    lean, sex = _leaning(*_shares("given", text), _shares("surname", text)[0])
    return int(lean), int(sex)


def leanings(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """`leaning` for a column."""
    given, surname = (
        texts.to_frame("text").join(frequencies(field), on="text", how="left", maintain_order="left")
        for field in ("given", "surname")
    )
    lean, sex = _leaning(
        given["p"].fill_null(0).to_numpy(), given["female"].to_numpy(), surname["p"].fill_null(0).to_numpy()
    )
    return pl.Series("lean", lean).cast(pl.Int32), pl.Series("sex", sex).cast(pl.Int32)
