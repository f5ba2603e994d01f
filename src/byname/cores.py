"""Sharing work among the cores. NumPy and Polars release the interpreter's lock, so threads are enough."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` for each item, in order, on as many threads as Polars uses (see `POLARS_MAX_THREADS`)."""
    pool = ThreadPoolExecutor(pl.thread_pool_size())
    try:
        return list(pool.map(work, items))
    finally:
        # After Ctrl-C or an error, the items not yet begun are dropped.
        pool.shutdown(cancel_futures=True)


def side_by_side(one: Callable[[], Item], other: Callable[[], Result]) -> tuple[Item, Result]:
    results: list[Any] = on_all_cores(lambda work: work(), [one, other])
    return results[0], results[1]
