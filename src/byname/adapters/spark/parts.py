"""Reading a DataFrame part by part, each with vocabularies of its own, and giving every record its id."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from pyspark import RDD

from byname import records
from byname.adapters.spark.exchange import dealt, items_of, kept
from byname.adapters.spark.tables import Table, parts_of
from byname.errors import BynameError
from byname.evidence.collection import COMPARED_EVENTS, tally
from byname.evidence.profiles import Profiles
from byname.nets.model import FIELDS
from byname.records.cells import as_text, joined, trimmed_column

NO_ROWS = np.zeros(0, np.int64)


class Part(NamedTuple):
    # `id, source, name, birth_year, household, file`
    people: pl.DataFrame
    profiles: Profiles
    vocabularies: dict[str, pl.Series]
    counts: pl.DataFrame


class File(NamedTuple):
    source: str
    parts: RDD[Part]
    size: int
    # No records, but every column that any record has.
    outline: Profiles
    notes: list[str]


class _Found(NamedTuple):
    """What the driver learns of a part."""

    size: int
    without_id: int
    outline: Profiles
    notes: list[str]


def _id_columns(table: Table, rows: int) -> list[str]:
    return records.read(table.blank(rows), **table.reading).columns.get("id", [])


def _parts(
    headers: list[str],
    reading: dict[str, Any],
    ids: list[str],
    file: int,
    also: Sequence[str],
    size: int,
    batches: Iterable[Any],
) -> Iterator[tuple[Part, list[str]]]:
    # Only the whole table can tell whether its ids are distinct.
    reading = reading | {"columns": {**(reading["columns"] or {}), "id": None}}
    for rows in parts_of(batches, headers, size):
        read = records.read(rows, **reading)
        own_ids = joined([trimmed_column(as_text(read.table[name])) for name in ids], "-") if ids else None
        people = read.people.select(
            "source", "name", "birth_year", "household", id=pl.lit(own_ids, pl.String), file=file
        )
        counts = tally(read, file=str(file), also=also)
        words = {
            what: counts.filter(what=what)["value"].unique(maintain_order=True)
            for what in (*FIELDS, *counts["what"].unique())
            if what not in COMPARED_EVENTS
        }
        yield Part(people, Profiles.of(read, words, also=also), words, counts), read.notes


def _repeated_id(parts: RDD[Part], tasks: int) -> str | None:
    def by_hash(part: Part) -> Iterator[tuple[int, pl.Series]]:
        ids = part.people["id"].drop_nulls()
        return ((task, ids.gather(rows)) for task, rows in dealt((ids.hash() % tasks).to_numpy()))

    def repeated(shares: Iterable[pl.Series]) -> list[str]:
        ids = pl.concat(shares)
        return ids.filter(ids.is_duplicated()).head(1).to_list()

    return min(parts.flatMap(by_hash).groupByKey(tasks).values().flatMap(repeated).collect(), default=None)


def _with_ids(parts: RDD[Part], sizes: list[int], *, own: bool) -> RDD[Part]:
    """Row numbers, by the partitions' `sizes`: for all records, or for those without their `own` id."""
    firsts = list(accumulate(sizes, initial=1))

    def numbered(partition: int, held: Iterable[Part]) -> Iterator[Part]:
        first = firsts[partition]
        for part in held:
            number = (pl.int_range(pl.len()) + first).cast(pl.String)
            ids = pl.col("id").fill_null("row" + number) if own else number
            yield part._replace(people=part.people.with_columns(id=ids))
            first += len(part.people)

    return parts.mapPartitionsWithIndex(numbered)


def read_file(table: Table, file: int, also: Sequence[str], task_records: int) -> File:
    """Read the table that is number `file` of a run."""
    source, ids = table.reading["name"], _id_columns(table, 0)
    work = partial(_parts, table.frame.columns, table.reading, ids, file, also, task_records)
    read = kept(items_of(table.by_position(), work))

    def found_in(part: Part, notes: list[str]) -> _Found:
        people = part.people
        return _Found(len(people), people["id"].null_count(), part.profiles.take(NO_ROWS), notes)

    partitions = read.map(lambda item: found_in(*item)).glom().collect()
    found, parts = [one for partition in partitions for one in partition], read.keys()
    if not found:
        raise BynameError(f"{source}: it holds no records, so there is nothing to link. Check the file.")
    size, without_id = sum(one.size for one in found), sum(one.without_id for one in found)
    repeated = _repeated_id(parts, -(-size // task_records)) if ids else None
    # A column such as "No." holds ids only if it is full and distinct, which a blank row is not.
    meant = bool(_id_columns(table, 1))
    if meant and repeated is not None:
        raise BynameError(
            f'{source}: the id "{repeated}" is in several rows. '
            "Give each person an id of their own, or number the rows instead with --column id="
        )
    own = without_id < size if meant else not without_id and repeated is None
    notes = next((one.notes for one in found if one.notes), [])
    return File(
        source,
        _with_ids(parts, [sum(one.size for one in partition) for partition in partitions], own=own),
        size,
        Profiles.concat([one.outline for one in found]),
        [f"{note} (In one of its {len(found):,} parts.)" for note in notes] if len(found) > 1 else notes,
    )
