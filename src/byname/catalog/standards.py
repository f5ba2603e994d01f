"""From a listed form to its standards: those of a region, or the hubs that all regions share.

- A name is looked up in the region's own languages, then in Latin, then in all others. One that is only a nickname
  there is also looked up among the other languages' standards.
- A standard keeps itself, and does not also go to the names it is short for. A pure nickname may have several.
- A standard from outside the region's main language goes through its hub to the region's own.
- Where English is the main language, anglicized forms count too, and so do the equivalents of English standards.

In the universal view a name is in the bucket of every hub that it reaches, and English standards also go to the
names that they are short for.
"""

from functools import cache

import polars as pl

from byname.catalog import cultures, shipped
from byname.catalog.shipped import ENGLISH, LATIN

# These forms are shared by several names, so they give way to a standard of the same spelling.
_LOOSE = pl.col("kind").is_in(["nickname", "abbreviation"])
_STANDARD = pl.col("kind") == "standard"
_ENGLISH = pl.col("language") == ENGLISH
_IDENTITY = ("head", "language", "sex")


def _listed(forms: pl.DataFrame, field: str) -> pl.LazyFrame:
    entries = shipped.forms(field).lazy().select("kind", *_IDENTITY, form="text")
    return forms.lazy().unique().join(entries, on="form")


def _hubs(field: str, kind: str) -> pl.LazyFrame:
    return shipped.hubs(field).lazy().filter(kind=kind).select(*_IDENTITY, hub="text")


def _with_hubs(standards: pl.LazyFrame, field: str) -> pl.LazyFrame:
    """Each standard with its hubs. One that translates to nothing is its own hub, as is an English one."""
    translated = standards.join(_hubs(field, "equivalent"), on=_IDENTITY, how="left", nulls_equal=True)
    english = standards.filter(language=ENGLISH).with_columns(hub="head")
    return pl.concat([translated.with_columns(hub=pl.coalesce("hub", "head")), english])


@cache
def _substitutes(field: str) -> pl.DataFrame:
    """The anglicized hubs that add something: Giuseppe needs no link to Joe, whom he meets as Joseph."""
    english = shipped.forms(field).lazy().filter(_ENGLISH).select(hub="text", usual="head")
    links = _hubs(field, "anglicized")
    met = links.join(english, on="hub").join(
        _hubs(field, "equivalent").rename({"hub": "usual"}), on=[*_IDENTITY, "usual"], nulls_equal=True
    )
    return links.join(met, on=[*_IDENTITY, "hub"], how="anti", nulls_equal=True).collect(engine="in-memory")


def _anglicized(listed: pl.LazyFrame, field: str) -> pl.LazyFrame:
    """`form, region, standard`: English substitutes. A nickname that is one (Harry) keeps itself."""
    links = _substitutes(field).lazy()
    replaced = listed.join(links, on=_IDENTITY, nulls_equal=True).select("form", "region", standard="hub")
    substitutes = listed.filter(_ENGLISH, _LOOSE).join(links, left_on="form", right_on="hub", how="semi")
    return pl.concat([replaced, substitutes.select("form", "region", standard="form")])


def _local_standards(hubs: pl.LazyFrame, field: str) -> pl.LazyFrame:
    """`hub, sex, region, local`: each hub's standards in the first language of the region that has any."""
    standards = shipped.forms(field).lazy().filter(_STANDARD).select(_IDENTITY)
    offered = _with_hubs(standards, field).select("hub", "language", local="head", local_sex="sex")
    itself = pl.col("local") == pl.col("hub")
    group = ("hub", "sex", "region")
    return (
        hubs.select(group)
        .unique()
        .join(offered, on="hub")
        .filter((pl.col("sex") == pl.col("local_sex")).fill_null(True), pl.col("language") != LATIN)
        .join(cultures.languages().lazy(), on=["region", "language"])
        .filter(pl.col("rank") == pl.col("rank").min().over(group))
        .filter(itself | ~itself.any().over(group))
        .select(*group, "local")
    )


def regional_standards(forms: pl.DataFrame, field: str) -> pl.DataFrame:
    """`form, region, standard` for those of `forms` (`form, region`) that the catalog lists."""
    rank = pl.col("rank")
    distance = (
        pl.when(rank.is_not_null() & (pl.col("kind") != "latin"))
        .then(0)
        # A Latin case is no likelier than a name of that spelling: Philippe is French, or "of Philippa".
        .when(pl.col("language") == LATIN)
        .then(1 + (pl.col("kind") == "latin").cast(pl.Int32))
        # Given names meet through their hubs. Surnames seldom have one, and meet through their spellings.
        .when(_STANDARD if field == "given" else ~_LOOSE)
        .then(2)
        .otherwise(3 + _LOOSE.cast(pl.Int32))
    )
    # A local nickname does not hide a name of its own from abroad: Jan is Janet, and the Dutch John.
    emigrant = _STANDARD & (_LOOSE | (distance > 1)).all().over("form", "region")
    nearest = (
        _listed(forms, field)
        .filter(~_LOOSE | ~_STANDARD.any().over("form", "language"))
        .join(cultures.languages().lazy(), on=["region", "language"], how="left")
        .filter((distance == distance.min().over("form", "region")) | emigrant)
        .collect(engine="in-memory")
        .lazy()
    )
    foreign = _with_hubs(nearest.filter(rank.ne_missing(0)), field).collect(engine="in-memory").lazy()
    translated = foreign.join(
        _local_standards(foreign, field), on=["hub", "sex", "region"], how="left", nulls_equal=True
    )
    english_regions = cultures.languages().lazy().filter(language=ENGLISH, rank=0)
    anglophone = nearest.join(english_regions, on="region", how="semi")
    parts = [
        nearest.filter(rank == 0).select("form", "region", standard="head"),
        translated.select("form", "region", standard=pl.coalesce("local", "hub")),
        # Maria keeps herself where English is spoken, and is Mary too.
        _with_hubs(anglophone.filter(_ENGLISH), field).select("form", "region", standard="hub"),
        _anglicized(anglophone, field),
    ]
    return pl.concat(parts).unique().collect(engine="in-memory")


def universal_standards(forms: pl.DataFrame, field: str) -> pl.DataFrame:
    """`form, region, standard`: the hubs of the standards under which the catalog lists each form."""
    # A common name must not drag in whatever it happens to be short for, or replaced by, somewhere else.
    elsewhere = (_STANDARD & _ENGLISH).any().over("form") & ~_ENGLISH
    short = (_LOOSE | (pl.col("kind") == "latin")) & ~_ENGLISH
    listed = (
        _listed(forms, field)
        .with_columns(elsewhere=elsewhere)
        .filter(_STANDARD | ~(pl.col("elsewhere") | (short & _STANDARD.any().over("form"))))
        .collect(engine="in-memory")
        .lazy()
    )
    hubs = _with_hubs(listed, field).select("form", "region", standard="hub")
    return (
        pl.concat([hubs, _anglicized(listed.filter(~pl.col("elsewhere")), field)])
        .unique()
        .collect(engine="in-memory")
    )
