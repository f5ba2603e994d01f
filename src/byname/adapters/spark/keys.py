"""Keys for a Spark DataFrame."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.functions import spark_partition_id
from pyspark.sql.types import StringType, StructField, StructType

from byname.adapters.spark.tables import TASK_RECORDS, Reader, Table, parts_of, read, without_ids
from byname.nets.standardize import standardize as standardize_table
from byname.records.cells import as_text, cleaned_column
from byname.records.dittos import DITTO_IN_NAME, DITTO_MARKS

# What the columns hold is judged from the first rows, which Spark fetches without reading the rest.
SAMPLE_ROWS = 5_000


def standardize(
    data: DataFrame | Table, *, method: str | Iterable[str] = "regional", region: str | None = None
) -> DataFrame:
    """The DataFrame with the columns `given_M` and `surname_M`, as `byname.standardize` adds them.

    The driver reads the first rows. The rest is lazy and shuffles nothing, but ditto marks take one more pass.
    """
    table, methods = read(data), method if isinstance(method, str) else list(method)
    options: dict[str, Any] = {"method": methods, "region": region, **table.reading}
    frame, headers = table.by_position(), table.frame.columns
    sample = frame.limit(SAMPLE_ROWS).toArrow().rename_columns(headers)
    # Keys need no ids, so that those may repeat.
    reader, _ = Reader.of(Table(table.frame, without_ids(table.reading)), sample)
    with reader.as_the_sample():
        added = standardize_table(sample[:1], **options).column_names[len(headers) :]
    schema = StructType([*frame.schema, *(StructField(name, StringType()) for name in added)])
    names, numbered_headers = schema.names, [*headers, "partition"]

    dittoed = [at for at, header in enumerate(headers) if reader.has_dittos(header)]
    numbered = frame.withColumn("partition", spark_partition_id())
    ends = _ends_of_partitions(numbered, dittoed) if dittoed else None

    def with_keys(batches: Iterable[Any]) -> Iterator[Any]:
        above = None
        for part in parts_of(batches, numbered_headers, TASK_RECORDS):
            if above is None:
                above = part[:0] if ends is None else _above(part, ends)
            rows = pa.concat_tables([above, part]).select(range(len(headers)))
            with reader.in_task():
                keys = standardize_table(rows, **options)[len(above) :].columns[len(headers) :]
            yield from pa.table(
                [*part.columns[:-1], *(key.cast(pa.string()) for key in keys)], names
            ).to_batches()
            above = _last_written(pa.concat_tables([above, part]), dittoed)

    return numbered.mapInArrow(with_keys, schema).toDF(*headers, *added)


def _above(part: Any, ends: Any) -> Any:
    """Those of the partitions' `ends` that stand above a partition's first part."""
    earlier = ends.filter(pc.less(ends[-1], part[-1][0]))
    return earlier.rename_columns(part.column_names).cast(part.schema)


def _last_written(rows: Any, dittoed: list[int]) -> Any:
    """The few rows, in order, that a ditto mark below these `rows` can refer to."""
    last: set[int] = set()
    for at in dittoed:
        cells = cleaned_column(as_text(pl.Series(rows[at])))
        is_written = ~cells.is_in(DITTO_MARKS)
        for is_source in (is_written, is_written & ~cells.str.contains(DITTO_IN_NAME)):
            last.update(is_source.arg_true()[-1:])
    return rows.take(pa.array(sorted(last), pa.int64()))


def _ends_of_partitions(numbered: DataFrame, dittoed: list[int]) -> Any:
    def ends(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            yield _last_written(batch, dittoed)

    return numbered.mapInArrow(ends, numbered.schema).toArrow()
