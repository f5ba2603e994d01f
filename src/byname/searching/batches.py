"""A large source in batches, which are read on all cores and in little memory."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from byname.arrays import Ids, distinct
from byname.cores import on_all_cores
from byname.records import Records
from byname.records.inference import Inferences, inferring
from byname.records.rows import taken

Result = TypeVar("Result")

# About so many mentions make a batch.
BATCH = 1 << 18
# What is inferred from a whole source is inferred from the start of each batch, which is this part of it.
SAMPLED = 1 / 64


def _next_cuts(records: Records, wanted: Ids) -> Ids:
    """For each wanted mention, the first from it on before which the records can be cut: no tie crosses there."""
    ties = records.ties.filter(pl.col("mention") < pl.col("other")).sort("mention")
    if ties.is_empty():
        return wanted
    firsts, reach = ties["mention"].to_numpy(), ties["other"].cum_max().to_numpy().astype(np.int64)
    # The stretches of mentions that ties hold together.
    begins = np.flatnonzero(np.append(True, firsts[1:] > reach[:-1]))
    ends = np.append(reach[begins[1:] - 1], reach[-1]) + 1
    stretch = firsts[begins].searchsorted(wanted) - 1
    return np.where(stretch < 0, wanted, np.maximum(wanted, ends[stretch]))


def _between(records: Records, first: int, end: int) -> Records:
    def sliced(rows: pl.DataFrame) -> pl.DataFrame:
        start, stop = rows["mention"].search_sorted(pl.Series([first, end], dtype=pl.UInt32))
        return rows[start:stop].with_columns(pl.col("mention") - first)

    def filtered(rows: pl.DataFrame) -> pl.DataFrame:
        own = taken(rows, rows["mention"].is_between(first, end, closed="left").arg_true())
        return own.with_columns(pl.col("mention", "other") - first).rechunk()

    return replace(
        records,
        mentions=records.mentions[first:end],
        facts=filtered(records.facts),
        names=sliced(records.names),
        ties=filtered(records.ties),
        selection=sliced(records.chosen.to_frame()).to_series(),
    )


def in_batches(work: Callable[[Records], Result], records: Records) -> list[Result]:
    """`work` for each batch of the records, in order. Relatives stay in one batch, so a tree may be one."""
    if len(records) < 2 * BATCH:
        return [work(records)]
    chosen = records.chosen.to_numpy().astype(np.int64)
    cuts = distinct(np.append(_next_cuts(records, chosen[BATCH::BATCH]), [0, records.mentions.height]))
    # No batch is without a chosen mention.
    cuts = np.append(cuts[:-1][np.diff(chosen.searchsorted(cuts)) > 0], cuts[-1])
    if len(cuts) == 2:
        return [work(records)]
    starts = zip(cuts.tolist(), _next_cuts(records, cuts[:-1] + int(SAMPLED * BATCH)).tolist(), strict=False)
    inferences: Inferences = {}
    with inferring(inferences):
        work(Records.concat([replace(_between(records, *span), table=pl.DataFrame()) for span in starts]))

    def of_batch(span: tuple[int, int]) -> Result:
        with inferring(dict(inferences)):
            return work(_between(records, *span))

    return on_all_cores(of_batch, pairwise(cuts.tolist()))
