"""What a run has found, as tables: the links, the near misses, and the terms of any pair's weight."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.errors import BynameError
from byname.evidence.explain import Term, sentence, terms_column, terms_of
from byname.evidence.pairs import Evidence
from byname.linkage.estimation import Estimate
from byname.linkage.pool import Pool, source_of
from byname.linkage.scoring import Edges
from byname.nets.ranges import Ids
from byname.records.layout import counted

# A pair that was not linked is worth a look down to this probability.
NEAR = 0.05
# With fewer candidates than this for each record, the summary says why so little was found.
FEW_CANDIDATES = 0.2


class Status(IntEnum):
    LINKED = 0
    DECIDED_SAME = 1
    TIED = 2
    HAS_A_BETTER_RIVAL = 3
    TOO_UNLIKELY = 4
    RELATIVES = 5
    DECIDED_DIFFERENT = 6
    JOINED_THROUGH_OTHERS = 7


STATUS_NAMES = pl.Series([status.name.lower().replace("_", " ") for status in Status])


class Summary(NamedTuple):
    records: tuple[int, ...]
    # The pairs that were weighed.
    candidates: int
    linked: int
    expected_wrong: float
    # The matches among the candidates that were not accepted.
    expected_missed: float
    # The records left unlinked because their best candidates are equally good.
    tied: int
    notes: list[str]

    def __str__(self) -> str:
        sizes = " and ".join(f"{size:,}" for size in self.records)
        made = "link" if len(self.records) > 1 else "duplicate record"
        text = f"{counted(self.linked, made)} among {sizes} record{'s' * (self.records != (1,))}"
        if self.linked:
            wrong = f"{self.expected_wrong:,.{0 if self.expected_wrong > 10 else 1}f}"
            text += f"; about {wrong} ({self.expected_wrong / self.linked:.1%}) expected to be wrong"
        text += f". Weighed {counted(self.candidates, 'pair')}"
        text += (
            f"; about {self.expected_missed:,.0f} more may be matches." if self.expected_missed >= 1 else "."
        )
        if self.tied:
            text += f" Left unlinked for a tie between candidates: {self.tied:,}."
        if self.candidates < FEW_CANDIDATES * min(self.records) and min(self.records) > 100:
            text += " Most records had no candidate: no name is like theirs, or too many are to tell apart."
        return "\n".join([*self.notes, text])


@dataclass(frozen=True, repr=False)
class Linkage:
    """The result of `find_links`: every pair that could be one person, and what became of it."""

    left: Pool
    right: Pool
    evidence: Evidence
    edges: Edges
    estimate: Estimate
    status: Ids
    summary: Summary

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    def mirrored(self) -> "Linkage":
        a, b, observed = self.edges
        return replace(
            self,
            left=self.right,
            right=self.left,
            evidence=replace(self.evidence, left=self.evidence.right, right=self.evidence.left),
            edges=Edges(b, a, [seen.mirrored() for seen in observed]),
            summary=self.summary._replace(records=self.summary.records[::-1]),
        )

    def links(self, *, explain: bool = False) -> pl.DataFrame:
        """The accepted pairs, best first, with the columns of `pairs`."""
        return self._table(np.flatnonzero(self.status <= Status.DECIDED_SAME), explain)

    def near_misses(self, least: float = NEAR, *, explain: bool = False) -> pl.DataFrame:
        """The pairs that were not accepted, down to the `least` probability. Ties are always among them."""
        near = (self.estimate.probability >= least) | (self.status == Status.TIED)
        return self._table(np.flatnonzero(near & (self.status > Status.DECIDED_SAME)), explain)

    def pairs(self, least: float = NEAR, *, explain: bool = False) -> pl.DataFrame:
        """The links, the near misses and the decided pairs, best first.

        The columns are `left_id, right_id, probability, weight, status`, and each record's name, year of
        birth and source. `explain` adds `why` in words, and the same as a list in `terms`.
        """
        always = np.isin(
            self.status, [Status.LINKED, Status.DECIDED_SAME, Status.TIED, Status.DECIDED_DIFFERENT]
        )
        return self._table(np.flatnonzero(always | (self.estimate.probability >= least)), explain)

    def explain(self, left: str | tuple[str, str], right: str | tuple[str, str]) -> pl.DataFrame:
        """`comparison, agreement, left, right, weight` for any two records, each an id or `(source, id)`."""
        a, b, edges = _place(self.left, left), _place(self.right, right), self.edges
        if len(edge := np.flatnonzero((edges.a == a) & (edges.b == b))):
            terms = self._terms(edge)
        else:
            observed = self.evidence.observe(np.array([a]), np.array([b]))
            terms = terms_of(self.evidence, observed, self.estimate.rates.weights(observed), 1)
        return terms_column(terms).explode().drop_nulls().struct.unnest()

    def _terms(self, edges: Ids) -> list[list[Term]]:
        weights = [weight.take(edges) for weight in self.estimate.weights]
        terms = terms_of(self.evidence, self.edges.take(edges).observed, weights, len(edges))
        for (comparison, good, bad), weight in self.estimate.further.items():
            for pair, bits in zip(terms, weight.take(edges).tolist(), strict=True):
                if bits:
                    pair.append((comparison, good if bits > 0 else bad, None, None, bits))
        return terms

    def _table(self, edges: Ids, explain: bool) -> pl.DataFrame:
        sides = {"left": (self.left, self.edges.a), "right": (self.right, self.edges.b)}
        people = {
            side: pool.people(places.take(edges), "id", "name", "birth_year", "source")
            for side, (pool, places) in sides.items()
        }

        def both(*columns: str) -> list[pl.Series]:
            return [people[side][column].alias(f"{side}_{column}") for column in columns for side in sides]

        table = pl.DataFrame(both("id")).with_columns(
            pl.Series("probability", self.estimate.probability.take(edges)),
            pl.Series("weight", self.estimate.total().take(edges), pl.Float64),
            STATUS_NAMES.gather(self.status.take(edges)).alias("status"),
            *both("name", "birth_year", "source"),
        )
        if explain:
            terms = self._terms(edges)
            table = table.with_columns(pl.Series("why", map(sentence, terms), pl.String), terms_column(terms))
        # Sums and ids do not depend on which file came first.
        ids = pl.min_horizontal("left_id", "right_id"), pl.max_horizontal("left_id", "right_id")
        return table.sort(-pl.col("probability"), -pl.col("weight"), *ids, maintain_order=True)


def _place(pool: Pool, record: str | tuple[str, str]) -> int:
    people = pool.records.people
    source, own_id = record if isinstance(record, tuple) else (None, record)
    rows = ((people["id"] == str(own_id)) & (source is None or people["source"] == source)).arg_true()
    if len(rows) != 1:
        cause = "several files have" if len(rows) else "no record has"
        raise BynameError(f'{source_of(pool.records)}: {cause} the id "{own_id}". Give a source and its id.')
    return int(pool.places()[rows[0]])
