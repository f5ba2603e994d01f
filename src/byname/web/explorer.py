"""A name's variants, with where they are used and how many records of the open files bear them."""

from functools import cache
from typing import NamedTuple

import polars as pl

from byname import catalog
from byname.catalog.latin import LATIN
from byname.errors import BynameError
from byname.names.normalize import fold, fold_column
from byname.nets.pieces import likelier_field, variants
from byname.nets.weights import PLAUSIBLE
from byname.searching import Index
from byname.web.workspace import Workspace

# The likeliest variants at large, and the likeliest in the open files.
TOP = 100
_BORNE = pl.Schema({"text": pl.String, "kind": pl.String, "weight": pl.Float64, "count": pl.Int64})


class Explored(NamedTuple):
    field: str
    # The records that bear the name itself.
    bearers: int
    # `variant, kind, weight, count, regions`; `near` are names in the files that weigh too little.
    variants: pl.DataFrame
    near: pl.DataFrame
    split: list[str]


@cache
def _regions(field: str) -> pl.DataFrame:
    """`text, regions`. Latin is the church's everywhere, and no region's own."""
    listed = catalog.entries(field=field).filter(pl.col("language") != LATIN)
    texts = listed.select("region", text=fold_column(listed["name"]))
    return texts.group_by("text").agg(regions=pl.col("region").unique().sort())


def _borne(index: Index | None, text: str, field: str) -> pl.DataFrame:
    """`text, kind, weight, count` of the names in the index that the broadest search reaches."""
    if index is None:
        return _BORNE.to_frame()
    reached = index.variants(f"/{text}/" if field == "surname" else f"{text} //", breadth="broad")
    listed = reached.filter(field=field).rename({"variant": "text"}).select(_BORNE.names())
    return listed.filter(~pl.col("kind").is_in(["initial", "wildcard"])).unique(
        "text", keep="first", maintain_order=True
    )


def explore(workspace: Workspace, name: str, field: str | None, region: str | None) -> Explored:
    if not (text := fold(name)):
        raise BynameError(f'"{name}" is not a name. Type one given name or surname.')
    field = field or likelier_field(pl.Series([text]))
    borne = _borne(workspace.shelf.index, text, field)
    known = variants(name, field=field, region=region, top=TOP, model=workspace.model)
    known = known.select("variant", "kind", "weight", text=fold_column(known["variant"]))
    others = borne.join(known, on="text", how="anti", maintain_order="left").filter(pl.col("text") != text)
    others = others.with_columns(variant=pl.col("text").str.to_titlecase())
    counted = known.join(borne.select("text", "count"), on="text", how="left", maintain_order="left")

    def shown(*parts: pl.DataFrame) -> pl.DataFrame:
        names = pl.concat(parts, how="diagonal").with_columns(pl.col("count").fill_null(0))
        placed = names.join(_regions(field), on="text", how="left", maintain_order="left")
        ranked = placed.sort("count", descending=True, maintain_order=True)
        return ranked.select("variant", "kind", "weight", "count", pl.col("regions").fill_null([]))

    plausible = pl.col("weight") >= PLAUSIBLE
    return Explored(
        field,
        int(borne.filter(text=text)["count"].sum()),
        shown(counted, others.filter(plausible).head(TOP)),
        shown(others.filter(~plausible).head(TOP)),
        catalog.load().vetoed(field).filter(a=text)["b"].str.to_titlecase().to_list(),
    )
