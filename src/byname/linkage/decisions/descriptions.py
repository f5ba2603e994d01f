"""What a decision keeps of a record so as to know it again, whatever has become of its id and its file.

That is its dates, places and relatives, checksums of its other cells and of the names above and below it, and a
sample of checksums from its file. They stand in the columns `left_record` and `right_record`.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from byname.records import Records
from byname.records.cells import as_text
from byname.records.roles import SELF

_DATED = ("birth", "death", "marriage", "event")
_COUNTS = ("namesakes", "copies")
_WRITTEN = (*(f"{event}_place" for event in _DATED), "father", "mother", "spouse", "household", "uid")
# A file is known by the smallest checksums of its records, which are a random sample of them.
SAMPLED_RECORDS = 12
# Enough to tell namesakes apart, and still a short cell.
MOST_CELLS, MOST_CHARACTERS = 24, 80


def name_key(name: pl.Expr) -> pl.Expr:
    """A name without its case, its punctuation and the order of its words, which exports change."""
    return name.fill_null("").str.to_lowercase().str.extract_all(r"\w+").list.sort().list.join(" ")


def uid_in(record: str) -> pl.Expr:
    """The unique id in this column of descriptions."""
    return pl.col(record).str.extract(r"(?:^|; )uid: ([^;]+)")


def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


def _checksum(text: str) -> int:
    # Polars's own hashes differ between its versions.
    return zlib.crc32(text.encode())


def _marks(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(f"{_checksum(text.lower()) & 0xFFFF:04x}" for text in texts)


class Description(NamedTuple):
    """A record as it was when the decision was made."""

    # Its dates, places and relatives.
    facts: dict[str, str]
    # Checksums of its other cells, and of the names above and below it.
    cells: frozenset[str] = frozenset()
    neighbours: frozenset[str] = frozenset()
    # How many records of its file had its name, and how many of those had all its facts and cells too.
    namesakes: int = 1
    copies: int = 1
    file: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = self.facts | {
            **{part: str(getattr(self, part)) for part in _COUNTS if getattr(self, part) > 1},
            **{part: " ".join(sorted(getattr(self, part))) for part in ("cells", "neighbours", "file")},
        }
        return "; ".join(f"{part}: {text}" for part, text in parts.items() if text)

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = {part: said for part, _, said in (one.partition(": ") for one in text.split("; ")) if said}
        cells, neighbours, file = (parts.pop(part, "").split() for part in ("cells", "neighbours", "file"))
        namesakes, copies = (
            int(count) if (count := parts.pop(part, "")).isdecimal() else 1 for part in _COUNTS
        )
        return cls(parts, frozenset(cells), frozenset(neighbours), namesakes, copies, tuple(file))


def _date(event: str, columns: Sequence[str]) -> pl.Expr:
    """The day if it is known, or else the year, however it was written."""
    start, end = (
        pl.col(name).cast(pl.Date) if name in columns else pl.lit(None, pl.Date)
        for name in (f"{event}_from", f"{event}_to")
    )
    stated = [pl.col(f"{event}_year")] if f"{event}_year" in columns else []
    year = pl.coalesce(*stated, start.dt.year(), end.dt.year())
    return pl.when(start == end).then(start.cast(pl.String)).otherwise(year.cast(pl.String)).alias(event)


class Roster:
    """The records that decisions may name.

    `people` has `source, id, name, place` and perhaps `role` and other columns of `Records.people`. Without
    `records` it is only an extract, in which a record cannot be looked for under another id.
    """

    def __init__(self, people: pl.DataFrame, records: Records | None = None) -> None:
        defaults = {"role": pl.lit(SELF), "principal": pl.lit(True)}
        absent = {name: value for name, value in defaults.items() if name not in people.columns}
        self.people = people.with_columns(pl.col("source").cast(pl.String), **absent).with_row_index("at")
        self.records = records
        self.sources: list[str] = self.people["source"].unique(maintain_order=True).to_list()

    @classmethod
    def of(cls, records: Records) -> Self:
        mentions = records.mentions.select("principal", "entry")[records.chosen]
        return cls(records.people.with_columns(*mentions, place=pl.int_range(pl.len())), records)

    @cached_property
    def keyed(self) -> pl.DataFrame:
        """`people` with the `key` of each name."""
        return self.people.with_columns(key=name_key(pl.col("name")))

    @cached_property
    def _checksums(self) -> dict[str, np.ndarray]:
        """For each source, the sorted checksums of its entries' principals."""
        if self.records is None:
            return {}
        principals = self.records.with_roles(None)
        people = self.keyed if principals.chosen.equals(self.records.chosen) else Roster.of(principals).keyed
        dates = [_date(event, people.columns) for event in _DATED]
        text = pl.concat_str("key", *dates, "household", separator="|", ignore_nulls=True).cast(pl.Binary)
        return {
            str(source): np.unique(np.fromiter(map(zlib.crc32, part["text"].to_list()), np.uint32))
            for (source,), part in people.select("source", text=text).group_by("source")
        }

    def share_of(self, sample: Sequence[str], source: str) -> float | None:
        """How much of a file, known by its `sample`, is in this source. None if that cannot be told."""
        if not sample or source not in self._checksums:
            return None
        held = self._checksums[source]
        marks = [int(mark, 16) if re.fullmatch("[0-9a-f]{1,8}", mark) else 0 for mark in sample]
        return float(np.mean(held[np.searchsorted(held, marks) % len(held)] == marks))

    def described(self, rows: Sequence[int]) -> list[Description]:
        """The facts, the cells and the neighbours of the people in these rows."""
        people = self.people[pl.Series(rows, dtype=pl.UInt32)]
        written = [
            pl.col(name)
            .str.replace_all(r"[;\s]+", " ")
            .str.head(MOST_CHARACTERS)
            .alias(name.replace("_", " "))
            for name in _WRITTEN
            if name in people.columns
        ]
        dates = [_date(event, people.columns) for event in _DATED]
        facts = people.select("id", *dates, *written).drop("id").to_dicts()
        facts = [{name: text for name, text in row.items() if text} for row in facts]
        if self.records is None:
            return list(map(Description, facts))
        table = pl.DataFrame([as_text(column) for column in self.records.table[people["entry"]]])
        cells = [
            _marks([text for cell in row if (text := (cell or "").strip()) not in ("", own)][:MOST_CELLS])
            for row, own in zip(table.iter_rows(), people["id"], strict=True)
        ]
        return list(map(Description, facts, cells, map(_marks, self._neighbours[people["at"]].iter_rows())))

    @cached_property
    def _neighbours(self) -> pl.DataFrame:
        """The names above and below each, in the same role: they do not depend on which roles are in view."""
        above, below = (pl.col("key").shift(step, fill_value="").over("source", "role") for step in (1, -1))
        return self.keyed.select(above=above, below=below)

    def in_full(self, row: int) -> Description:
        """All that a decision keeps of the person in this row."""
        source, role, key = self.keyed.select("source", "role", "key").row(row)
        own, *namesakes = self.described([row, *self.keyed.filter(source=source, role=role, key=key)["at"]])
        copies = sum(
            other.facts.items() >= own.facts.items() and other.cells >= own.cells for other in namesakes
        )
        sample = tuple(f"{mark:x}" for mark in self._checksums.get(source, ())[:SAMPLED_RECORDS])
        return own._replace(namesakes=len(namesakes), copies=copies, file=sample)
