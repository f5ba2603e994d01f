"""A name's variants, with their strength, where they are used and how many records of the open files bear them."""

from functools import cache, lru_cache
from typing import NamedTuple

import polars as pl

from byname import catalog
from byname.catalog.shipped import LATIN
from byname.errors import BynameError
from byname.names.normalize import fold_column
from byname.nets.model import FIELDS
from byname.nets.pieces import compare_pieces, likelier_field, variants
from byname.nets.population import is_wild
from byname.nets.weights import PLAUSIBLE
from byname.nets.written import piece_texts
from byname.searching import Index
from byname.web.workspace import Workspace

# The likeliest variants at large, and the likeliest in the open files.
TOP = 100
_REACHED = pl.Schema({"text": pl.String, "variant": pl.String, "kind": pl.String, "weight": pl.Float64})


class Explored(NamedTuple):
    field: str
    # The records that bear the name itself.
    bearers: int
    # `variant, kind, weight, strength, count, regions`; `near` are names in the files that weigh too little.
    variants: pl.DataFrame
    near: pl.DataFrame
    split: list[str]


@cache
def _regions(field: str) -> dict[str, list[str]]:
    """Those that list each folded name. Latin is the church's everywhere, and no region's own."""
    listed = catalog.entries(field=field).filter(pl.col("language") != LATIN)
    texts = listed.select("region", text=fold_column(listed["name"]))
    return dict(texts.group_by("text").agg(pl.col("region").unique().sort()).iter_rows())


@lru_cache(maxsize=1)
def _text_of(name: str) -> str:
    if not (text := piece_texts(pl.Series([name]))[0]):
        raise BynameError(f'"{name}" is not a name. Type one given name or surname.')
    return str(text)


def _reached(index: Index | None, text: str, field: str, breadth: str) -> pl.DataFrame:
    """The whole names in the index that a search for this one reaches."""
    if index is None:
        return _REACHED.to_frame()
    reached = index.variants(f"/{text}/" if field == "surname" else f"{text} //", breadth=breadth)
    is_whole = (pl.col("kind") != "initial") & ~pl.col("variant").str.contains("[_*]")
    listed = reached.filter(is_whole, field=field, piece=text)
    return listed.select(text="variant", variant="written", kind="kind", weight="weight")


def bearers(index: Index | None, name: str, field: str) -> pl.Series:
    """The rows of the records that have this name or, if it has unread letters, one that fits it."""
    if index is None:
        return pl.Series(dtype=pl.Int64)
    text = _text_of(name)
    if not is_wild(text):
        return index.bearers([text], field)["row"]
    return index.bearers([text, *_reached(index, text, field, "exact")["text"]], field)["row"].unique().sort()


def explore(workspace: Workspace, name: str, field: str | None, region: str | None) -> Explored:
    """Without a `field`, the name is read as most of its bearers in the open files have it."""
    text, index = _text_of(name), workspace.snapshot.index
    own = {one: len(bearers(index, name, one)) for one in ([field] if field else FIELDS)}
    if not field:
        is_tie = own["given"] == own["surname"]
        field = likelier_field(pl.Series([text])) if is_tie else max(own, key=own.__getitem__)
    known = variants(name, field=field, region=region, top=TOP, model=workspace.model)
    known = known.filter(pl.col("kind") != "initial")
    known = known.select(fold_column(known["variant"]).alias("text"), "variant", "kind", "weight")
    reached = _reached(index, text, field, "broad").filter(pl.col("text") != text)
    others = reached.join(known, on="text", how="anti", maintain_order="left")
    plausible = pl.col("weight") >= PLAUSIBLE
    listed = pl.concat([known, others.filter(plausible).head(TOP)])
    names = pl.concat([listed, others.filter(~plausible).head(TOP)])
    asked = pl.repeat(name, len(names), dtype=pl.String, eager=True)
    compared = compare_pieces(asked, names["variant"], field, region=region, model=workspace.model)
    texts, regions = names["text"].to_list(), _regions(field)
    # Spellings that differ only in accents or marks are one name, whose records are counted once.
    counts = dict(index.bearers(texts, field)["name"].value_counts().iter_rows()) if index else {}
    counts.pop(text, None)
    names = names.drop("text").with_columns(
        strength=compared["probability"].fill_null(0),
        count=pl.Series([counts.pop(one, 0) for one in texts], dtype=pl.Int64),
        regions=pl.Series([regions.get(one, []) for one in texts], dtype=pl.List(pl.String)),
    )
    variants_shown, near = (
        part.sort(pl.col("strength").round(2), "count", descending=True, maintain_order=True)
        for part in (names[: len(listed)], names[len(listed) :])
    )
    return Explored(
        field,
        own[field],
        variants_shown,
        near,
        catalog.load().vetoed(field).filter(a=text)["b"].str.to_titlecase().to_list(),
    )
