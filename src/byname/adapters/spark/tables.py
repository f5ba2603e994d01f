"""Spark DataFrames as tables of people, and reading any of their rows as a sample of them was read."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from byname import records
from byname.adapters.spark.user_files import SentFile, adopt, catalog_to_send
from byname.cores import on_this_thread
from byname.errors import BynameError
from byname.records.inference import Inferences, inferring
from byname.records.mapping import Columns
from byname.records.roles import Roles

# A task works on about this many records at a time.
TASK_RECORDS = 100_000


@dataclass(frozen=True)
class Table:
    """A DataFrame, with the options of `byname.read` that say how to understand it."""

    frame: DataFrame
    reading: dict[str, Any]
    roles: Roles = None

    @property
    def source(self) -> str:
        return str(self.reading["name"])

    def with_roles(self, roles: Roles) -> "Table":
        return self if roles is None else replace(self, roles=roles)

    def by_position(self) -> DataFrame:
        """The frame under headers that Spark cannot misread; it takes a dot in one for a nested field."""
        return self.frame.toDF(*(f"column{at}" for at in range(len(self.frame.columns))))


def read(
    frame: DataFrame | Table,
    *,
    columns: Columns | None = None,
    values: Mapping[str, object] | None = None,
    name: str = "table",
    roles: Roles = None,
) -> Table:
    """A DataFrame whose `columns`, `values`, `name` or `roles` need saying, as in `byname.read`."""
    if isinstance(frame, Table):
        return frame
    if not isinstance(frame, DataFrame):
        raise BynameError(
            f"Expected a Spark DataFrame, not a {type(frame).__name__}. Load it with spark.read."
        )
    return Table(frame, {"columns": columns, "values": values, "name": name}, roles)


def without_ids(reading: dict[str, Any]) -> dict[str, Any]:
    return reading | {"columns": {**(reading["columns"] or {}), "id": None}}


class Reader(NamedTuple):
    """How a table is read: the user's options, and what a sample of its rows has shown."""

    reading: dict[str, Any]
    inferences: Inferences
    # The headers of each field.
    columns: dict[str, list[str]]
    own_catalog: SentFile

    @classmethod
    def of(cls, table: Table, sample: Any) -> tuple["Reader", records.Records]:
        """The reader, and the sample's records."""
        inferences: Inferences = {}
        with on_this_thread(), inferring(inferences):
            found = records.read(sample, **table.reading, roles=table.roles)
        return cls(table.reading, inferences, found.columns, catalog_to_send()), found

    def has_dittos(self, header: str) -> bool:
        return any(self.inferences.get(((kind, header), 1)) for kind in ("ditto", "ditto in names"))

    @contextmanager
    def as_the_sample(self) -> Iterator[None]:
        # A copy, as one part must not decide for the next what the sample has left open.
        with on_this_thread(), inferring(dict(self.inferences)):
            yield

    @contextmanager
    def in_task(self) -> Iterator[None]:
        adopt(self.own_catalog)
        with self.as_the_sample():
            yield

    def records(self, rows: Any) -> records.Records:
        """In a task. Only the whole table can tell whether its ids are distinct, so none are read."""
        with self.in_task():
            return records.read(rows, **without_ids(self.reading))


def parts_of(batches: Iterable[Any], headers: list[str], size: int) -> Iterator[Any]:
    """A partition's Arrow batches as tables of `size` rows, and one of the rest."""
    held = None
    for batch in batches:
        table = pa.table(batch.columns, headers)
        held = table if held is None else pa.concat_tables([held, table])
        while len(held) >= size:
            yield held[:size]
            held = held[size:]
    if held:
        yield held
