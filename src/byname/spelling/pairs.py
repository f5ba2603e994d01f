"""All pairs of similar names, exactly, without comparing every name with every other."""

from collections.abc import Iterator
from numbers import Integral, Real
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from byname.columns import as_series, frame_like
from byname.cores import on_all_cores
from byname.errors import BynameError
from byname.kernel import Array
from byname.spelling import deletions, letter_sets, one_edit
from byname.spelling.measures import (
    EDITS,
    JARO_WINKLER,
    LEVENSHTEIN,
    UNSCORED,
    Found,
    Join,
    accepted,
    scorer,
    settle,
)

MEASURES = {"jaro_winkler": JARO_WINKLER, "levenshtein": LEVENSHTEIN}

# What RapidFuzz takes for one pair of a full comparison, which is the cheaper way for small inputs.
SECONDS_A_PAIR = 10e-9
# Scores of a full comparison held at once: 16 MB.
BLOCK = 2_000_000
# Similarities are rounded, since their last bit differs between the kernels and RapidFuzz's versions.
DECIMALS = 12


def similar_pairs(
    data: Any,
    other: Any = None,
    *,
    max_edits: int | None = None,
    min_similarity: float | None = None,
    measure: str | None = None,
) -> Any:
    """Every pair of distinct values within `max_edits`, or at `min_similarity` or more.

    Names are compared as given, character by character, in any script. One column gives each unordered
    pair once, with `a < b`. Two columns give `a` from `data` and `b` from `other`, equal names included.
    The frame is sorted, and its third column is `distance` (Levenshtein edits) or `similarity`, by the
    `measure` "jaro_winkler" (the default) or "levenshtein" (1 - edits / the longer length).

    >>> similar_pairs(["meyer", "meier", "smith"], max_edits=1).rows()
    [('meier', 'meyer', 1)]
    """
    kind, limit = _criterion(max_edits, min_similarity, measure)
    left = _values(data)
    right = left if other is None else _values(other)
    join = Join(left, right, within=other is None, measure=kind, limit=limit)
    search = _search_for(join)
    size = len(left) * len(right) / (2 if join.within else 1)
    found = search.pairs(join) if size and search.probe.repays(size * SECONDS_A_PAIR) else _compare_all(join)

    nothing = np.empty(0, np.int64), np.empty(0, join.score_type)
    pairs, scores = map(np.concatenate, zip(nothing, *found, strict=True))
    table = pl.DataFrame({"pair": pairs, "score": scores})
    ordered, score = table if table["pair"].is_sorted() else table.sort("pair")
    rows = ordered.to_numpy().astype("<i8", copy=False).view("<u4")
    a, b = on_all_cores(lambda side: side[0].gather(side[1]), [(left, rows[1::2]), (right, rows[::2])])
    measured = {"distance": score} if kind == EDITS else {"similarity": score.round(DECIMALS)}
    return frame_like(pl.DataFrame({"a": a, "b": b, **measured}), data)


def _search_for(join: Join) -> ModuleType:
    if join.measure != EDITS or join.limit > deletions.MOST_EDITS:
        return letter_sets
    return one_edit if join.within and join.limit == 1 else deletions


def _values(data: Any) -> pl.Series:
    return as_series(data).drop_nulls().unique().sort()


def _criterion(max_edits: object, min_similarity: object, measure: str | None) -> tuple[int, float]:
    if (max_edits is None) == (min_similarity is None):
        raise BynameError("Say how similar a pair must be: give max_edits or min_similarity, but not both.")
    if measure is not None and measure not in MEASURES:
        raise BynameError(f'"{measure}" is no measure. Choose from: {", ".join(MEASURES)}.')
    if max_edits is None:
        if not (isinstance(min_similarity, Real) and 0 <= float(min_similarity) <= 1):
            raise BynameError(f"min_similarity is {min_similarity!r}. Give a number from 0 to 1.")
        return MEASURES[measure or "jaro_winkler"], float(min_similarity)
    if not (isinstance(max_edits, Integral) and int(max_edits) >= 0):
        raise BynameError(f"max_edits is {max_edits!r}. Give a whole number from 0.")
    if measure == "jaro_winkler":
        raise BynameError("Jaro-Winkler counts no edits. Give min_similarity instead of max_edits.")
    return EDITS, float(max_edits)


def _compare_all(join: Join) -> Iterator[Found]:
    from rapidfuzz.process import cdist

    left, right = join.left.to_list(), join.right.to_list()
    step = BLOCK // max(len(right), 1) or 1
    for row in range(0, len(left), step):
        first = row + 1 if join.within else 0
        scores: Array = cdist(left[row : row + step], right[first:], scorer=scorer(join), dtype=np.float64)
        a, b = np.nonzero(accepted(scores, join.measure, join.limit))
        kept = (a <= b) | (not join.within)
        pairs, scores = ((a + row) << 32 | b + first)[kept], scores[a, b][kept]
        if join.measure == JARO_WINKLER:
            # RapidFuzz 3 may give the bonus at exactly 0.7, so its scores only choose the candidates.
            scores[:] = UNSCORED
        yield settle(join, pairs, scores)
