"""Which names of a column have the same pattern of traits, and so are laid out alike."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, numbered, pack
from byname.names.tokens import Shape
from byname.names.vocabulary import FORMS, Tokens
from byname.names.word_odds import MAX_ODDS, SEXES, odds_and_sex, table
from byname.names.words import Pattern, Trait, needs_frequencies, trait_of

# Up to this many words, looking up each is quicker than making a frame of the whole table.
FEW_WORDS = 1000
_ODDS_STEPS = 2 * MAX_ODDS + 1


class Patterns(NamedTuple):
    """The `distinct` patterns, each with the number of the custom that it is read by, and each name's among them."""

    distinct: list[tuple[Pattern, int]]
    of_name: Ids


def patterns_of(tokens: Tokens, field: str | None, custom: Ids) -> Patterns:
    """The patterns of names with these tokens, given the number of each name's `custom`."""
    traits, trait = _traits(tokens, field)
    number, fresh = custom.astype(np.int64), int(custom.max(initial=0)) + 1
    longer, at = tokens.counts.nonzero()[0], 0
    # Token by token, the names that have one more get a new number for what they have had so far.
    while len(longer):
        pairs, places = numbered(pack(number[longer], trait[tokens.starts[longer] + at]))
        number[longer] = fresh + places
        fresh, at = fresh + len(pairs), at + 1
        longer = longer[tokens.counts[longer] > at]
    bearer = np.full(fresh, -1)
    bearer[number] = np.arange(len(number))
    is_borne = bearer >= 0

    def pattern(name: int) -> Pattern:
        return tuple(traits[at] for at in trait[tokens.starts[name] :][: tokens.counts[name]].tolist())

    distinct = [(pattern(name), int(custom[name])) for name in bearer[is_borne].tolist()]
    return Patterns(distinct, (is_borne.cumsum() - 1)[number])


def _traits(tokens: Tokens, field: str | None) -> tuple[list[Trait], Ids]:
    """The distinct traits, and the number of each token's."""
    shapes: dict[Shape, int] = {}
    shape = np.array([shapes.setdefault(one, len(shapes)) for one in tokens.shapes], np.intp)[tokens.sample]
    asked: Ids = np.arange(len(shape))
    if field is not None:
        asks = np.array(list(map(needs_frequencies, shapes)), bool)[shape]
        name = np.arange(len(tokens.counts)).repeat(tokens.counts)
        is_asking = (np.bincount(name, asks, len(tokens.counts)) > 0) & (tokens.counts > 1)
        asked = is_asking[name].nonzero()[0]
    packed = (shape * _ODDS_STEPS + MAX_ODDS) * len(SEXES)
    if len(asked):
        places = tokens.places(asked, FORMS.index("respelled"))
        known = np.bincount(places)
        known[known > 0] = odds_and_sexes(tokens.texts.gather(known.nonzero()[0]))
        packed[asked] += known[places]

    numbers: dict[Trait, int] = {}
    codes, listed = np.bincount(packed), list(shapes)
    for value in codes.nonzero()[0].tolist():
        rest, sex = divmod(value, len(SEXES))
        at, odds = divmod(rest, _ODDS_STEPS)
        codes[value] = numbers.setdefault(trait_of(listed[at], odds - MAX_ODDS, sex), len(numbers))
    return list(numbers), codes[packed]


def odds_and_sexes(texts: pl.Series) -> Ids:
    """`odds_and_sex` for each text, as one number."""
    if len(texts) <= FEW_WORDS:
        return np.array([odds * len(SEXES) + sex for odds, sex in map(odds_and_sex, texts)], np.intp)
    known = _odds_table().filter(pl.col("text").is_in(texts.implode()))
    found = texts.to_frame("text").join(known, on="text", how="left", maintain_order="left")
    return (found["odds"] * len(SEXES) + found["sex"]).fill_null(0).to_numpy()


@cache
def _odds_table() -> pl.DataFrame:
    schema = {"text": pl.String(), "odds": pl.Int32(), "sex": pl.Int32()}
    return pl.read_csv(table(), separator="\t", has_header=False, schema=schema)
