"""The `byname` namespace of Polars expressions. Importing this module registers it.

A cell's result depends on that cell alone, so the expressions run in lazy and streaming queries.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import polars as pl

from byname import catalog
from byname.columns import as_series
from byname.cores import on_this_thread
from byname.distinct import numbered
from byname.errors import BynameError
from byname.evidence.compare import compare
from byname.nets.pieces import TOP, variants
from byname.nets.standardize import keys
from byname.places import resolve_column
from byname.spelling import encode

_VARIANTS = pl.List(pl.String)
# A query comes batch by batch, with much the same names in each. The keys of so many take some 40 MB.
REMEMBERED = 250_000
_UNASKED = "\0"


@lru_cache(maxsize=4)
def _answers(
    _method: str, _field: str, _region: str | None, _catalog: catalog.Catalog
) -> dict[str, str | None]:
    """The keys given so far, by "region name". A catalog that has changed is another, and has none."""
    return {}


def placed_keys(
    names: pl.Series, places: pl.Series, *, method: str, field: str, region: str | None
) -> pl.Series:
    """Each name's keys in the region of its place, if that is understood, and in `region`."""
    regions = resolve_column(places)["region"].fill_null("")
    asked, numbers = numbered(regions + " " + as_series(names))
    answers, texts = _answers(method, field, region, catalog.load()), asked.to_list()
    found = pl.Series([answers.get(text, _UNASKED) for text in texts], dtype=pl.String)
    rows = found.eq_missing(_UNASKED).arg_true()
    # Even with no name to key, a wrong option is refused.
    if len(rows) or not answers:
        new = asked.gather(rows)
        own_regions, own_names = new.str.splitn(" ", 2).struct.unnest()
        keyed = keys(own_names, method, field=field, region=own_regions.replace("", None), common=region)
        found.scatter(rows, keyed)
        if len(answers) + len(new) > REMEMBERED:
            answers.clear()
        answers.update(zip(new[:REMEMBERED].to_list(), keyed[:REMEMBERED].to_list(), strict=True))
    return found.gather(numbers)


def variant_lists(names: pl.Series, *, field: str, region: str | None = None, top: int = TOP) -> pl.Series:
    """Each name's variants as one list, the commonest first; null for a missing name."""
    found = variants(names, field=field, region=region, top=top).group_by("name").agg("variant")
    listed = names.cast(pl.String).to_frame("name").join(found, on="name", how="left", maintain_order="left")
    return listed.select(pl.when(pl.col("name").is_not_null()).then(pl.col("variant").fill_null([])))[:, 0]


@pl.api.register_expr_namespace("byname")
class Names:
    """`pl.col("surname").byname`, or for a type checker `Names(pl.col("surname"))`.

    >>> pl.select(pl.lit("Müller").byname.encode("soundex")).item()
    'M460'
    """

    def __init__(self, names: pl.Expr) -> None:
        self._names = names

    def encode(self, method: str, *, max_length: int | None = None) -> pl.Expr:
        """The phonetic key of each cell, taken as one piece. See `byname.encode`."""
        return _batches(lambda names: encode(names, method, max_length=max_length), pl.String(), self._names)

    def keys(
        self,
        method: str = "regional",
        *,
        field: str,
        region: str | None = None,
        place: str | pl.Expr | None = None,
    ) -> pl.Expr:
        """The keys of each cell's pieces, joined by a space. The column `place` gives a row its own region."""
        work = partial(placed_keys, method=method, field=field, region=region)
        if place is None:
            return _batches(
                lambda names: work(names, pl.Series([None], dtype=pl.String)), pl.String(), self._names
            )
        return _batches(work, pl.String(), self._names, place)

    def variants(self, *, field: str, region: str | None = None, top: int = TOP) -> pl.Expr:
        """A list of each name's variants, the commonest first. See `byname.variants`."""
        return _batches(
            lambda names: variant_lists(names, field=field, region=region, top=top), _VARIANTS, self._names
        )

    def weight(self, other: str | pl.Expr, *, field: str, region: str | None = None) -> pl.Expr:
        """The evidence, in bits, that the name and the one in the column `other` are one person's."""
        return self._compared("weight", other, field, region)

    def probability(self, other: str | pl.Expr, *, field: str, region: str | None = None) -> pl.Expr:
        """The probability that `byname.compare` gives the name and the one in the column `other`."""
        return self._compared("probability", other, field, region)

    def _compared(self, figure: str, other: str | pl.Expr, field: str, region: str | None) -> pl.Expr:
        return _batches(
            lambda a, b: compare(a, b, field=field, region=region)[figure],
            pl.Float64(),
            self._names,
            other,
        )


def _batches(
    work: Callable[..., pl.Series], dtype: pl.DataType, names: pl.Expr, *others: str | pl.Expr
) -> pl.Expr:
    """`work` on each batch of the columns, under the name of the first."""
    # A trial without rows refuses a wrong option where it is written, not where the query is run.
    work(*(pl.Series(dtype=pl.String) for _ in (names, *others)))
    # A struct repeats a literal to the length of the other columns.
    columns = (pl.col(other) if isinstance(other, str) else other for other in others)
    rows = pl.struct(names, *(column.alias(f"byname {at}") for at, column in enumerate(columns)))

    def on_batch(batch: pl.Series) -> pl.Series:
        parts = batch.struct.unnest().get_columns() if others else [batch]
        if len(parts) > 1 + len(others):
            raise BynameError("With a second column, give one column of names at a time.")
        with on_this_thread():
            return work(*parts)

    return (rows if others else names).map_batches(on_batch, dtype, is_elementwise=True)
