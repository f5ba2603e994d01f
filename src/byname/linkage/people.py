"""Deciding which mentions, in any registers, censuses and trees, are one person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids, spread
from byname.cores import release_memory
from byname.evidence.explain import Term, sentence, terms_table
from byname.evidence.pairs import Evidence
from byname.evidence.profiles import Profiles
from byname.linkage import rivals
from byname.linkage.groups import Groups
from byname.linkage.growing import Growing, grow
from byname.linkage.life_scoring import LifeScorer
from byname.linkage.lives import ties_of, with_entries
from byname.linkage.model import Model
from byname.linkage.observing import Progress, quietly
from byname.linkage.outcome import NEAR
from byname.linkage.parts import Whole, only
from byname.linkage.pool import Pool
from byname.linkage.pooled import PooledRun, pooled_run
from byname.linkage.resolver import Partition
from byname.linkage.scoring import Scorer
from byname.linkage.summary import Summary
from byname.records import Records

# A mention is explained against this many of its person's others, and so many mentions at a time.
MOST_OTHERS, EXPLAINED_AT_ONCE = 30, 50_000


@dataclass(frozen=True, repr=False)
class People:
    """The result of `find_people`. A mention goes by its row in `records.mentions`."""

    pool: Pool
    evidence: Evidence
    scorer: Scorer
    partition: Partition
    summary: Summary

    @classmethod
    def of(cls, pooled: PooledRun, partition: Partition, candidates: int) -> "People":
        summary = Summary.of(Whole(partition), (len(pooled.pool),), candidates, pooled.verdicts.notes)
        return cls(pooled.pool, pooled.evidence, pooled.scorer, partition, summary)

    def __repr__(self) -> str:
        return f"<People: {len(self.pool) - self.summary.linked:,} in {len(self.pool):,} mentions>"

    @property
    def records(self) -> Records:
        return self.pool.records

    @property
    def model(self) -> Model:
        return self.scorer.model

    @cached_property
    def person(self) -> Ids:
        """A number for each mention, which one person's mentions share."""
        return np.asarray(self.partition.person.take(self.pool.places))

    @cached_property
    def probability(self) -> Floats:
        """That each mention belongs to its person; NaN for one that stands alone."""
        return np.asarray(self.partition.certainty.take(self.pool.places))

    def _terms(self, places: Ids, person: Ids | None = None) -> list[list[Term]]:
        """Each mention against the profile of the rest of its person."""
        person = self.partition.person if person is None else person.take(self.pool.mentions)
        members, sizes = np.argsort(person, kind="stable"), np.bincount(person)
        first_member = np.cumsum(sizes) - sizes
        own, count = person.take(places), len(places)
        counts = np.minimum(sizes.take(own), MOST_OTHERS)
        which = np.repeat(np.arange(count), counts)
        others = members.take(spread(first_member.take(own), counts))
        kept = others != places.take(which)
        profiles = self.pool.profiles
        rest: Profiles = profiles.take(others[kept]).merged(which[kept], count)
        each, prior = np.arange(count), np.full(count, -np.log2(len(self.pool)))
        return self.scorer.terms(self.evidence.between(profiles.take(places), rest), each, each, prior)

    def explain(self, mention: int, person: Ids | None = None) -> pl.DataFrame:
        """`comparison, agreement, left, right, weight`: the mention against its person's other mentions.

        `person` groups the mentions otherwise than the run did.
        """
        (terms,) = self._terms(self.pool.places[[mention]], person)
        return terms_table(terms)

    def reasons(self) -> pl.Series:
        """`explain` as a sentence, for every mention; null for one that stands alone."""
        places = self.pool.places
        parts = (
            self._terms(places[first : first + EXPLAINED_AT_ONCE])
            for first in range(0, len(places), EXPLAINED_AT_ONCE)
        )
        return pl.Series("why", [sentence(terms) or None for part in parts for terms in part], pl.String)

    def undecided(self) -> pl.DataFrame:
        """`mention, other, probability, tied`: the joins that were not made, by a mention of either person."""
        a, b, probability = self.partition.undecided
        tied = self.partition.tied
        columns = {"mention": self.pool.mentions.take(a), "other": self.pool.mentions.take(b)}
        table = pl.DataFrame(columns | {"probability": probability, "tied": tied})
        return table.filter((probability >= NEAR) | tied).sort(
            "probability", descending=True, maintain_order=True
        )


def single_mentions(
    pooled: PooledRun, progress: Progress = quietly, scorer_class: Callable[..., LifeScorer] = LifeScorer
) -> Growing:
    group_scorer = scorer_class(pooled.evidence, pooled.scorer, pooled.link_type, ties=ties_of(pooled.pool))
    mentions = Groups.of(with_entries(pooled.pool), pooled.apart)
    group_scorer.families(mentions)
    return Growing.of(pooled, group_scorer, mentions, progress)


def find_people(
    sources: Any,
    *,
    precision: float | None = None,
    also: Sequence[str] = (),
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    progress: Progress = quietly,
) -> People:
    """Every mention of the `sources`, in any role, given to a person. The options are those of `link`."""
    rivals.check_precision(precision)
    pooled = pooled_run(
        sources, also=also, roles="all", known=known, decisions=decisions, model=model, progress=progress
    )
    whole, candidates = Whole(single_mentions(pooled, progress)), len(pooled.pairs)
    # Most candidates were hopeless, and take memory that the groups need.
    pooled = pooled._replace(pairs=np.zeros(0, np.int64))
    people = People.of(pooled, only(grow(whole, precision, progress)), candidates)
    del pooled, whole
    release_memory(len(people.pool))
    return people
