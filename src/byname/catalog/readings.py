"""What a term is looked up as: itself, the base of its ending, its learned standard, or the user's."""

from collections.abc import Callable

import polars as pl

from byname.catalog import shipped
from byname.catalog.inflection import bases_in_regions

# From folded names to `text, head, source`, for those of them that are in spelling groups.
Grouper = Callable[[pl.Series], pl.DataFrame]

_READING = ("text", "region", "form")


def _among(texts: pl.Series) -> pl.Expr:
    return pl.col("form").is_in(texts.implode())


def _replaced(readings: pl.DataFrame, changes: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """The readings, less those that `changes` surely stand for, unless they are names in their own right."""
    gone = changes.filter("sure", ~_among(kept))
    return readings.join(gone, on=_READING, how="anti", nulls_equal=True)


def _onward(changes: pl.DataFrame) -> pl.DataFrame:
    return changes.select("text", "region", form="base")


def _inflected(readings: pl.DataFrame, field: str, kept: pl.Series) -> pl.DataFrame:
    if field != "surname" or readings.is_empty():
        return readings
    bases = bases_in_regions(readings.select("region", text="form")).rename({"text": "form"})
    changes = readings.join(bases, on=["form", "region"], nulls_equal=True)
    return pl.concat([_replaced(readings, changes, kept), _onward(changes)])


def _by_rule(readings: pl.DataFrame, field: str, own: pl.Series, grouper: Grouper) -> pl.DataFrame:
    listed = pl.concat([shipped.forms(field)["text"], own])
    if field == "surname":
        grouped = shipped.groups_of(readings["form"], field)["text"]
        readings = _inflected(readings, field, pl.concat([listed, grouped]))
    spelled = grouper(readings["form"].unique()).select(form="text", base="head", sure=True)
    changes = readings.join(spelled, on="form")
    onward = _inflected(_onward(changes), field, pl.concat([listed, changes["base"]]))
    return pl.concat([_replaced(readings, changes, listed), onward])


def readings_of(terms: pl.DataFrame, field: str, joins: pl.DataFrame, grouper: Grouper) -> pl.DataFrame:
    """`text, region, form, known`: the forms that each term stands for, and whether any list holds them.

    `joins` are the user's. Each is one step, never a chain: a form does not follow its standard's own joins.
    """
    plain = terms.select("text", "region", form="text")
    listed = pl.concat([shipped.forms(field)["text"], shipped.hubs(field)["text"], joins["head"]])
    heads = [listed]

    def noting(texts: pl.Series) -> pl.DataFrame:
        heads.append((found := grouper(texts))["head"])
        return found

    readings = _by_rule(plain, field, joins["head"], noting)
    if not joins.is_empty():
        here = pl.col("only").is_null() | pl.col("region").is_null() | (pl.col("only") == pl.col("region"))
        steps = joins.select(form="text", base="head", only="region", sure=True)
        changes = pl.concat([plain, readings]).unique().join(steps, on="form").filter(here)
        onward = _by_rule(_onward(changes), field, joins["head"], noting)
        readings = pl.concat([_replaced(readings, changes, pl.concat(heads)), onward])
    return readings.unique().with_columns(known=_among(pl.concat(heads)))
