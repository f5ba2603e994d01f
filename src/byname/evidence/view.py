"""The chosen mentions of some records, as a comparison reads them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from byname.arrays import Ids
from byname.records import Records
from byname.records.views import pieces_view

SEXES = ("M", "F")
MAN, WOMAN = range(2)


def numbers(values: pl.Series, vocabulary: pl.Series | Sequence[str]) -> Ids:
    """Each value's place in the vocabulary; -1 for null, and for a value that it lacks."""
    known = values.cast(pl.String).cast(pl.Enum(vocabulary), strict=False)
    return known.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()


def places_among(vocabulary: pl.Series, texts: Sequence[str]) -> Ids:
    """`numbers` for a few texts, without going through the whole sorted vocabulary."""
    wanted = pl.Series(texts, dtype=pl.String)
    if vocabulary.is_empty():
        return np.full(len(wanted), -1)
    places = vocabulary.search_sorted(wanted).clip(0, len(vocabulary) - 1)
    return np.where((vocabulary.gather(places) == wanted).to_numpy(), places.to_numpy().astype(np.int64), -1)


class View:
    """A `row` is a mention's place among the chosen ones."""

    def __init__(self, records: Records, also: Sequence[str] = ()) -> None:
        self.records, self.size = records, len(records)
        # The headers of further columns to compare.
        self.also = also
        self.chosen = records.chosen.to_numpy()
        self.vocabularies: dict[str, pl.Series] = {}

    @cached_property
    def _rows(self) -> Ids:
        rows = np.full(self.records.mentions.height, -1, np.int32)
        rows[self.chosen] = np.arange(self.size)
        return rows

    @cached_property
    def _by_kind(self) -> dict[str, pl.DataFrame]:
        facts = self.records.facts
        return {kind: facts.filter(facts["kind"] == kind) for kind in facts["kind"].unique()}

    @cached_property
    def pieces(self) -> pl.DataFrame:
        """`Records.pieces`, which goes with the view and does not stay with the records."""
        return pieces_view(self.records)

    @property
    def kinds(self) -> list[str]:
        return sorted(self._by_kind)

    def column(self, name: str) -> pl.Series:
        """A column of `Records.mentions`, by row."""
        cells = self.records.mentions[name]
        return cells if self.size == len(cells) else cells.gather(self.chosen)

    @cached_property
    def sexes(self) -> Ids:
        """Of all mentions, chosen or not; -1 if unknown."""
        return numbers(self.records.mentions["sex"], SEXES)

    def all_facts(self, *kinds: str) -> pl.DataFrame:
        """The facts of these kinds, of all mentions."""
        found = [self._by_kind[kind] for kind in kinds if kind in self._by_kind]
        return pl.concat(found) if found else self.records.facts.clear()

    def by_row(self, table: pl.DataFrame) -> pl.DataFrame:
        """The lines of a long table that are about chosen mentions, with their `row`."""
        rows = self._rows.take(table["mention"].to_numpy())
        table = table.with_columns(row=pl.Series(rows))
        return table if rows.min(initial=0) >= 0 else table.filter(rows >= 0)

    def facts(self, *kinds: str) -> pl.DataFrame:
        return self.by_row(self.all_facts(*kinds))

    def numbered(self, vocabulary: str, texts: pl.Series) -> Ids:
        """The texts as numbers in a new vocabulary, which holds just these."""
        self.vocabularies[vocabulary] = words = (
            texts.unique().drop_nulls().cast(pl.String).sort().alias("word")
        )
        return numbers(texts, words)
