"""The catalog: the shipped table and the user's own, and the three views of them."""

from collections.abc import Callable
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

import polars as pl

from byname.catalog import cultures, fitted, own, shipped, views
from byname.catalog.readings import Grouper
from byname.catalog.standards import regional_standards, universal_standards
from byname.errors import BynameError
from byname.files import PathLike

# From folded names that no list holds, and their field, to `text, head`.
Guesser = Callable[[pl.Series, str], pl.DataFrame]
GUESSED = "guessed"
COLUMNS = (*own.Entry._fields, "language")
_FORM_COLUMNS = ("text", "name", pl.col("head").alias("standard"), "kind", "language", "sex", "source")


class Catalog:
    """Names and their standards. Get one from `load`.

    Each view takes terms, a frame `text, region` with the text folded, and gives `text, region, key`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._own = own.read(path).with_columns(language=pl.lit(None, pl.String))
        self._guess: Guesser | None = None
        self._fitted = cache(lambda: fitted.read(fitted.fitted_path(path)))

    def guessing(self, guess: Guesser) -> "Catalog":
        """The same catalog, but asking `guess` for the groups of the names that it lacks."""
        other = copy(self)
        other._guess = guess
        return other

    def fitted(self, field: str) -> pl.DataFrame:
        """`text, head`: the spelling groups that were fitted to the user's collection, if any."""
        return self._fitted().filter(field=field).drop("field")

    def spellings(self, field: str) -> pl.DataFrame:
        """The spelling groups as entries: the fitted ones, and the shipped ones of all other names."""
        if (own := self.fitted(field)).is_empty():
            return shipped.spellings(field)
        others = shipped.spellings(field).join(own, on="text", how="anti", maintain_order="left")
        return pl.concat([shipped.as_entries(own, field, shipped.FITTED), others])

    def grouper(self, field: str) -> Grouper:
        """Names' spelling groups: the fitted ones, or else the shipped ones, or else guessed ones."""
        return partial(self._groups, field)

    def _groups(self, field: str, texts: pl.Series) -> pl.DataFrame:
        among, fit = pl.col("text").is_in(texts.implode()), self.fitted(field)
        found = shipped.groups_of(texts, field).with_columns(source=pl.lit(shipped.LEARNED))
        if self._guess:
            mine = self.own(field)
            listed = [
                table["text"] for table in (found, fit, mine, shipped.forms(field), shipped.hubs(field))
            ]
            unknown = texts.filter(~texts.is_in(pl.concat([*listed, mine["head"]]).implode()))
            found = pl.concat([found, self._guess(unknown, field).with_columns(source=pl.lit(GUESSED))])
        if fit.is_empty():
            return found.drop_nulls()
        # A name that the collection lacked follows its standard into the fitted groups.
        moved = fit.unique("text", keep="first").select(head="text", moved="head")
        found = found.join(fit, on="text", how="anti").join(moved, on="head", how="left")
        found = found.select("text", head=pl.coalesce("moved", "head"), source="source")
        return pl.concat([fit.filter(among).with_columns(source=pl.lit(shipped.FITTED)), found]).drop_nulls()

    @cached_property
    def table(self) -> pl.DataFrame:
        """Every entry as written: the shipped ones that the user has not split, then the user's."""
        parts = []
        for field in shipped.FIELDS:
            hubs = shipped.hubs(field).with_columns(name="standard", standard="name")
            listed = (shipped.forms(field), hubs, self.spellings(field))
            parts += [self._unsplit(entries, field).select(COLUMNS) for entries in listed]
        return pl.concat([*parts, self._own.select(COLUMNS)])

    def forms(self, field: str) -> pl.DataFrame:
        """`text, name, standard, kind, language, sex, source`: each form under its folded standard.

        The learned spellings are left out. The user's joins have the kind `user` and no language.
        """
        joins = self.joins(field).with_columns(kind=pl.lit(own.JOIN))
        parts = (self._unsplit(shipped.forms(field), field), joins)
        return pl.concat([part.select(_FORM_COLUMNS) for part in parts])

    def equivalents(self, field: str) -> pl.DataFrame:
        """`standard, language, hub, kind, sex`: what each standard is translated to, anglicized to or also called."""
        hubs = self._unsplit(shipped.hubs(field), field)
        return hubs.select(standard="head", language="language", hub="text", kind="kind", sex="sex")

    def own(self, field: str) -> pl.DataFrame:
        """The user's entries that are in force; `text` and `head` are the name and the standard, folded."""
        return self._own.filter(field=shipped.check_field(field))

    def joins(self, field: str) -> pl.DataFrame:
        """Those of the user's entries that are no splits."""
        return self.own(field).filter(pl.col("kind") != own.SPLIT)

    def joined(self, field: str) -> pl.DataFrame:
        """`a, b`: the pairs that the user has joined, folded, in both directions."""
        return _both_ways(self.joins(field))

    def vetoed(self, field: str) -> pl.DataFrame:
        """`a, b`: the pairs that the user has split, folded, in both directions."""
        return _both_ways(self.own(field).filter(kind=own.SPLIT))

    def regional(self, terms: pl.DataFrame, field: str) -> pl.DataFrame:
        """Each term's standard spellings in its region. An unknown name is its own; no region, no key."""
        standards = self._in_regions(terms, field)
        return _keyed(standards, standards["standard"].str.to_uppercase())

    def universal(self, terms: pl.DataFrame, field: str) -> pl.DataFrame:
        """Each term's bucket ids, whatever its region. An unknown name has a bucket to itself."""
        terms = _distinct(terms)
        texts = terms.select(pl.col("text").unique()).with_columns(region=pl.lit(None, pl.String))
        hubs = views.standards_of(texts, field, universal_standards, self.own(field), self.grouper(field))
        buckets = terms.join(hubs.select("text", bucket=views.ids(hubs["standard"])), on="text")
        return _keyed(buckets, buckets["bucket"])

    def cultural(self, terms: pl.DataFrame, field: str) -> pl.DataFrame:
        """Each term's ids, which no other culture shares. An unknown name or region gives no key."""
        standards = self._in_regions(terms, field).filter("known")
        return _keyed(standards, views.ids(standards["region"] + " " + standards["standard"]))

    def _in_regions(self, terms: pl.DataFrame, field: str) -> pl.DataFrame:
        terms, regions = _distinct(terms).drop_nulls("region"), cultures.regions()
        if unknown := set(terms["region"].unique()) - set(regions):
            raise BynameError(f'"{min(unknown)}" is not a region. Use one of: {", ".join(regions)}.')
        return views.standards_of(terms, field, regional_standards, self.own(field), self.grouper(field))

    def _unsplit(self, entries: pl.DataFrame, field: str) -> pl.DataFrame:
        if self._own.is_empty():
            return entries
        pairs = self.vetoed(field)
        return entries.join(
            pairs, left_on=["text", "head"], right_on=["a", "b"], how="anti", maintain_order="left"
        )


def _both_ways(entries: pl.DataFrame) -> pl.DataFrame:
    pairs = pl.concat([entries.select(a="text", b="head"), entries.select(a="head", b="text")])
    return pairs.filter(pl.col("a") != pl.col("b")).unique(maintain_order=True)


def _distinct(terms: pl.DataFrame) -> pl.DataFrame:
    return terms.select(pl.col("text", "region").cast(pl.String)).filter(pl.col("text") != "").unique()


def _keyed(terms: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """A name that is its own standard has that key first."""
    is_other = pl.col("key") != pl.col("text").str.to_uppercase()
    return terms.select("text", "region", key=keys).unique().sort("text", "region", is_other, "key")


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=4)
def _loaded(path: Path, *_stamps: tuple[int, int, int] | None) -> Catalog:
    return Catalog(path)


@lru_cache(maxsize=4)
def _files(path: Path) -> tuple[Path, Path]:
    return path, fitted.fitted_path(path)


def load(path: PathLike | None = None) -> Catalog:
    """The shipped catalog with the user's own (see `own_path`), read again whenever their files change."""
    files = _files(own.own_path(path).absolute())
    return _loaded(files[0], *map(_stamp, files))
