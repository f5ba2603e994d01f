"""A DataFrame's rows in parts that one task can read: each row with its id, and no household cut in two.

Ids are checked in the whole table. Where only some are blank, those become `row17` and so on.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from pyspark import RDD

from byname.adapters.spark.exchange import ByTask, counted, exchanged, gathered, items_of, star
from byname.adapters.spark.tables import Reader, Table, parts_of
from byname.arrays import Ids, run_starts
from byname.errors import BynameError
from byname.records import Records
from byname.records.cells import as_text, cleaned_column, first_known, joined, trimmed_column
from byname.records.dittos import DITTO_IN_NAME, DITTO_MARKS, with_surnames_above, written_out
from byname.records.households import MOST_FILLED_BELOW_HEAD, read_relationships

# What is inferred from a column, such as the order of day and month, is inferred from so many rows.
SAMPLE_ROWS = 100_000
_ROW = re.compile(r"(?<=is in both row )\d+|(?<= and row )\d+(?= below the header)")


class Rows(NamedTuple):
    cells: pl.DataFrame
    # `row`, which counts from 1 in the whole table, and `id`.
    keys: pl.DataFrame
    # Where households are told apart by where they stand: the number of heads above these rows.
    heads_above: int | None = None

    def take(self, rows: Ids) -> "Rows":
        return Rows(self.cells[rows], self.keys[rows])

    @classmethod
    def in_order(cls, shares: Iterable["Rows"]) -> "Rows":
        cells, keys, _ = zip(*shares, strict=True)
        whole = cls(pl.concat(cells), pl.concat(keys))
        return whole.take(whole.keys["row"].arg_sort().to_numpy())

    def text(self, headers: list[str], separator: str) -> pl.Series:
        return joined(_texts(self.cells, headers), separator)

    def records(self, reader: Reader) -> Records:
        found = reader.records(self.cells)
        mentions = found.mentions.with_columns(id=self.keys["id"].gather(found.mentions["entry"]))
        if self.heads_above and "household" not in reader.columns:
            mentions = mentions.with_columns(
                (pl.col("household").cast(pl.Int64) + self.heads_above).cast(pl.String)
            )
        return replace(found, mentions=mentions)


class Split(NamedTuple):
    parts: RDD[Rows]
    reader: Reader
    sample: Records
    notes: list[str]


def no_records(table: Table) -> BynameError:
    return BynameError(f"{table.source}: it holds no records, so there is nothing to link. Check the file.")


def _texts(cells: pl.DataFrame, headers: list[str]) -> list[pl.Series]:
    return [trimmed_column(as_text(cells[header])) for header in headers]


def _with_faulty_ids(parts: RDD[Rows], headers: list[str]) -> set[int]:
    """A row that has no id, and a few that share theirs."""

    def hashes(rows: Rows) -> pl.Series:
        return (ids := rows.text(headers, "-")).hash() * ids.is_not_null()

    ids = pl.concat(gathered(parts.map(hashes)))
    repeated = ids.filter(ids != 0).sort()
    repeated = repeated.filter(repeated == repeated.shift())[:5]
    return {row + 1 for one in (0, *repeated) for row in (ids == one).arg_true()[:2]}


def _sampled(table: Table, parts: RDD[Rows], size: int) -> tuple[pl.DataFrame, Reader, Records]:
    """A sample, as it is read. It takes in faulty ids and ditto marks, of which one is enough to decide for a table."""
    faulty: list[int] = []

    def some(rows: Rows) -> Rows:
        first = np.arange(len(rows.cells)) <= len(rows.cells) * SAMPLE_ROWS // size
        for cells in rows.cells.select(pl.col(pl.String)):
            bare = cells.str.strip_chars()
            for is_marked in (bare.is_in(DITTO_MARKS), bare.str.contains(DITTO_IN_NAME)):
                first[is_marked.arg_true()[:1].to_numpy()] = True
        return rows.take(np.flatnonzero(first | np.isin(rows.keys["row"], faulty)))

    while True:
        sample, keys, _ = Rows.in_order(gathered(parts.map(some)))
        try:
            reader, found = Reader.of(table, sample)
        except BynameError as error:
            # The sample's row numbers are not the table's.
            rows = keys["row"]
            raise BynameError(_ROW.sub(lambda said: str(rows[int(said[0]) - 1]), str(error))) from None  # noqa: B023
        headers = reader.columns.get("id") if len(sample) < size else None
        if not headers or not (more := _with_faulty_ids(parts, headers) - set(keys["row"])):
            return sample, reader, found
        faulty += more


def _openings(cells: pl.DataFrame, columns: dict[str, list[str]]) -> tuple[pl.Series, pl.Series]:
    """Which lines are a head's, and which have a new household number."""
    said = read_relationships(first_known(_texts(cells, columns["relationship"])))
    heads = said["relationship"].eq_missing("head")
    if "household" not in columns:
        return heads, heads
    numbers = joined(_texts(cells, columns["household"]), "/").forward_fill()
    return heads, numbers.ne_missing(numbers.shift()).scatter(0, False)


