"""The languages of each region, and of the default culture."""

from functools import cache

import polars as pl

from byname import data

# The culture of callers that must give a key to people with no known region.
DEFAULT = "default"
_DEFAULT_LANGUAGES = "en la"


@cache
def languages() -> pl.DataFrame:
    """`region, language, rank`; a region's main language has rank 0."""
    regions = [*data.rows("regions.tsv"), [DEFAULT, _DEFAULT_LANGUAGES]]
    rows = [(region, code, rank) for region, codes in regions for rank, code in enumerate(codes.split())]
    return pl.DataFrame(rows, schema=["region", "language", "rank"], orient="row")


def regions() -> list[str]:
    """Every region, and the default culture."""
    return languages().filter(rank=0)["region"].to_list()
