"""Arithmetic on row numbers, which is many times quicker than a join or a window."""

from itertools import pairwise

import polars as pl

from byname.distinct import gathered

# A slice costs about as much as gathering this many rows.
SHORTEST_SLICE = 2_000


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


def row_numbers(count: int, start: int = 0) -> pl.Series:
    return pl.int_range(start, start + count, dtype=pl.UInt32, eager=True)


def first_places(rows: pl.Series, count: int, places: pl.Series | None = None) -> pl.Series:
    """For each of `count` rows, the first place in `rows` that holds it, or that place's value in `places`."""
    if len(rows) == count and (rows == row_numbers(count)).all():
        return rows if places is None else places
    # Of several places for one row, the last to be written stays.
    return places_of(rows.reverse(), (row_numbers(len(rows)) if places is None else places).reverse(), count)


def marked(rows: pl.Series, count: int) -> pl.Series:
    """Whether each of `count` rows is among `rows`."""
    return pl.zeros(count, pl.UInt8, eager=True).scatter(rows.drop_nulls(), 1) > 0


def in_order(frames: list[pl.DataFrame], key: str) -> pl.DataFrame:
    """The rows of all frames, sorted by `key` and otherwise in their order."""
    every = pl.concat(frames, rechunk=False)
    if every[key].is_sorted():
        return every
    # Sorting one column and gathering the others takes half the memory of sorting the frame.
    return taken(every, every.select(pl.arg_sort_by(key, maintain_order=True)).to_series())


def kept(frame: pl.DataFrame, wanted: pl.Series) -> pl.DataFrame:
    """The rows that are `wanted`. Where nearly all are, nothing is copied."""
    dropped = (~wanted).arg_true()
    if len(dropped) * SHORTEST_SLICE >= frame.height:
        return gathered(frame, wanted.arg_true())
    gaps = pairwise([-1, *dropped, frame.height])
    return pl.concat([frame.slice(last + 1, end - last - 1) for last, end in gaps], rechunk=False)


def taken(frame: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """These rows of `frame`. Where they follow one another but for a few breaks, nothing is copied."""
    breaks = (rows.slice(1) != rows.head(-1) + 1).arg_true() + 1
    if len(breaks) * SHORTEST_SLICE >= len(rows):
        return gathered(frame, rows)
    runs = pairwise([0, *breaks, len(rows)])
    return pl.concat([frame.slice(rows[start], end - start) for start, end in runs], rechunk=False)
