"""Evidence in words, term by term."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids
from byname.evidence.alignment import AGREEMENTS, DISTANT_SPELLING
from byname.evidence.levels import Observations, Observed
from byname.evidence.pairs import Evidence
from byname.nets.kinds import KIND_NAMES, Kind
from byname.nets.weights import refine

# One term of a pair's weight: the comparison, how the sides agree, the two pieces if it compares names, and bits.
Term = tuple[str, str, str | None, str | None, float]
OFTEN_PAIRED = "often paired in these files"
_TERM = pl.Schema(
    dict.fromkeys(("comparison", "agreement", "left", "right"), pl.String) | {"weight": pl.Float64}
)


def _of_names(evidence: Evidence, seen: Observed, pairs: Ids, weight: Floats) -> list[tuple[str, str, str]]:
    """The kind of variation, and the two pieces."""
    assert seen.left is not None and seen.right is not None and seen.kind is not None
    left, right = (side.terms[str(seen.comparison.vocabulary)] for side in (evidence.left, evidence.right))
    a, b, kind = seen.left[pairs], seen.right[pairs], seen.kind[pairs]
    if (kind == Kind.SPELLING).any():
        distant = seen.comparison.each("key", "")[seen.level[pairs]] == AGREEMENTS[DISTANT_SPELLING]
        kind = np.where(
            (kind == Kind.SPELLING) & (weight < 0) & distant, Kind.DIFFERENT, refine(kind, left, a, right, b)
        )
    learned = (kind == Kind.DIFFERENT) & (weight > 0)
    words = [
        OFTEN_PAIRED if often else KIND_NAMES[code]
        for code, often in zip(kind.tolist(), learned.tolist(), strict=True)
    ]
    return [
        (word, x.decode(), y.decode())
        for word, x, y in zip(words, left.text[a].tolist(), right.text[b].tolist(), strict=True)
    ]


def terms_of(
    evidence: Evidence, observed: Observations, weights: Mapping[str, Floats], size: int
) -> list[list[Term]]:
    """Each pair's terms, without the missing ones. Their weights add up to the pair's."""
    terms: list[list[Term]] = [[] for _ in range(size)]
    for key, seen in observed.items():
        if not len(pairs := seen.level.nonzero()[0]):
            continue
        weight, comparison = weights[key][pairs], seen.comparison
        told: Sequence[tuple[str, str | None, str | None]]
        if seen.kind is None:
            told = [(comparison.levels[level - 1].label, None, None) for level in seen.level[pairs].tolist()]
        else:
            told = _of_names(evidence, seen, pairs, weight)
        for pair, words, bits in zip(pairs.tolist(), told, weight.tolist(), strict=True):
            terms[pair].append((comparison.label, *words, bits))
    return terms


def sentence(terms: Sequence[Term]) -> str:
    """As in "given name wm/william: abbreviation +4.1; birth date: same year +4.9"."""
    parts = []
    for name, agreement, left, right, weight in terms:
        pieces = "" if left is None else f" {left}" if left == right else f" {left}/{right}"
        parts.append(f"{name}{pieces}: {agreement} {weight:+.1f}")
    return "; ".join(parts)


def terms_table(terms: Sequence[Term]) -> pl.DataFrame:
    """`comparison, agreement, left, right, weight`, a row for each term."""
    return pl.DataFrame(terms, _TERM, orient="row")


def terms_column(terms: Sequence[Sequence[Term]]) -> pl.Series:
    """The terms as a column of lists of `comparison, agreement, left, right, weight`."""
    # Polars builds one flat table ten times quicker than it does a list for each pair.
    flat = terms_table([term for pair in terms for term in pair])
    pairs = pl.Series("pair", np.arange(len(terms)))
    owners = pairs.gather(np.repeat(pairs.to_numpy(), np.fromiter(map(len, terms), np.intp)))
    lists = flat.group_by(owners).agg(terms=pl.struct(_TERM.names()))
    return pairs.to_frame().join(lists, on="pair", how="left", maintain_order="left")["terms"].fill_null([])