def _cut_at_heads(parts: RDD[Rows], columns: dict[str, list[str]], task_records: int) -> RDD[Rows]:
    """Each task's lines begin with a household's first."""
    found = zip(*gathered(parts.map(lambda rows: _openings(rows.cells, columns))), strict=True)
    heads, new = map(np.concatenate, found)
    openings = np.flatnonzero(heads & new)
    cuts = openings[run_starts(openings // task_records)][1:]
    above = [0, *np.flatnonzero(heads).searchsorted(cuts).tolist()]
    met = exchanged(parts, len(above), lambda rows: cuts.searchsorted(rows.keys["row"]))
    return met.map(star(lambda task, own: Rows.in_order(own)._replace(heads_above=above[task])))


def _filled_down(parts: ByTask[Rows], reader: Reader) -> RDD[Rows]:
    """A ditto mark, or a census's place or year that is given only where it changes, can refer to many parts above."""
    fields = {header: field for field, own in reader.columns.items() for header in own}
    marks = {header: reader.inferences.get((("ditto", header), 1), []) for header in fields}
    sparse = [
        header
        for header, field in fields.items()
        if field.startswith(("event_", "enumeration_")) and reader.inferences.get((("sparse", header), 1))
    ]
    names = [header for header in fields if reader.inferences.get((("ditto in names", header), 1))]
    headers = [header for header in fields if marks[header] or header in sparse + names]
    if not headers:
        return parts.values()

    def written(cells: pl.Series) -> pl.Series:
        return cleaned_column(cells).replace(marks[cells.name], None).fill_null(strategy="forward")

    def filled(rows: Rows) -> Iterator[pl.Series]:
        for cells in _texts(rows.cells, headers):
            is_asked = cells.is_in(marks[cells.name]).fill_null(False) | (cells.name in sparse)
            yield written(cells).zip_with(is_asked, cells.fill_null(""))

    def last(rows: Rows) -> pl.DataFrame:
        return pl.DataFrame([written(cells) for cells in _texts(rows.cells, headers)])[-1:]

    def last_names(rows: Rows) -> pl.DataFrame:
        return pl.DataFrame([written_out(written(cells)) for cells in _texts(rows.cells, names)])[-1:]

    def above_each_part(last: Callable[[Rows], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(parts.values().map(last).collect()).fill_null(strategy="forward").shift()

    above, names_above = above_each_part(last), above_each_part(last_names) if names else pl.DataFrame()

    def with_above(number: int, rows: Rows) -> Rows:
        columns = (cells.fill_null(pl.lit(above[number, cells.name], pl.String)) for cells in filled(rows))
        table = rows.cells.with_columns(columns)
        whole = (
            pl.concat([cells[number : number + 1], cleaned_column(table[cells.name])])
            for cells in names_above
        )
        return rows._replace(cells=table.with_columns(with_surnames_above(cells)[1:] for cells in whole))

    return parts.map(star(with_above))


def _by_household(
    parts: RDD[Rows], sample: pl.DataFrame, columns: dict[str, list[str]], size: int, task_records: int
) -> RDD[Rows]:
    """One part for each task, however large or small the table's partitions are."""
    if "relationship" in columns:
        head, new = _openings(sample, columns)
        if new.any() and int((new & ~head).sum()) <= MOST_FILLED_BELOW_HEAD * int(new.sum()):
            return _cut_at_heads(parts, columns, task_records)

    def task_of(rows: Rows) -> Ids:
        if "household" not in columns:
            return ((rows.keys["row"] - 1) // task_records).to_numpy()
        homes = first_known([rows.text(columns["household"], "/"), rows.keys["row"].cast(pl.String)])
        return homes.hash().to_numpy()

    return exchanged(parts, -(-size // task_records), task_of).values().map(Rows.in_order)


def split(table: Table, task_records: int) -> Split:
    """The driver reads a sample of the table, and each part is then read as the sample was."""
    headers = table.frame.columns
    if twice := [header for header in headers if headers.count(header) > 1]:
        raise BynameError(f'{table.source}: two columns are called "{twice[0]}". Drop or rename one.')
    frames = items_of(
        table.by_position(), lambda own: map(pl.DataFrame, parts_of(own, headers, task_records))
    )
    numbered, spans = counted(frames, len)
    if not spans:
        raise no_records(table)

    def with_keys(number: int, cells: pl.DataFrame) -> tuple[int, Rows]:
        return number, Rows(cells, pl.select(row=pl.int_range(len(cells)) + spans[number].start + 1))

    parts, size = numbered.map(star(with_keys)), spans[-1].stop
    sample, reader, found = _sampled(table, parts.values(), size)
    columns = reader.columns

    def with_ids(rows: Rows) -> Rows:
        ids = rows.keys["row"].cast(pl.String)
        ids = first_known([rows.text(columns["id"], "-"), "row" + ids]) if "id" in columns else ids
        return rows._replace(keys=rows.keys.with_columns(id=ids))

    whole = (
        _by_household(_filled_down(parts, reader), sample, columns, size, task_records)
        if spans[1:]
        else parts.values()
    )
    notes = [note + f" (In a sample of {len(sample):,} rows.)" * (len(sample) < size) for note in found.notes]
    return Split(whole.map(with_ids), reader, found, notes)
