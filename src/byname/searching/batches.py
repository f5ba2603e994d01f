"""A large source in batches, which are read on all cores and in little memory."""

from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, distinct
from byname.cores import on_all_cores, release_memory
from byname.evidence.chance import Tally
from byname.evidence.collection import Source, tally_of
from byname.evidence.profiles import Fields, Profiles, Vocabularies
from byname.evidence.view import numbers
from byname.nets.prepared import Arrays
from byname.records import Records
from byname.records.inference import Inferences, inferring
from byname.records.rows import taken
from byname.searching.cards import cards_of, joined_cards

# A batch has at most about so many mentions.
BATCH = 1 << 18
# What is inferred from a whole source is inferred from the start of each batch, which is this part of it.
SAMPLED = 1 / 64


class Batch(NamedTuple):
    """Some records as an index holds them."""

    vocabularies: Vocabularies
    profiles: Profiles
    cards: Arrays


def _read(records: Records) -> Batch:
    profiles, vocabularies = Source.of(records, searching=True)
    return Batch(vocabularies, profiles, cards_of(records.people))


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


def _cuts(records: Records) -> Ids:
    """The mentions at which the batches start, and the end of the last. Each batch has some that are chosen."""
    ends = np.array([0, records.mentions.height])
    if len(records) <= BATCH:
        return ends
    chosen = records.chosen.to_numpy().astype(np.int64)
    size = ceil(len(chosen) / ceil(len(chosen) / BATCH))
    cuts = distinct(np.append(_next_cuts(records, chosen[size::size]), ends))
    return np.append(cuts[:-1][np.diff(chosen.searchsorted(cuts)) > 0], cuts[-1])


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


def read_batches(records: Records) -> list[Batch]:
    """In order. Relatives stay in one batch, so a tree may be one."""
    if len(cuts := _cuts(records)) == 2:
        return [_read(records)]
    starts, inferences = cuts[:-1], Inferences()
    spans = zip(starts.tolist(), _next_cuts(records, starts + int(SAMPLED * BATCH)).tolist(), strict=True)
    with inferring(inferences):
        _read(Records.concat([replace(_between(records, *span), table=pl.DataFrame()) for span in spans]))

    def of_batch(span: tuple[int, int]) -> Batch:
        with inferring(dict(inferences)):
            return _read(_between(records, *span))

    return on_all_cores(of_batch, pairwise(cuts.tolist()))


def renumber(batches: list[Batch], vocabularies: Vocabularies) -> list[Tally]:
    """Put the batches into the numbers of these vocabularies, and count what each holds."""
    moved: list[dict[str, Ids]] = [{} for _ in batches]
    for name, words in vocabularies.items():
        each = [batch.vocabularies.get(name, words.clear()) for batch in batches]
        new = np.split(numbers(pl.concat(each), words), np.cumsum(list(map(len, each))))
        for own, part in zip(moved, new, strict=False):
            own[name] = part

    def of_batch(at: int) -> Tally:
        profiles = batches[at].profiles.with_numbers(moved[at])
        batches[at] = Batch(vocabularies, profiles, batches[at].cards)
        return tally_of(profiles, np.ones(profiles.size), searching=True)

    return on_all_cores(of_batch, range(len(batches)))


def joined(batches: list[Batch]) -> Batch:
    """It empties the list, and frees each field before it joins the next, so that few are held twice."""
    if len(batches) == 1:
        return batches.pop()
    vocabularies, cards = batches[0].vocabularies, joined_cards([batch.cards for batch in batches])
    each = [(batch.profiles.size, batch.profiles.values | batch.profiles.traits) for batch in batches]
    batches.clear()
    total, whole = sum(size for size, _ in each), Fields()
    for name in dict.fromkeys(name for _, fields in each for name in fields):
        release_memory(total)
        one = Profiles.concat(
            [Profiles.of(size, {name: fields.pop(name)} if name in fields else {}) for size, fields in each]
        )
        whole |= one.values | one.traits
    return Batch(vocabularies, Profiles.of(total, whole), cards)
