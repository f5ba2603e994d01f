"""A column of places."""

import polars as pl

from byname.distinct import for_each_text
from byname.places.resolving import resolve


def resolve_column(cells: pl.Series) -> pl.DataFrame:
    """The key and region of each cell."""
    return for_each_text(cells, _resolve_each)


def _resolve_each(texts: pl.Series) -> pl.DataFrame:
    places = [resolve(text) for text in texts.to_list()]
    return pl.DataFrame(
        {"key": [place.key for place in places], "region": [place.region for place in places]},
        schema=dict.fromkeys(("key", "region"), pl.String),
    )
