"""The four levels of truncation (Driscoll and Yarowsky, section 3.3 and Table 4).

1. The nickname is the beginning or the end of the full form.
2. The nickname is anywhere in the full form.
3. The nickname's lemma is the beginning or the end of the full form.
4. The nickname's lemma is anywhere in the full form.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from byname.nicknames.sounds import VOWELS

LEVELS = 4
_DOUBLED_END = re.compile(r"(.)\1$")


def lemma(nickname: str) -> str:
    """The nickname without the vowels added to it, and the doubling that they cause: Lizzie is Liz."""
    return _DOUBLED_END.sub(r"\1", nickname.rstrip(VOWELS)) or nickname


def truncation_levels(nickname: str, full_forms: Sequence[str]) -> NDArray[np.int8]:
    """The best level at which each full form matches; 0 where none does."""
    stem = lemma(nickname)

    def level(full_form: str) -> int:
        if stem not in full_form or full_form == nickname:
            return 0
        if nickname in full_form:
            return 1 if full_form.startswith(nickname) or full_form.endswith(nickname) else 2
        return 3 if full_form.startswith(stem) or full_form.endswith(stem) else 4

    return np.array([level(full_form) for full_form in full_forms], dtype=np.int8)


def truncation_scores(levels: NDArray[np.int8]) -> NDArray[np.float64]:
    """Levels as scores in even steps, from 1 for the first level to 0 for no match."""
    return np.where(levels > 0, (LEVELS + 1 - levels) / LEVELS, 0.0)
