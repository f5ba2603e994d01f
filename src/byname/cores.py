"""Sharing work among the cores. NumPy and Polars release the interpreter's lock, so threads are enough."""

import ctypes
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")

# For fewer, getting the memory again would cost more than it saves.
MANY_RECORDS = 200_000
# On a shorter one, most of the time goes to Python, which runs on one core anyway.
LONG_COLUMN = 20_000
_ONE_THREAD = ContextVar("one_thread", default=False)


@contextmanager
def on_this_thread() -> Iterator[None]:
    """For code that Polars calls. Were its threads to wait for ours, none would be left to serve ours."""
    before = _ONE_THREAD.set(True)
    try:
        yield
    finally:
        _ONE_THREAD.reset(before)


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` for each item, in order, on as many threads as Polars uses (see `POLARS_MAX_THREADS`)."""
    if _ONE_THREAD.get():
        return list(map(work, items))
    pool = ThreadPoolExecutor(pl.thread_pool_size())
    try:
        return list(pool.map(work, items))
    finally:
        # After Ctrl-C or an error, the items not yet begun are dropped.
        pool.shutdown(cancel_futures=True)


def column_by_column(work: Callable[[Item], Result], columns: list[Item], rows: int) -> list[Result]:
    """`work` for each of some columns, on all cores if they have enough `rows` to repay the threads."""
    if rows < LONG_COLUMN or len(columns) < 2:
        return list(map(work, columns))
    context = copy_context()
    return on_all_cores(lambda column: context.copy().run(work, column), columns)


def release_memory(records: int) -> None:
    """After a step on so many records. The GNU C library keeps what was freed, where Polars cannot use it."""
    if (
        records > MANY_RECORDS
        and sys.platform == "linux"
        and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None))
    ):
        trim(0)


def side_by_side(
    one: Callable[[], Item], other: Callable[[], Result], rows: int = LONG_COLUMN
) -> tuple[Item, Result]:
    """Two steps at once or, if they are on few `rows`, in turn."""
    results: list[Any] = column_by_column(lambda work: work(), [one, other], rows)
    return results[0], results[1]
