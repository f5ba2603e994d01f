"""The candidate full forms of one language, with their priors (the paper's section 4) and spelling classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname.names.frequencies import census_1990, given_by_decade
from byname.nicknames.sounds import sound_keys

NAMES = {
    "text": pl.String,
    "name": pl.String,
    "prior": pl.Float64,
    "usage": pl.Float64,
    "female": pl.Float64,
    "era": pl.Float64,
}
SPELLINGS = {"row": pl.Int64, "other": pl.Int64}
_COUNT = pl.col("count").cast(pl.Float64)


@dataclass(frozen=True)
class Lexicon:
    """`names` has the columns of `NAMES`, and `spellings` pairs its rows as `row` and `other`, both ways.

    `prior` is the paper's: a name's share of the 1990 census, or for other languages a stand-in. `usage` is
    its share of people in all periods, `female` the share of women among them, and `era` their mean birth
    year. Likeness of spelling is not transitive, so a name's class is just its own neighbours.
    """

    names: pl.DataFrame
    spellings: pl.DataFrame

    @cached_property
    def texts(self) -> list[str]:
        return self.names["text"].to_list()

    @cached_property
    def keys(self) -> list[str]:
        return sound_keys(self.texts)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {text: row for row, text in enumerate(self.texts)}

    @cached_property
    def prior(self) -> NDArray[np.float64]:
        return self.names["prior"].to_numpy()

    @cached_property
    def usage(self) -> NDArray[np.float64]:
        return self.names["usage"].to_numpy()

    @cached_property
    def female(self) -> NDArray[np.float64]:
        return self.names["female"].to_numpy()

    @cached_property
    def era(self) -> NDArray[np.float64]:
        return self.names["era"].to_numpy()

    @cached_property
    def links(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows on the two sides of `spellings`."""
        return self.spellings["row"].to_numpy(), self.spellings["other"].to_numpy()

    @cached_property
    def class_sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.links[0], minlength=len(self.texts))

    @cached_property
    def rarity(self) -> NDArray[np.float64]:
        """The log of how much commoner than each name its commonest spelling is."""
        return np.asarray(np.log(np.maximum(self.best_of_class(self.usage), self.usage) / self.usage))

    def best_of_class(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each name, the highest value among its other spellings; 0 if it has none."""
        rows, others = self.links
        best = np.zeros_like(values)
        np.maximum.at(best, rows, values[others])
        return best

    def spelled_like(self, row: int) -> list[int]:
        """The rows of one name's other spellings."""
        rows, others = self.links
        return list(others[rows == row].tolist())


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
