"""The steps that `dedupe` and `reconstitute` share: all records in one pool, its candidates, and the fitted model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Ids, distinct, pack, ranks, spread, union, unpack
from byname.cores import release_memory
from byname.evidence.collection import Collection, collect
from byname.evidence.pairs import Evidence
from byname.evidence.values import mixed
from byname.linkage.blocking import candidate_pairs
from byname.linkage.decisions import Verdicts, verdicts_on
from byname.linkage.fitting import Fitting, Labels, fit
from byname.linkage.groups import in_order
from byname.linkage.link_types import OnePool
from byname.linkage.model import Model, Models, shipped_model
from byname.linkage.observing import BATCH, ObservedPairs, Progress, observe_all, quietly
from byname.linkage.parts import Whole
from byname.linkage.pool import Pool, check_names, check_sources, name_fields, read_sides, sources_of
from byname.linkage.scoring import Scorer, prepared_tokenizer
from byname.records import Records

# The model is fitted to a sample of about this many candidate pairs.
FITTED_PAIRS = 30_000
# Records that say the very same are chained to one another. Only this many of them look for other candidates.
COPIES = 6
# Counting relatives among fewer of a surname's bearers than this would be guesswork.
LEAST_MET = 0.05
# With its source, the kind of a record. The second witness is as likely to be met again as the first.
KIND_OF_ROLE = pl.col("role").cast(pl.String).str.replace_all(r"\d", "")


class PooledRun(NamedTuple):
    """A pool with all that is needed to cluster it."""

    pool: Pool
    evidence: Evidence
    verdicts: Verdicts
    # Sorted and packed: the candidates, and the pairs that the files or the user say are two people.
    pairs: Ids
    apart: Ids
    # Each record packed with each of its parents.
    parents: Ids
    link_type: OnePool
    scorer: Scorer
    # Where the records stand in the whole pool, of which they may be only a part.
    places: Ids

    @classmethod
    def of(
        cls,
        pool: Pool,
        collection: Collection,
        verdicts: Verdicts,
        pairs: Ids,
        link_type: OnePool,
        model: Model,
    ) -> "PooledRun":
        evidence = Evidence.within(collection, pool.profiles, pool.profiles)
        parents = _parents_of(pool)
        apart = distinct(np.r_[_two_people(pool, parents), verdicts.different])
        scorer = Scorer(model, collection, link_type.population)
        return cls(pool, evidence, verdicts, pairs, apart, parents, link_type, scorer, np.arange(len(pool)))


def pairs_within(groups: Ids) -> Ids:
    """Every two items that have the same number in `groups`, packed."""
    order = np.argsort(groups, kind="stable")
    rank = ranks(groups.take(order))
    return in_order(np.repeat(order, rank), order.take(spread(np.arange(len(rank)) - rank, rank)))


def _parents_of(pool: Pool) -> Ids:
    """Each record packed with each of its parents."""
    return distinct(pack(*pool.related("father", "mother", "parent")))


def _two_people(pool: Pool, parents: Ids) -> Ids:
    """The pairs that the files say are two people: those of one entry, spouses, and parents or grandparents."""
    child, parent = unpack(parents)
    first = child.searchsorted(parent)
    counts = child.searchsorted(parent, "right") - first
    grandchild, grandparent = np.repeat(child, counts), parent.take(spread(first, counts))
    entries = pool.records.mentions["entry"].to_numpy().take(pool.mentions)
    pairs = [
        in_order(child, parent),
        in_order(grandchild, grandparent),
        in_order(*pool.related("spouse")),
        pairs_within(entries),
    ]
    both = distinct(np.concatenate(pairs))
    return both[np.not_equal(*unpack(both))]


def copies(keys: Ids) -> tuple[Flags, Ids]:
    """From the sorted `Pool.keys`: which records look for candidates, and each copy packed with the one before."""
    copy = ranks(keys)
    later = np.flatnonzero(copy > 0)
    return copy < COPIES, pack(later - 1, later)


def _candidates(pool: Pool, collection: Collection) -> Ids:
    looking, chained = copies(pool.keys)
    tokens = prepared_tokenizer(collection).tokens(pool.profiles, looking)
    return union([candidate_pairs(tokens, tokens, (len(pool),) * 2, within=True), chained])


def fitted_share(candidates: int) -> float:
    """The share of the candidates that is sampled for fitting."""
    return min(FITTED_PAIRS / max(candidates, 1), 1)


def sampled(pairs: Ids, share: float) -> Ids:
    """That share of the pairs, whichever others they are listed with."""
    if share >= 1:
        return pairs
    batches = np.array_split(pairs, len(pairs) // BATCH + 1)
    return np.concatenate([own[mixed(own.astype(np.uint64)) < np.uint64(share * 2.0**64)] for own in batches])


def fitted_pairs(candidates: Ids, verdicts: Verdicts, share: float) -> Ids:
    # The user's pairs are all used, and so must stand for no others where the rest are a sample.
    return distinct(np.r_[sampled(candidates, share), sampled(verdicts.decided(), max(share, 0.5))])


def _namesakes_met(edges: ObservedPairs, collection: Collection, link_type: OnePool) -> float:
    """Which part of the others of their surname the records have as candidates, and so of their relatives."""
    if (seen := edges.observed.get("surname")) is None or seen.left is None:
        return 1.0
    bearers = collection.counts("own surname").dense(len(collection.lexicons["surname"]))
    shared = bearers.take(seen.left[(seen.left == seen.right) & seen.known])
    met = (2 / (shared[shared > 1] - 1)).sum() / link_type.sampled
    return float(np.clip((met + 1) / (bearers[bearers > 1].sum() + 1), LEAST_MET, 1))


def fitted(pooled: PooledRun, pairs: Ids, given: Model | None, progress: Progress) -> PooledRun:
    """The run with its model fitted to these `pairs`, starting from the one that it has."""
    collection, link_type = pooled.scorer.collection, pooled.link_type
    # Unlikely pairs are kept too: they show how many relatives there are.
    edges = observe_all(pooled.evidence, *unpack(pairs), -np.inf, np.ones(len(pairs), bool))
    link_type.records_seen *= _namesakes_met(edges, collection, link_type)
    labels = Labels(edges.among(pooled.verdicts.same), edges.among(pooled.apart))
    fitting = Fitting(edges, collection, link_type, labels)
    fit(Whole(fitting), collection, given=given, start=pooled.scorer.model, progress=progress)
    return pooled._replace(scorer=fitting.fit.scorer)


def pooled_run(
    sources: Any,
    *,
    also: Sequence[str] = (),
    roles: Any = None,
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    progress: Progress = quietly,
    start: Model | None = None,
) -> PooledRun:
    """Read the sources into one pool, find its candidates and fit the model."""
    files, models = read_sides(sources, roles), Models.of(model)
    check_sources([name for file in files for name in sources_of(file)])
    nameless = check_names([name_fields(file) for file in files], pooled=True)
    progress("Counting names and places")
    records = Records.concat(files)
    collection, (profiles,) = collect(
        [records], also=[also] if isinstance(also, str) else also, model=models.spelling
    )
    pool = Pool.of(records, profiles)
    said = verdicts_on(records, records, known=known, decisions=decisions)
    # The pool has a sorted copy.
    del profiles
    release_memory(len(pool))
    verdicts = Verdicts(
        pool.placed(said.same, pool), pool.placed(said.different, pool), [*nameless, *said.notes]
    )
    progress("Finding candidates")
    pairs = _candidates(pool, collection)
    release_memory(len(pool))
    link_type = OnePool(pool.numbered("source", KIND_OF_ROLE), fitted_share(len(pairs)))
    pooled = PooledRun.of(pool, collection, verdicts, pairs, link_type, start or shipped_model())
    return fitted(pooled, fitted_pairs(pairs, verdicts, link_type.sampled), models.linkage, progress)
