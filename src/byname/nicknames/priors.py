"""How likely a full form is before any nickname is heard (Driscoll and Yarowsky, section 4)."""

from collections.abc import Sequence

import polars as pl

from byname.names.frequencies import census_1990, given_by_decade

_COUNT = pl.col("count").cast(pl.Float64)


def census_priors() -> pl.DataFrame:
    """The first names of the 1990 census, commonest first: `text`, and `prior`, their share of all people."""
    both_sexes = census_1990().group_by("text").agg(prior=pl.col("p").cast(pl.Float64).sum() / 2)
    return both_sexes.sort("prior", "text", descending=[True, False])


def birth_profiles(texts: Sequence[str]) -> pl.DataFrame:
    """Who was registered under each name, row by row: `births`, their `female` share and their mean `era`."""
    asked = pl.Series("text", texts, dtype=pl.String)
    profiles = (
        given_by_decade()
        .filter(pl.col("text").is_in(asked.implode()))
        .group_by("text")
        .agg(
            births=_COUNT.sum(),
            female=(_COUNT * (pl.col("sex") == "F")).sum() / _COUNT.sum(),
            era=(_COUNT * pl.col("decade")).sum() / _COUNT.sum(),
        )
    )
    return asked.to_frame().join(profiles, on="text", how="left", maintain_order="left")


def decade_priors(born: int) -> pl.DataFrame:
    """Each name's share of the births in the decade nearest to a year: `text`, `male`, `female`."""
    table = given_by_decade()
    decades = table["decade"].unique().to_list()
    nearest = min(decades, key=lambda decade: abs(decade - born // 10 * 10))
    counts = (
        table.filter(pl.col("decade") == nearest)
        .group_by("text")
        .agg(male=(_COUNT * (pl.col("sex") == "M")).sum(), female=(_COUNT * (pl.col("sex") == "F")).sum())
    )
    return counts.with_columns(pl.col("male", "female") / pl.col("male", "female").sum())
