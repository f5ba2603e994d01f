"""The records of a job, as parts on the executors: `collection.collect` and `Pool.of`, by many tasks.

A record goes by its place in the single machine's `Pool`, so that ties are broken alike on any cluster.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl
from pyspark import RDD, Broadcast

from byname.adapters.spark.exchange import NOTHING, ByTask, counted, gathered, kept, star
from byname.adapters.spark.rows import Rows, no_records, split
from byname.adapters.spark.tables import Reader, Table
from byname.adapters.spark.user_files import Shared, catalog_to_send, model_to_send
from byname.arrays import Ids, find, pack, unpack
from byname.evidence.chance import Tally, add_tallies
from byname.evidence.collection import LASTING, Collection, Source, people_weights, tally_of, united
from byname.evidence.profiles import Profiles, Vocabularies
from byname.evidence.swaps import lone_rate, lone_ratios, with_swaps
from byname.files import PathLike
from byname.linkage.decisions import Verdicts
from byname.linkage.groups import connected
from byname.linkage.pool import TIE_BREAKERS, Pool, check_names, name_fields, order_keys, pool_order
from byname.linkage.pooled import KIND_OF_ROLE, copies
from byname.linkage.scoring import prepared_tokenizer
from byname.reconstitution.run import check_dates_and_roles
from byname.records import Records
from byname.records.inference import Inferences, inferring
from byname.records.layout import column_key
from byname.records.roles import SELF, Roles


class Part(NamedTuple):
    """Some records of one side, by place. Weighing them needs no `records`, so those travel only where they must."""

    # `place`, the `row` among the chosen `records`, and the columns of `Side.numbers`.
    numbers: pl.DataFrame
    profiles: Profiles
    records: Records | None

    def column(self, name: str) -> Ids:
        return self.numbers[name].to_numpy()

    def take(self, at: Ids) -> "Part":
        numbers = self.numbers[at]
        records = None if self.records is None else self.records.take(numbers["row"].sort())
        return Part(numbers.with_columns(pl.col("row").rank("ordinal") - 1), self.profiles.take(at), records)

    @classmethod
    def concat(cls, shares: Iterable["Part"]) -> "Part":
        each, profiles, records = zip(*shares, strict=True)
        starts = zip(each, accumulate(map(len, each), initial=0), strict=False)
        numbers = pl.concat(own.with_columns(pl.col("row") + start) for own, start in starts)
        order, whole = np.argsort(numbers["place"]), None if records[0] is None else Records.concat(records)
        return cls(numbers[order], Profiles.concat(profiles).take(order), whole)

    def pool(self) -> Pool:
        assert self.records is not None
        return Pool(self.records, self.column("row").astype(np.intp), NOTHING, self.profiles, 0)


class Task(NamedTuple):
    """What one task works on: a part of each side, and their pairs as sorted, packed rows."""

    sides: list[Part]
    pairs: Ids

    @classmethod
    def of(cls, shares: Iterable[tuple[int, Part]], pairs: Iterable[Ids]) -> "Task":
        """From parts under the numbers of their sides, and pairs of places."""
        sides = sorted({side for side, _ in shares})
        task = cls([Part.concat(part for own, part in shares if own == side) for side in sides], NOTHING)
        return task._replace(pairs=task.rows_of(np.sort(np.concatenate([NOTHING, *pairs]))))

    def rows_of(self, pairs: Ids) -> Ids:
        """Those packed pairs of places whose records are both here."""
        a, b = (find(self.sides[-side].column("place"), own) for side, own in enumerate(unpack(pairs)))
        return pack(a, b)[(a >= 0) & (b >= 0)]

    def places_of(self, a: Ids, b: Ids) -> Ids:
        return pack(self.sides[0].column("place").take(a), self.sides[-1].column("place").take(b))

    def among(self, verdicts: Verdicts) -> Verdicts:
        return Verdicts(self.rows_of(verdicts.same), self.rows_of(verdicts.different), [])


class Side(NamedTuple):
    """One file of two that are linked, or all the files of one pool."""

    parts: ByTask[Part]
    # For each place: the number of the `part` that holds it; a place that names its `family`, which must stay
    # together; its `kind` of `OnePool`; and whether it is `looking` for candidates.
    numbers: pl.DataFrame
    # Each copy of a record, packed with the one before.
    copies: Ids
    fingerprint: int
    has_roles: bool


class Wanted(NamedTuple):
    """What a job needs of its tables."""

    also: Sequence[str]
    # Whether all files are one pool, and whether that is to be reconstituted.
    pooled: bool = False
    lives: bool = False


class _Read(NamedTuple):
    """A part in the order of its table."""

    records: Records
    profiles: Profiles
    vocabularies: Vocabularies

    def families(self, wanted: Wanted) -> Ids:
        """For each record, the first of those that its weights or constraints depend on."""
        mentions = self.records.mentions[self.records.chosen].with_row_index()
        groups = ["entry", "household"] if wanted.lives else [] if wanted.pooled else ["household"]
        ties = [mentions.drop_nulls(by).select(row="index", other=pl.min("index").over(by)) for by in groups]
        together = pl.concat([*ties, self.records.kin.select("row", "other")] if wanted.pooled else ties)
        return connected(together["row"].to_numpy(), together["other"].to_numpy(), len(mentions))


def _read(reader: Reader, roles: Roles, also: Sequence[str], known: Inferences, rows: Rows) -> list[_Read]:
    if not len(found := rows.records(reader).with_roles(roles)):
        return []
    # In one pool, a further column need not be in every file.
    own = set(map(column_key, found.table.columns))
    absent = (pl.lit(None, pl.String).alias(name) for name in also if column_key(name) not in own)
    # Where households go by their heads' lines, a number may come again in another part.
    homes = pl.col("household") + ("" if rows.heads_above is None else f" below {rows.heads_above}")
    table, mentions = found.table.with_columns(absent), found.mentions.with_columns(homes)
    with inferring(dict(known)):
        source = Source.of(replace(found, table=table, mentions=mentions), also)
    # No result shows the table's own columns.
    return [_Read(replace(found, table=rows.keys.select("row")), *source)]


def _read_side(tables: Sequence[Table], wanted: Wanted, task_records: int, notes: list[str]) -> RDD[_Read]:
    splits, inferences = [split(table, task_records) for table in tables], Inferences()
    samples = [rows.sample for rows in splits]
    notes += [note for rows in splits for note in rows.notes]
    notes += check_dates_and_roles(samples) if wanted.lives else []
    with inferring(inferences):
        Source.of(Records.concat(samples), wanted.also)
    files = [
        rows.parts.flatMap(partial(_read, rows.reader, table.roles, wanted.also, inferences))
        for table, rows in zip(tables, splits, strict=True)
    ]
    return files[0].context.union(files)


def _joined(*vocabularies: Vocabularies) -> Vocabularies:
    names = {name for each in vocabularies for name in each}
    return {name: pl.concat(each[name] for each in vocabularies if name in each).unique() for name in names}


def _tally(parts: ByTask[_Read], rows: list[slice]) -> Tally:
    fingerprints = gathered(parts.values().map(lambda part: part.profiles.fingerprints(LASTING)))
    weights = parts.context.broadcast(people_weights(np.concatenate([*fingerprints])))

    def of_part(number: int, part: _Read) -> Tally:
        given = Profiles.of(part.profiles.size, {**part.profiles.values, **part.profiles.traits})
        return tally_of(given, weights.value[rows[number]])

    return parts.map(star(of_part)).treeReduce(lambda *two: add_tallies(two))


def _side(parts: ByTask[_Read], rows: list[slice], shared: Broadcast[Shared], wanted: Wanted) -> Side:
    """The driver sorts the records' keys, and tells each part where its own stand."""
    ratios = parts.values().map(lambda part: lone_ratios(part.profiles, shared.value.collection.lexicons))
    rates = [lone_rate(np.concatenate(of_field)) for of_field in zip(*gathered(ratios), strict=True)]

    def swapped(part: _Read) -> Profiles:
        return with_swaps(part.profiles, shared.value.adopted().lexicons, rates)

    def keyed(number: int, part: _Read) -> tuple[pl.DataFrame, int]:
        (keys, fingerprint), family = order_keys(swapped(part)), part.families(wanted) + rows[number].start
        mentions = part.records.mentions.select(TIE_BREAKERS)[part.records.chosen].cast(pl.String)
        mentions = mentions.cast({"role": pl.Categorical, "source": pl.Categorical})
        return mentions.with_columns(key=keys, family=family.astype(np.uint32), part=number), fingerprint

    frames, fingerprints = zip(*gathered(parts.map(star(keyed))), strict=True)
    whole, keys = pl.concat(frames), np.concatenate([own["key"] for own in frames])
    order = pool_order(keys, whole)
    places, (looking, chained) = np.argsort(order).astype(np.uint32), copies(keys.take(order))
    kind = pl.struct(pl.col("source").cast(pl.String), KIND_OF_ROLE).rank("dense") - 1
    kinds = whole.select("source", "role").unique().with_columns(kind=kind)
    numbers = whole.join(kinds, on=["source", "role"], maintain_order="left").select(
        "part", "kind", family=places[whole["family"]], looking=looking[places] | (not wanted.pooled)
    )
    sent = parts.context.broadcast(numbers.with_columns(place=places))

    def placed(number: int, part: _Read) -> tuple[int, Part]:
        own = sent.value[rows[number]].with_row_index("row").sort("place")
        return number, Part(own, swapped(part).take(own["row"].to_numpy()).in_order(), part.records)

    fingerprint, has_roles = sum(fingerprints) % 2**64, (kinds["role"] != SELF).any()
    return Side(kept(parts.map(star(placed))), numbers[order], chained, fingerprint, has_roles)


