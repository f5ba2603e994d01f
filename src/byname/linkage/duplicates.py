"""Finding the records of one person within any number of files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from byname.arrays import distinct, find, unpack
from byname.columns import library_of
from byname.linkage import rivals
from byname.linkage.decisions import Verdicts
from byname.linkage.fitting import Labels
from byname.linkage.group_scoring import GroupScorer
from byname.linkage.groups import Groups, in_order
from byname.linkage.growing import Growing, grow
from byname.linkage.observing import Progress, quietly
from byname.linkage.outcome import Linkage, Outcomes
from byname.linkage.parts import Parts, Whole, only
from byname.linkage.pool import Pool
from byname.linkage.pooled import PooledRun, pooled_run
from byname.linkage.resolver import Partition, Status, is_link, outcomes
from byname.linkage.summary import Summary
from byname.linkage.tables import cluster_table
from byname.records.own_columns import Keep, with_own_columns
from byname.records.reading import each_source

# Until the files show otherwise no record has a duplicate, a belief that counts as this many records.
LONE_RECORDS = 50
# The weight that is shown for a pair that cannot be one person.
LEAST_WEIGHT = -99


@dataclass(frozen=True, repr=False)
class Duplicates(Linkage):
    """The result of `find_duplicates`. Its links are the pairs that hold each cluster together."""

    partition: Partition

    def clusters(self, *, keep: Keep = None) -> Any:
        """`id, source, cluster_id, cluster_size, probability, name, birth_year, role` for every record, as listed.

        `probability` is that of the record's belonging to its cluster; null for a record that stands alone.
        `keep` adds the records' own columns.
        """
        table = cluster_rows(self.left, self.partition)
        return self.answer(with_own_columns(table, self.left.records, keep))


def cluster_rows(pool: Pool, partition: Partition) -> pl.DataFrame:
    """Clusters are numbered from 1, in the order of their first records in the pool."""
    person, sizes = partition.person, np.bincount(partition.person)
    columns = {
        "cluster_id": np.cumsum(sizes > 0)[person],
        "cluster_size": sizes[person],
        "probability": partition.certainty,
    }
    found = pl.DataFrame(columns, nan_to_null=True)[pool.places]
    return pool.records.people.select("id", "source", *found, "name", "birth_year", "role")


def single_records(pooled: PooledRun, progress: Progress = quietly) -> Growing:
    group_scorer = GroupScorer(pooled.evidence, pooled.scorer, pooled.link_type)
    return Growing.of(pooled, group_scorer, Groups.of(pooled.pool.profiles, pooled.apart), progress)


def _lone_records(part: Growing) -> tuple[float, int]:
    """How many records are expected to have no duplicate, and how many there are."""
    size, odds = len(part.groups), rivals.odds_of(part.scored.bits)
    odds_of_any = sum(np.bincount(side, odds, size) for side in unpack(part.scored.pairs))
    return float(np.sum(1 / (1 + odds_of_any))), size


def settle_duplicates(
    parts: Parts[Growing], precision: float | None, progress: Progress = quietly
) -> Parts[Partition]:
    """Grow the clusters. Where few records are alone, one that fits a group only loosely still belongs there."""
    lone, size = np.sum(parts.ask(_lone_records), 0)
    bits = float(-np.log2((lone + LONE_RECORDS) / (size + LONE_RECORDS)))

    def with_bonus(part: Growing) -> None:
        part.group_scorer = replace(part.group_scorer, duplicates_bonus=bits)
        part.scored = part.scored._replace(bits=part.scored.bits + np.float32(bits))

    parts.update(with_bonus)
    return grow(parts, precision, progress)


def _outcomes(single: Growing, verdicts: Verdicts, partition: Partition) -> Outcomes:
    group_scorer, records, scored = single.group_scorer, single.groups, single.scored
    # Every join and every decision shows as a pair, even one that was no candidate.
    joins = partition.joins()
    shown = distinct(np.r_[in_order(joins.a, joins.b), verdicts.decided()])
    unbarred = replace(records, apart=records.apart[:0])
    scored = scored.adding(group_scorer.weigh(unbarred, shown[find(scored.pairs, shown) < 0]))
    a, b = unpack(scored.pairs)
    labels = Labels(find(verdicts.same, scored.pairs) >= 0, find(verdicts.different, scored.pairs) >= 0)
    probability, status = outcomes(partition, a, b, rivals.probability_of(scored.bits), labels)
    ruled_out = records.are_apart(a, b) & ~is_link(status) & ~labels.different
    status[ruled_out] = Status.RELATIVES
    weight = np.maximum(scored.bits - scored.prior, LEAST_WEIGHT)
    return Outcomes(a, b, scored.prior, weight, None, probability, status)


def find_duplicates(
    sources: Any,
    *,
    precision: float | None = None,
    also: Sequence[str] = (),
    roles: Any = None,
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    progress: Progress = quietly,
) -> Duplicates:
    """`dedupe`, with its pairs, their explanations, its summary and its model."""
    rivals.check_precision(precision)
    pooled = pooled_run(
        sources, also=also, roles=roles, known=known, decisions=decisions, model=model, progress=progress
    )
    pool, single = pooled.pool, single_records(pooled, progress)
    # A copy grows, as the outcomes are those of the single records' pairs.
    partition = only(settle_duplicates(Whole(replace(single)), precision, progress))
    found = _outcomes(single, pooled.verdicts, partition)
    summary = Summary.of(Whole(partition), (len(pool),), len(pooled.pairs), pooled.verdicts.notes)
    library = library_of(each_source(sources)[0])
    return Duplicates(
        pool, pool, pooled.evidence, pooled.scorer, found, summary, False, partition, library=library
    )


def dedupe(
    sources: Any,
    *,
    precision: float | None = None,
    also: Sequence[str] = (),
    roles: Any = None,
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    keep: Keep = None,
) -> Any:
    """Every record of a file, a frame, or a list of them, with a `cluster_id` that one person's records share.

    The columns are `id, source, cluster_id, cluster_size, probability, name, birth_year`, then `role` if there
    are any, and the columns to `keep`. The options are those of `link`.
    """
    found = find_duplicates(
        sources, precision=precision, also=also, roles=roles, known=known, decisions=decisions, model=model
    )
    return found.answer(cluster_table(found, keep), typed_ids=True)
