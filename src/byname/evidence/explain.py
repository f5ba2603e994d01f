"""Evidence in words, term by term."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from byname.evidence.levels import MISSING, Observed
from byname.evidence.names import CHANGEABLE, DISTANT_SPELLING
from byname.evidence.pairs import Evidence
from byname.nets.kinds import KIND_NAMES, Kind
from byname.nets.ranges import Floats
from byname.nets.weights import refine

# For each pair: the comparison, how the two sides agree, the two pieces if it compares names, and the weight.
Term = tuple[str, str, str | None, str | None, float]
TERMS = pl.List(
    pl.Struct(
        {
            "comparison": pl.String,
            "agreement": pl.String,
            "left": pl.String,
            "right": pl.String,
            "weight": pl.Float64,
        }
    )
)


def terms_of(
    evidence: Evidence, observed: Sequence[Observed], weights: Sequence[Floats], size: int
) -> list[list[Term]]:
    """Each pair's terms, without the missing ones. Their weights add up to the pair's."""
    terms: list[list[Term]] = [[] for _ in range(size)]
    for seen, weight in zip(observed, weights, strict=True):
        pairs, name = np.flatnonzero(seen.level != MISSING), seen.comparison.name
        if not len(pairs):
            continue
        if (
            (field := seen.comparison.field) is None
            or seen.kind is None
            or seen.left is None
            or seen.right is None
        ):
            told = [(seen.comparison.label(level), None, None) for level in seen.level[pairs].tolist()]
        else:
            left, right = evidence.left.terms[field], evidence.right.terms[field]
            a, b, kind = seen.left[pairs], seen.right[pairs], seen.kind[pairs]
            if (kind == Kind.SPELLING).any():
                kind = np.where(
                    (kind == Kind.SPELLING)
                    & (weight[pairs] < 0)
                    & (seen.level[pairs] % CHANGEABLE == DISTANT_SPELLING),
                    Kind.DIFFERENT,
                    refine(kind, left, a, right, b),
                )
            texts = zip(kind.tolist(), left.text[a].tolist(), right.text[b].tolist(), strict=True)
            told = [(KIND_NAMES[code], x.decode(), y.decode()) for code, x, y in texts]
            if "second" not in name and name != "middle name":
                for habit in np.flatnonzero((kind == Kind.DIFFERENT) & (weight[pairs] > 0)):
                    told[habit] = ("often paired in these files", *told[habit][1:])
        for pair, words, bits in zip(pairs.tolist(), told, weight[pairs].tolist(), strict=True):
            terms[pair].append((name, *words, bits))
    return terms


def sentence(terms: Sequence[Term]) -> str:
    """As in "given name wm/william: abbreviation +4.1; birth date: same year +4.9"."""
    parts = []
    for name, agreement, left, right, weight in terms:
        pieces = "" if left is None else f" {left}" if left == right else f" {left}/{right}"
        parts.append(f"{name}{pieces}: {agreement} {weight:+.1f}")
    return "; ".join(parts)


def terms_column(terms: Sequence[Sequence[Term]]) -> pl.Series:
    """The terms as a column of lists of `comparison, agreement, left, right, weight`."""
    fields = ("comparison", "agreement", "left", "right", "weight")
    return pl.Series(
        "terms", [[dict(zip(fields, term, strict=True)) for term in pair] for pair in terms], TERMS
    )
