"""How common each name is in the wider population. `byname.training.frequencies` builds the tables."""

from functools import cache

import polars as pl

from byname.data import FOLDER
from byname.names.single import check_field


@cache
def _table(name: str) -> pl.DataFrame:
    return pl.read_parquet((FOLDER / "frequencies" / f"{name}.parquet").read_bytes())


def frequencies(field: str) -> pl.DataFrame:
    """Each folded name of a field, in alphabetical order: `text`, its share `p`, and `female`.

    `female` is the share of the bearers who are women: null for surnames, and where no source says.
    """
    check_field(field)
    return _table(field)


def given_by_decade() -> pl.DataFrame:
    """Births in the United States from 1880: `text`, `sex`, `decade`, `count`."""
    return _table("given_by_decade")


def census_1990() -> pl.DataFrame:
    """Given names in the United States census of 1990: `text`, `sex`, and the share `p` within that sex."""
    return _table("census_1990")
