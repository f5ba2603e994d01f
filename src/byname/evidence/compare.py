"""Comparing two names, as single pieces or whole."""

from typing import Any

import numpy as np
import polars as pl

from byname.columns import as_series, frame_like, is_single
from byname.errors import BynameError
from byname.evidence.collection import Collection, Source, united
from byname.evidence.comparisons.characters import CHARACTERS
from byname.evidence.explain import Term, sentence, terms_of
from byname.evidence.pairs import Evidence
from byname.evidence.swaps import with_swaps
from byname.files import PathLike
from byname.names import parse_column
from byname.nets.kinds import KIND_NAMES, Kind
from byname.nets.pieces import compare_pieces, likelier_field
from byname.nets.written import piece_texts
from byname.records import Records, read
from byname.records.assembling import Found, assemble
from byname.records.schemas import FACTS, PIECES, TIES

# The odds, as a weight, that two whole names put side by side are one person's before they are read: 1 in 32.
PRIOR = -5.0


def _whole_names(
    a: pl.Series, b: pl.Series, field: str | None, region: str | None, model: PathLike | None
) -> pl.DataFrame:
    names = pl.concat([a, b])
    regions = pl.repeat(region, len(names), eager=True) if region else None
    parsed = parse_column(names, field=field, regions=regions)
    pieces = parsed.pieces.with_columns(row="cell", name=pl.lit(0, pl.UInt16)).select(PIECES.names())
    mentions = parsed.cells.select("given", "surname", "sex", "suffix").with_row_index("entry")
    mentions = mentions.with_columns(name=names, role=pl.lit("self"), principal=True)
    entries = names.to_frame("id")
    records = assemble(
        Found(entries, mentions, pieces, FACTS.to_frame(), TIES.to_frame()), "names", entries, []
    )
    return _compared(records, a, b, model)


def _summed_up(terms: list[Term]) -> tuple[float, str, str] | tuple[None, None, None]:
    """One pair's weight, the furthest kind of variation between its names, and why. Nothing if no names met."""
    kinds = [
        KIND_NAMES.index(agreement) if piece else Kind.DIFFERENT
        for comparison, agreement, piece, _, _ in terms
        if piece or comparison == CHARACTERS.label
    ]
    if not kinds:
        return None, None, None
    return sum(weight for *_, weight in terms), KIND_NAMES[max(kinds)], sentence(terms)


def _compared(records: Records, a: pl.Series, b: pl.Series, model: PathLike | None) -> pl.DataFrame:
    """For the records that are named `a`, and after them those named `b`."""
    own = Source.of(records, searching=True)
    collection = Collection.of(vocabularies := united([own.vocabularies]), [], model)
    profiles = with_swaps(own.profiles.renumbered(own.vocabularies, vocabularies), collection.lexicons)
    evidence, rows = Evidence.within(collection, profiles, profiles), np.arange(len(a))
    observed = evidence.observe(rows, rows + len(a))
    terms = terms_of(
        evidence, observed, {key: seen.plain_weights() for key, seen in observed.items()}, len(a)
    )
    schema = {"weight": pl.Float64, "kind": pl.String, "why": pl.String}
    result = pl.DataFrame([_summed_up(pair) for pair in terms], schema=schema, orient="row")
    return result.select(
        pl.lit(a).alias("a"),
        pl.lit(b).alias("b"),
        (1 / (1 + 2 ** -(pl.col("weight") + PRIOR))).alias("probability"),
        pl.all(),
    )


def _is_records(data: Any) -> bool:
    return isinstance(data, dict | Records) or (hasattr(data, "columns") and len(data.columns) > 1)


def _whole_records(a: Any, b: Any, model: PathLike | None) -> pl.DataFrame:
    rows = (
        [side] if isinstance(side, dict) and all(map(is_single, side.values())) else side for side in (a, b)
    )
    left, right = (read(side, name=name) for side, name in zip(rows, "ab", strict=True))
    _check_pairs(len(left), len(right))
    return _compared(Records.concat([left, right]), left.people["name"], right.people["name"], model)


def _check_pairs(left: int, right: int) -> None:
    if left != right:
        raise BynameError(f"There are {left} names on one side and {right} on the other. Give pairs.")


def _several_pieces(names: pl.Series, field: str | None) -> pl.Series:
    """Which names are more than one piece: "Mary Ann" is, and "van der Berg" as a surname is not."""
    spaced = names.str.strip_chars().str.contains(r"[\s,/]|\.\w").fill_null(False)
    # A whole Chinese name is written without a space.
    unspaced = names.str.contains(r"^\s*\p{Han}{2,4}\s*$").fill_null(False) & (field is None)
    if not spaced.any():
        return unspaced
    pieces = parse_column(names.set(~spaced, None), field=field).pieces.filter(pl.col("role") != "stem")
    whole = piece_texts(names).gather(pieces["cell"])
    of_one_piece = pieces.filter(pl.col("text") == whole)["cell"].to_list()
    return unspaced | (spaced & ~pl.int_range(len(names), eager=True).is_in(of_one_piece))


def compare(
    a: Any, b: Any, *, field: str | None = None, region: str | None = None, model: PathLike | None = None
) -> Any:
    """How well each pair of names agrees: a frame `a, b, probability, weight, kind, why`, in the order given.

    For two single pieces, `probability` is that of their being variants, calibrated on labelled pairs. Longer
    names are aligned piece by piece, and `probability` is that of one person, from odds of 1 in 32 beforehand.
    One name may stand against a column. A missing name gives a missing result. Two records, as dictionaries or as
    the rows of two frames, are compared in all their fields.
    """
    if _is_records(a) and _is_records(b):
        return frame_like(_whole_records(a, b, model), a)
    left, right = as_series(a), as_series(b)
    if is_single(a) != is_single(b):
        left, right = (
            names.new_from_index(0, len(other)) if is_single(data) else names
            for data, names, other in ((a, left, right), (b, right, left))
        )
    _check_pairs(len(left), len(right))
    pairs = pl.DataFrame({"a": left, "b": right}).with_row_index("pair")
    whole = _several_pieces(left, field) | _several_pieces(right, field)
    single, longer = pairs.filter(~whole), pairs.filter(whole)
    parts = []
    if len(single) or not len(longer):
        piece_field = field or likelier_field(pl.concat([single["a"], single["b"]]))
        compared = compare_pieces(single["a"], single["b"], piece_field, region=region, model=model)
        parts.append(compared.with_columns(why=pl.lit(None, pl.String), pair=single["pair"]))
    if len(longer):
        parts.append(
            _whole_names(longer["a"], longer["b"], field, region, model).with_columns(pair=longer["pair"])
        )
    column = b if is_single(a) else a
    result = frame_like(pl.concat(parts).sort("pair").drop("pair"), column)
    return result.set_axis(column.index) if hasattr(column, "set_axis") else result
