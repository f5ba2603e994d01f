"""Neighbour nets: a term meets the terms of the collection that are close to it, and has no key."""

from dataclasses import dataclass
from math import isfinite
from typing import ClassVar, Self

import numpy as np
import polars as pl

from byname.errors import BynameError
from byname.nets.candidates import HOPELESS
from byname.nets.lexicon import Lexicon
from byname.nets.spellings import MAX_TEXT
from byname.spelling import MEASURES, similar_pairs

# The default cuts, in bits. Given names are few and common, so even Bill says little about William.
CUTS = {"given": 2.0, "surname": 4.0}


@dataclass(frozen=True)
class EditNet:
    """Wilson's edit-distance catalog. At his threshold, Levenshtein would join nothing under 20 letters."""

    measure: str = "jaro_winkler"
    threshold: float = 0.95
    regions: ClassVar[None] = None

    @classmethod
    def parse(cls, settings: list[str]) -> Self:
        """From what follows `edit:`, which is a measure, a threshold, or both."""
        measures = [setting for setting in settings if setting in MEASURES]
        numbers = [_number(setting) for setting in settings if setting not in MEASURES]
        threshold = numbers[0] if numbers else cls.threshold
        if len(measures) > 1 or len(numbers) > 1 or threshold is None or not 0 < threshold <= 1:
            raise BynameError(
                f'"edit:{":".join(settings)}" is no method. Give a similarity above 0 and up to 1, '
                f"a measure ({' or '.join(MEASURES)}), or both: edit:0.9, edit:levenshtein:0.8."
            )
        return cls(measures[0] if measures else cls.measure, threshold)

    def pairs(self, queries: pl.DataFrame, terms: pl.DataFrame, _field: str, _fallback: bool) -> pl.DataFrame:
        """`query, term` for the rows whose texts are at least as similar as the threshold."""
        found = similar_pairs(
            queries["text"], terms["text"], min_similarity=self.threshold, measure=self.measure
        )
        return _rows(found.select("a", "b"), queries, terms)


@dataclass(frozen=True)
class LearnedNet:
    """The learned net, cut at a weight in bits. Like every algorithm, it holds the name itself at any cut."""

    cut: float | None = None
    regions: ClassVar[None] = None

    @classmethod
    def parse(cls, settings: list[str]) -> Self:
        """From what follows `learned:`."""
        cuts = [_number(setting) for setting in settings]
        if len(cuts) > 1 or None in cuts:
            raise BynameError(
                f'"learned:{":".join(settings)}" is no method. Give a weight in bits, as in learned:4.'
            )
        return cls(*cuts)

    def pairs(self, queries: pl.DataFrame, terms: pl.DataFrame, field: str, _fallback: bool) -> pl.DataFrame:
        """`query, term` for the rows that weigh at least the cut."""
        floor = CUTS[field] if self.cut is None else self.cut
        return weighted_pairs(queries, terms, field, floor=floor).select("query", "term")


def weighted_pairs(queries: pl.DataFrame, terms: pl.DataFrame, field: str, *, floor: float) -> pl.DataFrame:
    """`query, term, weight` between rows `row, text`. The terms' `count`, if any, makes names common."""
    queries, terms = (side.with_columns(pl.col("text").str.head(MAX_TEXT)) for side in (queries, terms))
    counted = "count" in terms.columns
    names = terms.group_by("text").agg(pl.sum("count") if counted else pl.len()).sort("text")
    counts = names["count"].to_numpy().astype(float) if counted else None
    lexicon = Lexicon.build(names["text"].to_list(), field, counts=counts)
    asked = queries["text"].unique().sort()
    wanted = asked.to_list()
    # An initial weighs little even against itself, but more than nothing.
    found = lexicon.neighbours(lexicon.terms_of(wanted), floor=min(floor, 0), within=HOPELESS)
    found = found.where((found.weight >= floor) | (found.name == lexicon.find(wanted)[found.query]))
    numbers = pl.DataFrame(
        {"a": found.query.astype(np.uint32), "b": found.name.astype(np.uint32), "weight": found.weight}
    )
    return _rows(
        numbers,
        queries.with_columns(text=asked.search_sorted(queries["text"])),
        terms.with_columns(text=names["text"].search_sorted(terms["text"])),
    )


def _rows(pairs: pl.DataFrame, queries: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Pairs `a, b` of texts as pairs `query, term` of the rows that hold them."""
    found = pairs.join(queries.select(a="text", query="row"), on="a").join(
        terms.select(b="text", term="row"), on="b"
    )
    return found.select("query", "term", *pairs.columns[2:])


def _number(text: str) -> float | None:
    try:
        return float(text) if isfinite(float(text)) else None
    except ValueError:
        return None
