"""The paper's string baselines (section 5). Its third baseline is `truncation` alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

# The paper's cutoff: names further apart than this do not match.
MAX_EDITS = 4


def substring_scores(nickname: str, full_forms: Sequence[str]) -> NDArray[np.float64]:
    """The share of each full form that the nickname makes up, if it is a substring of it."""
    return np.array([len(nickname) / len(name) if nickname in name else 0.0 for name in full_forms])


def levenshtein_scores(nickname: str, full_forms: Sequence[str]) -> NDArray[np.float64]:
    """From 1 for no edit down to 0 for more than the cutoff."""
    edits = cdist([nickname], full_forms, scorer=Levenshtein.distance, score_cutoff=MAX_EDITS)[0]
    return np.asarray(1 - edits / (MAX_EDITS + 1), dtype=np.float64)
