"""Spark DataFrames as tables of people, and their rows as parts that one task can hold."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from byname.errors import BynameError
from byname.records.mapping import Columns

# A task works on about this many records at a time.
TASK_RECORDS = 100_000


@dataclass(frozen=True)
class Table:
    """A DataFrame, with the options of `byname.read` that say how to understand it."""

    frame: DataFrame
    reading: dict[str, Any]

    def blank(self, rows: int) -> Any:
        """An Arrow table of nulls with the frame's columns. It shows what the headers alone say."""
        fields = to_arrow_schema(self.frame.schema)
        return pa.table([pa.nulls(rows, field.type) for field in fields], fields.names)

    def by_position(self) -> DataFrame:
        """The frame under headers that Spark cannot misread; it takes a dot in one for a nested field."""
        return self.frame.toDF(*(f"column{at}" for at in range(len(self.frame.columns))))


def read(
    frame: DataFrame | Table,
    *,
    columns: Columns | None = None,
    values: Mapping[str, object] | None = None,
    name: str = "table",
) -> Table:
    """A DataFrame whose `columns`, `values` or `name` need saying, as in `byname.read`."""
    if isinstance(frame, Table):
        return frame
    if not isinstance(frame, DataFrame):
        raise BynameError(
            f"Expected a Spark DataFrame, not a {type(frame).__name__}. Load it with spark.read."
        )
    return Table(frame, {"columns": columns, "values": values, "name": name})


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
