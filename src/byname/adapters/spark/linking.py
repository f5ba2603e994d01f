"""`link`, `dedupe` and `reconstitute` for Spark DataFrames."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from pyspark import RDD
from pyspark.sql import DataFrame

from byname.adapters.spark.components import Edges
from byname.adapters.spark.exchange import NOTHING, frame_of, gathered, kept, star
from byname.adapters.spark.job import Job, Options
from byname.adapters.spark.pool import Task
from byname.adapters.spark.starting import plain_errors
from byname.adapters.spark.tables import Table, read
from byname.arrays import Ids, distinct, unpack
from byname.evidence.collection import Collection
from byname.evidence.pairs import Evidence
from byname.linkage.decisions import Verdicts
from byname.linkage.duplicates import cluster_rows, settle_duplicates, single_records
from byname.linkage.fitting import Fitting, fit
from byname.linkage.group_scoring import GroupScorer
from byname.linkage.groups import Groups
from byname.linkage.growing import Growing, grow
from byname.linkage.link_types import OnePool
from byname.linkage.links import Settled, observed_links, settle_links
from byname.linkage.model import Model, shipped_model
from byname.linkage.parts import Parts
from byname.linkage.people import People, single_mentions
from byname.linkage.pool import check_sources
from byname.linkage.pooled import PooledRun, fitted, fitted_pairs, fitted_share
from byname.linkage.priors import Prior, count_strata, strata
from byname.linkage.resolver import Partition
from byname.linkage.scoring import Scorer
from byname.reconstitution.ids import (
    NAMESAKE_ORDER,
    Earlier,
    first_mentions,
    identified,
    numbered,
    with_company,
)
from byname.reconstitution.lives import dated_mentions
from byname.reconstitution.run import Reconstitution

Sources = DataFrame | Table | Sequence[DataFrame | Table]

_LINKS = (
    "left_id string, right_id string, probability double, weight double, left_name string, right_name string"
)
_CLUSTERS = (
    "id string, source string, cluster_id long, cluster_size long, probability double, name string, "
    "birth_year int"
)
_MENTIONS = (
    "source string, id string, role string, person_id string, probability double, event string, year int, "
    "name string, mentions long, tied_with string"
)


@plain_errors()
def link(
    left: DataFrame | Table,
    right: DataFrame | Table,
    *,
    many_to_one: bool = False,
    roles: Any = None,
    **options: Any,
) -> DataFrame:
    """The links of `byname.link`, best first, as a Spark DataFrame.

    `precision`, `also`, `known`, `decisions` and `model` are as there. These options are Spark's own:

    - `max_edges` is the most pairs of one component, which one task holds.
    - `task_records` is the number of records that a task holds otherwise.
    - `report` is given the run's summary, and `fitted` its linkage model.
    """
    tables = [[read(one, name=name).with_roles(roles)] for one, name in ((left, "left"), (right, "right"))]
    job = Job(tables, Options(**options), lives=False, one_to_one=not many_to_one)
    shared, verdicts, turned, records = job.shared, job.verdicts, job.turned, max(job.sizes)
    counts = (
        side.parts.values().map(lambda part: count_strata(strata(part.profiles))).sum() for side in job.sides
    )
    prior = Prior.first(*counts, one_to_one=not many_to_one)

    def evidence(task: Task) -> Evidence:
        return Evidence.within(shared.value.adopted(), *(side.profiles for side in task.sides))

    def observed(task: Task) -> Fitting:
        return observed_links(
            evidence(task), task.pairs, task.among(verdicts), one_to_one=prior.one_to_one, whole=prior
        )

    def screen(task: Task) -> Edges:
        edges = observed(task).edges
        return Edges(task.places_of(edges.a, edges.b), edges.plain_weight() - np.log2(records))

    def links(task: Task, settled: Settled) -> pl.DataFrame:
        ours, theirs = (side.pool() for side in task.sides)
        found = settled.linkage(ours, theirs, evidence(task), len(task.pairs), [])
        return pl.DataFrame((found.mirrored() if turned else found).links())

    parts = job.parts(screen, observed)
    model = fit(parts, shared.value.collection, given=job.given, progress=job.options.progress)
    settled = settle_links(parts, job.options.precision)
    job.report(settled.map(lambda part: part.partition), model)
    rows = job.with_tasks(settled, links)
    found = frame_of(job.spark, rows, _LINKS + ", left_role string, right_role string" * job.has_roles)
    return found.orderBy(found.probability.desc(), found.weight.desc(), "left_id", "right_id")


def _pool_job(sources: Sources, roles: Any, options: Options, *, lives: bool) -> Job:
    listed = sources if isinstance(sources, Sequence) else [sources]
    names = [f"table {number}" for number in range(1, len(listed) + 1)] if len(listed) > 1 else ["table"]
    tables = [read(one, name=name).with_roles(roles) for one, name in zip(listed, names, strict=False)]
    check_sources([table.source for table in tables])
    return Job([tables], options, lives=lives, one_to_one=False)


def _pooled(
    task: Task, collection: Collection, verdicts: Verdicts, whole: OnePool, model: Model
) -> PooledRun:
    (part,) = task.sides
    link_type = whole.of_records(part.column("kind"))
    pooled = PooledRun.of(part.pool(), collection, task.among(verdicts), task.pairs, link_type, model)
    return pooled._replace(places=part.column("place"))


def _grown(
    job: Job, single: Callable[[PooledRun], Growing], settle: Callable[..., Parts[Partition]]
) -> RDD[tuple[PooledRun, Partition]]:
    """The model is fitted on the driver, to the same sample of pairs as on one machine."""
    (side,), shared, verdicts, share = job.sides, job.shared, job.verdicts, fitted_share(job.weighed)
    samples = job.pairs.values().map(lambda own: fitted_pairs(own, verdicts, share)).collect()
    sample = distinct(np.concatenate([fitted_pairs(NOTHING, verdicts, share), *samples]))
    # With the first record, so that there is one.
    families = side.numbers["family"].gather(np.r_[0, *unpack(sample)]).unique().to_numpy()
    found = side.parts.values().map(
        lambda part: part.take(np.flatnonzero(np.isin(part.column("family"), families)))
    )
    task = Task.of([(0, part) for part in gathered(found)], [sample])
    whole = OnePool(NOTHING, share, np.bincount(side.numbers["kind"]))
    first = _pooled(task, shared.value.collection, verdicts, whole, shipped_model())
    pooled = fitted(first, task.pairs, job.given, job.options.progress)
    learned = job.pairs.context.broadcast((pooled.link_type.of_records(NOTHING), pooled.scorer.model))

    def screen(task: Task) -> Edges:
        """What this scorer finds hopeless, that of `reconstitute` does too."""
        (part,), collection, (whole, model) = task.sides, shared.value.adopted(), learned.value
        evidence = Evidence.within(collection, part.profiles, part.profiles)
        scorer = Scorer(model, collection, whole.population)
        group_scorer = GroupScorer(evidence, scorer, whole.of_records(part.column("kind")))
        hopeful = group_scorer.without_hopeless(Groups.of(part.profiles, NOTHING), task.pairs)
        return Edges(task.places_of(*unpack(hopeful.pairs)), hopeful.bits)

    def own_pool(task: Task) -> PooledRun:
        return _pooled(task, shared.value.adopted(), verdicts, *learned.value)

    parts = job.parts(screen, lambda task: single(own_pool(task)))
    partitions = settle(parts, job.options.precision, job.options.progress)
    job.report(partitions, pooled.scorer.model)
    return job.with_tasks(partitions, lambda task, partition: (own_pool(task), partition))


@plain_errors()
def dedupe(sources: Sources, *, roles: Any = None, **options: Any) -> DataFrame:
    """The clusters of `byname.dedupe` as a Spark DataFrame, in no fixed order. For the options see `link`."""
    job = _pool_job(sources, roles, Options(**options), lives=False)
    grown = _grown(job, single_records, settle_duplicates)

    def firsts(pooled: PooledRun, partition: Partition) -> Ids:
        return np.take(pooled.places, distinct(partition.person))

    everyone = grown.context.broadcast(np.sort(np.concatenate([*gathered(grown.map(star(firsts)))])))

    def clusters(pooled: PooledRun, partition: Partition) -> pl.DataFrame:
        rows = cluster_rows(pooled.pool, partition)
        numbers = everyone.value.searchsorted(firsts(pooled, partition)) + 1
        return rows.with_columns(cluster_id=numbers.take(rows["cluster_id"] - 1))

    return frame_of(job.spark, grown.map(star(clusters)), _CLUSTERS + ", role string" * job.has_roles)


@plain_errors()
def reconstitute(sources: Sources, **options: Any) -> DataFrame:
    """The mentions of `byname.reconstitute` as a Spark DataFrame, in no fixed order. For the options see `link`."""
    job = _pool_job(sources, "all", Options(**options), lives=True)
    grown = _grown(job, single_mentions, grow)

    def people(pooled: PooledRun, partition: Partition) -> pl.Series:
        """Each mention's person, by a place in the whole pool."""
        return pl.Series("person", np.take(pooled.places, partition.person.take(pooled.pool.places)))

    def first_of_each(pooled: PooledRun, partition: Partition) -> pl.DataFrame:
        mentions = dated_mentions(pooled.pool.records).with_columns(people(pooled, partition))
        first = first_mentions(identified(mentions, mentions, pooled.pool.records.facts))
        return with_company(first, first, mentions)

    # People whose first mentions are alike have one digest, whichever tasks they are in. The driver numbers them.
    firsts = kept(grown.map(star(first_of_each)))
    digests = pl.concat(gathered(firsts.map(lambda own: own["person_id"])))
    alike = pl.col("person_id").is_in(digests.filter(digests.is_duplicated()).implode())
    namesakes = pl.concat(gathered(firsts.map(lambda own: own.filter(alike)))).sort(NAMESAKE_ORDER)
    ids = grown.context.broadcast(namesakes.select("person", person_id=numbered(pl.col("person_id"))))

    def mentions(pooled: PooledRun, partition: Partition) -> pl.DataFrame:
        person, person_id = ids.value
        given = people(pooled, partition).replace_strict(
            person, person_id, default=None, return_dtype=pl.String
        )
        found = Reconstitution(
            People.of(pooled, partition, len(pooled.pairs)), [], Earlier(given, person_id), "polars"
        )
        return pl.DataFrame(found.mentions())

    return frame_of(job.spark, grown.map(star(mentions)), _MENTIONS)
