"""Moving arrays between tasks. An RDD's item here holds many records: Spark never handles single ones."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import Any, TypeVar

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import DataType, StructType

from byname.arrays import Ids, run_starts

Key = TypeVar("Key")
Item = TypeVar("Item")
Result = TypeVar("Result")
# Items under the number of the task that they are for. Spark sends number n to partition n.
ByTask = RDD[tuple[int, Item]]

NOTHING = np.zeros(0, np.int64)
# The partitions whose results come to the driver together.
GATHERED_AT_ONCE = 64


def kept(items: RDD[Item]) -> RDD[Item]:
    """For items that several steps read. The disk leaves an executor's memory to Python."""
    return items.persist(StorageLevel.DISK_ONLY)


def star(step: Callable[[Key, Item], Result]) -> Callable[[tuple[Key, Item]], Result]:
    """For an RDD of pairs."""
    return lambda pair: step(*pair)


def gathered(items: RDD[Item]) -> Iterator[Item]:
    """On the driver, in order. Java holds a result whole, so a large job's comes in several."""
    count = items.getNumPartitions()
    if count > GATHERED_AT_ONCE:
        kept(items).count()
    for first in range(0, count, GATHERED_AT_ONCE):
        yield from items.context.runJob(items, iter, range(first, min(first + GATHERED_AT_ONCE, count)))
    if count > GATHERED_AT_ONCE:
        items.unpersist()


def counted(items: RDD[Item], size: Callable[[Item], int]) -> tuple[ByTask[Item], list[slice]]:
    """Each item under its number, and which of all the rows it has."""
    sizes = kept(items).map(size).glom().collect()
    firsts = [0, *accumulate(map(len, sizes))]
    numbered = items.mapPartitionsWithIndex(lambda partition, held: enumerate(held, firsts[partition]))
    return numbered, [slice(*ends) for ends in pairwise(accumulate(chain(*sizes), initial=0))]


def dealt(tasks: Ids) -> Iterator[tuple[int, Ids]]:
    """Each task that is named, with the positions that name it, in order."""
    order = np.argsort(tasks, kind="stable")
    starts = run_starts(tasks[order])
    return zip(tasks[order[starts]].tolist(), np.split(order, starts[1:]), strict=False)


def shares(item: Any, tasks: Ids) -> Iterator[tuple[int, Any]]:
    """The rows of an array or a `Part`, each for its task. A negative task gets none."""
    return ((task, item.take(rows)) for task, rows in dealt(tasks) if task >= 0)


def exchanged(items: RDD[Item], tasks: int, key_of: Callable[[Item], Ids]) -> ByTask[list[Item]]:
    """Rows with the same key meet in one of so many tasks, which gets a share from each item."""
    return items.flatMap(lambda item: shares(item, key_of(item) % tasks)).groupByKey(tasks).mapValues(list)


def items_of(frame: DataFrame, work: Callable[[Iterable[Any]], Iterable[Item]]) -> RDD[Item]:
    """What `work` makes of each partition's Arrow batches."""

    def pickled(batches: Iterable[Any]) -> Iterator[Any]:
        return (pa.record_batch({"item": [pickle.dumps(item)]}) for item in work(batches))

    return frame.mapInArrow(pickled, "item binary").rdd.map(lambda row: pickle.loads(row.item))


def frame_of(spark: SparkSession, tables: RDD[pl.DataFrame], columns: str) -> DataFrame:
    """The rows of all `tables`, in the `columns` that are declared as in SQL."""
    schema = DataType.fromDDL(columns)
    assert isinstance(schema, StructType)
    types = to_arrow_schema(schema)

    def unpickled(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            for item in batch["item"].to_pylist():
                yield from pickle.loads(item).select(types.names).to_arrow().cast(types).to_batches()

    items = spark.createDataFrame(tables.map(lambda table: (pickle.dumps(table),)), "item binary")
    return items.mapInArrow(unpickled, schema)
