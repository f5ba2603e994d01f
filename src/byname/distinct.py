"""Working on each distinct text of a column once."""

from collections.abc import Callable

import polars as pl


def numbered(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The distinct texts, in no fixed order, and each cell's index among them. A null cell has none.

    The texts of an enum are all its categories, whether they occur or not.
    """
    if isinstance(cells.dtype, pl.Enum):
        return cells.dtype.categories.alias("text"), cells.to_physical().cast(pl.UInt32)
    # Categories of its own are four times as quick as a join, and leave Polars's shared ones alone.
    categories = pl.Categories.random()
    coded = cells.cast(pl.String).cast(pl.Categorical(categories))
    return categories.to_series().alias("text"), coded.to_physical()


def for_each_text(cells: pl.Series, work: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """A row for each cell, where `work` gives a row for each distinct text. A null cell gets nulls."""
    texts, numbers = numbered(cells)
    return gathered(work(texts), numbers)


def gathered(frame: pl.DataFrame, numbers: pl.Series) -> pl.DataFrame:
    """These rows of `frame`. A column of nulls is not copied out, and so takes no memory."""
    return pl.DataFrame(
        [column.gather(numbers) if column.count() else column.clear(len(numbers)) for column in frame]
    )
