"""What a run has found, as tables: the links, the near misses, and the terms of any pair's weight."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids
from byname.columns import frame_in
from byname.errors import BynameError
from byname.evidence.explain import Term, sentence, terms_column, terms_table
from byname.evidence.pairs import Evidence
from byname.linkage.model import Model
from byname.linkage.pool import Pool, sources_of
from byname.linkage.resolver import Status, is_link
from byname.linkage.scoring import WORTH_TELLING, Scorer
from byname.linkage.summary import Summary
from byname.linkage.tables import link_table
from byname.records.own_columns import Keep

# A pair that was not linked is worth a look down to this probability.
NEAR = 0.05
STATUS_NAMES = pl.Series([status.name.lower().replace("_", " ") for status in Status])

Record = str | tuple[str, ...]


class Outcomes(NamedTuple):
    """Every pair that could be one person, as places in the two pools, and what became of it."""

    a: Ids
    b: Ids
    # The log odds beforehand; the weight of the evidence; and the part of it that is the two households'.
    prior: Floats
    weight: Floats
    households: Floats | None
    probability: Floats
    status: Ids


@dataclass(frozen=True, repr=False)
class Linkage:
    """The result of `find_links`."""

    left: Pool
    right: Pool
    evidence: Evidence
    scorer: Scorer
    outcomes: Outcomes
    summary: Summary
    # Whether `evidence` has the right pool on its left.
    turned: bool
    # The library of the frame that was given, in which the tables come.
    library: str = field(default="polars", kw_only=True)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    @property
    def model(self) -> Model:
        """As it was fitted, or given."""
        return self.scorer.model

    def mirrored(self) -> "Linkage":
        outcomes = self.outcomes._replace(a=self.outcomes.b, b=self.outcomes.a)
        summary = self.summary._replace(records=self.summary.records[::-1])
        return replace(
            self, left=self.right, right=self.left, outcomes=outcomes, summary=summary, turned=not self.turned
        )

    def in_polars(self) -> Self:
        """The same run with its tables in Polars, whatever it was given."""
        return replace(self, library="polars")

    def answer(self, table: pl.DataFrame, *, typed_ids: bool = False) -> Any:
        """A table of this run in the user's library. Ids that were whole numbers become so again, but in Polars
        only with `typed_ids`.
        """
        pools = {"id": self.left, "left_id": self.left, "right_id": self.right}
        if typed_ids or self.library in ("pandas", "pyarrow"):
            table = table.with_columns(
                pool.as_given(table[name]) for name, pool in pools.items() if name in table
            )
        return frame_in(table, self.library)

    def table(
        self,
        *,
        explain: bool = False,
        keep: Keep = None,
        unlinked: bool = False,
        ipw: bool = False,
        by: Keep = None,
    ) -> Any:
        """The links as the command writes them, with dates and places. The options are those of `link`."""
        return self.answer(link_table(self, explain=explain, keep=keep, unlinked=unlinked, ipw=ipw, by=by))

    def links(self, *, explain: bool = False) -> Any:
        """The accepted pairs, best first, with the columns of `pairs`."""
        return self._table(np.flatnonzero(is_link(self.outcomes.status)), explain)

    def near_misses(self, least: float = NEAR, *, explain: bool = False) -> Any:
        """The pairs that were not accepted, down to the `least` probability. Ties are always among them."""
        probability, status = self.outcomes.probability, self.outcomes.status
        near = (probability >= least) | (status == Status.TIED)
        return self._table(np.flatnonzero(near & ~is_link(status)), explain)

    def pairs(self, least: float = NEAR, *, explain: bool = False) -> Any:
        """The links, the near misses and the decided pairs, best first.

        The columns are `left_id, right_id, probability, weight, status`, and each record's name, year of
        birth, source and role. `explain` adds `why` in words, and the same as a list in `terms`.
        """
        always = np.isin(
            self.outcomes.status, [Status.LINKED, Status.DECIDED_SAME, Status.TIED, Status.DECIDED_DIFFERENT]
        )
        return self._table(np.flatnonzero(always | (self.outcomes.probability >= least)), explain)

    def explain(self, left: Record, right: Record) -> Any:
        """`comparison, agreement, left, right, weight` for any two records.

        Each is an id, `(source, id)` or `(source, id, role)`.
        """
        a, b = _place(self.left, left), _place(self.right, right)
        # Within one pool, each pair is listed once, with the smaller place first.
        backwards = self.left is self.right and a > b
        if backwards:
            a, b = b, a
        if len(pair := np.flatnonzero((self.outcomes.a == a) & (self.outcomes.b == b))):
            (terms,) = self._terms_of(pair)
        else:
            (terms,) = self._terms(np.array([a]), np.array([b]), np.array([-np.log2(self.scorer.records)]))
        return self.answer(terms_table(_with_sides_exchanged(terms) if backwards else terms))

    def _terms(self, a: Ids, b: Ids, prior: Floats) -> list[list[Term]]:
        if not self.turned:
            return self.scorer.terms(self.evidence, a, b, prior)
        return list(map(_with_sides_exchanged, self.scorer.terms(self.evidence, b, a, prior)))

    def _terms_of(self, pairs: Ids) -> list[list[Term]]:
        found = self.outcomes
        terms = self._terms(found.a.take(pairs), found.b.take(pairs), found.prior.take(pairs))
        if found.households is None:
            return terms
        for pair, bits in zip(terms, found.households.take(pairs).tolist(), strict=True):
            if abs(bits) > WORTH_TELLING:
                words = "others of it are linked alike" if bits > 0 else "others of it are linked elsewhere"
                pair.append(("household", words, None, None, bits))
        return terms

    def _table(self, pairs: Ids, explain: bool) -> Any:
        found = self.outcomes
        sides = {"left": (self.left, found.a), "right": (self.right, found.b)}
        people = {
            side: pool.people(places.take(pairs), "id", "name", "birth_year", "source", "role")
            for side, (pool, places) in sides.items()
        }

        def both(*columns: str) -> list[pl.Series]:
            return [people[side][column].alias(f"{side}_{column}") for column in columns for side in sides]

        table = pl.DataFrame(both("id")).with_columns(
            pl.Series("probability", found.probability.take(pairs)),
            pl.Series("weight", found.weight.take(pairs), pl.Float64),
            STATUS_NAMES.gather(found.status.take(pairs)).alias("status"),
            *both("name", "birth_year", "source"),
        )
        if explain:
            terms = self._terms_of(pairs)
            table = table.with_columns(pl.Series("why", map(sentence, terms), pl.String), terms_column(terms))
        table = table.with_columns(both("role"))
        # Sums and ids do not depend on which file came first.
        ids = pl.min_horizontal("left_id", "right_id"), pl.max_horizontal("left_id", "right_id")
        return self.answer(table.sort(-pl.col("probability"), -pl.col("weight"), *ids, maintain_order=True))


def _with_sides_exchanged(terms: list[Term]) -> list[Term]:
    return [(comparison, agreement, right, left, bits) for comparison, agreement, left, right, bits in terms]


def _place(pool: Pool, record: Record) -> int:
    people = pool.people(pool.places, "source", "id", "role")
    named = (
        dict(zip(people.columns, map(str, record), strict=False))
        if isinstance(record, tuple)
        else {"id": str(record)}
    )
    rows = people.with_row_index().filter(**named)["index"]
    if len(rows) != 1:
        cause = "several records have" if len(rows) else "no record has"
        raise BynameError(
            f'{", ".join(sources_of(pool.records))}: {cause} the id "{named["id"]}". Give a source, its id and a role.'
        )
    return int(pool.places[rows[0]])
