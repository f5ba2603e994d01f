"""Writing the catalog out: as a table, or as a synonyms file for Solr and Elasticsearch.

A synonyms file covers one field, in the regional view. To stay under Lucene's limit of 1,024 clauses, it holds the
forms of the region's languages and only the standards of all others.
"""

from pathlib import Path

import polars as pl

from byname.catalog import cultures, shipped
from byname.catalog.table import Catalog, load
from byname.files import PathLike, replacing

SYNONYMS_SUFFIX = ".txt"
# A name is mapped to this many of the commonest names of a spelling group, which may hold hundreds.
OFFERED = 20


def synonyms(field: str, *, region: str | None = None, catalog: Catalog | None = None) -> str:
    """A synonyms file in Solr's format, for the query analyzer: each name, `=>`, and the names it meets.

    A line of equivalents (`albert, bert, herbert`) would join all its names. An explicit mapping joins only
    its left side to its right, so Bert finds Albert and Herbert, and they do not find each other.
    """
    catalog, where = catalog or load(), cultures.region_named(region)
    words = _words(field, where, catalog)
    keys = catalog.regional(words.select("text", region=pl.lit(where)), field).join(words, on="text")
    others = keys.filter("offered").select("key", "circle", other="word")
    lines = (
        keys.join(others, on=["key", "circle"])
        .filter(pl.col("word") != pl.col("other"))
        .group_by("word")
        .agg(pl.col("other").unique().sort().str.join(", "))
        .sort("word")
        # A mapping replaces its left side, so each name must be given back on the right.
        .select(pl.format("{} => {}, {}\n", "word", "word", "other"))
    )
    heading = f"# byname: {field} names, region {where}. Use at query time only, after a lower-case filter.\n"
    return heading + "".join(lines.to_series())


def _words(field: str, region: str, catalog: Catalog) -> pl.DataFrame:
    """`text, circle, offered, word`: the region's own forms and all standards, each folded and in its own letters.

    Only words of one circle are listed together. Each learned spelling group is a circle of its own.
    """
    spoken = cultures.spoken_in(region)
    # Every language's nicknames, or their misspellings, would give John more clauses than Lucene allows.
    listed = shipped.forms(field).filter(pl.col("language").is_in(spoken) | (pl.col("kind") == "standard"))
    joins = catalog.joins(field)
    parts = (listed, shipped.hubs(field), joins, joins.select(text="head", name="standard"))
    names = pl.concat(part.select("text", "name", circle=pl.lit("")) for part in parts)
    offered = pl.int_range(pl.len()).over("head") < OFFERED
    groups = catalog.spellings(field).select("text", "name", circle="head", offered=offered)
    names = pl.concat([names.with_columns(offered=True), groups])
    plain = names.select("text", "circle", "offered", word="text")
    written = names.select("text", "circle", "offered", word=pl.col("name").str.to_lowercase())
    # Commas and arrows are the format's own syntax, and a tokenizer would cut at any other mark.
    return pl.concat([plain, written.filter(pl.col("word").str.contains(r"^\p{L}+$"))]).unique()


def export(
    target: PathLike,
    *,
    field: str | None = None,
    region: str | None = None,
    as_synonyms: bool = False,
    force: bool = False,
    catalog: Catalog | None = None,
) -> None:
    """Write the catalog in the format of the extension: any table format, or `.txt` for `synonyms`.

    `as_synonyms` overrules the extension. That file holds given names, unless `field` says otherwise.
    """
    if as_synonyms or Path(target).suffix.lower() == SYNONYMS_SUFFIX:
        with replacing(target, force=force) as draft:
            draft.write_bytes(synonyms(field or "given", region=region, catalog=catalog).encode())
    else:
        from byname.records import write_table

        write_table(entries(field=field, region=region, catalog=catalog), target, force=force)


def entries(
    *, field: str | None = None, region: str | None = None, catalog: Catalog | None = None
) -> pl.DataFrame:
    """The catalog's table, or its rows for one field and for the languages of one region."""
    table = (catalog or load()).table
    if field:
        table = table.filter(field=shipped.check_field(field))
    if region:
        where = cultures.region_named(region)
        spoken = pl.col("language").is_in(cultures.spoken_in(where))
        table = table.filter(spoken.fill_null(pl.col("region").fill_null(where) == where))
    return table
