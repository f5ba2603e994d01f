"""Keys for a Spark DataFrame."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import StringType, StructField, StructType

from byname.adapters.spark.carrying import adopt, carried_catalog
from byname.adapters.spark.tables import TASK_RECORDS, Table, parts_of, read
from byname.nets.standardize import standardize as standardize_table


def standardize(
    data: DataFrame | Table, *, method: str | Iterable[str] = "regional", region: str | None = None
) -> DataFrame:
    """The DataFrame with the columns `given_M` and `surname_M`, as `byname.standardize` adds them.

    It is lazy, shuffles nothing and gathers nothing.
    """
    table, methods = read(data), method if isinstance(method, str) else list(method)
    options: dict[str, Any] = {"method": methods, "region": region, **table.reading}
    frame, headers, own_catalog = table.by_position(), table.frame.columns, carried_catalog()
    added = standardize_table(table.blank(0), **options).column_names[len(headers) :]
    schema = StructType([*frame.schema, *(StructField(name, StringType()) for name in added)])
    names = schema.names

    def with_keys(batches: Iterable[Any]) -> Iterator[Any]:
        adopt(own_catalog)
        for part in parts_of(batches, headers, TASK_RECORDS):
            keys = [
                column.cast(pa.string())
                for column in standardize_table(part, **options).columns[len(headers) :]
            ]
            yield from pa.table([*part.columns, *keys], names).to_batches()

    return frame.mapInArrow(with_keys, schema).toDF(*headers, *added)
