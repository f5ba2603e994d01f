"""Arithmetic on row numbers, which is many times quicker than a join or a window."""

import polars as pl


def first_of_run(key: pl.Expr, value: pl.Expr) -> pl.Expr:
    """For each row, the value in the first of the neighbouring rows that share its key."""
    return pl.when(key.ne_missing(key.shift())).then(value).forward_fill()


def place_in_run(key: pl.Expr) -> pl.Expr:
    """Each row's place, from 0, among the neighbouring rows that share its key."""
    position = pl.int_range(pl.len())
    return position - first_of_run(key, position)


def places_of(rows: pl.Series, places: pl.Series, count: int) -> pl.Series:
    """`count` indices: `places` at `rows`, and null elsewhere."""
    return pl.repeat(None, count, dtype=pl.UInt32, eager=True).scatter(rows, places)
