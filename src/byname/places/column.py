"""A column of places, each distinct one resolved once."""

import polars as pl

from byname.places.resolving import resolve


def resolve_column(cells: pl.Series) -> pl.DataFrame:
    """The key and region of each cell."""
    cells = cells.cast(pl.String).alias("text")
    texts = cells.drop_nulls().unique()
    places = [resolve(text) for text in texts]
    known = pl.DataFrame(
        {"text": texts, "key": [place.key for place in places], "region": [place.region for place in places]},
        schema=dict.fromkeys(("text", "key", "region"), pl.String),
    )
    return cells.to_frame().join(known, on="text", how="left", maintain_order="left").drop("text")