def sides_of(
    tables: Sequence[Sequence[Table]], wanted: Wanted, model: PathLike | None, task_records: int
) -> tuple[list[Side], Broadcast[Shared], list[str]]:
    """The records of one or two sides, what they hold as a whole, and the notes on them."""
    notes: list[str] = []
    read = [kept(_read_side(side, wanted, task_records, notes)) for side in tables]
    fields, outlines = [], []
    for side, parts in zip(tables, read, strict=True):
        found = parts.map(lambda part: (*name_fields(part.records), part.profiles.take(NOTHING))).collect()
        for table in side:
            if not (own := [named for source, named, _ in found if source == table.source]):
                raise no_records(table)
            fields.append((table.source, set().union(*own)))
        outlines.append(Profiles.concat([outline for *_, outline in found]))
    notes += check_names(fields, pooled=wanted.pooled)
    context = read[0].context
    vocabularies = united([context.union(read).map(lambda part: part.vocabularies).treeReduce(_joined)])
    words = context.broadcast(vocabularies)

    def renumbered(outline: Profiles, part: _Read) -> _Read:
        """In the numbers of the whole job, and with every field that any record of its side has."""
        profiles = part.profiles.renumbered(part.vocabularies, words.value)
        return _Read(part.records, Profiles.concat([outline, profiles]), {})

    sides = [
        counted(parts.map(partial(renumbered, outline)), lambda part: part.profiles.size)
        for parts, outline in zip(read, outlines, strict=True)
    ]
    for parts in read:
        parts.unpersist()
    collection = Collection.of(vocabularies, [_tally(*side) for side in sides], model_to_send(model))
    shared = context.broadcast(Shared(collection, prepared_tokenizer(collection), catalog_to_send()))
    return [_side(*side, shared, wanted) for side in sides], shared, notes
