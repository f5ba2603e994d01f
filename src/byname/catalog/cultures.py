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


def spoken_in(region: str) -> list[str]:
    """The languages of one region, the main one first."""
    return languages().filter(region=region)["language"].to_list()


def region_named(name: str | None) -> str:
    """The region that a region's or a place's name stands for; with no name, the default culture."""
    if not name or name in regions():
        return name or DEFAULT
    from byname.places import check_region

    return check_region(name)
