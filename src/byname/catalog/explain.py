"""Why the catalog joins two names, or does not, in words."""

from collections.abc import Iterator

import polars as pl

from byname.catalog import cultures, own, shipped
from byname.catalog.inflection import bases_in_regions
from byname.catalog.readings import Grouper, readings_of
from byname.catalog.standards import regional_standards, universal_standards
from byname.catalog.table import Catalog, load
from byname.catalog.views import Lookup, standards_of
from byname.errors import BynameError
from byname.names.normalize import fold

_RELATIONS = {
    "spelling": "a spelling of",
    "nickname": "a nickname of",
    "abbreviation": "an abbreviation of",
    "latin": "a Latin case of",
    "equivalent": "the equivalent of",
    "anglicized": "anglicized as",
    "alias": "also called",
}
_COLUMNS = {"a": str, "b": str, "field": str, "method": str, "joined": bool, "standard": str, "reason": str}


def fields_of(*names: str, catalog: Catalog | None = None) -> list[str]:
    """The fields in which the catalog lists the most of `names`; both, if it lists them equally.

    Written entries count first, since the learned spellings have many a name in both fields.
    """
    catalog, texts = catalog or load(), [fold(name) for name in names]
    terms = pl.DataFrame({"text": texts, "region": cultures.DEFAULT})
    listed = {}
    for field in shipped.FIELDS:
        written = {
            *catalog.forms(field)["text"],
            *catalog.equivalents(field)["hub"],
            *catalog.own(field)["head"],
        }
        listed[field] = len(written.intersection(texts)), catalog.cultural(terms, field)["text"].n_unique()
    return [field for field, count in listed.items() if count == max(listed.values())]


def why(
    a: str, b: str, *, field: str | None = None, region: str | None = None, catalog: Catalog | None = None
) -> pl.DataFrame:
    """`a, b, field, method, joined, standard, reason`: a row each for the regional and the universal view."""
    for name in (a, b):
        if not fold(name):
            raise BynameError(f'"{name}" is not a name. Give two names, written in letters.')
    catalog = catalog or load()
    views: list[tuple[str, Lookup, str | None]] = [
        ("regional", regional_standards, cultures.region_named(region)),
        ("universal", universal_standards, None),
    ]
    rows = [
        (a, b, one, method, *_verdict(a, b, one, lookup, where, catalog))
        for one in ([field] if field else fields_of(a, b, catalog=catalog))
        for method, lookup, where in views
    ]
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row")


def _terms(texts: list[str], region: str | None) -> pl.DataFrame:
    return pl.DataFrame({"text": texts}).unique().with_columns(region=pl.lit(region, pl.String))


def _verdict(
    a: str, b: str, field: str, lookup: Lookup, region: str | None, catalog: Catalog
) -> tuple[bool, str | None, str]:
    texts, entries, grouper = [fold(a), fold(b)], catalog.own(field), catalog.grouper(field)
    found = standards_of(_terms(texts, region), field, lookup, entries, grouper)
    first, second = (set(found.filter(text=text)["standard"]) for text in texts)
    shared = first & second
    split = entries.filter(pl.col("text").is_in(texts), pl.col("head").is_in(texts), kind=own.SPLIT)
    if texts[0] == texts[1]:
        reasons = ["the two are one name without case and accents"]
    elif not split.is_empty():
        reasons = [f"your catalog splits {split['name'][0]} from {split['standard'][0]}"]
    elif shared:
        joins = catalog.joins(field)
        reasons = [
            step for text in texts for step in _steps(text, shared, field, lookup, region, joins, grouper)
        ]
    else:
        reasons = [
            f"{name} stands under {_shown(keys)}"
            if found.filter(text=fold(name))["known"].any()
            else f"{name} is not in the catalog"
            for name, keys in ((a, first), (b, second))
        ]
    return bool(shared), _shown(shared) or None, "; ".join(dict.fromkeys(reasons))


def _shown(standards: set[str]) -> str:
    return " ".join(sorted(standards)).upper()


def _steps(
    text: str,
    shared: set[str],
    field: str,
    lookup: Lookup,
    region: str | None,
    joins: pl.DataFrame,
    grouper: Grouper,
) -> Iterator[str]:
    """The entries and rules that lead from a name to the `shared` standards."""
    readings = readings_of(_terms([text], region), field, joins, grouper).select("form", "region")
    leading = readings.join(lookup(readings, field).drop("region"), on="form", how="left")
    forms = leading.filter(pl.coalesce("standard", "form").is_in(shared))["form"].unique().sort().to_list()
    mine = joins.filter(pl.col("text").is_in([text, *readings["form"]]), pl.col("text") != pl.col("head"))
    for name, standard in mine.select("name", "standard").iter_rows():
        yield f"your catalog joins {name} to {standard}"
    sources = [text, *mine["head"]]
    if field == "surname":
        bases = bases_in_regions(_terms(sources, region))
        grouped = grouper(bases["base"]).filter(pl.col("head").is_in(forms))["text"]
        bases = bases.filter(pl.col("base").is_in([*forms, *grouped]))
        for form, base, language in bases.select("text", "base", "language").sort(pl.all()).iter_rows():
            yield f"{form.title()} is a form of {base.title()} by rule ({language})"
        sources += bases["base"].to_list()
    spelled = grouper(pl.Series(sources)).filter(
        pl.col("head").is_in(forms), pl.col("text") != pl.col("head")
    )
    for name, standard, source in spelled.sort(pl.all()).iter_rows():
        yield f"{name.title()} is a spelling of {standard.title()} ({source})"
    yield from _listed_steps(forms, shared, field, region)


def _plainest(entries: pl.DataFrame, region: str | None) -> pl.DataFrame:
    """Of the many languages that may list a form, the region's own; and a standard before its forms."""
    spoken = pl.col("language").is_in(cultures.spoken_in(region or cultures.DEFAULT))
    plainness = 2 * spoken.cast(pl.Int32) + (pl.col("kind") == "standard").cast(pl.Int32)
    return entries.filter(plainness == plainness.max().over("text"))


def _listed_steps(forms: list[str], shared: set[str], field: str, region: str | None) -> Iterator[str]:
    hubs, identity = shipped.hubs(field), ["head", "language", "sex"]
    # A region's standard may be reached through its hub: Giuseppe is Joseph, which in Germany is Josef.
    local = hubs.filter(pl.col("head").is_in(shared), kind="equivalent")["text"].to_list() if region else []
    links = hubs.filter(pl.col("text").is_in([*shared, *local]), pl.col("text") != pl.col("head"))
    entries = shipped.forms(field).filter(pl.col("text").is_in(forms))
    direct = entries.filter(pl.col("head").is_in([*shared, *local]))
    if direct.is_empty():
        entries = entries.join(links, on=identity, how="semi", nulls_equal=True, maintain_order="left")
        entries = _plainest(entries, region)
        links = links.join(entries, on=identity, how="semi", nulls_equal=True, maintain_order="left")
    else:
        entries = _plainest(direct, region)
        hubs_passed = entries.filter(~pl.col("head").is_in(shared))["head"].implode()
        links = _plainest(
            links.filter(pl.col("text").is_in(hubs_passed), pl.col("head").is_in(shared)), region
        )
    facts = pl.concat([entries, links.with_columns(name="standard", standard="name")]).filter(
        pl.col("kind") != "standard"
    )
    stated = facts.group_by("name", "kind", "standard", maintain_order=True).agg(
        pl.col("language").unique().sort()
    )
    for name, kind, standard, languages in stated.iter_rows():
        yield f"{name} is {_RELATIONS[kind]} {standard} ({' '.join(languages)})"
