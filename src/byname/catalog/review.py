"""The names that wait for review: listing them with suggested standards, and taking the accepted back."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import polars as pl

from byname.catalog import cultures, own, shipped
from byname.catalog.changes import no_effect
from byname.catalog.table import Catalog, load
from byname.errors import BynameError
from byname.files import PathLike
from byname.names.normalize import fold_column

if TYPE_CHECKING:
    from byname.records import Records

# Given unknown names, the catalog's names and the field: `name, variant, score`, a name's best match first.
Suggester = Callable[[list[str], list[str], str], pl.DataFrame]

# Below this Jaro-Winkler similarity the nearest listed name is more often another name than a spelling.
_SIMILAR = 0.92
# These pieces repeat a name that is counted where it was written.
_DERIVED_ROLES = ("stem", "inferred")
_YES = ("y", "yes", "x", "1", "true")
_NO = ("", "n", "no", "0", "false")


def nearest_spellings(names: list[str], listed: list[str], _field: str) -> pl.DataFrame:
    """The suggester that needs no model: the listed names nearest by Jaro-Winkler similarity."""
    from byname.spelling import similar_pairs

    pairs: pl.DataFrame = similar_pairs(names, listed, min_similarity=_SIMILAR)
    return pairs.select(name="a", variant="b", score="similarity").sort(
        "score", "variant", descending=[True, False]
    )


def uncatalogued(
    records: "Records",
    *,
    field: str | None = None,
    top: int | None = None,
    suggest: Suggester = nearest_spellings,
    catalog: Catalog | None = None,
) -> pl.DataFrame:
    """`name, field, count, standard, score, accept`: the names that the catalog lacks, commonest first.

    `count` is the number of records that hold the name. `accept` is left empty for the reviewer.
    """
    catalog, fields = catalog or load(), [shipped.check_field(field)] if field else shipped.FIELDS
    unknown = pl.concat([_unknown(records, one, catalog) for one in fields])
    unknown = unknown.sort("count", "text", "field", descending=[True, False, False]).slice(0, top)
    suggested = pl.concat([_suggested(unknown.filter(field=one), one, suggest, catalog) for one in fields])
    return unknown.join(suggested, on=["text", "field"], how="left", maintain_order="left").select(
        "name", "field", "count", "standard", "score", accept=pl.lit(None, pl.String)
    )


def _unknown(records: "Records", field: str, catalog: Catalog) -> pl.DataFrame:
    pieces = records.names.rename({"mention": "row"}).filter(
        ~pl.col("implied"),
        pl.col("field") == field,
        ~pl.col("role").cast(pl.String).is_in(_DERIVED_ROLES),
        pl.col("text").str.contains("^[a-z]{2,}$"),
    )
    regions = (
        records.mentions["relatives_region"].cast(pl.String).gather(pieces["row"]).fill_null(cultures.DEFAULT)
    )
    terms = pieces.select("row", "text", region=regions)
    return (
        terms.join(catalog.cultural(terms, field), on="text", how="anti")
        .group_by("text")
        .agg(count=pl.col("row").n_unique())
        .join(as_written(records.mentions[field]), on="text", how="left")
        .with_columns(name=pl.coalesce("name", pl.col("text").str.to_titlecase()), field=pl.lit(field))
    )


def as_written(cells: pl.Series) -> pl.DataFrame:
    """`text, name`: the commonest way in which each folded word, or whole cell, is written."""
    words = pl.concat([cells.str.extract_all(r"\p{L}[\p{L}\p{M}'’]*").explode(), cells]).drop_nulls()
    counts = words.alias("name").value_counts().sort("count", "name", descending=[True, False])
    return counts.select("name", text=fold_column(counts["name"])).unique("text", keep="first")


def _suggested(unknown: pl.DataFrame, field: str, suggest: Suggester, catalog: Catalog) -> pl.DataFrame:
    if unknown.is_empty():
        return pl.DataFrame(schema={"text": str, "field": str, "standard": str, "score": float})
    joins = catalog.joins(field)
    forms = shipped.forms(field).filter(pl.col("kind") != "latin").select("text", "name", "standard")
    # The head of a spelling group may itself be a listed form of another standard.
    spellings = (
        catalog.spellings(field)
        .join(forms, on="text", how="anti", maintain_order="left")
        .unique("text", keep="first", maintain_order=True)
        .join(forms.select(head="text", listed="standard"), on="head", how="left", maintain_order="left")
    )
    listed = pl.concat(
        [
            forms,
            spellings.select("text", "name", standard=pl.coalesce("listed", "standard")),
            joins.select("text", "name", "standard"),
            joins.select(text="head", name="standard", standard="standard"),
        ]
    )
    # A form of several standards is suggested as it is, since a name joined to it gets them all.
    single = pl.col("standard").n_unique() == 1
    standards = listed.group_by(variant="text", maintain_order=True).agg(
        standard=pl.when(single).then(pl.col("standard").first()).otherwise(pl.col("name").first())
    )
    return (
        suggest(unknown["text"].to_list(), standards["variant"].to_list(), field)
        .unique("name", keep="first")
        .join(standards, on="variant")
        .select(text="name", field=pl.lit(field), standard="standard", score=pl.col("score").cast(pl.Float64))
    )


def accept(review: pl.DataFrame | PathLike, *, everything: bool = False, path: PathLike | None = None) -> int:
    """Add the rows of a review table whose `accept` says yes to the user's catalog; returns how many are new.

    An accepted name with no standard becomes a standard itself. With `everything`, or with no `accept`
    column, each row that has a standard and is not marked "no" is accepted.
    """
    source = "the review table" if isinstance(review, pl.DataFrame) else str(review)
    if not isinstance(review, pl.DataFrame):
        from byname.records import read_table

        review = read_table(review)
    if missing := [column for column in ("name", "field", "standard") if column not in review.columns]:
        raise BynameError(
            f"{source}: there is no column {missing[0]}. Use a list from `byname catalog uncatalogued`."
        )
    if review.is_empty():
        raise BynameError(f"{source}: the list has no names, so there is nothing to accept.")
    if "accept" not in review.columns:
        review, everything = review.with_columns(accept=None), True
    cells = review.select(pl.col("name", "standard", "field", "accept").cast(pl.String).str.strip_chars())
    entries = []
    for number, (name, standard, field, mark) in enumerate(cells.fill_null("").iter_rows(), 2):
        if mark.lower() not in (*_YES, *_NO):
            raise BynameError(
                f'{source}, line {number}: accept is "{mark}". Write yes or no, or leave it empty.'
            )
        if mark.lower() in _YES or (everything and standard and not mark):
            entries.append(own.Entry(name, standard or name, field, source="review"))
            if problem := own.fault(entries[-1]) or no_effect(standard or name, field):
                raise BynameError(f"{source}, line {number}: {problem}.")
    if not entries:
        advice = "Write yes in the column accept" + ("" if everything else ", or add --all")
        raise BynameError(f"{source}: no row is accepted. {advice}.")
    return own.append(entries, path)
